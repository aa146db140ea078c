/* out = D in, or a x + D in with xpay, or out + c D in + d x with update, for each of LF_MEMBERS vectors.
 * operators/staggered.h defines D. One vector and several are summed differently, so each has its own hop. */
#include "operators/staggered.h"

typedef struct {
    lf_spinor axis[4][LF_TILE];
} lf_shared;

/* The staggered phase eta_mu(x), negated for the adjoint. */
LF_INLINE lf_real eta(lf_site x, int mu)
{
    return lf_milc_phase(x, mu) != LF_OPTION_DAGGER ? -1 : 1;
}

/* Given D in at this site for vector m, adds the terms and the sums that the options ask for. */
LF_INLINE lf_spinor complete(const lf_args *a, lf_thread *t, int m, lf_spinor sum)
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
    return sum;
}

#if LF_MEMBERS == 1

/* sum + U_mu(x) in(x + hop mu) for a hop forward, and sum - U_mu(x + hop mu)^+ in(x + hop mu) for one back.
 * The sign and the link's scale go on the vector, which has fewer numbers than the link. */
LF_INLINE lf_spinor add_hop(const lf_args *a, lf_site x, int mu, int hop, lf_spinor sum)
{
    const lf_site there = lf_step(&a->g, x, mu, hop);
    const lf_real factor = hop_sign(a, x, mu, hop) * hop_unit(a, hop);
    const lf_link u = hop_link(a, x, there, mu, hop);
    return lf_link_apply(u, lf_spinor_scale(factor, load_in(a, there, 0)), sum);
}

/* The bracket that eta_mu(x) multiplies in D. */
LF_INLINE lf_spinor axis_term(const lf_args *a, lf_site x, int mu)
{
    lf_spinor sum = lf_spinor_zero();
    sum = add_hop(a, x, mu, +1, sum);
    sum = add_hop(a, x, mu, -1, sum);
    if (LF_OPTION_IMPROVED) {
        sum = add_hop(a, x, mu, +3, sum);
        sum = add_hop(a, x, mu, -3, sum);
    }
    return sum;
}

/* A site has one thread, or one for each axis, which leaves its term in shared memory in a first phase. Both
 * forms add the same four terms in the same order, and so give the same bits. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_shared *shared = (lf_shared *)t->shared;
    if (t->phase < LF_PHASES - 1) {
        shared->axis[t->role][t->lane] = axis_term(a, t->x, t->role);
    } else if (t->role == 0) {
        lf_spinor sum = lf_spinor_zero();
        LF_UNROLL_AXES
        for (int mu = 0; mu < 4; mu++)
            sum = lf_spinor_axpy(eta(t->x, mu),
                                 LF_ROLES == 1 ? axis_term(a, t->x, mu) : shared->axis[mu][t->lane], sum);
        store_out(a, t->x, 0, complete(a, t, 0, sum));
    }
}

#else

/* Adds the term of D that comes from x + hop mu to each vector's sum. Eta is among the factors, since no
 * registers are left for a separate sum of each axis. They go on the link, which the vectors share, unless
 * those are in half precision and need scaling anyway. */
LF_INLINE void add_hop(const lf_args *a, lf_site x, int mu, int hop, lf_spinor *sums)
{
    const lf_site there = lf_step(&a->g, x, mu, hop);
    const lf_real factor = hop_sign(a, x, mu, hop) * hop_unit(a, hop) * eta(x, mu);
    const int is_half = (int)precision_in == LF_HALF;
    const lf_link u = lf_link_scale(is_half ? 1 : factor, hop_link(a, x, there, mu, hop));
    LF_UNROLL
    for (int m = 0; m < LF_MEMBERS; m++)
        sums[m] = lf_link_apply(u, rescaled_in(a, there, m, is_half ? factor : 1), sums[m]);
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_spinor sums[LF_MEMBERS];
    LF_UNROLL
    for (int m = 0; m < LF_MEMBERS; m++)
        sums[m] = lf_spinor_zero();
    LF_ROLLED
    for (int mu = 0; mu < 4; mu++) {
        add_hop(a, t->x, mu, +1, sums);
        add_hop(a, t->x, mu, -1, sums);
        if (LF_OPTION_IMPROVED) {
            add_hop(a, t->x, mu, +3, sums);
            add_hop(a, t->x, mu, -3, sums);
        }
    }
    LF_UNROLL
    for (int m = 0; m < LF_MEMBERS; m++)
        sums[m] = complete(a, t, m, sums[m]);
    /* No load may move ahead of a store, so all the stores come last. */
    LF_UNROLL
    for (int m = 0; m < LF_MEMBERS; m++)
        store_out(a, t->x, m, sums[m]);
}

#endif
