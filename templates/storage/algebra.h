/* Fields of an element of su(Nc) for each link, stored as its Nc^2 - 1 parts in the basis of math/adjoint.h.
 */
#include "math/adjoint.h"
#include "storage/element.h"

typedef lf_adjoint lf_algebra;

LF_INLINE lf_algebra lf_algebra_zero(void)
{
    return lf_adjoint_zero();
}

LF_INLINE lf_algebra lf_algebra_load(const lf_geometry *g, lf_view view, lf_site x, int mu, int precision,
                                     int reals, int layout)
{
    lf_algebra v;
    lf_elements_load(v.e, 0, LF_ADJOINT_SIZE, g, view, x, mu, lf_list_shape(reals, layout), precision,
                     layout);
    return v;
}

LF_INLINE void lf_algebra_store(const lf_geometry *g, lf_view view, lf_site x, int mu, lf_algebra v,
                                int precision, int reals, int layout)
{
    lf_elements_store(v.e, g, view, x, mu, lf_list_shape(reals, layout), precision, layout);
}
