/* The force of k Re y^+ Hop x, with the Hop of wilson_dslash. For the link U from n to n + mu it is
 * k TA(U [(1 - gamma_mu) x(n + mu) y(n)^+ + (1 + gamma_mu) y(n + mu) x(n)^+]), summed over the spins. */
#include "math/adjoint.h"
#include "math/basis.h"
#include "math/half_spinor.h"
#include "operators/transport.h"

/* sum + (1 + sign gamma_mu) v w^+. The two spins that the projector keeps give all of it. */
LF_INLINE lf_link add_outer(lf_spinor v, lf_spinor w, int mu, lf_real sign, lf_link sum)
{
    const lf_half_spinor left = lf_project(v, mu, sign), right = lf_project(w, mu, sign);
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++) {
        LF_UNROLL
        for (int spin = 0; spin < 2; spin++)
            sum.e[i] = lf_times_add(left.e[spin][i / LF_NC], lf_conj(right.e[spin][i % LF_NC]), sum.e[i]);
    }
    return sum;
}

LF_INLINE lf_spinor x_at(const lf_args *a, lf_site n)
{
    return lf_change_basis(load_x(a, n), LF_DEGRAND_ROSSI, basis_x);
}

LF_INLINE lf_spinor y_at(const lf_args *a, lf_site n)
{
    return lf_change_basis(load_y(a, n), LF_DEGRAND_ROSSI, basis_y);
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int mu = t->role;
    const lf_site here = t->x, ahead = lf_step(&a->g, here, mu, +1);
    const lf_real factor = get_k(a) * transport_factor(a, here, mu, +1) * (mu < 3 ? get_spatial(a) : 1);
    lf_link sum = add_outer(x_at(a, ahead), y_at(a, here), mu, -1, lf_link_diagonal(0));
    sum = add_outer(y_at(a, ahead), x_at(a, here), mu, +1, sum);
    const lf_adjoint force = lf_adjoint_of(lf_link_times(transporter(a, here, ahead, mu, +1), sum));
    store_force(a, here, mu, lf_adjoint_scale(factor, force));
}
