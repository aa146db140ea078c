/* D in(x) = sum_mu eta_mu(x) [ F_mu(x) in(x + mu)   - F_mu(x - mu)^+   in(x - mu)
 *                            + L_mu(x) in(x + 3 mu) - L_mu(x - 3 mu)^+ in(x - 3 mu) ]
 * out = D in, or a x + D in with xpay, and D^+ = -D. L is present if improved.
 *
 * The links carry neither the phases eta nor the sign of the time boundary. Both are applied here, so that
 * compression never meets them. */

typedef struct {
    lf_spinor axis[4][LF_TILE];
} lf_shared;

LF_INLINE lf_spinor add_hop(const lf_args *a, lf_site x, int mu, int hop, lf_spinor sum)
{
    const lf_site there = lf_step(&a->g, x, mu, hop), start = hop > 0 ? x : there;
    const lf_link u = hop == 1 || hop == -1 ? load_links(a, start, mu) : load_long_links(a, start, mu);
    const int flips = get_antiperiodic(a) && lf_crosses_time_boundary(&a->g, x, mu, hop);
    const lf_spinor v = lf_spinor_scale(flips != (hop < 0) ? -1 : 1, load_in(a, there));
    return lf_link_apply(hop > 0 ? u : lf_dagger(u), v, sum);
}

LF_INLINE lf_spinor axis_term(const lf_args *a, lf_site x, int mu)
{
    lf_spinor sum = add_hop(a, x, mu, +1, lf_spinor_zero());
    sum = add_hop(a, x, mu, -1, sum);
    if (LF_OPTION_IMPROVED) {
        sum = add_hop(a, x, mu, +3, sum);
        sum = add_hop(a, x, mu, -3, sum);
    }
    return sum;
}

LF_INLINE lf_spinor add_axis(lf_site x, int mu, lf_spinor term, lf_spinor sum)
{
    return lf_spinor_axpy(lf_milc_phase(x, mu) != LF_OPTION_DAGGER ? -1 : 1, term, sum);
}

LF_INLINE void finish(const lf_args *a, lf_thread *t, lf_spinor sum)
{
    if (LF_OPTION_XPAY) {
        const lf_spinor x = load_x(a, t->x);
        sum = lf_spinor_axpy(get_a(a), x, sum);
        add_dot(t, lf_spinor_real_dot(x, sum));
    }
    store_out(a, t->x, sum);
}

/* One thread a site, or one for each axis. Both add the same four terms in the same order. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_spinor sum = lf_spinor_zero();
    if (LF_ROLES == 1) {
        LF_UNROLL_AXES
        for (int mu = 0; mu < 4; mu++)
            sum = add_axis(t->x, mu, axis_term(a, t->x, mu), sum);
        finish(a, t, sum);
        return;
    }
    lf_shared *shared = (lf_shared *)t->shared;
    if (t->phase == 0) {
        shared->axis[t->role][t->lane] = axis_term(a, t->x, t->role);
    } else if (t->role == 0) {
        LF_UNROLL_AXES
        for (int mu = 0; mu < 4; mu++)
            sum = add_axis(t->x, mu, shared->axis[mu][t->lane], sum);
        finish(a, t, sum);
    }
}
