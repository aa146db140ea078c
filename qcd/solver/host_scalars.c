#include "qcd/solver/host_scalars.h"

#include "launchers.h"
#include "runtime/kernel/results.h"

#include <math.h>

/* A residual that takes this many iterations to halve, and half as many again as came before, has stalled. */
enum { PATIENCE = 500 };

static unsigned long long *accumulator(const lf_sums *sums, int number)
{
    return (unsigned long long *)sums->k->state->memory + (size_t)number * LF_SUM_WORDS;
}

lf_status lf_sums_begin(lf_sums *sums, const lf_krylov *k, int each)
{
    sums->k = k;
    sums->each = each;
    return LF_DEVICE(k->context, fill, k->state->memory, 0,
                     sizeof(unsigned long long[LF_SUM_WORDS]) * (size_t)(each * k->count),
                     k->context->stream);
}

lf_launch_site lf_sums_site(const lf_sums *sums, int i, int first)
{
    return (lf_launch_site){.sums = accumulator(sums, i * sums->each + first)};
}

lf_status lf_sums_fetch(lf_sums *sums)
{
    const int count = sums->each * sums->k->count;
    for (int first = 0; first < count; first += LF_MAX_SUMS)
        LF_TRY(lf_results_fetch(sums->k->context, accumulator(sums, first),
                                count - first < LF_MAX_SUMS ? count - first : LF_MAX_SUMS, 0,
                                sums->totals + first));
    return LF_OK;
}

void lf_residual_watch(lf_krylov_system *s)
{
    s->scalars.beta = 1;
    s->least2 = s->scalars.r2;
    s->fell_at = s->iterations;
}

bool lf_residual_needs_update(lf_krylov_system *s, double r2, int64_t taken)
{
    lf_cg_scalars *c = &s->scalars;
    const int64_t now = s->iterations + taken;
    c->r2 = r2;
    if (r2 < s->least2 / 4) {
        s->least2 = r2;
        s->fell_at = now;
    }
    c->broke_down = now - s->fell_at > PATIENCE + s->fell_at / 2 || !(r2 <= 1e20 * s->least2);
    return c->broke_down || !(r2 > c->goal2 && r2 >= c->fall2 * c->peak2);
}

lf_status lf_descent_steps(const lf_krylov *k, lf_field *const *w, int64_t taken, double complex *alpha,
                           double *w2, bool *needs_update)
{
    enum { W_R = 0, W_W = 2, R_R, SUMS };
    lf_sums sums;
    LF_TRY(lf_sums_begin(&sums, k, SUMS));
    for (int i = 0; i < k->count; i++)
        LF_TRY(lf_launch_descent_sums(&(lf_descent_sums_args){.w = w[i], .r = k->active[i]->r},
                                      lf_sums_site(&sums, i, 0)));
    LF_TRY(lf_sums_fetch(&sums));
    for (int i = 0; i < k->count; i++) {
        lf_krylov_system *s = k->active[i];
        const double complex w_r = lf_sum_complex(&sums, i, W_R);
        w2[i] = lf_sum_real(&sums, i, W_W);
        alpha[i] = lf_is_usable(w_r / w2[i]) ? w_r / w2[i] : 0;
        *needs_update |= lf_residual_needs_update(
            s, fabs(lf_sum_real(&sums, i, R_R) - creal(conj(alpha[i]) * w_r)), taken);
    }
    return LF_OK;
}
