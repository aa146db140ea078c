/* The records of a pack of sites in native order. Memory holds 16 bytes of one site together and arithmetic
 * wants one real of all sites together, so pieces are transposed on the way in and out. */
#include "storage/record.h"

#if LF_PACK > 1

/* Fixed point stays in the 4-byte words that it was read as. */
LF_INLINE lf_value lf_record_get(const lf_record *r, int i, int precision)
{
    if (precision == LF_DOUBLE)
        return LF_CONVERT(lf_value, r->doubles[i]);
    if (precision == LF_SINGLE)
        return LF_CONVERT(lf_value, r->singles[i]);
    const int spare = 32 - 8 * precision, at = i * precision;
    return LF_CONVERT(lf_value, (lf_integers)(r->by4[at / 4] << (spare - at % 4 * 8)) >> spare);
}

/* Fixed point must be set in ascending order, as a word's first number clears it. */
LF_INLINE void lf_record_set(lf_record *r, int i, int precision, lf_value value)
{
    if (precision == LF_DOUBLE) {
        r->doubles[i] = LF_CONVERT(lf_term, value);
    } else if (precision == LF_SINGLE) {
        r->singles[i] = LF_CONVERT(lf_singles, value);
    } else {
        const int spare = 32 - 8 * precision, at = i * precision;
        const lf_bits number = (lf_bits)LF_PACKED_ROUND(value) << spare >> (spare - at % 4 * 8);
        r->by4[at / 4] = at % 4 ? r->by4[at / 4] | number : number;
    }
}

/* Memory is aligned for a piece, but not for a vector. */
#define LF_STORED(bytes) __attribute__((vector_size(bytes), aligned(1), may_alias))
typedef unsigned lf_stored_piece LF_STORED(16);
typedef unsigned lf_stored_bits LF_STORED(4 * LF_PACK);
typedef unsigned short lf_stored_shorts LF_STORED(2 * LF_PACK);
typedef unsigned char lf_stored_bytes LF_STORED(LF_PACK);
typedef unsigned lf_two_pieces LF_STORED(32);

#define LF_SHUFFLE __builtin_shufflevector

LF_INLINE lf_two_pieces lf_pieces_read(const lf_stored_piece *low, int apart)
{
    return LF_SHUFFLE(low[0], low[apart], 0, 1, 2, 3, 4, 5, 6, 7);
}

LF_INLINE void lf_pieces_write(lf_stored_piece *low, int apart, lf_two_pieces both)
{
    low[0] = LF_SHUFFLE(both, both, 0, 1, 2, 3);
    low[apart] = LF_SHUFFLE(both, both, 4, 5, 6, 7);
}

/* Shuffles that act on each 16 bytes alone are the cheap ones, so the first and second half of the sites
 * stay in those halves of a register. */
#if LF_PACK == 8
#define LF_ROW_READ(piece) lf_pieces_read(piece, 4)
#define LF_ROW_WRITE(piece, row) lf_pieces_write(piece, 4, row)
#define LF_MIX(a, b, i, j, k, l) LF_SHUFFLE(a, b, i, j, k, l, (i) + 4, (j) + 4, (k) + 4, (l) + 4)
#define LF_ALTERNATE(a, b, i)                                                                                \
    LF_SHUFFLE(a, b, i, (i) + 2, (i) + 4, (i) + 6, (i) + 8, (i) + 10, (i) + 12, (i) + 14)
#define LF_ZIP(a, b, i) LF_SHUFFLE(a, b, i, (i) + 8, (i) + 1, (i) + 9, (i) + 2, (i) + 10, (i) + 3, (i) + 11)
#else
#define LF_ROW_READ(piece) (*(piece))
#define LF_ROW_WRITE(piece, row) (*(piece) = (row))
#define LF_MIX LF_SHUFFLE
#define LF_ALTERNATE(a, b, i) LF_SHUFFLE(a, b, i, (i) + 2, (i) + 4, (i) + 6)
#define LF_ZIP(a, b, i) LF_SHUFFLE(a, b, i, (i) + 4, (i) + 1, (i) + 5)
#endif

LF_INLINE void lf_transpose(lf_bits *to, lf_bits a, lf_bits b, lf_bits c, lf_bits d)
{
    enum { N = LF_PACK };
    const lf_bits ab01 = LF_MIX(a, b, 0, N, 1, N + 1), ab23 = LF_MIX(a, b, 2, N + 2, 3, N + 3);
    const lf_bits cd01 = LF_MIX(c, d, 0, N, 1, N + 1), cd23 = LF_MIX(c, d, 2, N + 2, 3, N + 3);
    to[0] = LF_MIX(ab01, cd01, 0, 1, N, N + 1);
    to[1] = LF_MIX(ab01, cd01, 2, 3, N + 2, N + 3);
    to[2] = LF_MIX(ab23, cd23, 0, 1, N, N + 1);
    to[3] = LF_MIX(ab23, cd23, 2, 3, N + 2, N + 3);
}

