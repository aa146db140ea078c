/* dots[i][j] = factor x_i^+ y_j, for products that are known to be below 1. A site's term then needs no
 * window of digits: it is summed onto LF_UNIT_OFFSET, which rounds it to a whole number of units, and one
 * integer addition counts those. That takes a quarter of block_dot's instructions. */

/* sum + x^+ y */
LF_INLINE lf_complex add_product(lf_complex sum, lf_spinor x, lf_spinor y)
{
    LF_UNROLL
    for (int c = 0; c < LF_COMPONENTS; c++)
        sum = lf_times_add(lf_conj(x.e[c]), y.e[c], sum);
    return sum;
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int rows = count_x(a), columns = count_y(a);
    LF_ROLLED
    for (int chunk = 0; chunk < LF_CHUNKS; chunk++) {
        /* A short tile takes its last row or column again. The sums of those are never published. */
        lf_spinor y[LF_COLUMN_TILE];
        LF_UNROLL
        for (int j = 0; j < LF_COLUMN_TILE; j++)
            y[j] = lf_spinor_scale(get_factor(a), load_y(a, t->x, j < columns ? j : columns - 1, chunk));
        LF_UNROLL
        for (int i = 0; i < LF_ROW_TILE; i++) {
            const lf_spinor x = load_x(a, t->x, i < rows ? i : rows - 1, chunk);
            LF_UNROLL
            for (int j = 0; j < LF_COLUMN_TILE; j++) {
                const lf_complex term = add_product(lf_complex_of(LF_UNIT_OFFSET, LF_UNIT_OFFSET), x, y[j]);
                lf_sum *sums = t->sums + 2 * (i * LF_COLUMN_TILE + j);
                lf_terms_add_units(sums, t->x, term.re);
                lf_terms_add_units(sums + 1, t->x, term.im);
            }
        }
    }
}
