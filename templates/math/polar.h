/* The unitary factor W = V (V^+ V)^(-1/2) of a matrix, in double precision. */
#include "math/rows.h"

/* Rows p, q <- c p - s e q, s p + c e q, with the phase e. */
LF_INLINE void lf_rotate_rows(lf_link *u, int p, int q, lf_real c, lf_real s, lf_complex phase)
{
    for (int k = 0; k < LF_NC; k++) {
        const lf_complex first = u->e[p * LF_NC + k], second = lf_times(phase, u->e[q * LF_NC + k]);
        u->e[p * LF_NC + k] = lf_axpy(-s, second, lf_scale(c, first));
        u->e[q * LF_NC + k] = lf_axpy(s, first, lf_scale(c, second));
    }
}

/* One pass of Jacobi rotations that make pairs of rows of v orthogonal. Returns whether any was needed. */
LF_INLINE int lf_jacobi_sweep(lf_link *v, lf_link *rotations, lf_real negligible)
{
    int rotated = 0;
    for (int p = 0; p < LF_NC; p++)
        for (int q = p + 1; q < LF_NC; q++) {
            const lf_real pp = lf_row_dot(v, p, p).re, qq = lf_row_dot(v, q, q).re;
            const lf_complex pq = lf_row_dot(v, p, q);
            if (!(pp > negligible && qq > negligible && lf_norm(pq) > 1e-30 * pp * qq))
                continue;
            const lf_real overlap = lf_sqrt(lf_norm(pq)), zeta = (qq - pp) / (2 * overlap);
            const lf_real tangent = (zeta < 0 ? -1 : 1) / (lf_abs(zeta) + lf_sqrt(1 + zeta * zeta));
            const lf_real cosine = 1 / lf_sqrt(1 + tangent * tangent);
            lf_rotate_rows(v, p, q, cosine, cosine * tangent, lf_scale(1 / overlap, pq));
            lf_rotate_rows(rotations, p, q, cosine, cosine * tangent, lf_scale(1 / overlap, pq));
            rotated = 1;
        }
    return rotated;
}

/* With V = A s B^+, W = A B^+. Rotations A^+ turn V into s B^+, whose rows are orthogonal. Where a singular
 * value is zero W is not unique, and any completion of B serves. Returns whether one is zero to rounding. */
LF_RARE int lf_polar_by_svd(lf_link v, lf_link *w)
{
    const lf_real largest = lf_link_largest(v), negligible = 1e-32;
    v = lf_link_scale(largest < 1e-300 ? 0 : 1 / largest, v);
    lf_link rotations = lf_link_diagonal(1);
    for (int sweep = 0; sweep < 60 && lf_jacobi_sweep(&v, &rotations, negligible); sweep++) {
    }
    int is_singular = 0;
    for (int p = 0; p < LF_NC; p++) {
        const lf_real length2 = lf_row_dot(&v, p, p).re;
        is_singular |= length2 <= 1e-28;
        lf_row_scale(&v, p, lf_complex_of(length2 <= negligible ? 0 : 1 / lf_sqrt(length2), 0));
    }
    for (int p = 0; p < LF_NC; p++)
        if (lf_row_dot(&v, p, p).re == 0)
            lf_row_complete(&v, p);
    *w = lf_link_times(lf_dagger(rotations), v);
    return is_singular;
}

/* Cayley-Hamilton for Nc 3, from the eigenvalues of Q = V^+ V. Returns 0 where V is too near singular. */
LF_INLINE int lf_polar_closed_form(lf_link v, lf_link *w)
{
    const lf_link q = lf_link_times(lf_dagger(v), v), q2 = lf_link_times(q, q);
    const lf_real c0 = lf_real_trace(q), c1 = lf_real_trace(q2) / 2, c2 = lf_link_real_dot(q2, q) / 3;
    const lf_real s = c1 / 3 - c0 * c0 / 18, r = c2 / 2 - c0 * c1 / 3 + c0 * c0 * c0 / 27;
    lf_real g[3] = {c0 / 3, c0 / 3, c0 / 3};
    if (s >= 1e-14) {
        const lf_real cosine = r / (s * lf_sqrt(s));
        const lf_real angle = lf_acos(cosine > 1 ? 1 : cosine < -1 ? -1 : cosine);
        for (int k = 0; k < 3; k++)
            g[k] += 2 * lf_sqrt(s) * lf_cos((angle + 2 * LF_PI * k) / 3);
    }
    const lf_real det2 = lf_norm(lf_determinant(v));
    if (!(det2 >= 1e-8 && lf_abs(g[0] * g[1] * g[2] - det2) <= 1e-8 * det2))
        return 0;

    const lf_real a = lf_sqrt(g[0]), b = lf_sqrt(g[1]), c = lf_sqrt(g[2]);
    const lf_real sum = a + b + c, pairs = a * b + b * c + c * a, product = a * b * c;
    const lf_real d = product * (sum * pairs - product);
    lf_link root = lf_link_diagonal((sum * pairs * pairs - product * (sum * sum + pairs)) / d);
    root = lf_link_axpy((2 * sum * pairs - product - sum * sum * sum) / d, q, root);
    root = lf_link_axpy(sum / d, q2, root);
    *w = lf_link_times(v, root);

    /* Near the limit above W is unitary only to 1e-8. One Newton step squares that error. */
    const lf_link correction = lf_link_axpy(-0.5, lf_link_times(lf_dagger(*w), *w), lf_link_diagonal(1.5));
    *w = lf_link_times(*w, correction);
    return lf_link_largest(lf_link_axpy(-1, correction, lf_link_diagonal(1))) < 1e-8;
}

enum { LF_POLAR_CLOSED, LF_POLAR_BY_SVD, LF_POLAR_SINGULAR };

LF_INLINE int lf_polar(lf_link v, lf_link *w)
{
    if (LF_NC == 3 && lf_polar_closed_form(v, w))
        return LF_POLAR_CLOSED;
    return lf_polar_by_svd(v, w) ? LF_POLAR_SINGULAR : LF_POLAR_BY_SVD;
}

/* The unitary factor, divided by the principal Nc-th root of its determinant. Of the Nc roots, that one
 * changes it least. Returns 0 if v is singular or not finite. */
LF_INLINE int lf_project_special(lf_link v, lf_link *w)
{
    const int is_regular = lf_polar(v, w) != LF_POLAR_SINGULAR && lf_link_largest(v) * 0 == 0;
    const lf_complex det = lf_determinant(*w);
    const lf_real angle = -lf_atan2(det.im, det.re) / LF_NC;
    for (int row = 0; row < LF_NC; row++)
        lf_row_scale(w, row, lf_complex_of(lf_cos(angle), lf_sin(angle)));
    return is_regular;
}
