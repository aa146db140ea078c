/* out = in. The accessors convert precision and order. */
#include "math/basis.h"

LF_INLINE void lf_compute(const lf_args *a, lf_site x, int chunk, lf_spinor *out, double *terms)
{
    (void)terms;
    out[0] = lf_change_basis(load_in(a, x, chunk), basis_out, basis_in);
}
