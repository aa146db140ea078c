/* Spinors in memory. In fixed point each site has a step, its norm in the manual: the value of the integer 1.
 * A site moves as LF_CHUNKS chunks, each with all spins of LF_CHUNK colours. */
#include "math/spinor.h"
#include "storage/pack.h"
#include "storage/untiled.h"

#define LF_CHUNKS ((LF_NC + LF_CHUNK - 1) / LF_CHUNK)

/* The last chunk may have fewer colours. Those that it lacks load as zero, and are not stored. */
#define LF_LAST_CHUNK (LF_NC - (LF_CHUNKS - 1) * LF_CHUNK)

LF_INLINE int lf_native_bytes(int precision)
{
    const int reals = 2 * LF_NS * LF_NC;
    return lf_is_fixed(precision) ? LF_STEP_OFFSET(reals, precision) + 4 : reals * precision;
}

/* The step's place among the singles of a chunk's record. */
LF_INLINE int lf_step_slot(int precision)
{
    return lf_is_fixed(precision) ? LF_STEP_OFFSET(2 * LF_COMPONENTS, precision) / 4 : 0;
}

/* The place in a chunk's record of one part, 0 or 1, of component i. */
LF_INLINE int lf_component_slot(int i, int part, int layout)
{
    const int component = layout & LF_TRANSPOSED ? i % LF_CHUNK * LF_NS + i / LF_CHUNK : i;
    return layout & LF_PLANAR ? part * LF_COMPONENTS + component : 2 * component + part;
}

LF_INLINE char *lf_step_address(const lf_geometry *g, lf_view view, lf_site x, int precision, int layout)
{
    const int bytes = lf_native_bytes(precision);
    if (layout & LF_NATIVE)
        return lf_tiled_address(view.array[0] + lf_parity_offset(view, x), bytes, x, (unsigned)bytes - 4);
    return (x.parity ? view.array[2] : view.array[1]) + 4 * lf_place(g, x, layout);
}

/* In a site's record a chunk is one run of bytes for each value of the indices slower than colour. */
LF_INLINE void lf_colours_move(lf_record *r, const lf_geometry *g, lf_view view, lf_site x, int first,
                               int colours, int precision, int layout, int writing)
{
    char *base = view.array[0] + lf_parity_offset(view, x);
    const int runs = LF_CHUNKS == 1 ? 1 : layout & LF_PLANAR ? 2 : layout & LF_TRANSPOSED ? 1 : LF_NS;
    const int colour_bytes = 2 * LF_NS * precision / runs, pitch = LF_CHUNK * colour_bytes;
    const int run_bytes = colours * colour_bytes, site_bytes = 2 * LF_NS * LF_NC * precision;
    const int starts_aligned = runs == 1 && (layout & LF_NATIVE);
    const int width =
        lf_piece_width(run_bytes | pitch | (starts_aligned ? 0 : LF_NC * colour_bytes), precision, layout);
    LF_UNROLL
    for (int run = 0; run < runs; run++) {
        const unsigned offset = (unsigned)((run * LF_NC + first) * colour_bytes);
        if (layout & LF_NATIVE) {
            LF_UNROLL
            for (int at = 0; at < run_bytes; at += width)
                lf_piece_move(r, run * pitch + at, width,
                              lf_tiled_address(base, lf_native_bytes(precision), x, offset + (unsigned)at),
                              layout, writing);
        } else {
            lf_untiled_move(r, run * pitch, run_bytes, width, base, view,
                            lf_place_of_record(g, x, 2 * LF_NS * LF_NC, layout), (lf_word)site_bytes, offset,
                            site_bytes > (layout & LF_LEXICOGRAPHIC ? 16 : 48), precision, layout, writing);
        }
    }
}

