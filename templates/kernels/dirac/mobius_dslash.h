/* The hop of operators/wilson_hop.h on every slice, followed by the F of operators/fifth_dimension.h. The
 * slices of a site share its links through the nearest cache. */
#include "operators/fifth_dimension.h"
#include "operators/wilson_hop.h"

/* Stores what the options make of `hopped`, which is slice s of Hop in or F Hop in, and returns that. */
LF_INLINE lf_spinor finish_slice(const lf_args *a, lf_thread *t, int s, lf_spinor hopped)
{
    lf_spinor out = lf_change_basis(hopped, basis_in, LF_DEGRAND_ROSSI);
    if (LF_OPTION_XPAY)
        out = lf_spinor_axpy(get_h(a), out, lf_spinor_scale(get_a(a), load_x(a, t->x, s)));
#if LF_OPTION_UPDATE
    out = lf_spinor_axpy(get_step(a), out, load_out(a, t->x, s));
#endif
    store_out(a, t->x, s, out);
    if (LF_OPTION_NORM)
        add_norm(t, lf_spinor_real_dot(out, out));
    return out;
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_shared own;
    const lf_slices v = slices_of(t, &own);
    LF_ROLLED
    for (int turn = 0; is_step(t, 0) && turn < LF_OWN_SLICES; turn++) {
        const int s = own_slice(t, turn);
        const lf_spinor hopped = wilson_hop(a, t->x, s);
        if (LF_OPTION_FIFTH)
            put_slice(v, s, hopped);
        else
            finish_slice(a, t, s, hopped);
    }
    if (LF_OPTION_FIFTH && is_step(t, 1))
        apply_fifth(a, t, v, LF_OPTION_DAGGER);
    LF_ROLLED
    for (int turn = 0; LF_OPTION_FIFTH && is_step(t, 2) && turn < LF_OWN_SLICES; turn++) {
        const int s = own_slice(t, turn);
        const lf_spinor out = finish_slice(a, t, s, get_slice(v, s));
        if (LF_OPTION_NEXT)
            put_slice(v, s, lf_change_basis(out, LF_DEGRAND_ROSSI, basis_in));
    }
    if (LF_OPTION_NEXT && is_step(t, 3))
        apply_fifth(a, t, v, !LF_OPTION_DAGGER);
    LF_ROLLED
    for (int turn = 0; LF_OPTION_NEXT && is_step(t, 4) && turn < LF_OWN_SLICES; turn++) {
        const int s = own_slice(t, turn);
        store_next(a, t->x, s, lf_change_basis(get_slice(v, s), basis_in, LF_DEGRAND_ROSSI));
    }
}
