/* The exponential from su(Nc) to SU(Nc), exact to rounding. It is a Taylor series of x / 2^n, squared n
 * times. That needs no function of math.h, and has no special case where eigenvalues meet. */
#include "math/link.h"

/* For a norm of up to 1, the next term is below the rounding. The order is odd. */
#define LF_TAYLOR_ORDER (LF_ARITHMETIC_BITS == 64 ? 19 : 11)

LF_TABLE double lf_inverse_factorial[20] = {1,
                                            1,
                                            1 / 2.0,
                                            1 / 6.0,
                                            1 / 24.0,
                                            1 / 120.0,
                                            1 / 720.0,
                                            1 / 5040.0,
                                            1 / 40320.0,
                                            1 / 362880.0,
                                            1 / 3628800.0,
                                            1 / 39916800.0,
                                            1 / 479001600.0,
                                            1 / 6227020800.0,
                                            1 / 87178291200.0,
                                            1 / 1307674368000.0,
                                            1 / 20922789888000.0,
                                            1 / 355687428096000.0,
                                            1 / 6402373705728000.0,
                                            1 / 121645100408832000.0};

#if LF_NC == 2 || LF_NC == 3

/* Cayley-Hamilton gives x^2 = -t for Nc 2, and x^3 = det x - t x for Nc 3, where t = Tr x x^+ / 2. So the
 * series is p0 + p1 x + p2 x^2, and Horner's rule need only run on those coefficients. */
LF_INLINE lf_link lf_taylor_series(lf_link x)
{
    const lf_real t = lf_link_real_dot(x, x) / 2;
    const lf_complex det = lf_complex_of(0, LF_NC == 3 ? lf_determinant(x).im : 0);
    lf_complex p0 = lf_complex_of(0, 0), p1 = p0, p2 = p0;
    LF_UNROLL_ALWAYS
    for (int k = LF_TAYLOR_ORDER; k >= 0; k--) {
        const lf_complex term = lf_complex_of((lf_real)lf_inverse_factorial[k], 0), was0 = p0, was1 = p1;
        p0 = LF_NC == 3 ? lf_times_add(det, p2, term) : lf_axpy(-t, p1, term);
        p1 = LF_NC == 3 ? lf_axpy(-t, p2, was0) : was0;
        p2 = was1;
    }
    lf_link u = lf_link_cscale(p1, x);
    if (LF_NC == 3)
        u = lf_link_axpy(1, lf_link_cscale(p2, lf_link_times(x, x)), u);
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i += LF_NC + 1)
        u.e[i] = lf_axpy(1, p0, u.e[i]);
    return u;
}

#else

/* The terms of the orders k and k + 1, over x^k. */
LF_INLINE lf_link lf_two_terms(lf_link x, int k)
{
    return lf_link_axpy((lf_real)lf_inverse_factorial[k + 1], x,
                        lf_link_diagonal((lf_real)lf_inverse_factorial[k]));
}

/* Horner's rule in x^2, which halves the products. */
LF_INLINE lf_link lf_taylor_series(lf_link x)
{
    const lf_link square = lf_link_times(x, x);
    lf_link u = lf_two_terms(x, LF_TAYLOR_ORDER - 1);
    LF_ROLLED
    for (int k = LF_TAYLOR_ORDER - 3; k >= 0; k -= 2)
        u = lf_link_axpy(1, lf_link_times(square, u), lf_two_terms(x, k));
    return u;
}

#endif

/* exp x, for an x that is traceless and anti-Hermitian. */
LF_INLINE lf_link lf_exponential(lf_link x)
{
    enum { MOST_HALVINGS = 64 }; /* ends the loop for an infinite x */
    const lf_real norm2 = lf_link_real_dot(x, x);
    lf_real shrink = 1;
    int halvings = 0;
    LF_ROLLED
    for (; norm2 * shrink * shrink > 1 && halvings < MOST_HALVINGS; halvings++)
        shrink /= 2;
    lf_link u = lf_taylor_series(lf_link_scale(shrink, x));
    LF_ROLLED
    for (; halvings > 0; halvings--)
        u = lf_link_times(u, u);
    return u;
}
