/* Fields of one real or complex number a site. */
#include "storage/element.h"

LF_INLINE lf_real lf_real_zero(void)
{
    return 0;
}

LF_INLINE lf_complex lf_complex_zero(void)
{
    return lf_complex_of(0, 0);
}

LF_INLINE lf_complex lf_complex_load(const lf_geometry *g, lf_view view, lf_site x, int mu, int precision,
                                     int reals, int layout)
{
    lf_complex z;
    lf_elements_load(&z, 0, 1, g, view, x, mu, lf_list_shape(reals, layout), precision, layout);
    return z;
}

LF_INLINE void lf_complex_store(const lf_geometry *g, lf_view view, lf_site x, int mu, lf_complex z,
                                int precision, int reals, int layout)
{
    lf_elements_store(&z, g, view, x, mu, lf_list_shape(reals, layout), precision, layout);
}

LF_INLINE lf_real lf_real_load(const lf_geometry *g, lf_view view, lf_site x, int mu, int precision,
                               int reals, int layout)
{
    return lf_complex_load(g, view, x, mu, precision, reals, layout).re;
}

LF_INLINE void lf_real_store(const lf_geometry *g, lf_view view, lf_site x, int mu, lf_real value,
                             int precision, int reals, int layout)
{
    lf_complex_store(g, view, x, mu, lf_complex_of(value, 0), precision, reals, layout);
}
