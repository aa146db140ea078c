/* The spinor at one site: all of it, or in a pointwise kernel with a large site, LF_CHUNK of its colours. */
#include "math/complex.h"

#define LF_COMPONENTS (LF_NS * LF_CHUNK)

enum { LF_DEGRAND_ROSSI, LF_UKQCD, LF_CHIRAL, LF_DIRAC_PAULI };

typedef struct {
    lf_complex e[LF_COMPONENTS]; /* [spin][colour] */
} lf_spinor;

LF_INLINE lf_spinor lf_spinor_zero(void)
{
    lf_spinor v;
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        v.e[i] = lf_complex_of(0, 0);
    return v;
}

/* a x */
LF_INLINE lf_spinor lf_spinor_scale(lf_value a, lf_spinor x)
{
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        x.e[i] = lf_scale(a, x.e[i]);
    return x;
}

#if LF_PACK > 1
#define lf_spinor_scale(a, x) lf_spinor_scale(LF_VALUE(a), x)
#endif

/* a x + y */
LF_INLINE lf_spinor lf_spinor_axpy(lf_real a, lf_spinor x, lf_spinor y)
{
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        y.e[i] = lf_axpy(a, x.e[i], y.e[i]);
    return y;
}

/* Re x^+ y, in double so that squares of single-precision numbers neither underflow nor overflow. */
LF_INLINE lf_term lf_spinor_real_dot(lf_spinor x, lf_spinor y)
{
    lf_term sum = LF_SPREAD(lf_term, 0);
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        sum = lf_term_fma(LF_CONVERT(lf_term, x.e[i].re), LF_CONVERT(lf_term, y.e[i].re),
                          lf_term_fma(LF_CONVERT(lf_term, x.e[i].im), LF_CONVERT(lf_term, y.e[i].im), sum));
    return sum;
}

/* x^* */
LF_INLINE lf_spinor lf_spinor_conj(lf_spinor x)
{
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        x.e[i] = lf_conj(x.e[i]);
    return x;
}

/* a x */
LF_INLINE lf_spinor lf_spinor_cscale(lf_complex a, lf_spinor x)
{
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        x.e[i] = lf_times(a, x.e[i]);
    return x;
}

/* a x + y */
LF_INLINE lf_spinor lf_spinor_caxpy(lf_complex a, lf_spinor x, lf_spinor y)
{
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        y.e[i] = lf_times_add(a, x.e[i], y.e[i]);
    return y;
}

/* Im x^+ y, which is Re (i x)^+ y. */
LF_INLINE lf_term lf_spinor_imaginary_dot(lf_spinor x, lf_spinor y)
{
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        x.e[i] = lf_complex_of(-x.e[i].im, x.e[i].re);
    return lf_spinor_real_dot(x, y);
}

/* x^+ y */
LF_INLINE lf_complex lf_spinor_dot(lf_spinor x, lf_spinor y)
{
    return lf_complex_of(LF_CONVERT(lf_value, lf_spinor_real_dot(x, y)),
                         LF_CONVERT(lf_value, lf_spinor_imaginary_dot(x, y)));
}

/* The largest magnitude of any real or imaginary part. */
LF_INLINE lf_value lf_spinor_largest(lf_spinor x)
{
    lf_value largest = LF_SPREAD(lf_value, 0);
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        largest = lf_largest_part(largest, x.e[i]);
    return largest;
}
