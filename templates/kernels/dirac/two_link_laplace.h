/* out(x) = a in(x) + k sum_mu [ U_mu(x) U_mu(x + mu) in(x + 2 mu) + the same backwards ], over space. */
LF_INLINE lf_link link_from(const lf_args *a, lf_site x, lf_site there, int mu, int hop)
{
    return hop > 0 ? load_links(a, x, mu) : lf_dagger(load_links(a, there, mu));
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_spinor sum = lf_spinor_scale(get_a(a), load_in(a, t->x));
    LF_ROLLED
    for (int mu = 0; mu < 3; mu++) {
        LF_UNROLL_ALWAYS
        for (int hop = -1; hop <= 1; hop += 2) {
            const lf_site near = lf_step(&a->g, t->x, mu, hop), far = lf_step(&a->g, t->x, mu, 2 * hop);
            const lf_spinor half_way =
                lf_link_apply(link_from(a, near, far, mu, hop), lf_spinor_scale(get_k(a), load_in(a, far)),
                              lf_spinor_zero());
            sum = lf_link_apply(link_from(a, t->x, near, mu, hop), half_way, sum);
        }
    }
    store_out(a, t->x, sum);
}
