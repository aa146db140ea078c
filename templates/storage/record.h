/* A record is the stored bytes of one spinor or one link. This moves records and converts their reals. */
#include "lattice.h"

#include "halo.h"

/* A precision is the size of a real in bytes. */
enum { LF_DOUBLE = 8, LF_SINGLE = 4, LF_HALF = 2, LF_QUARTER = 1 };

/* A layout is a sum of these. The rest of an order is in the offsets and strides of its lf_view. */
enum {
    LF_PLAIN = 0,  /* whole records, one after another */
    LF_FLOAT2 = 2, /* the same group of 2, 4 or 8 reals of all sites together */
    LF_FLOAT4 = 4,
    LF_FLOAT8 = 8,
    LF_PLANAR = 1, /* groups of one real, all real parts before all imaginary ones */
    LF_GROUP_REALS = 15,
    LF_NATIVE = 1 << 4,
    LF_TRANSPOSED = 1 << 5, /* colour before spin, or column before row */
    LF_PADDED = 1 << 6,     /* two more slices at each end of z */
    LF_LEXICOGRAPHIC = 1 << 7,
    LF_UNALIGNED = 1 << 8, /* only as aligned as one real */
    LF_STREAMED = 1 << 9,
    /* What links carry in memory. */
    LF_WEIGHTED = 1 << 10,
    LF_ONE_HOP_SIGN = 1 << 11,
    LF_THREE_HOP_SIGN = 1 << 12,
    LF_MILC_PHASES = 1 << 13,
    LF_CPS_PHASES = 1 << 14,
    LF_CHROMA_PHASES = 1 << 15,
    LF_TIFR_PHASES = 1 << 16,
    /* The field's ghosts, as in lf_halo. */
    LF_CORNERS = 1 << 17,
    LF_ARRIVING = 1 << 18,
    LF_ONE_A_SITE = 1 << 19,  /* matrices rather than links */
    LF_UNSCALED = 1 << 20,    /* a fixed-point spinor is read as its integers */
    LF_INTERLEAVED = 1 << 21, /* as lf_place_of_record() says */
    LF_DEEP = 1 << 22         /* times their depth */
};

#define LF_RECORD_BYTES (8 * LF_RECORD_REALS + 16)

