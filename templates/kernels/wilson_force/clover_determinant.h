/* The sum over sites of ln |det A|. A block need not be positive, so rows are exchanged. */
#include "math/clover.h"

#define N LF_BLOCK_ROWS

/* ln |det b|, by Gaussian elimination. */
LF_RARE double log_determinant(const lf_block *b)
{
    lf_complex m[N][N];
    for (int i = 0; i < N * N; i++)
        m[i / N][i % N] = lf_block_get(b, i / N, i % N);
    double sum = 0;
    LF_ROLLED
    for (int k = 0; k < N; k++) {
        int best = k;
        for (int row = k + 1; row < N; row++)
            best = lf_norm(m[row][k]) > lf_norm(m[best][k]) ? row : best;
        const lf_complex pivot = m[best][k];
        sum += LF_DOUBLE_MATH(log)(lf_norm(pivot)) / 2;
        m[best][k] = m[k][k];
        LF_ROLLED
        for (int column = k + 1; column < N; column++) {
            const lf_complex ratio = lf_times(m[best][column], lf_negate(lf_inverse(pivot)));
            m[best][column] = m[k][column];
            for (int row = k + 1; row < N; row++)
                m[row][column] = lf_times_add(m[row][k], ratio, m[row][column]);
        }
    }
    return sum;
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_block b = lf_block_of(load_clover(a, t->x, 2 * t->role), load_clover(a, t->x, 2 * t->role + 1));
    add_log(t, log_determinant(&b));
}
