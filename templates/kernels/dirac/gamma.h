/* The basis is that of the fields, and the result is exact. */
#include "math/gamma.h"

LF_INLINE void lf_compute(const lf_args *a, lf_site x, int chunk, lf_spinor *out, double *terms)
{
    (void)terms;
    const lf_spinor v = load_in(a, x, chunk);
    *out = lf_gamma(basis_in, 4, v);
    LF_UNROLL_ALWAYS
    for (int mu = 0; mu < 4; mu++)
        if (get_mu(a) == mu + 1)
            *out = lf_gamma(basis_in, mu, v);
    if (LF_OPTION_PROJECT)
        *out = lf_spinor_scale(0.5, lf_spinor_axpy(get_plus(a) ? 1 : -1, *out, v));
}
