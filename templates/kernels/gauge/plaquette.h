/* Re Tr U_mu(x) U_nu(x + mu) [U_nu(x) U_mu(x + nu)]^+, one thread for each of the six planes. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int is_temporal = t->role >= 3, mu = t->role % 3, nu = is_temporal ? 3 : (mu + 1) % 3;
    const lf_link one_way = lf_link_times(load_u(a, t->x, mu), load_u(a, lf_step(&a->g, t->x, mu, 1), nu));
    const lf_link other_way = lf_link_times(load_u(a, t->x, nu), load_u(a, lf_step(&a->g, t->x, nu, 1), mu));
    const lf_real trace = lf_link_real_dot(one_way, other_way);
    add_spatial(t, is_temporal ? 0 : trace);
    add_temporal(t, is_temporal ? trace : 0);
}
