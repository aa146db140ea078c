/* dots[i][j] = x_i^+ y_j. A thread holds the sums of one tile, which take most of its registers, and so reads
 * a site a chunk at a time. Each site gives one term, in double, whatever the tiles and the ranks. */

typedef struct {
    lf_term re, im;
} product;

/* sum + x^+ y */
LF_INLINE product add_product(product sum, lf_spinor x, lf_spinor y)
{
    LF_UNROLL
    for (int c = 0; c < LF_COMPONENTS; c++) {
        const lf_term x_re = LF_CONVERT(lf_term, x.e[c].re), x_im = LF_CONVERT(lf_term, x.e[c].im),
                      y_re = LF_CONVERT(lf_term, y.e[c].re), y_im = LF_CONVERT(lf_term, y.e[c].im);
        sum.re = lf_term_fma(x_re, y_re, lf_term_fma(x_im, y_im, sum.re));
        sum.im = lf_term_fma(-x_im, y_re, lf_term_fma(x_re, y_im, sum.im));
    }
    return sum;
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int rows = count_x(a), columns = count_y(a);
    product dots[LF_ROW_TILE][LF_COLUMN_TILE] = {0};
    LF_ROLLED
    for (int chunk = 0; chunk < LF_CHUNKS; chunk++) {
        /* A short tile reads its last row or column again, which keeps branches from between the loads. */
        lf_spinor x[LF_ROW_TILE], y[LF_COLUMN_TILE];
        LF_UNROLL
        for (int i = 0; i < LF_ROW_TILE; i++)
            x[i] = load_x(a, t->x, i < rows ? i : rows - 1, chunk);
        LF_UNROLL
        for (int j = 0; j < LF_COLUMN_TILE; j++)
            y[j] = load_y(a, t->x, j < columns ? j : columns - 1, chunk);
        LF_UNROLL
        for (int j = 0; j < LF_COLUMN_TILE; j++) {
            LF_UNROLL
            for (int i = 0; i < LF_ROW_TILE; i++)
                if (j == 0 || j < columns)
                    dots[i][j] = add_product(dots[i][j], x[i], y[j]);
        }
    }
    LF_UNROLL
    for (int i = 0; i < LF_ROW_TILE; i++) {
        LF_UNROLL
        for (int j = 0; j < LF_COLUMN_TILE; j++)
            if (i < rows && j < columns)
                add_dots(t, i, j, dots[i][j].re, dots[i][j].im);
    }
}
