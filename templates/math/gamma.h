/* Gamma matrices in the DeGrand-Rossi basis, where gamma_mu = (0, B; B^+, 0) with
 * B = i sigma_1, -i sigma_2, i sigma_3, 1. */
#include "math/spinor.h"

/* Spin 0 or 1, at one colour, of (1 + sign gamma_mu) v. The other two spins follow from these. */
LF_INLINE lf_complex lf_projected(const lf_spinor *v, int mu, lf_real sign, int spin, int colour)
{
    const lf_complex same = v->e[(2 + spin) * LF_CHUNK + colour],
                     other = v->e[(3 - spin) * LF_CHUNK + colour];
    const lf_complex lower = mu < 2 ? other : same;
    const int is_negative = (mu == 1 && spin == 0) || (mu == 2 && spin == 1);
    return lf_axpy(is_negative ? -sign : sign, mu % 2 ? lower : lf_complex_of(-lower.im, lower.re),
                   v->e[spin * LF_CHUNK + colour]);
}
