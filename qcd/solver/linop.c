#include "qcd/solver/linop.h"

#include "runtime/core/frame.h"
#include "runtime/field/layout.h"

#include <latforge/blas.h>
#include <latforge/spinor.h>
#include <math.h>

static void finish_linop(lf_owned *object)
{
    (void)object;
}

lf_status lf_linop_multiply(const lf_linop *A, lf_product product)
{
    for (int left = product.width; left; left -= product.width) {
        product.width = lf_group_size(left, A->width);
        LF_TRY(A->apply(A, product));
        product.out += product.width;
        product.in += product.width;
    }
    return LF_OK;
}

lf_status lf_linop_keep(const lf_linop *model, lf_linop **A)
{
    lf_context *context = model->lattice->context;
    lf_linop *made = lf_owned_create(context, sizeof *made, finish_linop);
    if (made) {
        const lf_owned owned = made->owned;
        *made = *model;
        made->owned = owned;
    }
    const lf_status status = lf_owned_keep(context, made ? LF_OK : LF_ERR_MEMORY, made);
    *A = status ? NULL : made;
    return status;
}

lf_status lf_schur_form_check(lf_context *context, lf_schur_form form)
{
    return (unsigned)form <= LF_ASYMMETRIC
               ? LF_OK
               : LF_REFUSE(context, "the even-odd form must be symmetric or asymmetric");
}

lf_status lf_linop_offer(lf_linop described, const char *call, lf_linop **A)
{
    lf_context *context = described.lattice->context;
    lf_frame frame = lf_enter(context, call);
    if (!A)
        return lf_leave(&frame, LF_REFUSE(context, "%s: A is NULL", call));
    *A = NULL;
    LF_STEP(lf_schur_form_check(context, described.form));
    if (described.parity < LF_EVEN || described.parity > LF_BOTH)
        return lf_leave(
            &frame, LF_REFUSE(context, "the parity is %d; it must be even, odd or both", described.parity));
    lf_ranks_note(&context->ranks, LF_NUMBERS(described.parity, described.form));
    return lf_leave(&frame, lf_linop_keep(&described, A));
}

void lf_linop_destroy(lf_linop *A)
{
    lf_owned_destroy(A);
}

lf_status lf_linop_check_fields(const lf_linop *A, const lf_field *out, const lf_field *in)
{
    const lf_field *fields[] = {out, in};
    lf_context *context = A->lattice->context;
    if (!out || !in || lf_fields_overlap(out, out->params.parity, in, in->params.parity) ||
        lf_members_cross(out, in, A->parity))
        return LF_REFUSE(context, "the operator needs two different fields");
    for (int i = 0; i < 2; i++) {
        const lf_field_params *p = &fields[i]->params;
        if (fields[i]->lattice != A->lattice)
            return LF_REFUSE(context, "a field belongs to another lattice than the operator");
        if (lf_field_is_remote(fields[i]))
            return LF_REFUSE(context, "the operator acts on fields on the device");
        if (p->kind != LF_SPINOR || p->nc != A->nc || p->ns != A->ns || p->parity != A->parity)
            return LF_REFUSE(
                context,
                "the operator acts on spinors of one nc and ns, %d and %d, on %s, but a field holds %s on %s",
                A->nc, A->ns,
                A->parity == LF_BOTH ? "both parities" : lf_vocabulary_name(&lf_parities, A->parity),
                lf_storage_describe(p).text, lf_vocabulary_name(&lf_parities, p->parity));
        if (p->span != lf_linop_span(A))
            return LF_REFUSE(context,
                             "the operator's vectors have a span of %d members, but a field's have %d",
                             lf_linop_span(A), p->span);
    }
    return LF_OK;
}

lf_status lf_linop_apply(const lf_linop *A, bool dagger, lf_field *out, const lf_field *in)
{
    LF_NEED_HANDLE(A);
    lf_context *context = A->lattice->context;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(lf_linop_check_fields(A, out, in));
    if (out->params.count != in->params.count)
        return lf_leave(&frame, LF_REFUSE(context, "the result is a set of %d, for %d vectors",
                                          out->params.count, in->params.count));
    lf_field *scratch = NULL;
    if (A->needs_scratch)
        LF_STEP(lf_borrow_like(out, LF_DOUBLE, A->parity ^ LF_BOTH, &scratch));
    for (int i = 0; i < lf_field_vectors(out); i++) {
        lf_field to = lf_field_vector(out, i);
        const lf_field from = lf_field_vector(in, i);
        LF_STEP(A->apply(A, (lf_product){LF_DOUBLE, 1, &(lf_field *){&to}, &(const lf_field *){&from},
                                         A->parity, &scratch, dagger, NULL}));
    }
    return lf_leave(&frame, LF_OK);
}

lf_field_params lf_linop_field_params(const lf_linop *A, lf_precision precision, int count)
{
    return (lf_field_params){sizeof(lf_field_params),
                             LF_SPINOR,
                             A->nc,
                             A->ns,
                             A->parity,
                             precision,
                             .count = count * lf_linop_span(A),
                             .span = lf_linop_span(A)};
}

lf_status lf_linop_noise(const lf_linop *A, lf_field *noise, uint64_t seed)
{
    const int last = A->lattice->shape.dims[3] - 1;
    LF_TRY(lf_spinor_noise(noise, LF_GAUSSIAN, seed));
    if (!A->has_open_time)
        return LF_OK;
    LF_TRY(lf_spinor_zero_slices(noise, 0, 0));
    return lf_spinor_zero_slices(noise, last, last);
}

/* Files hold fingerprints, so the noise must never change. */
lf_status lf_linop_fingerprint(const lf_linop *A, lf_operator_fingerprint *fingerprint)
{
    if (A->fingerprint && A->fingerprint->rms != 0) {
        *fingerprint = *A->fingerprint;
        return LF_OK;
    }
    const lf_field_params params = lf_linop_field_params(A, LF_DOUBLE, 1);
    lf_field *u, *product;
    lf_complex dot;
    double u2, product2;
    lf_frame frame = lf_enter_locally(A->lattice->context);
    LF_STEP(lf_borrow_field(A->lattice, &params, &u));
    LF_STEP(lf_borrow_field(A->lattice, &params, &product));
    LF_STEP(lf_linop_noise(A, u, 1));
    LF_STEP(lf_linop_apply(A, false, product, u));
    LF_STEP(lf_blas_complex_dot(u, product, &dot));
    LF_STEP(lf_blas_norm2(u, &u2));
    LF_STEP(lf_blas_norm2(product, &product2));
    *fingerprint = (lf_operator_fingerprint){dot.re / u2, dot.im / u2, sqrt(product2 / u2)};
    if (A->fingerprint)
        *A->fingerprint = *fingerprint;
    return lf_leave(&frame, LF_OK);
}
