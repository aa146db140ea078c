/* out_mu(x) = g(x) in_mu(x) g(x + mu)^+ */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int mu = t->role;
    const lf_link left = lf_link_times(load_g(a, t->x, 0), load_in(a, t->x, mu));
    store_out(a, t->x, mu, lf_link_times(left, lf_dagger(load_g(a, lf_step(&a->g, t->x, mu, +1), 0))));
}
