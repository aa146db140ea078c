/* out_mu(x) = c U_mu(x) U_mu(x + mu) U_mu(x + 2 mu) */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int mu = t->role;
    const lf_link two = lf_link_times(load_u(a, t->x, mu), load_u(a, lf_step(&a->g, t->x, mu, 1), mu));
    const lf_link three = lf_link_times(two, load_u(a, lf_step(&a->g, t->x, mu, 2), mu));
    store_out(a, t->x, mu, lf_link_scale(get_c(a), three));
}
