/* Spin-taste operators of staggered quarks. */
#include "qcd/measure/modulate.h"
#include "runtime/core/frame.h"
#include "runtime/field/layout.h"

#include <latforge/blas.h>
#include <latforge/covariant.h>

/* out = the shifts both ways along each of the `axes`, summed over all their orders. */
static lf_status shift_in_all_orders(lf_field *out, const lf_field *links, int axes, bool periodic_time,
                                     const lf_field *in)
{
    lf_frame frame = lf_enter_locally(out->owned.context);
    lf_field *inner, *term;
    LF_STEP(lf_borrow_like(out, LF_DOUBLE, LF_BOTH, &inner));
    LF_STEP(lf_borrow_like(out, LF_DOUBLE, LF_BOTH, &term));
    LF_STEP(lf_field_zero(out));
    for (int mu = 0; mu < 4; mu++) {
        const int others = axes & ~(1 << mu);
        if (others == axes)
            continue;
        if (others)
            LF_STEP(shift_in_all_orders(inner, links, others, periodic_time, in));
        LF_STEP(lf_spinor_shift(term, links, mu, LF_BOTH_WAYS, periodic_time, others ? inner : in));
        LF_STEP(lf_blas_axpy(1, term, out));
    }
    return lf_leave(&frame, LF_OK);
}

static lf_status check(const lf_field *out, int spin, int taste, const lf_field *in)
{
    lf_context *context = out->owned.context;
    if ((unsigned)spin > 15 || (unsigned)taste > 15)
        return LF_REFUSE(context, "the spin is %d and the taste %d; allowed: 0 to 15", spin, taste);
    const lf_field_params *to = &out->params, *from = &in->params;
    if (to->ns != 1 || from->ns != 1 || to->parity != LF_BOTH || from->parity != LF_BOTH ||
        to->count != from->count || lf_fields_overlap(out, LF_BOTH, in, LF_BOTH))
        return LF_REFUSE(context, "a spin-taste operator needs two different fields of one spin, on both "
                                  "parities, with as many members");
    return LF_OK;
}

lf_status lf_spinor_spin_taste(lf_field *out, const lf_field *links, int spin, int taste, bool dagger,
                               bool periodic_time, const lf_field *in)
{
    static const double orders[] = {1, 1, 2, 6, 24};
    lf_frame frame = lf_enter(lf_field_context(out), __func__);
    LF_STEP(lf_field_expect(out, LF_SPINOR, __func__));
    LF_STEP(LF_NOT_NULL(out->owned.context, in));
    LF_STEP(lf_field_expect(in, LF_SPINOR, __func__));
    LF_STEP(check(out, spin, taste, in));
    lf_ranks_note(&out->owned.context->ranks, LF_NUMBERS(spin, taste, dagger, periodic_time));
    const int axes = spin ^ taste;
    lf_modulation sign = lf_no_modulation();
    sign.signs = lf_spin_taste_signs(spin, taste) ^ 15;
    /* The adjoint has its sign before the shifts, and each shift along an alternating axis turns it. */
    sign.scale = (dagger && __builtin_parity((unsigned)(sign.signs & axes)) ? -1 : 1) /
                 orders[__builtin_popcount((unsigned)axes)];
    if (axes)
        LF_STEP(LF_NOT_NULL(out->owned.context, links));
    for (int i = 0; axes && i < out->params.count; i++) {
        lf_field to = lf_field_member(out, i);
        const lf_field from = lf_field_member(in, i);
        LF_STEP(shift_in_all_orders(&to, links, axes, periodic_time, &from));
    }
    return lf_leave(&frame, lf_spinor_modulate(out, &sign, axes ? out : in));
}
