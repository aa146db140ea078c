/* Short products of the links u, without the field's scale. */

/* Links that are stored as two rows are in SU(3), and so are their products. A product's third row is
 * cheaper to rebuild than to multiply out, and the compiler drops what is then unused. */
LF_INLINE lf_link completed(lf_link product)
{
#if LF_NC == 3
    if (reconstruct_u != 0)
        return lf_with_third_row(product);
#endif
    return product;
}

/* U_nu(x) U_mu(x + nu) U_nu(x + mu)^+ */
LF_INLINE lf_link upper_staple(const lf_args *a, lf_site x, int mu, int nu)
{
    const lf_link two = lf_link_times(unscaled_u(a, x, nu), unscaled_u(a, lf_step(&a->g, x, nu, +1), mu));
    return completed(lf_link_times(two, lf_dagger(unscaled_u(a, lf_step(&a->g, x, mu, +1), nu))));
}

/* U_nu(x - nu)^+ U_mu(x - nu) U_nu(x - nu + mu) */
LF_INLINE lf_link lower_staple(const lf_args *a, lf_site x, int mu, int nu)
{
    const lf_site below = lf_step(&a->g, x, nu, -1);
    const lf_link two = lf_link_times(lf_dagger(unscaled_u(a, below, nu)), unscaled_u(a, below, mu));
    return completed(lf_link_times(two, unscaled_u(a, lf_step(&a->g, below, mu, +1), nu)));
}

/* The scale of a product of that many links. */
LF_INLINE lf_real unit_of_path(const lf_args *a, int links)
{
    lf_real unit = unit_u(a);
    for (int i = 1; i < links; i++)
        unit *= unit_u(a);
    return unit;
}
