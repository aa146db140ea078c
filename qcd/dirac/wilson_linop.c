/* The Wilson family, as the solvers see it: M on all sites, and its Schur complement on one parity.
 *
 * For any x_e, setting x_o = B^-1 (b_o + kappa Hop x_e) solves the odd equations. The residual of M that is
 * left on the even sites is that of the asymmetric form, and B^-1 times it is that of the symmetric one. */
#include "qcd/dirac/boundary.h"
#include "qcd/dirac/wilson.h"
#include "qcd/solver/solver.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"

/* Four threads a site make whole blocks, and the sources of a propagator come in fours. */
enum { SOURCES_AT_ONCE = 4 };

static lf_status apply_m(const lf_linop *A, lf_product product)
{
    const lf_wilson *op = A->data;
    return lf_wilson_launch(op, (lf_wilson_step){LF_B_ON_X, product.in, NULL, -op->params.kappa}, product);
}

static lf_status apply_schur(const lf_linop *A, lf_product product)
{
    return lf_wilson_schur(A->data, A->form, product);
}

static lf_status reconstruct(const lf_linop *A, lf_parity other, const lf_systems *s)
{
    const lf_wilson *op = A->data;
    lf_field *out[LF_MAX_WIDTH];
    for (int i = 0; i < s->width; i++)
        out[i] = i < s->count ? s->x[i] : s->spare[i];
    return lf_wilson_launch(
        op, (lf_wilson_step){LF_B_UNDER_ALL, s->b, s->unit, op->params.kappa},
        (lf_product){LF_DOUBLE, s->width, out, (const lf_field *const *)s->x, .parity = other});
}

static lf_status undo_site_term(const lf_linop *A, lf_precision precision, lf_field *out,
                                const lf_field *residual)
{
    return lf_wilson_apply_site_term(
        A->data, true, (lf_product){precision, 1, &out, &residual, .parity = out->params.parity});
}

static lf_status prepare(const lf_linop *A, lf_precision precision, int *reals)
{
    lf_wilson *op = A->data;
    LF_TRY(lf_wilson_prepare(op, precision));
    *reals = op->fields[precision].links->params.reconstruct;
    return LF_OK;
}

static lf_status admit(const lf_linop *A, const lf_solve_params *params, lf_field *x, const lf_field *b)
{
    if (!A->has_open_time)
        return LF_OK;
    LF_TRY(lf_boundary_check_sources(b));
    return params->has_guess ? lf_boundary_cut_spinor(x) : LF_OK;
}

/* A CPU is limited by arithmetic, which fixed point only adds to. */
static lf_precision usual_inner(const lf_linop *A, double least_shift, double most_shift)
{
    (void)least_shift, (void)most_shift;
    return A->lattice->context->info.backend == LF_BACKEND_HOST ? LF_SINGLE : LF_HALF;
}

static lf_linop schur(const lf_linop *A, lf_parity parity)
{
    return lf_wilson_linop_of(A->data, parity, A->form);
}

lf_linop lf_wilson_linop_of(lf_wilson *op, lf_parity parity, lf_schur_form form)
{
    static const lf_even_odd plain = {schur, reconstruct, .rounding = 1e-12},
                             symmetric = {schur, reconstruct, .prepare = undo_site_term, .rounding = 1e-12};
    const lf_field *links = op->fields[LF_DOUBLE].links;
    const bool is_whole = parity == LF_BOTH,
               has_site_inverse = form == LF_SYMMETRIC && lf_wilson_has_site_term(op);
    return (lf_linop){.lattice = links->lattice,
                      .nc = links->params.nc,
                      .ns = 4,
                      .span = lf_wilson_flavours(op),
                      .parity = parity,
                      .data = op,
                      .form = form,
                      .apply = is_whole ? apply_m : apply_schur,
                      .prepare = prepare,
                      .admit = admit,
                      .even_odd = !is_whole          ? NULL
                                  : has_site_inverse ? &symmetric
                                                     : &plain,
                      .width = lf_wilson_flavours(op) == 1 ? SOURCES_AT_ONCE : 1,
                      .needs_scratch = !is_whole,
                      .takes_any_order = true,
                      .is_local = is_whole,
                      .has_open_time = op->has_open_time,
                      .usual_inner = usual_inner,
                      /* A twist spreads the spectrum along the imaginary axis, where BiCGStab is poor. */
                      .usual_method = op->params.mu != 0 || op->params.epsilon != 0 ? LF_CG : LF_BICGSTAB,
                      .solves = &op->solves};
}

lf_wilson *lf_wilson_behind(const lf_linop *A)
{
    return A->prepare == prepare && A->span == 1 ? A->data : NULL;
}

lf_status lf_wilson_linop(lf_wilson *op, lf_parity parity, lf_schur_form form, lf_linop **A)
{
    LF_NEED_HANDLE(op);
    return lf_linop_offer(lf_wilson_linop_of(op, parity, form), __func__, A);
}

lf_status lf_wilson_solve(lf_wilson *op, const lf_solve_params *params, lf_field *x, const lf_field *b,
                          lf_solve_report *reports)
{
    LF_NEED_HANDLE(op);
    lf_context *context = op->owned.context;
    lf_frame frame = lf_enter(context, __func__);
    lf_solve_params p;
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_solve_params"));
    LF_STEP(lf_schur_form_check(context, p.schur));
    const lf_linop M = lf_wilson_linop_of(op, LF_BOTH, p.schur);
    return lf_leave(&frame, lf_solve_once(&M, &p, x, b, reports));
}
