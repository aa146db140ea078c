/* The iterations of BiCGStab between two reliable updates. The host waits twice in each, for all systems
 * together: the second set of sums also gives the next rho and |r|^2, so one pass updates z, r and p. */
#include "runtime/qcd/cg_engine.h"

#include <complex.h>
#include <latforge/spinor.h>
#include <math.h>

/* A residual that takes this many iterations to halve, and half as many again as came before, has stalled. */
enum { PATIENCE = 500 };

/* Complex numbers take two accumulators. */
enum { T_S = 0, SHADOW_T = 2, SHADOW_S = 4, T_T = 6, S_S, SUMS };
enum { AT_ONCE = LF_MAX_SUMS / SUMS };

typedef struct {
    lf_cg_engine *engine;
    unsigned long long (*sums)[LF_SUM_WORDS];
    double totals[LF_CG_SYSTEMS][SUMS];
    double complex alpha[LF_CG_SYSTEMS];
    int64_t taken;
    bool needs_update;
} run;

static lf_arg complex_argument(const char *name, double complex z)
{
    return lf_arg_complex(name, (lf_complex){creal(z), cimag(z)});
}

static double complex total_at(const run *r, int system, int place)
{
    return r->totals[system][place] + I * r->totals[system][place + 1];
}

static bool is_usable(double complex z)
{
    return z != 0 && cabs(z) < 1e30;
}

static lf_status clear_sums(const run *r)
{
    lf_context *context = r->engine->context;
    return LF_DEVICE(context, fill, r->sums, 0, sizeof *r->sums * SUMS * (size_t)r->engine->count,
                     context->stream);
}

static lf_status fetch_sums(run *r)
{
    const int count = r->engine->count;
    for (int first = 0; first < count; first += AT_ONCE)
        LF_TRY(lf_results_fetch(r->engine->context, r->sums[first * SUMS],
                                SUMS * (count - first < AT_ONCE ? count - first : AT_ONCE), 0,
                                r->totals[first]));
    return clear_sums(r);
}

/* Fetches shadow^+ w, or shadow^+ r. */
static lf_status overlap_shadows(run *r, bool with_w)
{
    for (int i = 0; i < r->engine->count; i++) {
        const lf_krylov_system *s = r->engine->active[i];
        const lf_arg args[] = {lf_arg_field("x", s->shadow), lf_arg_field("y", with_w ? s->w : s->r),
                               lf_arg_end()};
        LF_TRY(lf_krylov_pass("s = cdot(x, y)", (lf_steering){NULL, r->sums[i * SUMS]}, args));
    }
    return fetch_sums(r);
}

/* w = A p, or t = A r. */
static lf_status multiply(const lf_cg_engine *e, bool is_second)
{
    lf_field *out[LF_CG_SYSTEMS];
    const lf_field *in[LF_CG_SYSTEMS];
    for (int i = 0; i < e->width; i++) {
        out[i] = is_second ? e->active[i]->t : e->active[i]->w;
        in[i] = is_second ? e->active[i]->r : e->active[i]->p;
    }
    return e->op->apply(e->op->data, (lf_product){e->width, out, in, false, NULL});
}

/* The shadow is noise. The usual choice, the first residual, breaks down at once on a point source, and after
 * a breakdown might well do so again. */
static lf_status start(run *r)
{
    const lf_cg_engine *e = r->engine;
    for (int i = 0; i < e->count; i++) {
        lf_krylov_system *s = e->active[i];
        if (s->scalars.beta != 0)
            continue;
        LF_TRY(lf_spinor_noise(s->shadow, LF_Z4, (uint64_t)s->report->iterations));
        LF_TRY(lf_field_copy(s->p, s->r));
        s->scalars.beta = 1;
        s->bicgstab.least2 = s->scalars.r2;
        s->bicgstab.fell_at = s->report->iterations;
    }
    LF_TRY(clear_sums(r));
    LF_TRY(overlap_shadows(r, false));
    for (int i = 0; i < e->count; i++)
        e->active[i]->bicgstab.rho = (lf_complex){r->totals[i][0], r->totals[i][1]};
    return LF_OK;
}

/* The system asks for an update and starts afresh. That counts as a stall, so it cannot go on for ever. */
static void break_down(lf_krylov_system *s)
{
    s->scalars.beta = 0;
    s->scalars.peak2 = INFINITY;
    s->stalls++;
}