/* For a pack, by4, doubles and singles have a lane for each site, and the other members are not used. */
typedef union {
    lf_bytes16 by16[LF_RECORD_BYTES / 16];
    lf_bytes8 by8[LF_RECORD_BYTES / 8];
    lf_bits by4[LF_RECORD_BYTES / 4];
    unsigned short by2[LF_RECORD_BYTES / 2];
    unsigned char by1[LF_RECORD_BYTES];
    lf_term doubles[LF_RECORD_BYTES / 8];
    lf_singles singles[LF_RECORD_BYTES / 4];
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

#if LF_PACK == 1

LF_INLINE lf_real lf_record_get(const lf_record *r, int i, int precision)
{
    return precision == LF_DOUBLE   ? (lf_real)r->doubles[i]
           : precision == LF_SINGLE ? (lf_real)r->singles[i]
           : precision == LF_HALF   ? (lf_real)r->halves[i]
                                    : (lf_real)r->quarters[i];
}

/* In fixed point the value must be within the full scale. Ties round to even. */
LF_INLINE void lf_record_set(lf_record *r, int i, int precision, lf_real value)
{
    if (precision == LF_DOUBLE)
        r->doubles[i] = value;
    else if (precision == LF_SINGLE)
        r->singles[i] = (float)value;
    else if (precision == LF_HALF)
        r->halves[i] = (short)lf_nearest_integer(value);
    else
        r->quarters[i] = (signed char)lf_nearest_integer(value);
}

#endif

LF_INLINE void lf_record_copy(lf_record *to, int slot, const lf_record *from, int i, int precision)
{
    if (precision == LF_DOUBLE)
        to->by8[slot] = from->by8[i];
    else if (precision == LF_SINGLE)
        to->by4[slot] = from->by4[i];
    else if (precision == LF_HALF)
        to->by2[slot] = from->by2[i];
    else
        to->by1[slot] = from->by1[i];
}

/* The ghosts of a field with that layout, and `directions` records a site. */
LF_INLINE lf_halo lf_halo_of(const lf_geometry *g, int directions, int layout)
{
    lf_halo h;
    LF_UNROLL_ALWAYS
    for (int nu = 0; nu < 4; nu++) {
        h.extent[nu] = lf_extent(g, nu);
        h.depth[nu] = lf_is_divided(g, nu) ? layout / LF_DEEP : 0;
    }
    h.corners = !!(layout & LF_CORNERS);
    h.arriving = !!(layout & LF_ARRIVING);
    h.directions = h.arriving ? 1 : directions;
    return h;
}

/* If the site is a ghost, points it and the view at its record. A native field then reads it with the same
 * instructions as any other. Returns whether the record is in another order than the field. A pack may be
 * part ghosts, so lf_pack_move() finds those itself. */
LF_INLINE int lf_enter_ghosts(const lf_geometry *g, lf_view *view, lf_site *x, int mu, int directions,
                              int layout)
{
    const int is_ghost = LF_DIVIDED && LF_PACK == 1 && layout >= LF_DEEP && x->outside;
    const lf_halo h = lf_halo_of(g, directions, layout);
    if (is_ghost) {
        x->index = lf_halo_record(&h, x->at, x->outside, x->parity, mu);
        view->array[0] = view->ghosts;
        view->even = view->odd = view->stride = 0;
    }
    return is_ghost && !(layout & LF_NATIVE);
}

LF_INLINE long long lf_parity_offset(lf_view view, lf_site x)
{
    return x.parity ? view.odd : view.even;
}

/* Reads or writes the `width` bytes at `offset` in the record. */
LF_INLINE void lf_piece_move(lf_record *r, int offset, int width, char *memory, int layout, int writing)
{
#define LF_MOVE(member, type)                                                                                \
    if (writing)                                                                                             \
        LF_WRITE(memory, type, r->member[offset / (int)sizeof(type)]);                                       \
    else                                                                                                     \
        LF_READ(r->member[offset / (int)sizeof(type)], type, memory, layout &LF_STREAMED)
    if (width == 16) {
        LF_MOVE(by16, lf_bytes16);
    } else if (width == 8) {
        LF_MOVE(by8, lf_bytes8);
    } else if (width == 4) {
        LF_MOVE(by4, unsigned);
    } else if (width == 2) {
        LF_MOVE(by2, unsigned short);
    } else if (width == 1) {
        LF_MOVE(by1, unsigned char);
    }
#undef LF_MOVE
}

/* Native order cuts a record into pieces of 16 bytes, then at most one each of 8, 4, 2 and 1. A tile holds
 * the first piece of its 32 sites, then the second, so a warp's every access is contiguous and unpadded. */
LF_INLINE char *lf_tiled_address(char *base, int bytes, lf_site x, unsigned offset)
{
    unsigned width = 16;
    LF_UNROLL
    for (int halvings = 0; halvings < 4; halvings++)
        if ((bytes & 8 >> halvings) && offset >= (unsigned)(bytes - bytes % (16 >> halvings)))
            width = 8U >> halvings;
    const unsigned within = offset & (width - 1);
    char *tile = base + (lf_word)(x.index / LF_TILE) * (unsigned)(LF_TILE * bytes);
    return tile + x.index % LF_TILE * width + ((offset - within) * LF_TILE + within);
}

LF_INLINE void lf_tiled_move(lf_record *r, int bytes, char *base, lf_site x, int layout, int writing)
{
    LF_UNROLL
    for (int offset = 0; offset + 16 <= bytes; offset += 16)
        lf_piece_move(r, offset, 16, lf_tiled_address(base, bytes, x, (unsigned)offset), layout, writing);
    LF_UNROLL
    for (int halvings = 0; halvings < 4; halvings++) {
        const int width = 8 >> halvings, offset = bytes - bytes % (2 * width);
        if (bytes & width)
            lf_piece_move(r, offset, width, lf_tiled_address(base, bytes, x, (unsigned)offset), layout,
                          writing);
    }
}

/* Announces a load of a native record. Ghosts and other layouts are left alone. */
LF_INLINE void lf_tiled_prefetch(int bytes, char *base, lf_site x, int layout)
{
    LF_UNROLL
    for (int offset = 0; offset < bytes; offset += 16)
        if ((layout & LF_NATIVE) != 0 && !(LF_DIVIDED && x.outside))
            lf_prefetch(lf_tiled_address(base, bytes, x, (unsigned)offset));
}

/* The site's place among those of its parity, or of all if they are lexicographic. */
LF_INLINE lf_word lf_place(const lf_geometry *g, lf_site x, int layout)
{
    if (layout & LF_PADDED)
        return x.index + (lf_word)(lf_extent(g, 0) / 2 * lf_extent(g, 1)) * (unsigned)(4 * x.at[3] + 2);
    return layout & LF_LEXICOGRAPHIC ? x.number : x.index;
}

/* The interleaved order halves x, y and z. This gives the eighth of the lattice that holds a site. */
LF_INLINE int lf_eighth_of(const lf_geometry *g, lf_site x)
{
    return (2 * x.at[0] >= lf_extent(g, 0)) + 2 * (2 * x.at[1] >= lf_extent(g, 1)) +
           4 * (2 * x.at[2] >= lf_extent(g, 2));
}

/* The site's index among those of its parity in its eighth. */
LF_INLINE lf_word lf_interleaved_index(const lf_geometry *g, lf_site x)
{
    unsigned number = (unsigned)x.at[3];
    LF_UNROLL_ALWAYS
    for (int mu = 2; mu >= 0; mu--) {
        const unsigned half = (unsigned)lf_extent(g, mu) / 2, at = (unsigned)x.at[mu];
        number = number * half + (at < half ? at : at - half);
    }
    return number / 2;
}

/* lf_place(), but in the interleaved order the place of the first of the record's `reals`. There a number is
 * followed by the same one of the corresponding sites in the other eighths. */
LF_INLINE lf_word lf_place_of_record(const lf_geometry *g, lf_site x, int reals, int layout)
{
    if (layout & LF_INTERLEAVED)
        return 8 * (unsigned)reals * lf_interleaved_index(g, x) + (unsigned)lf_eighth_of(g, x);
    return lf_place(g, x, layout);
}

/* The widest piece that is aligned and contiguous throughout runs of `bytes`. */
LF_INLINE int lf_piece_width(int bytes, int precision, int layout)
{
    const int limits =
        bytes | 16 | (layout & LF_GROUP_REALS) * precision | (layout & LF_UNALIGNED ? precision : 0);
    return limits & -limits;
}
