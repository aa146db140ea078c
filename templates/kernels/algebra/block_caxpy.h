/* y_j += factor sum_i a[i][j] x_i. A thread holds a chunk of each y of its tile while all x pass by, so a y
 * is rounded for storage only once. */

LF_INLINE void update_chunk(const lf_args *a, lf_site site, int chunk, lf_spinor *y)
{
    const int columns = count_y(a);
    const lf_real factor = get_factor(a);
    LF_UNROLL
    for (int j = 0; j < LF_COLUMN_TILE; j++)
        y[j] = j < columns ? load_y(a, site, j, chunk) : lf_spinor_zero();
    /* The next x is on its way while this one is used. */
    lf_spinor next = load_x(a, site, 0, chunk);
    LF_ROLLED
    for (int i = 0; i < count_x(a); i++) {
        const lf_spinor x = lf_spinor_scale(factor, next);
        if (i + 1 < count_x(a))
            next = load_x(a, site, i + 1, chunk);
        LF_UNROLL
        for (int j = 0; j < LF_COLUMN_TILE; j++) {
            if (j && j >= columns)
                continue;
            const lf_complex coefficient = get_a(a, i, j);
            LF_UNROLL
            for (int c = 0; c < LF_COMPONENTS; c++)
                y[j].e[c] = lf_times_add(coefficient, x.e[c], y[j].e[c]);
        }
    }
}

/* Fixed point needs a site's largest part before any of it is stored. With several chunks, a first pass finds
 * that. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int passes = lf_is_fixed(precision_y) && LF_CHUNKS > 1 ? 2 : 1;
    lf_spinor y[LF_COLUMN_TILE];
    lf_value largest[LF_COLUMN_TILE] = {0};
    LF_ROLLED
    for (int step = 0; step < passes * LF_CHUNKS; step++) {
        update_chunk(a, t->x, step % LF_CHUNKS, y);
        LF_UNROLL
        for (int j = 0; j < LF_COLUMN_TILE; j++) {
            if (step < LF_CHUNKS)
                largest[j] = lf_max(largest[j], lf_spinor_largest(y[j]));
            if (step >= (passes - 1) * LF_CHUNKS && j < count_y(a))
                store_y(a, t->x, j, step % LF_CHUNKS, y[j], largest[j]);
        }
    }
    LF_UNROLL
    for (int j = 0; j < LF_COLUMN_TILE; j++)
        if (passes == 2 && j < count_y(a))
            finish_y(a, t->x, j, largest[j]);
}
