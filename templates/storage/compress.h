/* A unitary 3x3 matrix as 13, 12, 9 or 8 reals in [-1, 1], with no singular point.
 *
 * 12 and 13 keep rows 0 and 1. 8 and 9 keep row 0 as a point on the 5-sphere, and row 1 as a point on the
 * 3-sphere orthogonal to it. Row 2 is det conj(row 0 x row 1): 13 and 9 keep det as a point on the circle,
 * and for 12 and 8 it is 1. */
#include "math/link.h"

#if LF_NC == 3

/* A chart's first coordinate is squeezed into (0, 1), which frees its sign to say which chart it is. */
#define LF_SQUEEZE ((lf_real)0.46875)

LF_INLINE lf_value lf_sign(lf_value x)
{
    return LF_CHOOSE(lf_value, x < 0, -1, 1);
}

/* A unit vector of n complex numbers as 2n - 1 reals. Flips it so that Re z[0] >= 0, and projects that
 * hemisphere stereographically from the far pole, which stretches errors by 2 at most. */
LF_INLINE void lf_sphere_encode(lf_value *code, lf_complex *z, int n)
{
    const lf_value sign = lf_sign(z[0].re), shrink = 1 / (1 + lf_abs(z[0].re));
    LF_UNROLL
    for (int k = 0; k < n; k++) {
        z[k] = lf_scale(sign, z[k]);
        code[2 * k] = z[k].im * shrink;
        if (k > 0)
            code[2 * k - 1] = z[k].re * shrink;
    }
    code[0] = sign * lf_fma(code[0], LF_SQUEEZE, (lf_real)0.5);
}

LF_INLINE void lf_sphere_decode(lf_complex *z, const lf_value *code, int n)
{
    const lf_value first = (lf_abs(code[0]) - (lf_real)0.5) * (1 / LF_SQUEEZE), sign = lf_sign(code[0]);
    lf_value one_plus_radius2 = lf_fma(first, first, (lf_real)1);
    LF_UNROLL
    for (int i = 1; i < 2 * n - 1; i++)
        one_plus_radius2 = lf_fma(code[i], code[i], one_plus_radius2);
    const lf_value grow = 2 * sign * lf_reciprocal(one_plus_radius2);
    z[0] = lf_complex_of(grow - sign, grow * first);
    LF_UNROLL
    for (int k = 1; k < n; k++)
        z[k] = lf_complex_of(grow * code[2 * k - 1], grow * code[2 * k]);
}

/* Row 1 is (0, q) H, where the reflection H takes (1, 0, 0) to row 0 up to a sign. H is built from the sum of
 * the two with the sign of row 0's chart, so `pivot`, that sum's first element, has modulus at least 1. */
LF_INLINE void lf_rows_encode(lf_value *code, lf_link u)
{
    lf_sphere_encode(code, u.e, 3);
    const lf_complex pivot = lf_complex_of(1 + u.e[0].re, u.e[0].im);
    const lf_complex factor = lf_scale(-1 / lf_norm(pivot), lf_times(u.e[3], lf_conj(pivot)));
    lf_complex q[2] = {lf_times_add(factor, u.e[1], u.e[4]), lf_times_add(factor, u.e[2], u.e[5])};
    lf_sphere_encode(code + 5, q, 2);
}

LF_INLINE void lf_rows_decode(lf_link *u, const lf_value *code)
{
    lf_complex q[2];
    lf_sphere_decode(u->e, code, 3);
    lf_sphere_decode(q, code + 5, 2);
    const lf_value sign = lf_sign(code[0]);
    const lf_complex pivot = lf_complex_of(u->e[0].re + sign, u->e[0].im);
    const lf_complex overlap = lf_times_add(q[0], lf_conj(u->e[1]), lf_times(q[1], lf_conj(u->e[2])));
    const lf_complex factor = lf_scale(-sign * lf_reciprocal(lf_norm(pivot)), lf_times(overlap, pivot));
    u->e[3] = lf_times(factor, pivot);
    u->e[4] = lf_times_add(factor, u->e[1], q[0]);
    u->e[5] = lf_times_add(factor, u->e[2], q[1]);
}

LF_INLINE void lf_compress(lf_value *code, lf_link u, int reals)
{
    if (reals < 12) {
        lf_rows_encode(code, u);
    } else {
        LF_UNROLL
        for (int i = 0; i < 6; i++) {
            code[2 * i] = u.e[i].re;
            code[2 * i + 1] = u.e[i].im;
        }
    }
    if (reals % 2) {
        lf_complex det = lf_determinant(u);
        lf_sphere_encode(code + reals - 1, &det, 1);
    }
}

/* `scale` times the matrix. */
LF_INLINE lf_link lf_expand(const lf_value *code, int reals, lf_real scale)
{
    lf_link u;
    if (reals < 12) {
        lf_rows_decode(&u, code);
    } else {
        LF_UNROLL
        for (int i = 0; i < 6; i++)
            u.e[i] = lf_complex_of(code[2 * i], code[2 * i + 1]);
    }
    lf_complex det = lf_complex_of(1, 0);
    if (reals % 2)
        lf_sphere_decode(&det, code + reals - 1, 1);
    u = lf_with_third_row(u);
    LF_UNROLL
    for (int k = 6; k < 9; k++)
        u.e[k] = reals % 2 ? lf_times(det, u.e[k]) : u.e[k];
    return lf_link_scale(scale, u);
}

#endif
