/* D in(x) = sum_mu eta_mu(x) [ F_mu(x) in(x + mu)   - F_mu(x - mu)^+   in(x - mu)
 *                            + L_mu(x) in(x + 3 mu) - L_mu(x - 3 mu)^+ in(x - 3 mu) ]
 * and D^+ = -D. L is present if improved.
 *
 * The links carry neither the phases eta nor the sign of the time boundary. Both are applied by the kernel,
 * so that compression never meets them. */

/* Whether a hop is one of the three-site terms. */
LF_INLINE int is_long(int hop)
{
    return hop != 1 && hop != -1;
}

/* The link that carries a vector to x from `there`, which is x + hop mu. It still lacks the factor
 * hop_unit(). */
LF_INLINE lf_link hop_link(const lf_args *a, lf_site x, lf_site there, int mu, int hop)
{
    const lf_site start = hop > 0 ? x : there;
    const lf_link u = is_long(hop) ? unscaled_long_links(a, start, mu) : unscaled_links(a, start, mu);
    return hop > 0 ? u : lf_dagger(u);
}

/* The scale of the links that a hop uses. */
LF_INLINE lf_real hop_unit(const lf_args *a, int hop)
{
    return is_long(hop) ? unit_long_links(a) : unit_links(a);
}

/* -1 for a backward hop, and again for one across an antiperiodic boundary. It leaves out eta. */
LF_INLINE lf_real hop_sign(const lf_args *a, lf_site x, int mu, int hop)
{
    const int flips = get_antiperiodic(a) && lf_crosses_time_boundary(&a->g, x, mu, hop);
    return flips != (hop < 0) ? -1 : 1;
}
