/* out = D in, or a x + D in with xpay, or out + c D in + d x with update, for each of LF_MEMBERS vectors. */
#include "operators/staggered.h"

typedef struct {
    lf_spinor axis[4][LF_TILE];
} lf_shared;

LF_INLINE lf_real axis_sign(lf_site x, int mu)
{
    return lf_milc_phase(x, mu) != LF_OPTION_DAGGER ? -1 : 1;
}

/* The factors go on the vector, or on the link if several share it. Those have no registers to spare for a
 * sum of each axis. */
LF_INLINE void add_hop(const lf_args *a, lf_site x, int mu, int hop, lf_spinor *sums)
{
    const lf_site there = lf_step(&a->g, x, mu, hop);
    const lf_real factor = hop_sign(a, x, mu, hop) * hop_unit(a, hop);
    const lf_link u =
        lf_link_scale(LF_MEMBERS > 1 ? factor * axis_sign(x, mu) : 1, hop_link(a, x, there, mu, hop));
    LF_UNROLL
    for (int m = 0; m < LF_MEMBERS; m++)
        sums[m] =
            lf_link_apply(u, lf_spinor_scale(LF_MEMBERS > 1 ? 1 : factor, load_in(a, there, m)), sums[m]);
}

LF_INLINE void add_hops(const lf_args *a, lf_site x, int mu, lf_spinor *sums)
{
    add_hop(a, x, mu, +1, sums);
    add_hop(a, x, mu, -1, sums);
    if (LF_OPTION_IMPROVED) {
        add_hop(a, x, mu, +3, sums);
        add_hop(a, x, mu, -3, sums);
    }
}

LF_INLINE lf_spinor axis_term(const lf_args *a, lf_site x, int mu)
{
    lf_spinor sums[LF_MEMBERS] = {lf_spinor_zero()};
    add_hops(a, x, mu, sums);
    return sums[0];
}

LF_INLINE void finish(const lf_args *a, lf_thread *t, int m, lf_spinor sum)
{
    if (LF_OPTION_XPAY) {
        const lf_spinor x = load_x(a, t->x, m);
        sum = lf_spinor_axpy(get_a(a), x, sum);
        add_dot(t, m, lf_spinor_real_dot(x, sum));
    }
#if LF_OPTION_UPDATE
    sum = lf_spinor_axpy(get_c(a, m), sum,
                         lf_spinor_axpy(get_d(a, m), load_x(a, t->x, m), load_out(a, t->x, m)));
#endif
    add_norm(t, m, lf_spinor_real_dot(sum, sum));
    store_out(a, t->x, m, sum);
}

/* One thread a site, or one for each axis. Both add the same four terms in the same order. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_shared *shared = (lf_shared *)t->shared;
    if (t->phase < LF_PHASES - 1) {
        shared->axis[t->role][t->lane] = axis_term(a, t->x, t->role);
    } else if (t->role == 0) {
        lf_spinor sums[LF_MEMBERS];
        LF_UNROLL
        for (int m = 0; m < LF_MEMBERS; m++)
            sums[m] = lf_spinor_zero();
        LF_ROLLED
        for (int mu = 0; mu < 4 && LF_MEMBERS > 1; mu++)
            add_hops(a, t->x, mu, sums);
        LF_UNROLL_AXES
        for (int mu = 0; mu < 4 && LF_MEMBERS == 1; mu++)
            sums[0] =
                lf_spinor_axpy(axis_sign(t->x, mu),
                               LF_ROLES == 1 ? axis_term(a, t->x, mu) : shared->axis[mu][t->lane], sums[0]);
        LF_UNROLL
        for (int m = 0; m < LF_MEMBERS; m++)
            finish(a, t, m, sums[m]);
    }
}
