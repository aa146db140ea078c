/* The sum of |Tr P|^2 over the plaquettes P, and H += weight TA(P conj(Tr P)) over those that start with each
 * link. */
LF_INLINE lf_link link_along(const lf_args *a, lf_site x, int nu, int hop)
{
    return hop > 0 ? load_u(a, x, nu) : lf_dagger(load_u(a, lf_step(&a->g, x, nu, -1), nu));
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int mu = t->role;
    lf_link sum = lf_link_diagonal(0);
    LF_ROLLED
    for (int side = 0; side < 6; side++) {
        const int nu = (mu + 1 + side / 2) % 4, hop = side % 2 ? -1 : 1;
        const lf_link out =
            lf_link_times(load_u(a, t->x, mu), link_along(a, lf_step(&a->g, t->x, mu, 1), nu, hop));
        const lf_link back =
            lf_link_times(link_along(a, t->x, nu, hop), load_u(a, lf_step(&a->g, t->x, nu, hop), mu));
        const lf_link p = lf_link_times(out, lf_dagger(back));
        sum = lf_link_axpy(1, lf_link_cscale(lf_conj(lf_trace(p)), p), sum);
    }
    /* Each plaquette has four links. */
    add_traces(t, lf_real_trace(sum) / 4);
    store_h(a, t->x, mu, lf_adjoint_axpy(get_weight(a), lf_adjoint_of(sum), load_h(a, t->x, mu)));
}
