/* The hop of operators/wilson_hop.h on every slice, followed by the F of operators/fifth_dimension.h. The
 * slices of a site share its links through the nearest cache. */
#include "operators/fifth_dimension.h"
#include "operators/slabs.h"
#include "operators/wilson_hop.h"

/* A plane has all slices, so fewer than usual fit the cache. */
enum { SLAB = 4 };

/* Asks at the start for all that is likely to come from memory, so that the thread waits for it only once.
 * The threads of a site divide its links among them. */
LF_INLINE void prefetch(const lf_args *a, lf_site site, int s)
{
    LF_UNROLL_ALWAYS
    for (int mu = 0; mu < 4; mu++)
        if (s / 2 == 3 - mu)
            prefetch_links(a, s % 2 ? lf_step(&a->g, site, mu, -1) : site, mu);
    prefetch_in(a, lf_step(&a->g, site, 3, +1), s);
    prefetch_x(a, site, s);
    prefetch_z(a, site, s);
#if LF_OPTION_UPDATE
    prefetch_out(a, site, s);
#endif
}

/* Stores what the options make of `hopped`, which is slice s of Hop in or F Hop in, and returns that. No load
 * may follow a store, as it could not be started earlier. */
LF_INLINE lf_spinor finish_slice(const lf_args *a, lf_thread *t, lf_site site, int s, lf_spinor hopped)
{
    lf_spinor out = lf_change_basis(hopped, basis_in, LF_DEGRAND_ROSSI);
    const lf_spinor x = load_x(a, site, s);
    if (LF_OPTION_XPAY)
        out = lf_spinor_axpy(get_h(a), out, lf_spinor_scale(get_a(a), x));
#if LF_OPTION_UPDATE
    out = lf_spinor_axpy(get_step(a), out, lf_spinor_scale(get_keep(a), load_out(a, site, s)));
#endif
    if (LF_OPTION_SOLUTION)
        store_z(a, site, s, lf_spinor_axpy(get_along(a), x, load_z(a, site, s)));
    store_out(a, site, s, out);
    if (LF_OPTION_NORM)
        add_norm(t, lf_spinor_real_dot(out, out));
    return out;
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_site site = LF_OPTION_SHARED ? in_slab_order(&a->g, t->x, SLAB) : t->x;
    lf_shared own;
    const lf_slices v = slices_of(t, &own);
    LF_ROLLED
    for (int turn = 0; is_step(t, 0) && turn < LF_OWN_SLICES; turn++) {
        const int s = own_slice(t, turn);
        if (LF_OPTION_SHARED)
            prefetch(a, site, s);
        const lf_spinor hopped = wilson_hop(a, site, s);
        if (LF_OPTION_FIFTH)
            put_slice(v, s, hopped);
        else
            finish_slice(a, t, site, s, hopped);
    }
    if (LF_OPTION_FIFTH && is_step(t, 1))
        apply_fifth(a, t, v, LF_OPTION_DAGGER);
    LF_ROLLED
    for (int turn = 0; LF_OPTION_FIFTH && is_step(t, 2) && turn < LF_OWN_SLICES; turn++) {
        const int s = own_slice(t, turn);
        const lf_spinor out = finish_slice(a, t, site, s, get_slice(v, s));
        if (LF_OPTION_NEXT)
            put_slice(v, s, lf_change_basis(out, LF_DEGRAND_ROSSI, basis_in));
    }
    if (LF_OPTION_NEXT && is_step(t, 3))
        apply_fifth(a, t, v, !LF_OPTION_DAGGER);
    LF_ROLLED
    for (int turn = 0; LF_OPTION_NEXT && is_step(t, 4) && turn < LF_OWN_SLICES; turn++) {
        const int s = own_slice(t, turn);
        store_next(a, site, s, lf_change_basis(get_slice(v, s), basis_in, LF_DEGRAND_ROSSI));
    }
}
