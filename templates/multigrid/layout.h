/* How multigrid stores its matrices and numbers its sites. The library and the kernels both compile this
 * file. */
#ifndef LF_MULTIGRID_LAYOUT_H
#define LF_MULTIGRID_LAYOUT_H

#ifndef LF_INLINE
#define LF_INLINE static inline
#define LF_UNROLL_ALWAYS
#endif

/* A table of sites holds a site's place in a vector, or ~n for ghost number n, or this. */
#define LF_NO_SITE (-2147483647 - 1)

/* A matrix is cut into squares of this side, as the tensor cores take them, and padded with zeros. */
#define LF_SQUARE 8

/* The part of a matrix product that one warp works out. */
#define LF_TILE_ROWS 24
#define LF_TILE_COLUMNS 16

/* Two IEEE half-precision numbers: the real part in the low bits, and the imaginary part in the high. */
typedef unsigned lf_entry;

LF_INLINE int lf_pieces(int length, int piece)
{
    return (length + piece - 1) / piece;
}

/* The entries that a matrix takes up. */
LF_INLINE long long lf_matrix_size(int rows, int columns)
{
    return (long long)lf_pieces(rows, LF_SQUARE) * lf_pieces(columns, LF_SQUARE) * LF_SQUARE * LF_SQUARE;
}

/* Where an entry lies. The squares go down the columns, and within each the entries go along the rows. */
LF_INLINE unsigned lf_matrix_place(int rows, unsigned row, unsigned column)
{
    const unsigned square = column / LF_SQUARE * (unsigned)lf_pieces(rows, LF_SQUARE) + row / LF_SQUARE;
    return (square * LF_SQUARE + row % LF_SQUARE) * LF_SQUARE + column % LF_SQUARE;
}

/* The tiles of a product with so many rows and columns. */
LF_INLINE int lf_product_tiles(int rows, int columns)
{
    return lf_pieces(rows, LF_TILE_ROWS) * lf_pieces(columns, LF_TILE_COLUMNS);
}

#endif
