/* An expression takes a link, or a list of reals, as if its parts were those of a spinor. The storers have
 * the arguments of lf_chunk_store(), but need no largest part. */
#include "storage/element.h"
#include "storage/link.h"

LF_INLINE lf_spinor lf_link_parts_load(const lf_geometry *g, lf_view view, lf_site x, int mu, int precision,
                                       int reconstruct, int layout)
{
    const lf_link u = lf_link_load(g, view, x, mu, precision, reconstruct, layout);
    lf_spinor v;
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        v.e[i] = u.e[i];
    return v;
}

LF_INLINE void lf_link_parts_store(const lf_geometry *g, lf_view view, lf_site x, int mu, lf_spinor v,
                                   lf_real largest, int precision, int reconstruct, int layout)
{
    (void)largest;
    lf_link u;
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        u.e[i] = v.e[i];
    lf_link_store(g, view, x, mu, u, precision, reconstruct, layout);
}

LF_INLINE lf_spinor lf_list_parts_load(const lf_geometry *g, lf_view view, lf_site x, int mu, int precision,
                                       int reals, int layout)
{
    lf_spinor v;
    lf_elements_load(v.e, 0, LF_COMPONENTS, g, view, x, mu, lf_list_shape(reals, layout), precision, layout);
    return v;
}

LF_INLINE void lf_list_parts_store(const lf_geometry *g, lf_view view, lf_site x, int mu, lf_spinor v,
                                   lf_real largest, int precision, int reals, int layout)
{
    (void)largest;
    lf_elements_store(v.e, g, view, x, mu, lf_list_shape(reals, layout), precision, layout);
}
