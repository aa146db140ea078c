/* What the flow and the gauge force share, for the links u without the field's scale. */
#include "math/adjoint.h"
#include "operators/staple.h"

/* TA(C U^+), with C the sum of the link's staples along the first `axes`. */
LF_INLINE lf_adjoint plaquette_force(const lf_args *a, lf_site x, int mu, int axes)
{
    lf_link sum = lf_link_diagonal(0);
    LF_ROLLED
    for (int turn = 1; turn < axes; turn++) {
        const int nu = (mu + turn) % axes;
        sum = lf_link_axpy(1, upper_staple(a, x, mu, nu), sum);
        sum = lf_link_axpy(1, lower_staple(a, x, mu, nu), sum);
    }
    return lf_adjoint_of(lf_link_times(sum, lf_dagger(unscaled_u(a, x, mu))));
}

/* u h u^+. It is anti-Hermitian, so the part below its diagonal need not be multiplied out. */
LF_INLINE lf_adjoint transported(lf_link u, lf_adjoint h)
{
    lf_link m = lf_link_times(lf_link_times(u, lf_adjoint_matrix(h)), lf_dagger(u));
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++)
        if (i / LF_NC > i % LF_NC)
            m.e[i] = lf_negate(lf_conj(m.e[i % LF_NC * LF_NC + i / LF_NC]));
    return lf_adjoint_of(m);
}