/* The step is read with any chunk, but written only with one that is the whole site. */
LF_INLINE void lf_spinor_move(lf_record *r, const lf_geometry *g, lf_view view, lf_site x, int chunk,
                              int precision, int layout, int writing)
{
#if LF_PACK > 1
    (void)chunk;
    lf_pack_move(r, g, view, x, 0, 1, lf_native_bytes(precision), precision, layout, writing);
#else
    if (LF_CHUNKS == 1 && (layout & LF_NATIVE)) {
        lf_tiled_move(r, lf_native_bytes(precision), view.array[0] + lf_parity_offset(view, x), x, layout,
                      writing);
        return;
    }
    if (LF_NC % LF_CHUNK && chunk == LF_CHUNKS - 1) {
        const int cleared = writing ? 0 : (2 * LF_COMPONENTS * precision + 3) / 4;
        LF_UNROLL
        for (int word = 0; word < cleared; word++)
            r->by4[word] = 0;
        lf_colours_move(r, g, view, x, LF_NC - LF_LAST_CHUNK, LF_LAST_CHUNK, precision, layout, writing);
    } else {
        lf_colours_move(r, g, view, x, chunk * LF_CHUNK, LF_CHUNK, precision, layout, writing);
    }
    if (lf_is_fixed(precision) && (!writing || LF_CHUNKS == 1))
        lf_piece_move(r, 4 * lf_step_slot(precision), 4, lf_step_address(g, view, x, precision, layout),
                      layout, writing);
#endif
}

/* Part 0 or 1 of component i. Unscaled reads are in hops, where lf_half_of() converts faster on a GPU. */
LF_INLINE lf_value lf_part_of(const lf_record *r, int i, int part, int precision, int layout)
{
    const int slot = lf_component_slot(i, part, layout);
    return precision == LF_HALF && (layout & LF_UNSCALED) ? lf_half_of(r->by4[slot / 2], slot % 2)
                                                          : lf_record_get(r, slot, precision);
}

LF_INLINE lf_spinor lf_spinor_decode(const lf_record *r, int precision, int layout)
{
    lf_spinor v;
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        v.e[i] =
            lf_complex_of(lf_part_of(r, i, 0, precision, layout), lf_part_of(r, i, 1, precision, layout));
    return lf_is_fixed(precision) && !(layout & LF_UNSCALED)
               ? lf_spinor_scale(LF_CONVERT(lf_value, r->singles[lf_step_slot(precision)]), v)
               : v;
}

LF_INLINE lf_spinor lf_spinor_read(const lf_geometry *g, lf_view view, lf_site x, int chunk, int precision,
                                   int layout)
{
    lf_record r;
    lf_spinor_move(&r, g, view, x, chunk, precision, layout, 0);
    return lf_spinor_decode(&r, precision, layout);
}

LF_INLINE void lf_spinor_prefetch(lf_view view, lf_site x, int precision, int layout)
{
    lf_tiled_prefetch(lf_native_bytes(precision), view.array[0] + lf_parity_offset(view, x), x, layout);
}

/* The record of a native spinor, which may be a ghost. */
LF_INLINE void lf_spinor_fetch(lf_record *r, const lf_geometry *g, lf_view view, lf_site x, int precision,
                               int layout)
{
    lf_enter_ghosts(g, &view, &x, 0, 1, layout);
    lf_spinor_move(r, g, view, x, 0, precision, layout, 0);
}

LF_INLINE lf_spinor lf_spinor_load(const lf_geometry *g, lf_view view, lf_site x, int chunk, int precision,
                                   int layout)
{
    if (LF_DIVIDED && lf_enter_ghosts(g, &view, &x, 0, 1, layout))
        return lf_spinor_read(g, view, x, chunk, precision, LF_NATIVE | (layout & LF_UNSCALED));
    return lf_spinor_read(g, view, x, chunk, precision, layout);
}

