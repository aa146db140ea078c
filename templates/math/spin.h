/* Products of gamma matrices, and 4 x 4 matrices in spin. */
#include "math/gamma.h"

/* A product of gamma matrices. Row r has a power of i in column r ^ flip. Where its factors are constants,
 * the compiler works it out, and applying it takes no multiplication. */
typedef struct {
    int flip;
    int powers;   /* two bits for each row */
    int is_wrong; /* a factor had a number that no gamma matrix has. In a user's kernel it then gives NaN */
} lf_dirac;

LF_INLINE lf_dirac lf_dirac_of(int flip, int power0, int power1, int power2, int power3, int is_wrong)
{
    const lf_dirac g = {flip, (power0 & 3) | (power1 & 3) << 2 | (power2 & 3) << 4 | (power3 & 3) << 6,
                        is_wrong};
    return g;
}

LF_INLINE int lf_dirac_power(lf_dirac g, int row)
{
    return g.powers >> 2 * row & 3;
}

/* z times the element of g in that row. */
LF_INLINE lf_complex lf_dirac_scale(lf_dirac g, int row, lf_complex z)
{
    if (LF_GUARDED && g.is_wrong)
        return lf_scale((lf_real)LF_DOUBLE_MATH(nan)(""), z);
    return lf_times_power_of_i(lf_dirac_power(g, row), z);
}

/* gamma_mu in a basis, where mu is an axis, or 4 for gamma_5. */
LF_INLINE lf_dirac lf_dirac_gamma(int basis, int mu)
{
    return lf_dirac_of(lf_gamma_element(basis, mu, 0).column, lf_gamma_element(basis, mu, 0).power,
                       lf_gamma_element(basis, mu, 1).power, lf_gamma_element(basis, mu, 2).power,
                       lf_gamma_element(basis, mu, 3).power, mu < 0 || mu > 4);
}

/* g h */
LF_INLINE lf_dirac lf_dirac_times(lf_dirac g, lf_dirac h)
{
    return lf_dirac_of(g.flip ^ h.flip, lf_dirac_power(g, 0) + lf_dirac_power(h, g.flip),
                       lf_dirac_power(g, 1) + lf_dirac_power(h, 1 ^ g.flip),
                       lf_dirac_power(g, 2) + lf_dirac_power(h, 2 ^ g.flip),
                       lf_dirac_power(g, 3) + lf_dirac_power(h, 3 ^ g.flip), g.is_wrong | h.is_wrong);
}

/* g^+ */
LF_INLINE lf_dirac lf_dirac_dagger(lf_dirac g)
{
    return lf_dirac_of(g.flip, 4 - lf_dirac_power(g, g.flip), 4 - lf_dirac_power(g, 1 ^ g.flip),
                       4 - lf_dirac_power(g, 2 ^ g.flip), 4 - lf_dirac_power(g, 3 ^ g.flip), g.is_wrong);
}

/* gamma_mu if bit mu of n is set, and otherwise 1. */
LF_INLINE lf_dirac lf_dirac_factor(int basis, int n, int mu)
{
    const int is_wrong = n < 0 || n > 15;
    return !is_wrong && (n >> mu & 1) ? lf_dirac_gamma(basis, mu) : lf_dirac_of(0, 0, 0, 0, 0, is_wrong);
}

/* Gamma_n, for n from 0 to 15: the product, from x to t, of the gamma_mu for which bit mu of n is set. */
LF_INLINE lf_dirac lf_dirac_numbered(int basis, int n)
{
    return lf_dirac_times(lf_dirac_times(lf_dirac_factor(basis, n, 0), lf_dirac_factor(basis, n, 1)),
                          lf_dirac_times(lf_dirac_factor(basis, n, 2), lf_dirac_factor(basis, n, 3)));
}

#if LF_NS == 4
/* g v */
LF_INLINE lf_spinor lf_dirac_apply(lf_dirac g, lf_spinor v)
{
    lf_spinor w;
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        w.e[i] = lf_dirac_scale(g, i / LF_CHUNK, v.e[(i / LF_CHUNK ^ g.flip) * LF_CHUNK + i % LF_CHUNK]);
    return w;
}
#endif

typedef struct {
    lf_complex e[16]; /* row by row */
} lf_spin_matrix;

/* g m h */
LF_INLINE lf_spin_matrix lf_spin_between(lf_dirac g, lf_spin_matrix m, lf_dirac h)
{
    lf_spin_matrix product;
    LF_UNROLL
    for (int i = 0; i < 16; i++) {
        const int row = i / 4, inner = i % 4 ^ h.flip;
        product.e[i] = lf_dirac_scale(g, row, lf_dirac_scale(h, inner, m.e[(row ^ g.flip) * 4 + inner]));
    }
    return product;
}

/* m^T */
LF_INLINE lf_spin_matrix lf_spin_transpose(lf_spin_matrix m)
{
    lf_spin_matrix turned;
    LF_UNROLL
    for (int i = 0; i < 16; i++)
        turned.e[i] = m.e[i % 4 * 4 + i / 4];
    return turned;
}

/* m^+ */
LF_INLINE lf_spin_matrix lf_spin_dagger(lf_spin_matrix m)
{
    LF_UNROLL
    for (int i = 0; i < 16; i++)
        m.e[i] = lf_conj(m.e[i]);
    return lf_spin_transpose(m);
}

/* m n */
LF_INLINE lf_spin_matrix lf_spin_times(lf_spin_matrix m, lf_spin_matrix n)
{
    lf_spin_matrix product;
    LF_UNROLL
    for (int i = 0; i < 16; i++) {
        product.e[i] = lf_times(m.e[i - i % 4], n.e[i % 4]);
        LF_UNROLL
        for (int k = 1; k < 4; k++)
            product.e[i] = lf_times_add(m.e[i - i % 4 + k], n.e[4 * k + i % 4], product.e[i]);
    }
    return product;
}

/* Tr m */
LF_INLINE lf_complex lf_spin_trace(lf_spin_matrix m)
{
    return lf_axpy(1, lf_axpy(1, m.e[0], m.e[5]), lf_axpy(1, m.e[10], m.e[15]));
}

/* sum + Tr m n, which takes a quarter of the work of the product. */
LF_INLINE lf_complex lf_spin_trace_add(lf_spin_matrix m, lf_spin_matrix n, lf_complex sum)
{
    LF_UNROLL
    for (int i = 0; i < 16; i++)
        sum = lf_times_add(m.e[i], n.e[i % 4 * 4 + i / 4], sum);
    return sum;
}
