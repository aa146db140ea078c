/* An operator that the caller's function applies. */
#include "qcd/solver/solver.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"

#include <latforge/blas.h>
#include <latforge/spinor.h>
#include <math.h>

static lf_status multiply(const lf_operator *op, lf_field *out, const lf_field *in, bool dagger)
{
    lf_error *error = &out->owned.context->error;
    *error->message = 0;
    const lf_status status = op->apply(out, in, dagger, op->data);
    if (status)
        lf_error_set(error, "the operator failed: %s",
                     *error->message ? error->message : lf_status_text(status));
    return status;
}

static lf_status apply(const lf_linop *A, lf_product product)
{
    return multiply(&A->callback, product.out[0], product.in[0], product.dagger);
}

/* An operator that is not what it claims would otherwise use up all the iterations. For a noise vector u, u^+
 * A u must equal the conjugate of u^+ A^+ u, and for a positive A be positive. */
static lf_status try_on_noise(const lf_operator *op, bool needs_adjoint, const lf_field *model)
{
    lf_context *context = model->owned.context;
    lf_field *u, *product;
    lf_complex forward, backward;
    double size2, u2;
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(lf_borrow_like(model, LF_DOUBLE, model->params.parity, &u));
    LF_STEP(lf_borrow_like(model, LF_DOUBLE, model->params.parity, &product));
    LF_STEP(lf_spinor_noise(u, LF_Z4, 1));
    LF_STEP(multiply(op, product, u, false));
    LF_STEP(lf_blas_complex_dot(u, product, &forward));
    LF_STEP(lf_blas_norm2(product, &size2));
    LF_STEP(lf_blas_norm2(u, &u2));
    if (!(size2 > 0 && isfinite(size2)))
        return lf_leave(&frame, LF_FAIL(&context->error, LF_ERR_NUMERIC, "the operator gives %s",
                                        size2 == 0 ? "zero" : "numbers that are not finite"));
    backward = forward;
    if (needs_adjoint && !op->is_positive) {
        LF_STEP(multiply(op, product, u, true));
        LF_STEP(lf_blas_complex_dot(u, product, &backward));
    }
    /* Links in fixed point leave this much. */
    const bool is_adjoint = hypot(forward.re - backward.re, forward.im + backward.im) <= 1e-4 * sqrt(size2);
    if (op->is_positive && !(is_adjoint && forward.re > 0))
        return lf_leave(
            &frame,
            LF_REFUSE(context,
                      "the operator is said to be Hermitian and positive, but for some unit vector u, u^+ "
                      "A u is %.3g%+.3gi",
                      forward.re / u2, forward.im / u2));
    return lf_leave(
        &frame, is_adjoint || !needs_adjoint
                    ? LF_OK
                    : LF_REFUSE(context, "CG needs the operator's adjoint, and \"dagger\" does not give it"));
}

/* For a single solve, the function is first called once all else has been checked. */
static lf_status admit_once(const lf_linop *A, const lf_solve_params *params, lf_field *x, const lf_field *b)
{
    (void)x;
    return try_on_noise(&A->callback, params->method == LF_CG, b);
}

static lf_status describe(const lf_operator *op, const lf_field *model, const char *caller, lf_linop *A)
{
    lf_context *context = model->owned.context;
    const lf_field_params *m = &model->params;
    *A = (lf_linop){.lattice = model->lattice,
                    .nc = m->nc,
                    .ns = m->ns,
                    .span = m->span,
                    .parity = m->parity,
                    .apply = apply,
                    .needs_host = true};
    LF_TRY(lf_params_import(context, &A->callback, sizeof A->callback, op, "lf_operator"));
    if (!A->callback.apply)
        return LF_REFUSE(context, "the operator has no function to apply it");
    A->is_positive = A->callback.is_positive;
    lf_ranks_note(&context->ranks, LF_NUMBERS(A->is_positive));
    LF_TRY(lf_field_expect(model, LF_SPINOR, caller));
    return lf_lattice_expect_plain(model->lattice, caller);
}

lf_status lf_linop_create(const lf_operator *op, const lf_field *model, lf_linop **A)
{
    LF_NEED_HANDLE(model);
    lf_linop described;
    lf_frame frame = lf_enter(model->owned.context, __func__);
    LF_STEP(LF_NOT_NULL(model->owned.context, A));
    *A = NULL;
    LF_STEP(describe(op, model, __func__, &described));
    LF_STEP(try_on_noise(&described.callback, false, model));
    return lf_leave(&frame, lf_linop_keep(&described, A));
}

lf_status lf_operator_solve(const lf_operator *op, const lf_solve_params *params, lf_field *x,
                            const lf_field *b, lf_solve_report *reports)
{
    lf_context *context = lf_field_context(b ? b : x);
    LF_NEED_HANDLE(context);
    lf_linop A;
    lf_solve_params p;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, x));
    LF_STEP(LF_NOT_NULL(context, b));
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_solve_params"));
    if (p.schur)
        return lf_leave(&frame, LF_REFUSE(context, "the even-odd forms are for the Wilson family"));
    LF_STEP(describe(op, b, __func__, &A));
    A.admit = admit_once;
    return lf_leave(&frame, lf_solve_once(&A, &p, x, b, reports));
}