LF_INLINE lf_spinor lf_spinor_read_scaled(const lf_geometry *g, lf_view view, lf_site x, lf_real factor,
                                          int layout)
{
    lf_record r;
    lf_spinor v;
    lf_spinor_move(&r, g, view, x, 0, LF_HALF, layout, 0);
    const lf_value step = factor * LF_CONVERT(lf_value, r.singles[lf_step_slot(LF_HALF)]);
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++) {
        const int re = lf_component_slot(i, 0, layout), im = lf_component_slot(i, 1, layout);
        v.e[i] = lf_complex_of(lf_half_times(r.by4[re / 2], re % 2, step),
                               lf_half_times(r.by4[im / 2], im % 2, step));
    }
    return v;
}

/* `factor` times a whole spinor. In half precision the factor costs nothing, as it goes on the step. */
LF_INLINE lf_spinor lf_spinor_load_scaled(const lf_geometry *g, lf_view view, lf_site x, lf_real factor,
                                          int precision, int layout)
{
    if (precision != LF_HALF)
        return lf_spinor_scale(factor, lf_spinor_load(g, view, x, 0, precision, layout));
    if (LF_DIVIDED && lf_enter_ghosts(g, &view, &x, 0, 1, layout))
        return lf_spinor_read_scaled(g, view, x, factor, LF_NATIVE);
    return lf_spinor_read_scaled(g, view, x, factor, layout);
}

/* What a spinor that is loaded with LF_UNSCALED lacks. */
LF_INLINE lf_value lf_spinor_unit(const lf_geometry *g, lf_view view, lf_site x, int precision, int layout)
{
    lf_record r;
    if (!lf_is_fixed(precision))
        return LF_SPREAD(lf_value, 1);
    if (LF_DIVIDED && lf_enter_ghosts(g, &view, &x, 0, 1, layout))
        lf_spinor_move(&r, g, view, x, 0, precision, LF_NATIVE, 0);
    else
        lf_spinor_move(&r, g, view, x, 0, precision, layout, 0);
    return LF_CONVERT(lf_value, r.singles[lf_step_slot(precision)]);
}

/* In fixed point, the largest part that the site's step allows. */
LF_INLINE lf_real lf_spinor_bound(const lf_geometry *g, lf_view view, lf_site x, int precision, int layout)
{
    float step = 0;
    if (lf_is_fixed(precision))
        LF_READ(step, float, lf_step_address(g, view, x, precision, layout), 0);
    return step * lf_full_scale(precision);
}

LF_INLINE lf_singles lf_step_for(lf_value largest, int precision)
{
    return LF_CONVERT(lf_singles, largest * (1 / lf_full_scale(precision)));
}

/* `largest` is the largest part in the whole site, so that no integer can wrap. */
LF_INLINE void lf_chunk_store(const lf_geometry *g, lf_view view, lf_site x, int chunk, lf_spinor v,
                              lf_value largest, int precision, int layout)
{
    lf_record r;
    if (lf_is_fixed(precision)) {
        /* Below 1e-33 the step would leave the range of a float, so the site becomes zero. */
        v = lf_spinor_scale(
            LF_CHOOSE(lf_value, largest < (lf_real)1e-33, 0, lf_full_scale(precision) / largest), v);
        r.by4[lf_step_slot(precision) - 1] = LF_SPREAD(lf_bits, 0); /* may end in padding */
        r.singles[lf_step_slot(precision)] = lf_step_for(largest, precision);
    }
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++) {
        lf_record_set(&r, lf_component_slot(i, 0, layout), precision, v.e[i].re);
        lf_record_set(&r, lf_component_slot(i, 1, layout), precision, v.e[i].im);
    }
    lf_spinor_move(&r, g, view, x, chunk, precision, layout, 1);
}

/* Completes a site of several chunks. */
LF_INLINE void lf_step_store(const lf_geometry *g, lf_view view, lf_site x, lf_value largest, int precision,
                             int layout)
{
    const lf_singles step = lf_step_for(largest, precision);
    if (lf_is_fixed(precision))
        LF_WRITE(lf_step_address(g, view, x, precision, layout), float, step);
}
