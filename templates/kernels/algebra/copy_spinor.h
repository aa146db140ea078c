/* out = in. The accessors convert precision and order. */
#include "math/basis.h"

/* Fixed point that is no coarser than the output already knows each site's largest part. */
#define LF_LARGEST_IS_KNOWN                                                                                  \
    ((int)precision_in <= (int)LF_HALF && (int)precision_in >= (int)precision_out &&                         \
     (int)basis_in == (int)basis_out)
#define LF_KNOWN_LARGEST(a, x) bound_in(a, x)

LF_INLINE void lf_compute(const lf_args *a, lf_site x, int chunk, lf_spinor *out, double *terms)
{
    (void)terms;
    out[0] = lf_change_basis(load_in(a, x, chunk), basis_out, basis_in);
}
