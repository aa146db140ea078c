/* One of the two Hermitian blocks of a clover term, for spins 0 and 1 or 2 and 3 of the DeGrand-Rossi basis.
 * Its reals, stored as two links, are the diagonal and then the elements below it, column by column. */
#include "math/link.h"

#define LF_BLOCK_ROWS (2 * LF_NC)

typedef struct {
    lf_link halves[2];
} lf_block;

LF_INLINE lf_block lf_block_of(lf_link first, lf_link second)
{
    const lf_block b = {{first, second}};
    return b;
}

/* The index of the stored complex number that holds an element on or below the diagonal. */
LF_INLINE int lf_block_place(int row, int column)
{
    return row == column ? row / 2 : LF_NC + column * (2 * LF_BLOCK_ROWS - 3 - column) / 2 + row - 1;
}

LF_INLINE lf_complex lf_block_get(const lf_block *b, int row, int column)
{
    const int place = row < column ? lf_block_place(column, row) : lf_block_place(row, column);
    const lf_complex z = b->halves[place / LF_ELEMENTS].e[place % LF_ELEMENTS];
    if (row == column)
        return lf_complex_of(row % 2 ? z.im : z.re, 0);
    return row < column ? lf_conj(z) : z;
}

LF_INLINE void lf_block_set(lf_block *b, int row, int column, lf_complex z)
{
    const int place = row < column ? lf_block_place(column, row) : lf_block_place(row, column);
    lf_complex *own = &b->halves[place / LF_ELEMENTS].e[place % LF_ELEMENTS];
    if (row != column)
        *own = row < column ? lf_conj(z) : z;
    else if (row % 2)
        own->im = z.re;
    else
        own->re = z.re;
}

/* out = scale b v, on LF_BLOCK_ROWS components. */
LF_INLINE void lf_block_apply(const lf_block *b, lf_real scale, const lf_complex *v, lf_complex *out)
{
    LF_UNROLL
    for (int row = 0; row < LF_BLOCK_ROWS; row++) {
        lf_complex sum = lf_scale(lf_block_get(b, row, row).re, v[row]);
        LF_UNROLL
        for (int column = 0; column < LF_BLOCK_ROWS; column++)
            if (column != row)
                sum = lf_times_add(lf_block_get(b, row, column), v[column], sum);
        out[row] = lf_scale(scale, sum);
    }
}
