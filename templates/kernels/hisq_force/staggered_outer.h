/* gradient_mu(x) += s(x) eta_mu(x) sum_i weight_i psi_i(x) psi_i(x + hop mu)^+
 * where s is 1 on even sites and -1 on odd ones. A hop across an antiperiodic boundary gains a sign. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int mu = t->role, hop = (int)get_hop(a);
    const lf_site x = t->x, ahead = lf_step(&a->g, x, mu, hop);
    const int crosses = get_antiperiodic(a) && lf_crosses_time_boundary(&a->g, x, mu, hop);
    const lf_real sign = x.parity ^ lf_milc_phase(x, mu) ^ crosses ? -1 : 1;
    lf_link sum = load_gradient(a, x, mu);
    LF_UNROLL_ALWAYS
    for (int i = 0; i < LF_MEMBERS; i++)
        sum = lf_link_axpy(sign * get_weight(a, i), lf_outer(load_psi(a, x, i), load_psi(a, ahead, i)), sum);
    store_gradient(a, x, mu, sum);
}
