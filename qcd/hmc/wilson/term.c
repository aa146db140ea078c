/* Two flavours of Wilson or clover quarks, as terms of the action.
 *
 * With the even-odd operator M and the shifts 0 = r_0 < r_1 < ... < r_n of Hasenbusch's splitting, let
 * W_j = M + r_j. Each factor of |det M|^2 has a pseudofermion phi, and the action |psi|^2:
 *
 *     |det W_j / det W_j+1|^2    psi = W_j^-1 W_j+1 phi = phi + gap W_j^-1 phi,  gap = r_j+1 - r_j
 *     |det W_n|^2                psi = W_n^-1 phi                                gap = 1
 *
 * In both, d|psi|^2 = -2 Re (gamma_5 z)^+ dM x, with x = W_j^-1 phi and z = gap W_j^-1 gamma_5 psi.
 *
 * A term keeps nothing but phi, and every solve starts from zero. So its force depends on the present links
 * alone, which makes trajectories reversible, and a resumed chain equal to an unbroken one. */
#include "qcd/dirac/operator.h"
#include "qcd/hmc/sea_checks.h"
#include "qcd/hmc/wilson/force.h"
#include "qcd/hmc/wilson/stout.h"
#include "qcd/solver/solver.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/workspace.h"

#include <latforge/blas.h>
#include <latforge/clover.h>
#include <latforge/sea.h>
#include <latforge/spinor.h>
#include <math.h>
#include <stdio.h>

enum { MOST_STOUT_STEPS = 100 };

typedef struct {
    lf_owned owned;
    char name[48];
    lf_wilson_sea_params p; /* with its defaults, and without the caller's array */
    bool is_ratio;
    double shift, gap;
    lf_field *phi; /* on the even sites */
    bool is_drawn;
} factor;

/* A factor on the links of one call. */
typedef struct {
    factor *f;
    lf_stout stout;
    lf_wilson *op;
    lf_linop M;
} on_links;

static lf_status build_operator(factor *f, const lf_field *links, on_links *on)
{
    const lf_wilson_sea_params *p = &f->p;
    const lf_wilson_params params = {.size = sizeof params,
                                     .kappa = p->kappa,
                                     .csw = p->csw,
                                     .periodic_time = p->periodic_time,
                                     .anisotropy = p->anisotropy,
                                     .theta = {p->theta[0], p->theta[1], p->theta[2]}};
    on->f = f;
    LF_TRY(lf_operator_check_links(f->phi, links, "term's"));
    LF_TRY(lf_stout_forward(&on->stout, links, p->stout_steps, p->stout_rho));
    LF_TRY(lf_wilson_create(on->stout.smeared, &params, &on->op));
    on->M = lf_wilson_linop_of(on->op, LF_EVEN, LF_ASYMMETRIC);
    return LF_OK;
}

/* x = (M + shift)^-1 b, on the even sites of x. */
static lf_status solve(const on_links *on, double shift, double tolerance, const lf_field *x,
                       const lf_field *b)
{
    const lf_wilson_sea_params *p = &on->f->p;
    const lf_solve_params params = {.size = sizeof params,
                                    .tolerance = tolerance,
                                    .max_iterations = p->max_iterations,
                                    .inner = p->inner,
                                    .method = p->method,
                                    .shifts = &shift,
                                    .shift_count = 1};
    lf_field even = *x;
    even.params.parity = LF_EVEN;
    return lf_solve_once(&on->M, &params, &even, b, NULL);
}

/* Borrows x = W^-1 phi, with room for its odd sites, and psi. */
static lf_status solve_for_psi(const on_links *on, double tolerance, lf_field **x, lf_field **psi)
{
    const factor *f = on->f;
    if (!f->is_drawn)
        return LF_FAIL(&f->owned.context->error, LF_ERR_STATE,
                       "the term has no pseudofermion until its heat bath has run");
    LF_TRY(lf_borrow_like(f->phi, LF_DOUBLE, LF_BOTH, x));
    LF_TRY(lf_borrow_like(f->phi, LF_DOUBLE, LF_EVEN, psi));
    LF_TRY(solve(on, f->shift, tolerance, *x, f->phi));
    LF_TRY(lf_field_copy(*psi, *x));
    return f->is_ratio ? lf_blas_xpay(f->phi, f->gap, *psi) : LF_OK;
}

