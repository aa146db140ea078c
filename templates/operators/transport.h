/* Parallel transport by one site. The links carry no sign of the time boundary, so that it cannot disturb
 * compression. */

/* The link that carries a spinor to x from `there`, which is x + hop mu. It still lacks
 * transport_factor(). */
LF_INLINE lf_link transporter(const lf_args *a, lf_site x, lf_site there, int mu, int hop)
{
    return hop > 0 ? unscaled_links(a, x, mu) : lf_dagger(unscaled_links(a, there, mu));
}

/* The scale of the links, negated for a hop across an antiperiodic boundary. */
LF_INLINE lf_real transport_factor(const lf_args *a, lf_site x, int mu, int hop)
{
    return get_antiperiodic(a) && lf_crosses_time_boundary(&a->g, x, mu, hop) ? -unit_links(a)
                                                                              : unit_links(a);
}
