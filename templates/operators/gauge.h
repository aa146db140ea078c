/* What gauge fixing sees of a site: K(x) = sum_mu U_mu(x)^+ + U_mu(x - mu), over the axes of the gauge
 * condition. Re Tr K is the site's share of the functional, and K - K^+ less its trace is the gradient Delta.
 *
 * With the links transformed by g, which the kernel names "around", K = W g(x)^+ with
 * W = sum_mu g(x + mu) U_mu(x)^+ + g(x - mu) U_mu(x - mu). */
#include "math/adjoint.h"

/* g(there) u. If both are in SU(3), two rows of the product give the third, so g's own third row is never
 * rebuilt. */
LF_INLINE lf_link carried_from(const lf_args *a, lf_site there, lf_link u)
{
    u = lf_link_times(unscaled_around(a, there, 0), u);
#if LF_NC == 3
    if (reconstruct_u != 0 && reconstruct_around != 0)
        u = lf_with_third_row(u);
#endif
    return u;
}

/* W, or K if the links are not transformed. */
LF_INLINE lf_link neighbours_sum(const lf_args *a, lf_site x, int is_transformed)
{
    lf_link w = lf_link_diagonal(0);
    LF_ROLLED
    for (int mu = 0; mu < (LF_OPTION_COULOMB ? 3 : 4); mu++) {
        const lf_site ahead = lf_step(&a->g, x, mu, +1), behind = lf_step(&a->g, x, mu, -1);
        const lf_link leaving = lf_dagger(unscaled_u(a, x, mu)), arriving = unscaled_u(a, behind, mu);
        w = lf_link_axpy(1, is_transformed ? carried_from(a, ahead, leaving) : leaving, w);
        w = lf_link_axpy(1, is_transformed ? carried_from(a, behind, arriving) : arriving, w);
    }
    return lf_link_scale(is_transformed ? unit_u(a) * unit_around(a) : unit_u(a), w);
}
