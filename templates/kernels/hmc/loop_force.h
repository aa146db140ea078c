/* H_mu += TA(loops), for a sum of the loops that start with the link along mu. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int mu = (int)get_mu(a);
    store_h(a, t->x, mu, lf_adjoint_axpy(1, lf_adjoint_of(load_loops(a, t->x, 0)), load_h(a, t->x, mu)));
}
