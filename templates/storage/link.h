/* Links in memory. `reconstruct` is the number of reals stored, or 0 for all of them. Compressed and
 * fixed-point links are stored divided by their field's scale. */
#include "storage/compress.h"
#include "storage/pack.h"
#include "storage/untiled.h"
#include "storage/weight.h"

/* The place in the record of the i-th real of a whole link. */
LF_INLINE int lf_link_slot(int i, int layout)
{
    return layout & LF_PLANAR ? i % 2 * LF_ELEMENTS + i / 2 : i;
}

LF_INLINE int lf_element_place(int i, int layout)
{
    return layout & LF_TRANSPOSED ? i % LF_NC * LF_NC + i / LF_NC : i;
}

LF_INLINE lf_link lf_link_oriented(lf_link u, int layout)
{
    if (!(layout & LF_TRANSPOSED))
        return u;
    lf_link oriented;
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++)
        oriented.e[i] = u.e[lf_element_place(i, layout)];
    return oriented;
}

LF_INLINE int lf_directions(int layout)
{
    return layout & LF_ONE_A_SITE ? 1 : 4;
}

LF_INLINE void lf_link_move(lf_record *r, const lf_geometry *g, lf_view view, lf_site x, int mu,
                            int precision, int reconstruct, int layout, int writing)
{
    const int bytes = (reconstruct ? reconstruct : 2 * LF_ELEMENTS) * precision;
#if LF_PACK > 1
    lf_pack_move(r, g, view, x, mu, lf_directions(layout), bytes, precision, layout, writing);
#else
    if (layout & LF_NATIVE) {
        lf_tiled_move(r, bytes, view.array[0] + mu * view.stride + lf_parity_offset(view, x), x, layout,
                      writing);
        return;
    }
    char *base = mu == 0 ? view.array[0] : mu == 1 ? view.array[1] : mu == 2 ? view.array[2] : view.array[3];
    lf_untiled_move(r, 0, bytes, lf_piece_width(bytes, precision, layout), base + lf_parity_offset(view, x),
                    view, lf_place_of_record(g, x, bytes / precision, layout), (lf_word)view.stride, 0, 1,
                    precision, layout, writing);
#endif
}

/* Of compressed reals only those that are elements of the link carry its weight. */
LF_INLINE int lf_is_element(int i, int reconstruct)
{
    return reconstruct >= 12 && i < 12;
}

LF_INLINE lf_link lf_link_decode(const lf_record *r, const lf_geometry *g, lf_view view, lf_site x, int mu,
                                 int precision, int reconstruct, int layout)
{
    const lf_real step = 1 / lf_full_scale(precision), weight = lf_link_weight(g, view, x, mu, layout);
    const lf_real bare_step = step * (layout & LF_WEIGHTED ? 1 / weight : weight);
#if LF_NC == 3
    if (reconstruct) {
        lf_value code[13];
        LF_UNROLL
        for (int i = 0; i < reconstruct; i++)
            code[i] = (lf_is_element(i, reconstruct) ? bare_step : step) * lf_record_get(r, i, precision);
        return lf_link_oriented(lf_expand(code, reconstruct, (lf_real)view.scale), layout);
    }
#else
    (void)reconstruct;
#endif
    lf_link u;
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++)
        u.e[i] = lf_complex_of(lf_record_get(r, lf_link_slot(2 * i, layout), precision),
                               lf_record_get(r, lf_link_slot(2 * i + 1, layout), precision));
    return lf_link_oriented(
        lf_link_scale(lf_is_fixed(precision) ? bare_step * (lf_real)view.scale : bare_step, u), layout);
}

LF_INLINE lf_link lf_link_read(const lf_geometry *g, lf_view view, lf_site x, int mu, int precision,
                               int reconstruct, int layout)
{
    lf_record r;
    lf_link_move(&r, g, view, x, mu, precision, reconstruct, layout, 0);
    return lf_link_decode(&r, g, view, x, mu, precision, reconstruct, layout);
}

LF_INLINE void lf_link_prefetch(lf_view view, lf_site x, int mu, int precision, int reconstruct, int layout)
{
    const int bytes = (reconstruct ? reconstruct : 2 * LF_ELEMENTS) * precision;
    lf_tiled_prefetch(bytes, view.array[0] + mu * view.stride + lf_parity_offset(view, x), x, layout);
}

/* The record of a native link, which may be a ghost. */
LF_INLINE void lf_link_fetch(lf_record *r, const lf_geometry *g, lf_view view, lf_site x, int mu,
                             int precision, int reconstruct, int layout)
{
    lf_enter_ghosts(g, &view, &x, mu, lf_directions(layout), layout);
    lf_link_move(r, g, view, x, mu, precision, reconstruct, layout, 0);
}

/* Ghosts carry what the field's links do. The code of a compressed link is of the matrix as it is stored. */
LF_INLINE int lf_ghost_layout(int layout, int reconstruct)
{
    return LF_NATIVE | (layout & (-LF_WEIGHTED | (reconstruct ? LF_TRANSPOSED : 0)));
}

LF_INLINE lf_link lf_link_load(const lf_geometry *g, lf_view view, lf_site x, int mu, int precision,
                               int reconstruct, int layout)
{
    if (LF_DIVIDED && lf_enter_ghosts(g, &view, &x, mu, lf_directions(layout), layout))
        return lf_link_read(g, view, x, mu, precision, reconstruct, lf_ghost_layout(layout, reconstruct));
    return lf_link_read(g, view, x, mu, precision, reconstruct, layout);
}

/* Fixed point saturates. */
LF_INLINE void lf_link_set(lf_record *r, int slot, int precision, lf_value value)
{
    lf_record_set(r, slot, precision,
                  lf_is_fixed(precision) ? lf_full_scale(precision) * lf_saturate(value) : value);
}

LF_INLINE void lf_link_write(const lf_geometry *g, lf_view view, lf_site x, int mu, lf_link link,
                             int precision, int reconstruct, int layout)
{
    const lf_real weight = lf_link_weight(g, view, x, mu, layout);
    const lf_real shrink = reconstruct || lf_is_fixed(precision) ? 1 / (lf_real)view.scale : 1;
    const lf_link u = lf_link_oriented(lf_link_scale(shrink, link), layout);
    lf_record r;
#if LF_NC == 3
    if (reconstruct) {
        lf_value code[13];
        lf_compress(code, u, reconstruct);
        LF_UNROLL
        for (int i = 0; i < reconstruct; i++)
            lf_link_set(&r, i, precision, lf_is_element(i, reconstruct) ? weight * code[i] : code[i]);
    }
#endif
    if (!reconstruct) {
        LF_UNROLL
        for (int i = 0; i < LF_ELEMENTS; i++) {
            lf_link_set(&r, lf_link_slot(2 * i, layout), precision, weight * u.e[i].re);
            lf_link_set(&r, lf_link_slot(2 * i + 1, layout), precision, weight * u.e[i].im);
        }
    }
    lf_link_move(&r, g, view, x, mu, precision, reconstruct, layout, 1);
}

LF_INLINE void lf_link_store(const lf_geometry *g, lf_view view, lf_site x, int mu, lf_link link,
                             int precision, int reconstruct, int layout)
{
    if (LF_DIVIDED && (layout & LF_ARRIVING) && lf_enter_ghosts(g, &view, &x, mu, 4, layout))
        lf_link_write(g, view, x, mu, link, precision, reconstruct, lf_ghost_layout(layout, reconstruct));
    else
        lf_link_write(g, view, x, mu, link, precision, reconstruct, layout);
}