static void watch_residual(run *r, lf_krylov_system *s)
{
    lf_cg_scalars *c = &s->scalars;
    const int64_t now = s->report->iterations + r->taken;
    if (c->r2 < s->bicgstab.least2 / 4) {
        s->bicgstab.least2 = c->r2;
        s->bicgstab.fell_at = now;
    }
    c->broke_down = now - s->bicgstab.fell_at > PATIENCE + s->bicgstab.fell_at / 2 ||
                    !(c->r2 < 1e20 * s->bicgstab.least2);
    r->needs_update |= c->broke_down || !(c->r2 > c->goal2 && c->r2 >= c->fall2 * c->peak2);
}

static lf_status take_half_step(run *r, int i)
{
    const lf_krylov_system *s = r->engine->active[i];
    const double complex alpha = (s->bicgstab.rho.re + I * s->bicgstab.rho.im) / total_at(r, i, 0);
    r->alpha[i] = is_usable(alpha) ? alpha : 0;
    const lf_arg args[] = {lf_arg_field("r", s->r), lf_arg_field("w", s->w),
                           complex_argument("alpha", r->alpha[i]), lf_arg_end()};
    return lf_krylov_pass("r -= alpha*w", (lf_steering){0}, args);
}

static lf_status sum_second_half(const run *r, int i)
{
    const lf_krylov_system *s = r->engine->active[i];
    const lf_arg args[] = {lf_arg_field("t", s->t), lf_arg_field("s", s->r),
                           lf_arg_field("shadow", s->shadow), lf_arg_end()};
    return lf_krylov_pass(
        "a = cdot(t, s); b = cdot(shadow, t); c = cdot(shadow, s); d = norm2(t); e = norm2(s)",
        (lf_steering){NULL, r->sums[i * SUMS]}, args);
}

static lf_status finish_step(run *r, int i)
{
    lf_krylov_system *s = r->engine->active[i];
    const double complex least = total_at(r, i, T_S) / r->totals[i][T_T],
                         omega = is_usable(least) ? least : 0;
    const double complex rho = total_at(r, i, SHADOW_S) - omega * total_at(r, i, SHADOW_T);
    const double complex beta = rho / (s->bicgstab.rho.re + I * s->bicgstab.rho.im) * r->alpha[i] / omega;
    s->bicgstab.rho = (lf_complex){creal(rho), cimag(rho)};
    s->scalars.r2 = fabs(r->totals[i][S_S] - creal(conj(omega) * total_at(r, i, T_S)));
    if (!is_usable(beta))
        break_down(s);
    watch_residual(r, s);
    const lf_arg args[] = {lf_arg_field("z", s->z),
                           lf_arg_field("r", s->r),
                           lf_arg_field("p", s->p),
                           lf_arg_field("w", s->w),
                           lf_arg_field("t", s->t),
                           complex_argument("alpha", r->alpha[i]),
                           complex_argument("omega", omega),
                           complex_argument("beta", is_usable(beta) ? beta : 0),
                           lf_arg_end()};
    return lf_krylov_pass("z += alpha*p + omega*r; r -= omega*t; p = r + beta*(p - omega*w)",
                          (lf_steering){0}, args);
}

static lf_status iterate(run *r)
{
    const lf_cg_engine *e = r->engine;
    LF_TRY(lf_context_check_stop(e->context));
    LF_TRY(multiply(e, false));
    LF_TRY(overlap_shadows(r, true));
    for (int i = 0; i < e->count; i++)
        LF_TRY(take_half_step(r, i));
    LF_TRY(multiply(e, true));
    for (int i = 0; i < e->count; i++)
        LF_TRY(sum_second_half(r, i));
    LF_TRY(fetch_sums(r));
    r->taken++;
    for (int i = 0; i < e->count; i++)
        LF_TRY(finish_step(r, i));
    return LF_OK;
}

lf_status lf_bicgstab_run(lf_cg_engine *e, int64_t limit, int64_t *iterations)
{
    run r = {.engine = e};
    if (!e->state)
        LF_TRY(lf_block_acquire(e->context, sizeof *r.sums * SUMS * LF_CG_SYSTEMS, false, &e->state));
    r.sums = (void *)e->state->memory;
    e->width = lf_narrowed_width(e->width, e->count);
    LF_TRY(start(&r));
    while (!r.needs_update && r.taken < limit)
        LF_TRY(iterate(&r));
    *iterations = r.taken;
    return LF_OK;
}
