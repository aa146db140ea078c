/* Gamma matrices. In the DeGrand-Rossi basis, gamma_mu = (0, B; B^+, 0) with B = i sigma_1, -i sigma_2,
 * i sigma_3, 1, and gamma_5 = (1, 0; 0, -1). Here mu counts from 0, and gamma_5 is number 4. */
#include "math/spinor.h"

/* A row of a gamma matrix has one element that is not zero: i^power, in this column. */
typedef struct {
    int column, power;
} lf_gamma_row;

/* That row of gamma_mu, in a basis. */
LF_INLINE lf_gamma_row lf_gamma_element(int basis, int mu, int row)
{
    const int is_lower = row / 2, is_negated = basis == LF_CHIRAL || (basis == LF_DIRAC_PAULI && mu != 3);
    const int is_diagonal = mu == (basis == LF_UKQCD || basis == LF_DIRAC_PAULI ? 3 : 4);
    lf_gamma_row e = {is_diagonal ? row : mu < 2 ? 3 - row : row ^ 2, 2 * is_negated};
    if (mu == 1)
        e.power += 2 * (row % 2 + is_lower + (basis == LF_DEGRAND_ROSSI));
    else if (mu < 3)
        e.power += 1 + 2 * (is_lower + (mu == 2 ? row % 2 : 0));
    else
        e.power += 2 * (is_diagonal && is_lower);
    return e;
}

/* i^power z, which is exact. */
LF_INLINE lf_complex lf_times_power_of_i(int power, lf_complex z)
{
    z = power & 1 ? lf_complex_of(-z.im, z.re) : z;
    return power & 2 ? lf_negate(z) : z;
}

/* With fewer spins these would read past a spinor. */
#if LF_NS == 4 || !LF_GUARDED

/* One spin and colour of gamma_mu v. */
LF_INLINE lf_complex lf_gamma_component(const lf_spinor *v, int basis, int mu, int spin, int colour)
{
    const lf_gamma_row e = lf_gamma_element(basis, mu, spin);
    if (LF_GUARDED && (unsigned)mu > 4)
        return lf_scale((lf_real)LF_DOUBLE_MATH(nan)(""), v->e[0]);
    return lf_times_power_of_i(e.power, v->e[e.column * LF_CHUNK + colour]);
}

/* gamma_mu v */
LF_INLINE lf_spinor lf_gamma(int basis, int mu, lf_spinor v)
{
    lf_spinor w;
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        w.e[i] = lf_gamma_component(&v, basis, mu, i / LF_CHUNK, i % LF_CHUNK);
    return w;
}

/* Spin 0 or 1, at one colour, of (1 + sign gamma_mu) v in the DeGrand-Rossi basis. The other two spins follow
 * from these. */
LF_INLINE lf_complex lf_projected(const lf_spinor *v, int mu, lf_real sign, int spin, int colour)
{
    /* Both partners are named, so that a mu which is not a constant leaves v in registers. */
    const lf_complex partner =
        mu < 2 ? v->e[(3 - spin) * LF_CHUNK + colour] : v->e[(2 + spin) * LF_CHUNK + colour];
    return lf_axpy(sign, lf_times_power_of_i(lf_gamma_element(LF_DEGRAND_ROSSI, mu, spin).power, partner),
                   v->e[spin * LF_CHUNK + colour]);
}

/* sum + i twist gamma_5 v */
LF_INLINE lf_spinor lf_add_twist(int basis, lf_real twist, lf_spinor v, lf_spinor sum)
{
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        sum.e[i] = lf_axpy(
            twist, lf_times_power_of_i(1, lf_gamma_component(&v, basis, 4, i / LF_CHUNK, i % LF_CHUNK)),
            sum.e[i]);
    return sum;
}

#endif
