/* force += weight times the force of the sum of Re Tr(I P), over plaquettes P and the anti-Hermitian matrices
 * I that are inserted at their corners and held fixed. This is the reverse of two kernels:
 *
 * - of field_strength, where P runs over the four leaves of each site and plane, and I belongs to that plane;
 * - with `stout`, of the exponent in link_flow, where P runs over the six staples of each link, closed by
 * that link, and I belongs to the link. */
#include "math/adjoint.h"

typedef struct {
    int axis, hop;
} step;

/* Of the plaquette that goes along mu, then `side` along nu, and back. */
LF_INLINE step step_of(int number, int mu, int nu, int side)
{
    const step s = {number % 2 ? nu : mu, (number % 2 ? side : 1) * (number & 2 ? -1 : 1)};
    return s;
}

/* Going round the other way gives Re Tr(I P^+) = -Re Tr(I P), hence the signs in these two. */
LF_INLINE lf_link leaf_insertion(const lf_args *a, lf_site corner, step in, step out)
{
    const int plane = 1 << in.axis | 1 << out.axis;
    const lf_link i = plane == 3    ? load_xy(a, corner, 0)
                      : plane == 5  ? load_xz(a, corner, 0)
                      : plane == 9  ? load_xt(a, corner, 0)
                      : plane == 6  ? load_yz(a, corner, 0)
                      : plane == 10 ? load_yt(a, corner, 0)
                                    : load_zt(a, corner, 0);
    return lf_link_scale((lf_real)(in.hop * out.hop * (in.axis < out.axis ? 1 : -1)), i);
}

/* A link has its insertion at the site where it starts. */
LF_INLINE lf_link staple_insertion(const lf_args *a, lf_site corner, step in, step out)
{
    lf_adjoint i = lf_adjoint_zero();
    if (in.hop < 0)
        i = load_insertions(a, corner, in.axis);
    if (out.hop > 0)
        i = lf_adjoint_axpy(-1, load_insertions(a, corner, out.axis), i);
    return lf_adjoint_matrix(i);
}

LF_INLINE lf_link insertion(const lf_args *a, lf_site corner, step in, step out)
{
    return LF_OPTION_STOUT ? staple_insertion(a, corner, in, out) : leaf_insertion(a, corner, in, out);
}

/* The sum of the four products round a plaquette from x that have an insertion at one corner. */
LF_INLINE lf_link inserted_plaquette(const lf_args *a, lf_site x, int mu, int nu, int side)
{
    lf_link bare = load_u(a, x, mu), inserted = lf_link_diagonal(0);
    x = lf_step(&a->g, x, mu, +1);
    LF_ROLLED
    for (int number = 1;; number++) {
        const step in = step_of(number - 1, mu, nu, side), out = step_of(number, mu, nu, side);
        inserted = lf_link_axpy(1, lf_link_times(bare, insertion(a, x, in, out)), inserted);
        if (number == 4)
            return inserted;
        const lf_site next = lf_step(&a->g, x, out.axis, out.hop);
        const lf_link u = load_u(a, out.hop > 0 ? x : next, out.axis), link = out.hop > 0 ? u : lf_dagger(u);
        bare = lf_link_times(bare, link);
        inserted = lf_link_times(inserted, link);
        x = next;
    }
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int mu = t->role;
    lf_adjoint sum = lf_adjoint_zero();
    LF_ROLLED
    for (int k = 0; k < 6; k++) {
        const lf_link loops = inserted_plaquette(a, t->x, mu, (mu + 1 + k / 2) % 4, k % 2 ? -1 : 1);
        sum = lf_adjoint_axpy(1, lf_adjoint_of(loops), sum);
    }
    store_force(a, t->x, mu, lf_adjoint_axpy(get_weight(a), sum, load_force(a, t->x, mu)));
}