/* Draws psi, and finds the phi that gives it: psi - gap W_j+1^-1 psi, or W_n psi. */
static lf_status draw_phi(const on_links *on, uint64_t seed)
{
    factor *f = on->f;
    lf_field *psi;
    f->is_drawn = false;
    LF_TRY(lf_borrow_like(f->phi, LF_DOUBLE, LF_EVEN, &psi));
    LF_TRY(lf_spinor_noise(psi, LF_GAUSSIAN, seed));
    if (f->is_ratio) {
        LF_TRY(solve(on, f->shift + f->gap, f->p.tolerance, f->phi, psi));
        LF_TRY(lf_blas_xpay(psi, -f->gap, f->phi));
    } else {
        LF_TRY(lf_linop_apply(&on->M, false, f->phi, psi));
        LF_TRY(lf_blas_axpy(f->shift, psi, f->phi));
    }
    f->is_drawn = true;
    return LF_OK;
}

static lf_status measure_action(const on_links *on, double *action)
{
    lf_field *x, *psi;
    double determinant = 0;
    LF_TRY(LF_NOT_NULL(on->f->owned.context, action));
    LF_TRY(solve_for_psi(on, on->f->p.tolerance, &x, &psi));
    LF_TRY(lf_blas_norm2(psi, action));
    if (!on->f->is_ratio)
        LF_TRY(lf_wilson_determinant_action(on->op, &determinant));
    *action += determinant;
    return LF_OK;
}

static lf_status kick(const on_links *on, lf_field *momenta, double step)
{
    const factor *f = on->f;
    lf_field *x, *z, *psi, *force;
    LF_TRY(solve_for_psi(on, f->p.force_tolerance, &x, &psi));
    LF_TRY(lf_spinor_gamma(psi, 5, psi));
    LF_TRY(lf_blas_scale(f->gap, psi));
    LF_TRY(lf_borrow_like(f->phi, LF_DOUBLE, LF_BOTH, &z));
    LF_TRY(solve(on, f->shift, f->p.force_tolerance, z, psi));
    LF_TRY(lf_borrow_kind(x, LF_ALGEBRA, &force));
    LF_TRY(lf_wilson_operator_force(on->op, on->stout.smeared, x, z, !f->is_ratio, force));
    LF_TRY(lf_stout_reverse(&on->stout, force));
    return lf_blas_axpy(step, force, momenta);
}

static lf_status release_operator(const on_links *on, lf_status status)
{
    lf_wilson_destroy(on->op);
    return status;
}

static lf_status heat_bath(void *data, const lf_field *links, uint64_t seed)
{
    on_links on = {0};
    lf_frame frame = lf_enter(((factor *)data)->owned.context, __func__);
    LF_STEP(build_operator(data, links, &on));
    return lf_leave(&frame, release_operator(&on, draw_phi(&on, seed)));
}

static lf_status value(void *data, const lf_field *links, double *action)
{
    on_links on = {0};
    lf_frame frame = lf_enter(((factor *)data)->owned.context, __func__);
    LF_STEP(build_operator(data, links, &on));
    return lf_leave(&frame, release_operator(&on, measure_action(&on, action)));
}

static lf_status force(void *data, lf_field *momenta, const lf_field *links, double step)
{
    on_links on = {0};
    lf_frame frame = lf_enter(((factor *)data)->owned.context, __func__);
    LF_STEP(build_operator(data, links, &on));
    return lf_leave(&frame, release_operator(&on, kick(&on, momenta, step)));
}

static void finish_factor(lf_owned *object)
{
    lf_field_destroy(((factor *)object)->phi);
}

static lf_status check_params(const lf_field *links, const lf_wilson_sea_params *p)
{
    lf_context *context = links->owned.context;
    LF_TRY(lf_sea_check(links, p->tolerance, p->force_tolerance));
    if (p->stout_steps < 0 || p->stout_steps > MOST_STOUT_STEPS || !(p->stout_rho >= 0 && p->stout_rho <= 1))
        return LF_REFUSE(context, "the stout links have %d steps of %g; allowed: 0 to %d steps, of 0 to 1",
                         p->stout_steps, p->stout_rho, MOST_STOUT_STEPS);
    if (p->hasenbusch_count < 0 || (p->hasenbusch_count && !p->hasenbusch))
        return LF_REFUSE(context, "hasenbusch_count is %d; it must be 0, or the length of \"hasenbusch\"",
                         p->hasenbusch_count);
    for (int j = 0; j < p->hasenbusch_count; j++) {
        const double before = j ? p->hasenbusch[j - 1] : p->kappa;
        if (!(p->hasenbusch[j] < before && p->hasenbusch[j] >= p->kappa / 1000))
            return LF_REFUSE(context,
                             "hasenbusch has %g after a kappa of %g; each must be less than the one before, "
                             "and at least a thousandth of the quark's",
                             p->hasenbusch[j], before);
    }
    lf_agreement agreement =
        lf_agreement_on("the sea quarks' parameters",
                        LF_NUMBERS(p->stout_steps, p->stout_rho, p->tolerance, p->force_tolerance));
    agreement.hash += lf_hash_bytes(p->hasenbusch, (size_t)p->hasenbusch_count * sizeof *p->hasenbusch);
    return lf_ranks_agree(&context->ranks, agreement, NULL);
}

