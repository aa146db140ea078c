/* Making the rows of a link orthonormal. */
#include "math/link.h"

/* Row p times the conjugate of row q. */
LF_INLINE lf_complex lf_row_dot(const lf_link *u, int p, int q)
{
    lf_complex sum = lf_complex_of(0, 0);
    for (int k = 0; k < LF_NC; k++)
        sum = lf_times_add(u->e[p * LF_NC + k], lf_conj(u->e[q * LF_NC + k]), sum);
    return sum;
}

LF_INLINE void lf_row_scale(lf_link *u, int p, lf_complex factor)
{
    for (int k = 0; k < LF_NC; k++)
        u->e[p * LF_NC + k] = lf_times(factor, u->e[p * LF_NC + k]);
}

/* Removes from row p its parts along the other rows below `rows`, each of length 1 or 0, and normalises it.
 * Returns its squared length before that last step. */
LF_INLINE lf_real lf_row_orthonormalise(lf_link *u, int p, int rows)
{
    for (int q = 0; q < rows; q++) {
        if (q == p)
            continue;
        const lf_complex along = lf_negate(lf_row_dot(u, p, q));
        for (int k = 0; k < LF_NC; k++)
            u->e[p * LF_NC + k] = lf_times_add(along, u->e[q * LF_NC + k], u->e[p * LF_NC + k]);
    }
    const lf_real length2 = lf_row_dot(u, p, p).re;
    lf_row_scale(u, p, lf_complex_of(1 / lf_sqrt(length2), 0));
    return length2;
}

/* Replaces row p by a unit vector orthogonal to all other rows, each of length 1 or 0. It starts from the
 * axis that they cover least, of which at least 1/Nc is left. */
LF_INLINE void lf_row_complete(lf_link *u, int p)
{
    int axis = 0;
    lf_real least = 2;
    for (int k = 0; k < LF_NC; k++) {
        lf_real covered = 0;
        for (int q = 0; q < LF_NC; q++)
            covered += q == p ? 0 : lf_norm(u->e[q * LF_NC + k]);
        if (covered < least) {
            least = covered;
            axis = k;
        }
    }
    for (int k = 0; k < LF_NC; k++)
        u->e[p * LF_NC + k] = lf_complex_of(k == axis ? 1 : 0, 0);
    lf_row_orthonormalise(u, p, LF_NC);
}

/* Into SU(Nc): all rows but the last in turn, which then follows from det = 1. Returns whether they were
 * independent enough that rounding errors did not choose their directions. */
LF_INLINE int lf_gram_schmidt(lf_link *u)
{
    const lf_real least = (lf_real)(LF_ARITHMETIC_BITS == 64 ? 1e-12 : 1e-6);
    int independent = 1;
    LF_UNROLL
    for (int row = 0; row < LF_NC - 1; row++) {
        const lf_real length2 = lf_row_dot(u, row, row).re;
        independent &= lf_row_orthonormalise(u, row, row) > least * length2;
    }
#if LF_NC == 3
    *u = lf_with_third_row(*u);
#else
    lf_row_complete(u, LF_NC - 1);
    lf_row_scale(u, LF_NC - 1, lf_conj(lf_determinant(*u)));
#endif
    return independent;
}
