/* The records of a pack of sites in native order. Memory holds 16 bytes of one site together and arithmetic
 * wants one number of all sites together, so pieces are transposed on the way in and out. */
#include "storage/record.h"

#if LF_PACK > 1

/* Memory is aligned for one number, but not for a piece. */
typedef unsigned lf_piece __attribute__((vector_size(16), aligned(1), may_alias));

/* A row is a vector of pieces, end to end. Shuffles that act on each 16 bytes alone are the cheap ones, so a
 * row has the pieces of every fourth lane, or for doubles of every second. */
#define LF_JOIN(a, b) LF_SHUFFLE(a, b, 0, 1, 2, 3, 4, 5, 6, 7)
#define LF_JOIN_FOUR(a, b, c, d)                                                                             \
    LF_SHUFFLE(LF_JOIN(a, b), LF_JOIN(c, d), 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#if LF_PACK == 4
#define LF_WORDS_ROW(p) ((p)[0])
#define LF_DOUBLES_ROW(p) LF_JOIN((p)[0], (p)[2])
#elif LF_PACK == 8
#define LF_WORDS_ROW(p) LF_JOIN((p)[0], (p)[4])
#define LF_DOUBLES_ROW(p) LF_JOIN_FOUR((p)[0], (p)[2], (p)[4], (p)[6])
#else
#define LF_WORDS_ROW(p) LF_JOIN_FOUR((p)[0], (p)[4], (p)[8], (p)[12])
#endif

LF_INLINE void lf_transpose_words(lf_bits *to, lf_bits a, lf_bits b, lf_bits c, lf_bits d)
{
    const lf_bits ab01 = LF_SHUFFLE(a, b, LF_FOURS(0, LF_PACK, 1, LF_PACK + 1));
    const lf_bits ab23 = LF_SHUFFLE(a, b, LF_FOURS(2, LF_PACK + 2, 3, LF_PACK + 3));
    const lf_bits cd01 = LF_SHUFFLE(c, d, LF_FOURS(0, LF_PACK, 1, LF_PACK + 1));
    const lf_bits cd23 = LF_SHUFFLE(c, d, LF_FOURS(2, LF_PACK + 2, 3, LF_PACK + 3));
    to[0] = LF_SHUFFLE(ab01, cd01, LF_FOURS(0, 1, LF_PACK, LF_PACK + 1));
    to[1] = LF_SHUFFLE(ab01, cd01, LF_FOURS(2, 3, LF_PACK + 2, LF_PACK + 3));
    to[2] = LF_SHUFFLE(ab23, cd23, LF_FOURS(0, 1, LF_PACK, LF_PACK + 1));
    to[3] = LF_SHUFFLE(ab23, cd23, LF_FOURS(2, 3, LF_PACK + 2, LF_PACK + 3));
}

/* Only a kernel in double has fields in double. */
#if LF_ARITHMETIC_BITS == 64
LF_INLINE void lf_transpose_doubles(lf_term *to, lf_term a, lf_term b)
{
    to[0] = LF_SHUFFLE(a, b, LF_FOURS(0, LF_PACK, 2, LF_PACK + 2));
    to[1] = LF_SHUFFLE(a, b, LF_FOURS(1, LF_PACK + 1, 3, LF_PACK + 3));
}
#endif

/* Fills `width` bytes of the record, from `offset` on, with a piece of each site. No record has pieces of
 * both 2 bytes and 1, so each piece starts a word. */
LF_INLINE void lf_pieces_unpack(lf_record *r, const lf_piece *pieces, int offset, int width, int precision)
{
#if LF_ARITHMETIC_BITS == 64
    if (precision == LF_DOUBLE) {
        lf_term doubles[2];
        lf_transpose_doubles(doubles, (lf_term)LF_DOUBLES_ROW(pieces), (lf_term)LF_DOUBLES_ROW(pieces + 1));
        r->doubles[offset / 8] = doubles[0];
        if (width > 8)
            r->doubles[offset / 8 + 1] = doubles[1];
        return;
    }
#endif
    (void)precision;
    lf_bits words[4];
    lf_transpose_words(words, LF_WORDS_ROW(pieces), LF_WORDS_ROW(pieces + 1), LF_WORDS_ROW(pieces + 2),
                       LF_WORDS_ROW(pieces + 3));
    LF_UNROLL
    for (int i = 0; 4 * i < width; i++)
        r->by4[offset / 4 + i] = words[i];
}

/* The reverse. */
LF_INLINE void lf_pieces_pack(lf_piece *pieces, const lf_record *r, int offset, int width, int precision)
{
#if LF_ARITHMETIC_BITS == 64
    if (precision == LF_DOUBLE) {
        lf_term pairs[2];
        lf_transpose_doubles(pairs, r->doubles[offset / 8], r->doubles[offset / 8 + (width > 8)]);
        LF_UNROLL
        for (int k = 0; k < LF_PACK; k++)
            pieces[k] = ((const lf_piece *)&pairs[k % 2])[k / 2];
        return;
    }
#endif
    (void)precision;
    const lf_bits *words = r->by4 + offset / 4;
    lf_bits rows[4];
    lf_transpose_words(rows, words[0], words[width > 4], words[2 * (width > 8)], words[3 * (width > 8)]);
    LF_UNROLL
    for (int k = 0; k < LF_PACK; k++)
        pieces[k] = ((const lf_piece *)&rows[k % 4])[k / 4];
}

/* The 16 bytes or fewer at `from`, and then zeros. */
LF_INLINE lf_piece lf_piece_read(const char *from, int width)
{
    __attribute__((vector_size(16))) lf_word piece = {0, 0};
    lf_word low = 0;
    if (width == 16)
        return *(const lf_piece *)from;
    __builtin_memcpy(&low, from, (unsigned)width);
    piece[0] = low;
    return (lf_piece)piece;
}

/* Moves the piece at `offset` in each site's record of `bytes`. In memory, lane k has it at `base` plus
 * 8 places[k] + rests[k], or without `places` right after that of the lane before. */
LF_INLINE void lf_pieces_move(lf_record *r, char *base, const unsigned *places, lf_bits rests, int bytes,
                              int offset, int width, int precision, int writing)
{
    lf_piece pieces[LF_PACK];
    if (writing)
        lf_pieces_pack(pieces, r, offset, width, precision);
    LF_UNROLL
    for (int k = 0; k < LF_PACK; k++) {
        char *memory = places ? base + 8 * (lf_word)places[k] + (width % 8 ? rests[k] : 0) : base + k * width;
        /* The pieces are too far apart for a CPU to see a stream, so it is told of the next tile. */
        if (k % 4 == 0)
            __builtin_prefetch(memory + LF_TILE * bytes);
        if (writing)
            __builtin_memcpy(memory, &pieces[k], (unsigned)width);
        else
            pieces[k] = lf_piece_read(memory, width);
    }
    if (!writing)
        lf_pieces_unpack(r, pieces, offset, width, precision);
}

/* Moves the records of sites that follow each other in one tile, from the index `first` on. `bytes` must be a
 * multiple of 8. */
LF_INLINE void lf_consecutive_move(lf_record *r, char *base, unsigned first, int bytes, int precision,
                                   int writing)
{
    char *tile = base + (lf_word)(first / LF_TILE) * (unsigned)(LF_TILE * bytes);
    const lf_word lane = first % LF_TILE;
    const int whole = bytes & -16;
/* Only a hop with little arithmetic for its loads gains enough from copies of this loop. */
#if LF_STENCIL && LF_RECORD_REALS <= 18
    LF_UNROLL
#endif
    for (int offset = 0; offset < whole; offset += 16)
        lf_pieces_move(r, tile + offset * LF_TILE + lane * 16, 0, LF_SPREAD(lf_bits, 0), bytes, offset, 16,
                       precision, writing);
    if (bytes & 8)
        lf_pieces_move(r, tile + whole * LF_TILE + lane * 8, 0, LF_SPREAD(lf_bits, 0), bytes, whole, 8,
                       precision, writing);
}

/* Moves the pieces of one width, from `offset` up to `end`, of the records with any indices. */
LF_INLINE void lf_indexed_pieces_move(lf_record *r, char *base, lf_bits indices, int bytes, int offset,
                                      int end, int width, int precision, int writing)
{
    /* Counted in eights of bytes, any field's places fit 32 bits. */
    const lf_bits lanes = indices % LF_TILE;
    union {
        lf_bits all;
        unsigned each[LF_PACK];
    } places = {indices / LF_TILE * (unsigned)(LF_TILE / 8 * bytes) + lanes * (unsigned)(width / 8)};
    /* This keeps them in memory. Taking them one by one from a register would cost twice as much. */
    __asm__("" : "+m"(places));
    for (; offset < end; offset += width)
        lf_pieces_move(r, base + offset * LF_TILE, places.each, lanes * (unsigned)(width % 8), bytes, offset,
                       width, precision, writing);
}

LF_INLINE void lf_indexed_move(lf_record *r, char *base, lf_bits indices, int bytes, int precision,
                               int writing)
{
    lf_indexed_pieces_move(r, base, indices, bytes, 0, bytes & -16, 16, precision, writing);
    LF_UNROLL
    for (int halvings = 0; halvings < 4; halvings++) {
        const int width = 8 >> halvings, offset = bytes & -2 * width;
        if (width >= precision && (bytes & width))
            lf_indexed_pieces_move(r, base, indices, bytes, offset, offset + width, width, precision,
                                   writing);
    }
}

/* A copy of that code for each access would take most of a stencil's time to compile, so all share these. */
#define LF_SHARED_MOVE(name, precision, writing)                                                             \
    LF_RARE void name(lf_record *r, char *base, lf_bits indices, int bytes)                                  \
    {                                                                                                        \
        lf_indexed_move(r, base, indices, bytes, precision, writing);                                        \
    }
LF_SHARED_MOVE(lf_gather_doubles, LF_DOUBLE, 0)
LF_SHARED_MOVE(lf_gather_singles, LF_SINGLE, 0)
LF_SHARED_MOVE(lf_gather_fixed, LF_QUARTER, 0)
LF_SHARED_MOVE(lf_scatter_doubles, LF_DOUBLE, 1)
LF_SHARED_MOVE(lf_scatter_singles, LF_SINGLE, 1)
LF_SHARED_MOVE(lf_scatter_fixed, LF_QUARTER, 1)

/* Reads the records with any indices, from the tiles at `base`. */
LF_INLINE void lf_gather(lf_record *r, char *base, lf_bits indices, int bytes, int precision)
{
    if (precision == LF_DOUBLE)
        lf_gather_doubles(r, base, indices, bytes);
    else if (precision == LF_SINGLE)
        lf_gather_singles(r, base, indices, bytes);
    else
        lf_gather_fixed(r, base, indices, bytes);
}

/* Writes them. Spare lanes repeat a site, and so write what it writes. */
LF_INLINE void lf_scatter(lf_record *r, char *base, lf_bits indices, int bytes, int precision)
{
    if (precision == LF_DOUBLE)
        lf_scatter_doubles(r, base, indices, bytes);
    else if (precision == LF_SINGLE)
        lf_scatter_singles(r, base, indices, bytes);
    else
        lf_scatter_fixed(r, base, indices, bytes);
}

#endif
