/* Complex arithmetic. */
#include "target.h"

typedef struct {
    lf_value re, im;
} lf_complex;

LF_INLINE lf_complex lf_complex_of(lf_value re, lf_value im)
{
    lf_complex z = {re, im};
    return z;
}

LF_INLINE lf_complex lf_conj(lf_complex z)
{
    return lf_complex_of(z.re, -z.im);
}

LF_INLINE lf_complex lf_negate(lf_complex z)
{
    return lf_complex_of(-z.re, -z.im);
}

LF_INLINE lf_complex lf_scale(lf_value a, lf_complex z)
{
    return lf_complex_of(a * z.re, a * z.im);
}

/* a x + y */
LF_INLINE lf_complex lf_axpy(lf_value a, lf_complex x, lf_complex y)
{
    return lf_complex_of(lf_fma(a, x.re, y.re), lf_fma(a, x.im, y.im));
}

LF_INLINE lf_complex lf_times(lf_complex a, lf_complex b)
{
    return lf_complex_of(lf_fma(a.re, b.re, -(a.im * b.im)), lf_fma(a.re, b.im, a.im * b.re));
}

/* a b + c */
LF_INLINE lf_complex lf_times_add(lf_complex a, lf_complex b, lf_complex c)
{
    return lf_complex_of(lf_fma(a.re, b.re, lf_fnma(a.im, b.im, c.re)),
                         lf_fma(a.re, b.im, lf_fma(a.im, b.re, c.im)));
}

LF_INLINE lf_value lf_norm(lf_complex z)
{
    return lf_fma(z.re, z.re, z.im * z.im);
}

/* The larger of `so_far` and the magnitudes of both parts. */
LF_INLINE lf_value lf_largest_part(lf_value so_far, lf_complex z)
{
    return lf_max(so_far, lf_max(lf_abs(z.re), lf_abs(z.im)));
}

/* 1 / z */
LF_INLINE lf_complex lf_inverse(lf_complex z)
{
    /* Scaled first, so that the squares stay in range. */
    const lf_value shrink = 1 / lf_largest_part(LF_SPREAD(lf_value, 0), z);
    z = lf_scale(shrink, z);
    return lf_scale(shrink / lf_norm(z), lf_conj(z));
}

/* Where these expect a value, a pack also takes one real for all its sites. */
#if LF_PACK > 1
#define lf_complex_of(re, im) lf_complex_of(LF_VALUE(re), LF_VALUE(im))
#define lf_axpy(a, x, y) lf_axpy(LF_VALUE(a), x, y)
#define lf_scale(a, z) lf_scale(LF_VALUE(a), z)
#define lf_largest_part(so_far, z) lf_largest_part(LF_VALUE(so_far), z)
#endif
