/* A^+ A as an operator. */
#include "qcd/solver/linop.h"
#include "runtime/core/frame.h"

/* On both parities, a product's scratch fields can hold A in. On one parity they are A's own to use. */
static lf_status apply(const lf_linop *N, lf_product product)
{
    const lf_linop *A = N->data;
    lf_field *between[LF_MAX_WIDTH];
    lf_frame frame = lf_enter_locally(A->lattice->context);
    for (int i = 0; i < product.width; i++)
        if (A->parity == LF_BOTH && !A->needs_scratch)
            between[i] = product.scratch[i];
        else
            LF_STEP(lf_borrow_like(product.out[i], product.out[i]->params.precision, A->parity, &between[i]));
    lf_product first = product, second = product;
    first.out = between;
    first.dagger = false;
    second.in = (const lf_field *const *)between;
    second.dagger = true;
    LF_STEP(A->apply(A, first));
    return lf_leave(&frame, A->apply(A, second));
}

static lf_status prepare(const lf_linop *N, lf_precision precision, int *reconstruct)
{
    const lf_linop *A = N->data;
    return A->prepare(A, precision, reconstruct);
}

static lf_status admit(const lf_linop *N, const lf_solve_params *params, lf_field *x, const lf_field *b)
{
    const lf_linop *A = N->data;
    return A->admit(A, params, x, b);
}

lf_linop lf_linop_normal_of(const lf_linop *A)
{
    return (lf_linop){.lattice = A->lattice,
                      .nc = A->nc,
                      .ns = A->ns,
                      .span = A->span,
                      .parity = A->parity,
                      .data = (void *)A,
                      .apply = apply,
                      .prepare = A->prepare ? prepare : NULL,
                      .admit = A->admit ? admit : NULL,
                      .width = A->width,
                      .is_positive = true,
                      .needs_scratch = A->needs_scratch || A->parity == LF_BOTH,
                      .needs_host = A->needs_host || A->needs_scratch || A->parity != LF_BOTH,
                      .has_open_time = A->has_open_time,
                      .keeps_slices_apart = A->keeps_slices_apart,
                      .solves = A->solves};
}

lf_status lf_linop_normal(const lf_linop *A, lf_linop **N)
{
    LF_NEED_HANDLE(A);
    lf_context *context = A->lattice->context;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, N));
    const lf_linop described = lf_linop_normal_of(A);
    return lf_leave(&frame, lf_linop_keep(&described, N));
}
