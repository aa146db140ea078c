/* A record is the stored bytes of one spinor or one link. This moves records and converts their reals. */
#include "lattice.h"

/* A precision is the size of a real in bytes. */
enum { LF_DOUBLE = 8, LF_SINGLE = 4, LF_HALF = 2, LF_QUARTER = 1 };

/* A layout is one order, and any of the flags. */
enum { LF_NATIVE = 1, LF_SPACE_SPIN_COLOR = 2, LF_SPACE_COLOR_SPIN = 4, LF_MILC = 8 };
enum { LF_LEXICOGRAPHIC = 16, LF_STREAMED = 32 };

#define LF_RECORD_BYTES (8 * LF_RECORD_REALS + 16)

typedef union {
    lf_bytes16 by16[LF_RECORD_BYTES / 16];
    lf_bytes8 by8[LF_RECORD_BYTES / 8];
    unsigned by4[LF_RECORD_BYTES / 4];
    unsigned short by2[LF_RECORD_BYTES / 2];
    unsigned char by1[LF_RECORD_BYTES];
    double doubles[LF_RECORD_BYTES / 8];
    float singles[LF_RECORD_BYTES / 4];
    short halves[LF_RECORD_BYTES / 2];
    signed char quarters[LF_RECORD_BYTES];
} lf_record;

LF_INLINE int lf_is_fixed(int precision)
{
    return precision <= LF_HALF;
}

/* The stored number that stands for 1. */
LF_INLINE lf_real lf_full_scale(int precision)
{
    return precision == LF_HALF ? 32767 : precision == LF_QUARTER ? 127 : 1;
}

LF_INLINE lf_real lf_record_get(const lf_record *r, int i, int precision)
{
    return precision == LF_DOUBLE   ? (lf_real)r->doubles[i]
           : precision == LF_SINGLE ? (lf_real)r->singles[i]
           : precision == LF_HALF   ? (lf_real)r->halves[i]
                                    : (lf_real)r->quarters[i];
}

/* Fixed point rounds to nearest and saturates. */
LF_INLINE void lf_record_set(lf_record *r, int i, int precision, lf_real value)
{
    const lf_real limit = lf_full_scale(precision);
    if (lf_is_fixed(precision))
        value = lf_round(value > limit ? limit : value >= -limit ? value : -limit);
    if (precision == LF_DOUBLE)
        r->doubles[i] = value;
    else if (precision == LF_SINGLE)
        r->singles[i] = (float)value;
    else if (precision == LF_HALF)
        r->halves[i] = (short)value;
    else
        r->quarters[i] = (signed char)value;
}

LF_INLINE char *lf_parity_base(lf_view view, lf_site x)
{
    return x.parity ? view.odd : view.even;
}

/* Reads or writes the `width` bytes at `offset` in the record. */
LF_INLINE void lf_piece_move(lf_record *r, int offset, int width, char *memory, int layout, int writing)
{
#define LF_MOVE(member, type)                                                                                \
    if (width == (int)sizeof(type) && writing)                                                               \
        LF_WRITE(memory, type, r->member[offset / (int)sizeof(type)]);                                       \
    else if (width == (int)sizeof(type))                                                                     \
    LF_READ(r->member[offset / (int)sizeof(type)], type, memory, layout &LF_STREAMED)
    LF_MOVE(by16, lf_bytes16);
    LF_MOVE(by8, lf_bytes8);
    LF_MOVE(by4, unsigned);
    LF_MOVE(by2, unsigned short);
    LF_MOVE(by1, unsigned char);
#undef LF_MOVE
}

/* Native order cuts a record into pieces of 16 bytes, then at most one each of 8, 4, 2 and 1. A tile holds
 * the first piece of its 32 sites, then the second, so a warp's every access is contiguous and unpadded. */
LF_INLINE void lf_tiled_move(lf_record *r, int bytes, char *base, lf_site x, int layout, int writing)
{
    const unsigned index = x.number / 2, lane = index % LF_TILE;
    char *tile = base + (lf_word)(index / LF_TILE) * (unsigned)(LF_TILE * bytes);
    LF_UNROLL
    for (int piece = 0; piece < bytes / 16; piece++)
        lf_piece_move(r, 16 * piece, 16, tile + lane * 16U + piece * 16 * LF_TILE, layout, writing);
    LF_UNROLL
    for (int halvings = 0; halvings < 4; halvings++) {
        const int width = 8 >> halvings, offset = bytes - bytes % (2 * width);
        if (bytes & width)
            lf_piece_move(r, offset, width, tile + lane * (unsigned)width + offset * LF_TILE, layout,
                          writing);
    }
}

/* The other orders keep a record whole, and one after another. */
LF_INLINE lf_word lf_plain_index(lf_site x, int layout)
{
    return layout & LF_LEXICOGRAPHIC ? x.number : x.number / 2;
}

LF_INLINE void lf_plain_move(lf_record *r, int reals, int precision, char *base, lf_word index, int writing)
{
    char *memory = base + index * (unsigned)(reals * precision);
    LF_UNROLL
    for (int i = 0; i < reals; i++)
        lf_piece_move(r, i * precision, precision, memory + i * precision, 0, writing);
}
