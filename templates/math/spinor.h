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

LF_INLINE lf_spinor lf_spinor_scale(lf_real a, lf_spinor x)
{
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        x.e[i] = lf_scale(a, x.e[i]);
    return x;
}

/* a x + y */
LF_INLINE lf_spinor lf_spinor_axpy(lf_real a, lf_spinor x, lf_spinor y)
{
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        y.e[i] = lf_axpy(a, x.e[i], y.e[i]);
    return y;
}

/* Re x^+ y, in double so that squares of single-precision numbers neither underflow nor overflow. */
LF_INLINE double lf_spinor_real_dot(lf_spinor x, lf_spinor y)
{
    double sum = 0;
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        sum = LF_DOUBLE_MATH(fma)((double)x.e[i].re, (double)y.e[i].re,
                                  LF_DOUBLE_MATH(fma)((double)x.e[i].im, (double)y.e[i].im, sum));
    return sum;
}

LF_INLINE lf_real lf_spinor_largest(lf_spinor x)
{
    lf_real largest = 0;
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        largest = lf_largest_part(largest, x.e[i]);
    return largest;
}
