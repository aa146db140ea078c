/* out(x) = sum_mu U_mu(x) in(x + mu) U_mu(x)^+ + U_mu(x - mu)^+ in(x - mu) U_mu(x - mu) - 2 in(x) */
LF_INLINE lf_link conjugated(lf_link u, lf_link phi)
{
    return lf_link_times(lf_link_times(u, phi), lf_dagger(u));
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_link sum = lf_link_scale(-8, load_in(a, t->x, 0));
    LF_UNROLL
    for (int mu = 0; mu < 4; mu++) {
        const lf_site up = lf_step(&a->g, t->x, mu, +1), down = lf_step(&a->g, t->x, mu, -1);
        sum = lf_link_axpy(1, conjugated(load_u(a, t->x, mu), load_in(a, up, 0)), sum);
        sum = lf_link_axpy(1, conjugated(lf_dagger(load_u(a, down, mu)), load_in(a, down, 0)), sum);
    }
    store_out(a, t->x, 0, sum);
}