#if LF_PACK == 4
LF_INLINE void lf_doubles_move(lf_record *r, int i, int width, char *memory, int writing)
{
    lf_stored_piece *pieces = (lf_stored_piece *)memory;
    if (width == 8 && writing) {
        *(lf_two_pieces *)memory = (lf_two_pieces)r->doubles[i];
    } else if (width == 8) {
        r->doubles[i] = (lf_term) * (lf_two_pieces *)memory;
    } else if (writing) {
        lf_pieces_write(pieces, 2, (lf_two_pieces)LF_SHUFFLE(r->doubles[i], r->doubles[i + 1], 0, 4, 2, 6));
        lf_pieces_write(pieces + 1, 2,
                        (lf_two_pieces)LF_SHUFFLE(r->doubles[i], r->doubles[i + 1], 1, 5, 3, 7));
    } else {
        const lf_term even = (lf_term)lf_pieces_read(pieces, 2), odd = (lf_term)lf_pieces_read(pieces + 1, 2);
        r->doubles[i] = LF_SHUFFLE(even, odd, 0, 4, 2, 6);
        r->doubles[i + 1] = LF_SHUFFLE(even, odd, 1, 5, 3, 7);
    }
}
#else
/* Only a kernel in double has such fields. */
#define lf_doubles_move(r, i, width, memory, writing) __builtin_trap()
#endif

/* No record has pieces of both 2 bytes and 1, so each piece starts a word. */
LF_INLINE void lf_words_read(lf_record *r, int i, int width, const char *memory)
{
    const lf_stored_piece *pieces = (const lf_stored_piece *)memory;
    const lf_stored_bits *words = (const lf_stored_bits *)memory;
    if (width == 16) {
        lf_bits columns[4];
        lf_transpose(columns, LF_ROW_READ(pieces), LF_ROW_READ(pieces + 1), LF_ROW_READ(pieces + 2),
                     LF_ROW_READ(pieces + 3));
        r->by4[i] = columns[0], r->by4[i + 1] = columns[1], r->by4[i + 2] = columns[2],
        r->by4[i + 3] = columns[3];
    } else if (width == 8) {
        r->by4[i] = LF_ALTERNATE(words[0], words[1], 0);
        r->by4[i + 1] = LF_ALTERNATE(words[0], words[1], 1);
    } else if (width == 4) {
        r->by4[i] = *words;
    } else if (width == 2) {
        r->by4[i] = LF_CONVERT(lf_bits, *(const lf_stored_shorts *)memory);
    } else {
        r->by4[i] = LF_CONVERT(lf_bits, *(const lf_stored_bytes *)memory);
    }
}

LF_INLINE void lf_words_write(const lf_record *r, int i, int width, char *memory)
{
    lf_stored_piece *pieces = (lf_stored_piece *)memory;
    lf_stored_bits *words = (lf_stored_bits *)memory;
    if (width == 16) {
        lf_bits rows[4];
        lf_transpose(rows, r->by4[i], r->by4[i + 1], r->by4[i + 2], r->by4[i + 3]);
        LF_ROW_WRITE(pieces, rows[0]), LF_ROW_WRITE(pieces + 1, rows[1]);
        LF_ROW_WRITE(pieces + 2, rows[2]), LF_ROW_WRITE(pieces + 3, rows[3]);
    } else if (width == 8) {
        words[0] = LF_ZIP(r->by4[i], r->by4[i + 1], 0);
        words[1] = LF_ZIP(r->by4[i], r->by4[i + 1], LF_PACK / 2);
    } else if (width == 4) {
        *words = r->by4[i];
    } else if (width == 2) {
        *(lf_stored_shorts *)memory = LF_CONVERT(lf_stored_shorts, r->by4[i]);
    } else {
        *(lf_stored_bytes *)memory = LF_CONVERT(lf_stored_bytes, r->by4[i]);
    }
}

/* Where a site's record is. */
typedef struct {
    char *tile;
    unsigned lane;
} lf_seat;

LF_INLINE lf_seat lf_seat_at(char *base, unsigned index, int bytes)
{
    const lf_seat seat = {base + (lf_word)(index / LF_TILE) * (unsigned)(LF_TILE * bytes), index % LF_TILE};
    return seat;
}

LF_INLINE char *lf_piece_of(lf_seat seat, int offset, int width)
{
    return seat.tile + offset * LF_TILE + (lf_word)seat.lane * width;
}

LF_INLINE void lf_pieces_move(lf_record *r, lf_seat seat, int offset, int width, int precision, int writing)
{
    char *memory = lf_piece_of(seat, offset, width);
    if (precision == LF_DOUBLE)
        lf_doubles_move(r, offset / 8, width, memory, writing);
    else if (writing)
        lf_words_write(r, offset / 4, width, memory);
    else
        lf_words_read(r, offset / 4, width, memory);
}

