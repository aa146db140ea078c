/* The spin projection of a Wilson hop, in the DeGrand-Rossi basis. 1 + sign gamma_mu has rank two, so the
 * upper two spins of (1 + sign gamma_mu) psi determine the lower two, and a link need multiply only those. */
#include "math/gamma.h"
#include "math/link.h"

typedef struct {
    lf_complex e[2][LF_NC]; /* [spin][colour] */
} lf_half_spinor;

/* The upper two spins of (1 + sign gamma_mu) psi. */
LF_INLINE lf_half_spinor lf_project(lf_spinor psi, int mu, lf_real sign)
{
    lf_half_spinor h;
    LF_UNROLL
    for (int spin = 0; spin < 2; spin++) {
        LF_UNROLL
        for (int c = 0; c < LF_NC; c++)
            h.e[spin][c] = lf_projected(&psi, mu, sign, spin, c);
    }
    return h;
}

/* u h, on both spins. */
LF_INLINE lf_half_spinor lf_link_times_half(lf_link u, lf_half_spinor h)
{
    lf_half_spinor uh;
    LF_UNROLL
    for (int spin = 0; spin < 2; spin++) {
        LF_UNROLL
        for (int c = 0; c < LF_NC; c++) {
            uh.e[spin][c] = lf_times(u.e[c * LF_NC], h.e[spin][0]);
            LF_UNROLL
            for (int k = 1; k < LF_NC; k++)
                uh.e[spin][c] = lf_times_add(u.e[c * LF_NC + k], h.e[spin][k], uh.e[spin][c]);
        }
    }
    return uh;
}

/* sum + a chi, where chi is the spinor in the range of 1 + sign gamma_mu whose upper two spins are h. */
LF_INLINE lf_spinor lf_reconstruct_add(lf_value a, lf_half_spinor h, int mu, lf_real sign, lf_spinor sum)
{
    LF_UNROLL
    for (int spin = 0; spin < 2; spin++) {
        const lf_gamma_row gamma = lf_gamma_element(LF_DEGRAND_ROSSI, mu, spin);
        LF_UNROLL
        for (int c = 0; c < LF_NC; c++) {
            lf_complex *upper = &sum.e[spin * LF_NC + c], *lower = &sum.e[gamma.column * LF_NC + c];
            *upper = lf_axpy(a, h.e[spin][c], *upper);
            *lower = lf_axpy(sign * a, lf_times_power_of_i(-gamma.power, h.e[spin][c]), *lower);
        }
    }
    return sum;
}
