/* The vector axis. It follows the kernel's lf_args, in a variant that takes sets.
 *
 * A launch runs its sites once for each place on the axis. In a kernel that runs along its spinors, a place
 * is one vector of each. In one with fields that are a "set", the first two such fields are the rows and the
 * columns of a matrix, and a place is a tile of LF_ROW_TILE x LF_COLUMN_TILE entries. A side whose tile is 0
 * is not cut. Sets of a fixed count need no more than one place. */
#include "storage/vector.h"

enum { LF_ROW_SIDE, LF_COLUMN_SIDE };

/* The width, in tiles, of the strips in which the matrix is walked. */
#define LF_STRIP 4U

/* The place of the calling thread. On a GPU, neighbouring warps take the same sites at neighbouring places,
 * so that what they both read comes from the nearest cache. */
LF_INLINE unsigned lf_axis_place(const lf_args *a)
{
#if !LF_HAS_PLACES
    return (void)a, 0;
#elif defined(__CUDACC__)
    return (blockIdx.x * (blockDim.x / (LF_LANES * LF_ROLES)) + threadIdx.x / (LF_LANES * LF_ROLES)) %
           a->axis.length;
#else
    return a->axis.turn;
#endif
}

/* Which of a launch's device scalars and sums are the calling thread's. */
LF_INLINE unsigned lf_axis_entry(const lf_args *a)
{
    return lf_axis_place(a) / a->axis.span;
}

LF_INLINE int lf_side_tile(int side)
{
    return side == LF_ROW_SIDE ? LF_ROW_TILE : LF_COLUMN_TILE;
}

LF_INLINE int lf_side_length(const lf_args *a, int side)
{
    const int field = side == LF_ROW_SIDE ? LF_ROW_FIELD : LF_COLUMN_FIELD;
    return field < 0 ? 1 : a->sets[field < 0 ? 0 : field].count;
}

LF_INLINE unsigned lf_side_tiles(const lf_args *a, int side)
{
    const int tile = lf_side_tile(side);
    return tile ? (unsigned)(lf_side_length(a, side) - 1) / (unsigned)(tile ? tile : 1) + 1 : 1;
}

/* The first row or column of the thread's tile. Walking in strips makes neighbouring tiles a compact block,
 * which reads few different vectors. */
LF_INLINE int lf_tile_first(const lf_args *a, int side)
{
    const unsigned place = lf_axis_place(a), whole_strip = LF_STRIP * lf_side_tiles(a, LF_ROW_SIDE);
    if (!LF_ROW_TILE || !LF_COLUMN_TILE)
        return (int)place * lf_side_tile(side);
    const unsigned left = place / whole_strip * LF_STRIP, within = place % whole_strip;
    const unsigned rest = lf_side_tiles(a, LF_COLUMN_SIDE) - left, width = rest < LF_STRIP ? rest : LF_STRIP;
    return (int)(side == LF_ROW_SIDE ? within / width : left + within % width) * lf_side_tile(side);
}

/* The rows or columns of the thread's tile. The last tile may be short. */
LF_INLINE int lf_tile_count(const lf_args *a, int side)
{
    const int rest = lf_side_length(a, side) - lf_tile_first(a, side), tile = lf_side_tile(side);
    return tile && tile < rest ? tile : rest;
}

/* Where entry (i, j) of the thread's tile lies in the whole matrix, row by row. */
LF_INLINE unsigned lf_matrix_entry(const lf_args *a, int i, int j)
{
    return (unsigned)((lf_tile_first(a, LF_ROW_SIDE) + i) * lf_side_length(a, LF_COLUMN_SIDE) +
                      lf_tile_first(a, LF_COLUMN_SIDE) + j);
}

/* The view of vector k of a set, which may be a list of separate fields. */
LF_INLINE lf_view lf_listed_view(lf_view view, lf_set set, int k)
{
    return set.list ? set.list[k] : lf_vector_view(view, set, (unsigned)k);
}

/* The accumulator of the thread's sum number `sum`, or none if that lies beyond the edge of a short tile. A
 * thread keeps LF_ENTRY_SUMS sums for each entry of its tile. */
LF_INLINE lf_word *lf_set_result_words(const lf_args *a, unsigned slice, int sum)
{
    const int sums = LF_ENTRY_SUMS ? LF_ENTRY_SUMS : 1, width = LF_COLUMN_TILE ? LF_COLUMN_TILE : 1;
    const int i = sum / sums / width, j = sum / sums % width;
    lf_word entry = lf_axis_entry(a), entries = a->axis.entries;
    if (LF_ROW_FIELD >= 0) {
        if (i >= lf_tile_count(a, LF_ROW_SIDE) || j >= lf_tile_count(a, LF_COLUMN_SIDE))
            return 0;
        const lf_word rows = LF_ROW_TILE ? (lf_word)lf_side_length(a, LF_ROW_SIDE) : 1,
                      columns = LF_COLUMN_TILE ? (lf_word)lf_side_length(a, LF_COLUMN_SIDE) : 1;
        entry = (lf_word)(lf_tile_first(a, LF_ROW_SIDE) + i) * columns +
                (lf_word)(lf_tile_first(a, LF_COLUMN_SIDE) + j);
        entries = rows * columns;
    }
    return a->g.results + ((slice * entries + entry) * (lf_word)sums + (lf_word)(sum % sums)) * LF_SUM_WORDS;
}
