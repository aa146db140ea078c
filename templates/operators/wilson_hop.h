/* Hop in(x) = sum_mu (1 - gamma_mu) U_mu(x) in(x + mu) + (1 + gamma_mu) U_mu(x - mu)^+ in(x - mu),
 * with the spatial links times `spatial`, which is 1 over the anisotropy. The adjoint has -gamma_mu. The
 * result is in the DeGrand-Rossi basis. */
#include "math/basis.h"
#include "math/half_spinor.h"
#include "operators/transport.h"

/* lf_project() of a native record in half precision, unscaled. Its integers add exactly, so each pair can be
 * added first and converted once, with the same bits. */
LF_INLINE lf_half_spinor project_halves(const lf_record *r, int mu, int sign)
{
    lf_half_spinor h;
    LF_UNROLL
    for (int i = 0; i < 2 * LF_NC; i++) {
        const lf_gamma_row gamma = lf_gamma_element(LF_DEGRAND_ROSSI, mu, i / LF_NC);
        const int swaps = gamma.power & 1, of_im = gamma.power & 2 ? -sign : sign;
        const lf_bits own = r->by4[i], partner = r->by4[gamma.column * LF_NC + i % LF_NC];
        h.e[i / LF_NC][i % LF_NC] =
            lf_complex_of(lf_halves_sum(own, 0, swaps ? -of_im : of_im, partner, swaps),
                          lf_halves_sum(own, 1, of_im, partner, !swaps));
    }
    return h;
}

/* The upper spins of (1 + sign gamma_mu) in(x), unscaled. */
LF_INLINE lf_half_spinor project_in(const lf_args *a, lf_site x, int member, int mu, int sign)
{
    if ((int)precision_in == LF_HALF && (layout_in & LF_NATIVE) != 0 && (int)basis_in == LF_DEGRAND_ROSSI) {
        lf_record r;
        fetch_in(a, x, member, &r);
        return project_halves(&r, mu, sign);
    }
    return lf_project(lf_change_basis(unscaled_in(a, x, member), LF_DEGRAND_ROSSI, basis_in), mu,
                      (lf_real)sign);
}

/* sum + the term of Hop that comes from x + hop mu, for a hop of +1 or -1. The fields are read unscaled, and
 * their scales are applied once, in `factor`, with the boundary's sign and the axis's weight. */
LF_INLINE lf_spinor add_hop(const lf_args *a, lf_site x, int member, int mu, int hop, lf_real weight,
                            lf_spinor sum)
{
    const int sign = (hop < 0) != LF_OPTION_DAGGER ? 1 : -1;
    const lf_site there = lf_step(&a->g, x, mu, hop);
    const lf_value factor = transport_factor(a, x, mu, hop) * weight * unit_in(a, there, member);
    const lf_link u = transporter(a, x, there, mu, hop);

    const lf_half_spinor projected = project_in(a, there, member, mu, sign);
    const lf_half_spinor transported = lf_link_times_half(u, projected);
    return lf_reconstruct_add(factor, transported, mu, (lf_real)sign, sum);
}

/* Hop in(x) */
LF_INLINE lf_spinor wilson_hop(const lf_args *a, lf_site x, int member)
{
    const lf_real spatial = get_spatial(a);
    lf_spinor sum = lf_spinor_zero();
    LF_UNROLL_ALWAYS
    for (int mu = 0; mu < 4; mu++) {
        LF_UNROLL_ON_GPU
        for (int hop = 1; hop >= -1; hop -= 2)
            sum = add_hop(a, x, member, mu, hop, mu < 3 ? spatial : 1, sum);
    }
    return sum;
}
