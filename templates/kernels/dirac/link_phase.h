/* U_k(x) *= phases[k], for the three spatial axes k. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    store_u(a, t->x, t->role, lf_link_cscale(get_phases(a, t->role), load_u(a, t->x, t->role)));
}
