/* The inverse of each block. A singular one gives zero, and `singular` is then the largest lexicographic
 * number of such a site on the whole lattice, plus 1. */
#include "math/clover.h"

#define N LF_BLOCK_ROWS

/* Elimination without row exchanges is safe if each pivot exceeds SAFE_PIVOT times the largest diagonal
 * element, and no multiplier's square exceeds 1 / SAFE_PIVOT. A block is singular if even with exchanges a
 * pivot is below LEAST_PIVOT times its largest element. */
#define SAFE_PIVOT ((lf_real)1e-2)
#define LEAST_PIVOT ((lf_real)(LF_ARITHMETIC_BITS == 64 ? 1e-13 : 1e-6))

/* One chirality's block of A, or with the option square of A^2 + shift. */
LF_INLINE lf_block block_to_invert(const lf_args *a, lf_site x, int chirality)
{
    const lf_block b = lf_block_of(load_in(a, x, 2 * chirality), load_in(a, x, 2 * chirality + 1));
    lf_block square = b;
    LF_UNROLL
    for (int row = 0; LF_OPTION_SQUARE && row < N; row++) {
        LF_UNROLL
        for (int column = 0; column <= row; column++) {
            lf_complex sum = lf_complex_of(row == column ? get_shift(a) : 0, 0);
            LF_UNROLL
            for (int k = 0; k < N; k++)
                sum = lf_times_add(lf_block_get(&b, row, k), lf_block_get(&b, k, column), sum);
            lf_block_set(&square, row, column, sum);
        }
    }
    return square;
}

/* Gauss-Jordan that keeps the block Hermitian, and leaves minus its inverse. Returns 0 if unsafe. */
LF_INLINE int sweep_diagonal(lf_block *b)
{
    lf_real least = 0;
    LF_UNROLL
    for (int k = 0; k < N; k++)
        least = lf_max(least, SAFE_PIVOT * lf_abs(lf_block_get(b, k, k).re));
    int is_safe = 1;
    LF_UNROLL
    for (int k = 0; k < N; k++) {
        const lf_real pivot = lf_block_get(b, k, k).re, reciprocal = 1 / pivot;
        is_safe &= lf_abs(pivot) > least;
        LF_UNROLL
        for (int row = N - 1; row >= 0; row--) {
            const lf_complex factor = lf_scale(reciprocal, lf_block_get(b, row, k));
            is_safe &= row <= k || lf_norm(factor) <= 1 / SAFE_PIVOT;
            LF_UNROLL
            for (int column = 0; row != k && column <= row; column++)
                if (column != k)
                    lf_block_set(b, row, column,
                                 lf_times_add(lf_negate(factor), lf_block_get(b, k, column),
                                              lf_block_get(b, row, column)));
            lf_block_set(b, row, k, row == k ? lf_complex_of(-reciprocal, 0) : factor);
        }
    }
    return is_safe;
}

/* Gauss-Jordan with exchanges of rows, on (b | 1). Returns 0 if b is singular or not finite. */
LF_RARE int invert_with_pivots(lf_block *b)
{
    const lf_real least = LEAST_PIVOT * lf_max(lf_link_largest(b->halves[0]), lf_link_largest(b->halves[1]));
    lf_complex m[N][2 * N];
    for (int i = 0; i < 2 * N * N; i++) {
        const int row = i / (2 * N), column = i % (2 * N);
        m[row][column] = column < N ? lf_block_get(b, row, column) : lf_complex_of(column - N == row, 0);
    }
    for (int k = 0; k < N; k++) {
        int best = k;
        for (int row = k + 1; row < N; row++)
            best = lf_norm(m[row][k]) > lf_norm(m[best][k]) ? row : best;
        if (!(lf_norm(m[best][k]) > least * least))
            return 0;
        const lf_complex reciprocal = lf_scale(1 / lf_norm(m[best][k]), lf_conj(m[best][k]));
        LF_ROLLED
        for (int column = 2 * N - 1; column >= k; column--) {
            const lf_complex scaled = lf_times(reciprocal, m[best][column]);
            m[best][column] = m[k][column];
            m[k][column] = scaled;
        }
        LF_ROLLED
        for (int row = 0; row < N; row++)
            for (int column = 2 * N - 1; row != k && column >= k; column--)
                m[row][column] = lf_times_add(lf_negate(m[row][k]), m[k][column], m[row][column]);
    }
    for (int row = 0; row < N; row++)
        for (int column = 0; column <= row; column++)
            lf_block_set(b, row, column, m[row][N + column]);
    return 1;
}

LF_INLINE void store_block(const lf_args *a, const lf_thread *t, lf_real factor, const lf_block *b)
{
    store_out(a, t->x, 2 * t->role, lf_link_scale(factor, b->halves[0]));
    store_out(a, t->x, 2 * t->role + 1, lf_link_scale(factor, b->halves[1]));
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_block b = block_to_invert(a, t->x, t->role);
    if (sweep_diagonal(&b)) {
        store_block(a, t, -1, &b);
        return;
    }
    lf_block again = block_to_invert(a, t->x, t->role);
    if (!invert_with_pivots(&again)) {
        again = lf_block_of(lf_link_diagonal(0), lf_link_diagonal(0));
        max_singular(t, (double)lf_global_number(&a->g, t->x) + 1);
    }
    store_block(a, t, 1, &again);
}
