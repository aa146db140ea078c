/* Staples whose sides are the links u, and whose middle is any matrix. */

/* U_nu(x) middle U_nu(x + mu)^+ */
LF_INLINE lf_link upper_around(const lf_args *a, lf_site x, int mu, int nu, lf_link middle)
{
    const lf_link two = lf_link_times(load_u(a, x, nu), middle);
    return lf_link_times(two, lf_dagger(load_u(a, lf_step(&a->g, x, mu, +1), nu)));
}

/* U_nu(x - nu)^+ middle U_nu(x - nu + mu) */
LF_INLINE lf_link lower_around(const lf_args *a, lf_site x, int mu, int nu, lf_link middle)
{
    const lf_site below = lf_step(&a->g, x, nu, -1);
    const lf_link two = lf_link_times(lf_dagger(load_u(a, below, nu)), middle);
    return lf_link_times(two, load_u(a, lf_step(&a->g, below, mu, +1), nu));
}
