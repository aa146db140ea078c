/* Hop in(x) = sum_mu (1 - gamma_mu) U_mu(x) in(x + mu) + (1 + gamma_mu) U_mu(x - mu)^+ in(x - mu),
 * with the spatial links times `spatial`, which is 1 over the anisotropy. The adjoint has -gamma_mu.
 *
 * Each member has a thread of its own. They share the links and the clover term through the nearest cache. */
#include "math/basis.h"
#include "operators/site_term.h"
#include "operators/transport.h"

/* The projector has rank two, so the link meets only two spins. */
LF_INLINE void add_hop(const lf_args *a, lf_site x, int member, int mu, int hop, lf_spinor *sum)
{
    const lf_real sign = (hop < 0) != LF_OPTION_DAGGER ? 1 : -1;
    const lf_site there = lf_step(&a->g, x, mu, hop);
    const lf_value factor =
        transport_factor(a, x, mu, hop) * (mu < 3 ? get_spatial(a) : 1) * unit_in(a, there, member);
    const lf_link u = transporter(a, x, there, mu, hop);
    const lf_spinor v = lf_change_basis(unscaled_in(a, there, member), LF_DEGRAND_ROSSI, basis_in);
    LF_UNROLL
    for (int spin = 0; spin < 2; spin++) {
        const lf_gamma_row below = lf_gamma_element(LF_DEGRAND_ROSSI, mu, spin);
        lf_complex half[LF_NC];
        LF_UNROLL
        for (int c = 0; c < LF_NC; c++)
            half[c] = lf_projected(&v, mu, sign, spin, c);
        LF_UNROLL
        for (int c = 0; c < LF_NC; c++) {
            lf_complex moved = lf_times(u.e[c * LF_NC], half[0]);
            LF_UNROLL
            for (int k = 1; k < LF_NC; k++)
                moved = lf_times_add(u.e[c * LF_NC + k], half[k], moved);
            lf_complex *upper = &sum->e[spin * LF_NC + c], *lower = &sum->e[below.column * LF_NC + c];
            *upper = lf_axpy(factor, moved, *upper);
            *lower = lf_axpy(sign * factor, lf_times_power_of_i(-below.power, moved), *lower);
        }
    }
}

LF_INLINE lf_spinor own_term(const lf_args *a, lf_site x, lf_spinor v)
{
    return site_term(a, x, LF_OPTION_CLOVER, get_twist(a), v, 0);
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int member = t->role;
    lf_spinor sum = lf_spinor_zero();
    LF_UNROLL_ALWAYS
    for (int mu = 0; mu < 4; mu++) {
        add_hop(a, t->x, member, mu, +1, &sum);
        add_hop(a, t->x, member, mu, -1, &sum);
    }
    const int is_on_all = !LF_OPTION_XPAY || LF_OPTION_OUTSIDE;
    if (LF_OPTION_INVERSE && !is_on_all)
        sum = own_term(a, t->x, sum);
    if (LF_OPTION_XPAY) {
        lf_spinor x = lf_change_basis(load_x(a, t->x, member), LF_DEGRAND_ROSSI, basis_in);
        if (!LF_OPTION_INVERSE && !is_on_all)
            x = own_term(a, t->x, x);
        sum = lf_spinor_axpy(get_k(a), sum, lf_spinor_scale(get_a(a, member), x));
    }
    if (is_on_all)
        sum = own_term(a, t->x, sum);
    store_out(a, t->x, member, lf_change_basis(sum, basis_in, LF_DEGRAND_ROSSI));
}