LF_INLINE void lf_piece_copy(lf_seat to, lf_seat from, int offset, int width)
{
    __builtin_memcpy(lf_piece_of(to, offset, width), lf_piece_of(from, offset, width), (unsigned)width);
}

/* Copies records one by one to the first lanes of `tile`, or back. Spare lanes repeat the last site. */
LF_INLINE void lf_pack_stage(char *tile, const lf_seat *seats, int count, int bytes, int writing)
{
    for (int k = 0; k < (writing ? count : LF_PACK); k++) {
        const lf_seat own = seats[k < count ? k : count - 1], staged = {tile, (unsigned)k};
        const lf_seat to = writing ? own : staged, from = writing ? staged : own;
        LF_UNROLL
        for (int offset = 0; offset + 16 <= bytes; offset += 16)
            lf_piece_copy(to, from, offset, 16);
        LF_UNROLL
        for (int halvings = 0; halvings < 4; halvings++)
            if (bytes & 8 >> halvings)
                lf_piece_copy(to, from, bytes - bytes % (16 >> halvings), 8 >> halvings);
    }
}

/* The seats of sites whose indices follow on, but for a drop of `wrap` before the `split`-th. */
LF_RARE void lf_row_seats(lf_seat *seats, int count, char *base, unsigned index, int split, int wrap,
                          int bytes)
{
    for (int k = 0; k < count; k++)
        seats[k] = lf_seat_at(base, index + (unsigned)(k < split ? k : k - wrap), bytes);
}

LF_RARE unsigned lf_ghost_index(const lf_geometry *g, lf_site x, int mu, int directions, int layout)
{
    lf_view view = {0};
    lf_enter_ghosts(g, &view, &x, mu, directions, layout);
    return x.index;
}

/* The seats of a pack that reaches into the ghosts along x. */
LF_RARE void lf_edge_seats(lf_seat *seats, const lf_geometry *g, char *base, char *ghosts, lf_site x, int mu,
                           int directions, int bytes, int layout)
{
    for (int k = 0; k < x.count; k++) {
        const lf_site site = lf_step(g, x, 0, 2 * k);
        seats[k] = site.outside ? lf_seat_at(ghosts, lf_ghost_index(g, site, mu, directions, layout), bytes)
                                : lf_seat_at(base, site.index, bytes);
    }
}

/* Records that lie side by side move in place, and a short pack then also reads the sites after it. The
 * others go through a tile on the stack. */
LF_INLINE void lf_pack_move(lf_record *r, const lf_geometry *g, lf_view view, lf_site x, int mu,
                            int directions, int bytes, int precision, int layout, int writing)
{
    const int is_stepped = layout >= LF_DEEP;
    const int in_row = !is_stepped ? LF_PACK : x.at[0] < 0 ? 0 : (lf_extent(g, 0) + 1 - x.at[0]) / 2;
    const int is_at_edge = lf_is_divided(g, 0) && in_row < x.count;
    const int is_ghost = LF_DIVIDED && is_stepped && x.outside && !is_at_edge;
    char *base = is_ghost ? view.ghosts : view.array[0] + mu * view.stride + lf_parity_offset(view, x);
    const unsigned index = is_ghost ? lf_ghost_index(g, x, mu, directions, layout) : x.index;
    lf_seat seats[LF_PACK], seat = lf_seat_at(base, is_at_edge ? 0 : index, bytes);

    /* A pack's pieces are too far apart for a CPU to see a stream, so it prefetches the next tile. */
    LF_UNROLL
    for (int at = 0; at < LF_PACK * bytes; at += 64)
        __builtin_prefetch(seat.tile + (LF_TILE + seat.lane) * bytes + at);

    _Alignas(32) char tile[LF_TILE * 8 * LF_RECORD_REALS];
    const int is_staged = in_row < x.count || seat.lane > LF_TILE - LF_PACK || (writing && x.count < LF_PACK);
    if (is_staged) {
        if (is_at_edge)
            lf_edge_seats(seats, g, base, view.ghosts, x, mu, directions, bytes, layout);
        else
            lf_row_seats(seats, x.count, base, index, in_row, lf_extent(g, 0) / 2, bytes);
        if (!writing)
            lf_pack_stage(tile, seats, x.count, bytes, 0);
        seat = lf_seat_at(tile, 0, bytes);
    }
    LF_UNROLL
    for (int offset = 0; offset + 16 <= bytes; offset += 16)
        lf_pieces_move(r, seat, offset, 16, precision, writing);
    LF_UNROLL
    for (int halvings = 0; halvings < 4; halvings++)
        if (bytes & 8 >> halvings)
            lf_pieces_move(r, seat, bytes - bytes % (16 >> halvings), 8 >> halvings, precision, writing);
    if (is_staged && writing)
        lf_pack_stage(tile, seats, x.count, bytes, 1);
}

#endif
