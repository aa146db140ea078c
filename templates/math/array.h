/* Vectors and matrices of any size, as arrays of complex numbers. They serve fields whose shape is not the
 * kernel's. With a constant n, small arrays stay in registers. */
#include "math/complex.h"

/* Unlike LF_UNROLL, this does not depend on the size of the kernel's own sites. */
#ifdef __CUDACC__
#define LF_UNROLL_SMALL _Pragma("unroll 64")
#else
#define LF_UNROLL_SMALL
#endif

/* v^+ w, for n elements */
LF_INLINE lf_complex lf_array_dot(int n, const lf_complex *v, const lf_complex *w)
{
    lf_complex sum = lf_complex_of(0, 0);
    LF_UNROLL_SMALL
    for (int i = 0; i < n; i++)
        sum = lf_times_add(lf_conj(v[i]), w[i], sum);
    return sum;
}

/* w += a v, for n elements */
LF_INLINE void lf_array_caxpy(int n, lf_complex a, const lf_complex *v, lf_complex *w)
{
    LF_UNROLL_SMALL
    for (int i = 0; i < n; i++)
        w[i] = lf_times_add(a, v[i], w[i]);
}

/* w += u v, or u^+ v if `dagger`, where u is n x n, row by row. w is another array than v. */
LF_INLINE void lf_array_apply(int n, const lf_complex *u, int dagger, const lf_complex *v, lf_complex *w)
{
    LF_UNROLL_SMALL
    for (int i = 0; i < n * n; i++)
        w[i / n] = lf_times_add(dagger ? lf_conj(u[i % n * n + i / n]) : u[i], v[i % n], w[i / n]);
}
