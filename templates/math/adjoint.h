/* A traceless anti-Hermitian matrix in an orthonormal basis, so that Tr A B^+ is the dot product of the
 * parts. First come the elements above the diagonal times sqrt(2), row by row. Then come the Nc - 1 parts
 * along i diag(1, ..., 1, -k, 0, ...), two to a complex number. */
#include "math/link.h"

#define LF_ADJOINT_SIZE (LF_ELEMENTS / 2)
#define LF_ROOT2 ((lf_real)1.4142135623730950488)

typedef struct {
    lf_complex e[LF_ADJOINT_SIZE];
} lf_adjoint;

LF_INLINE lf_adjoint lf_adjoint_zero(void)
{
    lf_adjoint v;
    LF_UNROLL
    for (int i = 0; i < LF_ADJOINT_SIZE; i++)
        v.e[i] = lf_complex_of(0, 0);
    return v;
}

/* a v */
LF_INLINE lf_adjoint lf_adjoint_scale(lf_real a, lf_adjoint v)
{
    LF_UNROLL
    for (int i = 0; i < LF_ADJOINT_SIZE; i++)
        v.e[i] = lf_scale(a, v.e[i]);
    return v;
}

/* a v + w */
LF_INLINE lf_adjoint lf_adjoint_axpy(lf_real a, lf_adjoint v, lf_adjoint w)
{
    LF_UNROLL
    for (int i = 0; i < LF_ADJOINT_SIZE; i++)
        w.e[i] = lf_axpy(a, v.e[i], w.e[i]);
    return w;
}

LF_INLINE lf_real lf_adjoint_dot(lf_adjoint v, lf_adjoint w)
{
    lf_real sum = 0;
    LF_UNROLL
    for (int i = 0; i < LF_ADJOINT_SIZE; i++)
        sum = lf_fma(v.e[i].re, w.e[i].re, lf_fma(v.e[i].im, w.e[i].im, sum));
    return sum;
}

LF_INLINE int lf_above_diagonal(int row, int column)
{
    return row * (2 * LF_NC - row - 3) / 2 + column - 1;
}

/* The k-th diagonal part, from 1, is the real or imaginary part of this element. */
LF_INLINE int lf_on_diagonal(int k)
{
    return LF_NC * (LF_NC - 1) / 2 + (k - 1) / 2;
}

LF_INLINE lf_real lf_diagonal_weight(int k)
{
    return 1 / lf_sqrt((lf_real)(k * (k + 1)));
}

/* m - m^+, less its trace. */
LF_INLINE lf_adjoint lf_adjoint_part(lf_link m)
{
    lf_adjoint v = lf_adjoint_zero();
    lf_real before = 0;
    LF_UNROLL
    for (int k = 1; k < LF_NC; k++) {
        LF_UNROLL
        for (int row = 0; row < k; row++)
            v.e[lf_above_diagonal(row, k)] =
                lf_scale(LF_ROOT2, lf_axpy(-1, lf_conj(m.e[k * LF_NC + row]), m.e[row * LF_NC + k]));
        before += m.e[(k - 1) * (LF_NC + 1)].im;
        lf_complex *pair = &v.e[lf_on_diagonal(k)];
        *(k % 2 ? &pair->re : &pair->im) =
            2 * lf_diagonal_weight(k) * lf_fma((lf_real)-k, m.e[k * (LF_NC + 1)].im, before);
    }
    return v;
}

/* The traceless anti-Hermitian part of m, half of lf_adjoint_part(). It undoes lf_adjoint_matrix(). */
LF_INLINE lf_adjoint lf_adjoint_of(lf_link m)
{
    return lf_adjoint_part(lf_link_scale((lf_real)0.5, m));
}

/* The matrix that has these parts. */
LF_INLINE lf_link lf_adjoint_matrix(lf_adjoint v)
{
    lf_link m;
    lf_real after = 0;
    LF_UNROLL
    for (int k = LF_NC - 1; k > 0; k--) {
        LF_UNROLL
        for (int row = 0; row < k; row++) {
            m.e[row * LF_NC + k] = lf_scale(1 / LF_ROOT2, v.e[lf_above_diagonal(row, k)]);
            m.e[k * LF_NC + row] = lf_negate(lf_conj(m.e[row * LF_NC + k]));
        }
        const lf_complex pair = v.e[lf_on_diagonal(k)];
        const lf_real part = lf_diagonal_weight(k) * (k % 2 ? pair.re : pair.im);
        m.e[k * (LF_NC + 1)] = lf_complex_of(0, lf_fma((lf_real)-k, part, after));
        after += part;
    }
    m.e[0] = lf_complex_of(0, after);
    return m;
}
