/* Carries the gradient g of the products U_mu(x) U_mu(x + mu) U_mu(x + 2 mu) back to the links. Each link is
 * the first of one product, the second of another and the third of a third. */
LF_INLINE lf_link g_at(const lf_args *a, const lf_thread *t, int hop)
{
    return load_g(a, hop ? lf_step(&a->g, t->x, t->role, hop) : t->x, t->role);
}

LF_INLINE lf_link dagger_at(const lf_args *a, const lf_thread *t, int hop)
{
    return lf_dagger(load_u(a, lf_step(&a->g, t->x, t->role, hop), t->role));
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_link behind = dagger_at(a, t, -1);
    lf_link sum = lf_link_axpy(1, lf_link_times(g_at(a, t, 0), dagger_at(a, t, 2)),
                               lf_link_times(behind, g_at(a, t, -1)));
    sum = lf_link_times(sum, dagger_at(a, t, 1));
    sum = lf_link_axpy(1, lf_link_times(behind, lf_link_times(dagger_at(a, t, -2), g_at(a, t, -2))), sum);
    store_gradient(a, t->x, t->role, lf_link_axpy(1, sum, load_gradient(a, t->x, t->role)));
}