/* The operator and the solver check their own parameters, so both are made once before any trajectory. */
static lf_status try_operator(factor *f, const lf_field *links)
{
    on_links on = {0};
    lf_solver *solver = NULL;
    const lf_solve_params params = {
        .size = sizeof params, .max_iterations = f->p.max_iterations, .inner = f->p.inner};
    LF_TRY(build_operator(f, links, &on));
    const lf_status status =
        on.op->has_open_time
            ? LF_REFUSE(f->owned.context,
                        "sea quarks need periodic links, and these have open boundaries in time")
            : lf_solver_create(&on.M, f->p.method, NULL, &params, &solver);
    lf_solver_destroy(solver);
    return release_operator(&on, status);
}

/* Without a clover term, M + shift is a multiple of the even-odd operator of the heavier kappa. */
static double shift_of(const lf_wilson_sea_params *p, int j)
{
    return j ? pow(p->kappa / p->hasenbusch[j - 1], 2) - 1 : 0;
}

static lf_status set_up(factor *f, const lf_field *links, const lf_wilson_sea_params *p, int j)
{
    const char *action = p->csw != 0 ? "clover" : "wilson";
    const double kappa = j ? p->hasenbusch[j - 1] : p->kappa;
    f->p = *p;
    f->p.hasenbusch = NULL;
    f->is_ratio = j < p->hasenbusch_count;
    f->shift = shift_of(p, j);
    f->gap = f->is_ratio ? shift_of(p, j + 1) - f->shift : 1;
    if (f->is_ratio)
        snprintf(f->name, sizeof f->name, "%s %g/%g", action, kappa, p->hasenbusch[j]);
    else
        snprintf(f->name, sizeof f->name, "%s %g", action, kappa);
    const lf_field_params params = {
        .size = sizeof params, .kind = LF_SPINOR, .nc = links->params.nc, .ns = 4, .parity = LF_EVEN};
    LF_TRY(lf_field_create(links->lattice, &params, &f->phi));
    return j ? LF_OK : try_operator(f, links);
}

static lf_status make_terms(const lf_field *links, const lf_wilson_sea_params *p, lf_action_term *terms)
{
    lf_context *context = links->owned.context;
    const int count = p->hasenbusch_count + 1;
    lf_action_term *made;
    LF_TRY(LF_BORROW(context, made, count));
    for (int j = 0; j < count; j++) {
        factor *f = lf_owned_create(context, sizeof *f, finish_factor);
        const lf_status status = lf_owned_keep(context, f ? set_up(f, links, p, j) : LF_ERR_MEMORY, f);
        if (status) {
            while (j--)
                lf_owned_destroy(made[j].data);
            return status;
        }
        made[j] = (lf_action_term){sizeof *made, f->name, f, heat_bath, value, force, lf_owned_destroy};
    }
    for (int j = 0; j < count; j++) {
        size_t *term = (size_t *)((char *)terms + (size_t)j * terms->size);
        *term = terms->size;
        lf_params_export(term, &made[j]);
    }
    return LF_OK;
}

lf_status lf_wilson_sea_terms(const lf_field *links, const lf_wilson_sea_params *params,
                              lf_action_term *terms)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    lf_context *context = links->owned.context;
    lf_wilson_sea_params p;
    LF_STEP(LF_NOT_NULL(context, terms));
    LF_STEP(lf_params_start_report(context, &(lf_action_term){0}, sizeof *terms, terms, "lf_action_term"));
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_wilson_sea_params"));
    p.tolerance = p.tolerance != 0 ? p.tolerance : LF_DEFAULT_TOLERANCE;
    p.force_tolerance = p.force_tolerance != 0 ? p.force_tolerance : LF_DEFAULT_TOLERANCE;
    LF_STEP(check_params(links, &p));
    return lf_leave(&frame, make_terms(links, &p, terms));
}
