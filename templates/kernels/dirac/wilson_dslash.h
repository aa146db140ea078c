/* Hop in(x) = sum_mu (1 - gamma_mu) U_mu(x) in(x + mu) + (1 + gamma_mu) U_mu(x - mu)^+ in(x - mu),
 * with the spatial links times `spatial`, which is 1 over the anisotropy. The adjoint has -gamma_mu.
 *
 * The options put the site term B of operators/site_term.h, or its inverse, around the hop; the signature
 * lists the forms. Each right-hand side, or member, has a thread of its own. The threads of a site share its
 * links and its clover term through the nearest cache. */
#include "math/basis.h"
#include "math/half_spinor.h"
#include "operators/site_term.h"
#include "operators/transport.h"

/* sum + the term of Hop that comes from x + hop mu, for a hop of +1 or -1. The fields are read unscaled, and
 * their scales are applied once, in `factor`, with the boundary's sign and the anisotropy. */
LF_INLINE lf_spinor add_hop(const lf_args *a, lf_site x, int member, int mu, int hop, lf_spinor sum)
{
    const lf_real sign = (hop < 0) != LF_OPTION_DAGGER ? 1 : -1;
    const lf_site there = lf_step(&a->g, x, mu, hop);
    const lf_value factor =
        transport_factor(a, x, mu, hop) * (mu < 3 ? get_spatial(a) : 1) * unit_in(a, there, member);
    const lf_link u = transporter(a, x, there, mu, hop);
    const lf_spinor psi = lf_change_basis(unscaled_in(a, there, member), LF_DEGRAND_ROSSI, basis_in);

    const lf_half_spinor projected = lf_project(psi, mu, sign);
    const lf_half_spinor transported = lf_link_times_half(u, projected);
    return lf_reconstruct_add(factor, transported, mu, sign, sum);
}

/* Hop in(x) */
LF_INLINE lf_spinor wilson_hop(const lf_args *a, lf_site x, int member)
{
    lf_spinor sum = lf_spinor_zero();
    LF_UNROLL_ALWAYS
    for (int mu = 0; mu < 4; mu++) {
        LF_UNROLL_ON_GPU
        for (int hop = 1; hop >= -1; hop -= 2)
            sum = add_hop(a, x, member, mu, hop, sum);
    }
    return sum;
}

/* B v, or with the option inverse B^-1 v. Without a clover term or a twist that is v. */
LF_INLINE lf_spinor apply_b(const lf_args *a, lf_site x, lf_spinor v)
{
    return site_term(a, x, LF_OPTION_CLOVER, get_twist(a), v, 0);
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int member = t->role;
    const int b_acts_last = !LF_OPTION_XPAY || LF_OPTION_OUTSIDE;
    lf_spinor out = wilson_hop(a, t->x, member);
    if (LF_OPTION_INVERSE && !b_acts_last)
        out = apply_b(a, t->x, out);
    if (LF_OPTION_XPAY) {
        lf_spinor x = lf_change_basis(load_x(a, t->x, member), LF_DEGRAND_ROSSI, basis_in);
        if (!LF_OPTION_INVERSE && !b_acts_last)
            x = apply_b(a, t->x, x);
        out = lf_spinor_axpy(get_k(a), out, lf_spinor_scale(get_a(a, member), x));
    }
    if (b_acts_last)
        out = apply_b(a, t->x, out);
    store_out(a, t->x, member, lf_change_basis(out, basis_in, LF_DEGRAND_ROSSI));
}
