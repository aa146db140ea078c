/* Nc x Nc complex matrices. */
#include "math/spinor.h"

#define LF_ELEMENTS (LF_NC * LF_NC)

typedef struct {
    lf_complex e[LF_ELEMENTS]; /* row by row */
} lf_link;

/* value times the identity */
LF_INLINE lf_link lf_link_diagonal(lf_real value)
{
    lf_link u;
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++)
        u.e[i] = lf_complex_of(i % (LF_NC + 1) ? 0 : value, 0);
    return u;
}

/* a u */
LF_INLINE lf_link lf_link_scale(lf_real a, lf_link u)
{
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++)
        u.e[i] = lf_scale(a, u.e[i]);
    return u;
}

/* a u + v */
LF_INLINE lf_link lf_link_axpy(lf_real a, lf_link u, lf_link v)
{
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++)
        v.e[i] = lf_axpy(a, u.e[i], v.e[i]);
    return v;
}

/* a u, for a complex a */
LF_INLINE lf_link lf_link_cscale(lf_complex a, lf_link u)
{
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++)
        u.e[i] = lf_times(a, u.e[i]);
    return u;
}

/* u^+ */
LF_INLINE lf_link lf_dagger(lf_link u)
{
    lf_link d;
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++)
        d.e[i] = lf_conj(u.e[i % LF_NC * LF_NC + i / LF_NC]);
    return d;
}

/* u v */
LF_INLINE lf_link lf_link_times(lf_link u, lf_link v)
{
    lf_link w;
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++) {
        const int row = i - i % LF_NC, column = i % LF_NC;
        w.e[i] = lf_times(u.e[row], v.e[column]);
        LF_UNROLL
        for (int k = 1; k < LF_NC; k++)
            w.e[i] = lf_times_add(u.e[row + k], v.e[k * LF_NC + column], w.e[i]);
    }
    return w;
}

/* u v + sum, on each spin */
LF_INLINE lf_spinor lf_link_apply(lf_link u, lf_spinor v, lf_spinor sum)
{
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++) {
        const int colour = i % LF_NC;
        LF_UNROLL
        for (int k = 0; k < LF_NC; k++)
            sum.e[i] = lf_times_add(u.e[colour * LF_NC + k], v.e[i - colour + k], sum.e[i]);
    }
    return sum;
}

/* Re Tr u */
LF_INLINE lf_value lf_real_trace(lf_link u)
{
    lf_value sum = LF_SPREAD(lf_value, 0);
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i += LF_NC + 1)
        sum += u.e[i].re;
    return sum;
}

/* Re Tr u v^+ */
LF_INLINE lf_value lf_link_real_dot(lf_link u, lf_link v)
{
    lf_value sum = LF_SPREAD(lf_value, 0);
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++)
        sum = lf_fma(u.e[i].re, v.e[i].re, lf_fma(u.e[i].im, v.e[i].im, sum));
    return sum;
}

/* Tr u */
LF_INLINE lf_complex lf_trace(lf_link u)
{
    lf_complex sum = u.e[0];
    LF_UNROLL
    for (int i = LF_NC + 1; i < LF_ELEMENTS; i += LF_NC + 1)
        sum = lf_axpy(1, u.e[i], sum);
    return sum;
}

/* Tr u^+ v */
LF_INLINE lf_complex lf_link_dot(lf_link u, lf_link v)
{
    lf_complex sum = lf_complex_of(0, 0);
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++)
        sum = lf_times_add(lf_conj(u.e[i]), v.e[i], sum);
    return sum;
}

/* v w^+, summed over the spins */
LF_INLINE lf_link lf_outer(lf_spinor v, lf_spinor w)
{
    lf_link u = lf_link_diagonal(0);
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++) {
        LF_UNROLL
        for (int first = 0; first < LF_COMPONENTS; first += LF_NC)
            u.e[i] = lf_times_add(v.e[first + i / LF_NC], lf_conj(w.e[first + i % LF_NC]), u.e[i]);
    }
    return u;
}

/* (u - u^+) / 2, less its trace */
LF_INLINE lf_link lf_traceless_antihermitian(lf_link u)
{
    const lf_value mean = lf_trace(u).im / (lf_real)LF_NC;
    lf_link part = lf_link_scale((lf_real)0.5, lf_link_axpy(-1, lf_dagger(u), u));
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i += LF_NC + 1)
        part.e[i].im -= mean;
    return part;
}

/* The largest magnitude of any real or imaginary part. */
LF_INLINE lf_value lf_link_largest(lf_link u)
{
    lf_value largest = LF_SPREAD(lf_value, 0);
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++)
        largest = lf_largest_part(largest, u.e[i]);
    return largest;
}

#if LF_NC == 3

/* Element k of row 0 x row 1. */
LF_INLINE lf_complex lf_cofactor(const lf_link *u, int k)
{
    const int i = (k + 1) % 3, j = (k + 2) % 3;
    return lf_times_add(u->e[i], u->e[3 + j], lf_negate(lf_times(u->e[j], u->e[3 + i])));
}

/* The matrix of SU(3) that has u's first two rows. */
LF_INLINE lf_link lf_with_third_row(lf_link u)
{
    LF_UNROLL
    for (int k = 0; k < 3; k++)
        u.e[6 + k] = lf_conj(lf_cofactor(&u, k));
    return u;
}

LF_INLINE lf_complex lf_determinant(lf_link u)
{
    const lf_complex first = lf_times(lf_cofactor(&u, 0), u.e[6]);
    return lf_times_add(lf_cofactor(&u, 2), u.e[8], lf_times_add(lf_cofactor(&u, 1), u.e[7], first));
}

#elif LF_PACK == 1

/* Gaussian elimination with partial pivoting. */
LF_RARE lf_complex lf_determinant(lf_link u)
{
    lf_complex det = lf_complex_of(1, 0);
    for (int k = 0; k < LF_NC; k++) {
        int best = k;
        for (int row = k + 1; row < LF_NC; row++)
            if (lf_norm(u.e[row * LF_NC + k]) > lf_norm(u.e[best * LF_NC + k]))
                best = row;
        for (int column = k; column < LF_NC; column++) {
            const lf_complex held = u.e[k * LF_NC + column];
            u.e[k * LF_NC + column] = u.e[best * LF_NC + column];
            u.e[best * LF_NC + column] = held;
        }
        const lf_complex pivot = u.e[k * LF_NC + k];
        det = lf_times(det, best == k ? pivot : lf_negate(pivot));
        if (lf_norm(pivot) == 0)
            break;
        const lf_complex minus_inverse = lf_scale(-1 / lf_norm(pivot), lf_conj(pivot));
        for (int row = k + 1; row < LF_NC; row++) {
            const lf_complex factor = lf_times(u.e[row * LF_NC + k], minus_inverse);
            for (int column = k + 1; column < LF_NC; column++)
                u.e[row * LF_NC + column] =
                    lf_times_add(factor, u.e[k * LF_NC + column], u.e[row * LF_NC + column]);
        }
    }
    return det;
}

#endif
