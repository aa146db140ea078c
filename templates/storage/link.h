/* Links in memory. `reconstruct` is the number of reals stored, or 0 for all of them. Compressed and
 * fixed-point links are stored divided by their field's scale. */
#include "storage/compress.h"
#include "storage/record.h"

LF_INLINE void lf_link_move(lf_record *r, lf_view view, lf_site x, int mu, int precision, int reconstruct,
                            int layout, int writing)
{
    const int reals = reconstruct ? reconstruct : 2 * LF_ELEMENTS;
    char *base = lf_parity_base(view, x);
    if (layout & LF_NATIVE)
        lf_tiled_move(r, reals * precision, base + (unsigned)mu * view.plane, x, layout, writing);
    else
        lf_plain_move(r, reals, precision, base, 4 * lf_plain_index(x, layout) + (unsigned)mu, writing);
}

LF_INLINE lf_link lf_link_load(lf_view view, lf_site x, int mu, int precision, int reconstruct, int layout)
{
    const lf_real step = 1 / lf_full_scale(precision);
    lf_record r;
    lf_link_move(&r, view, x, mu, precision, reconstruct, layout, 0);
#if LF_NC == 3
    if (reconstruct) {
        lf_real code[13];
        LF_UNROLL
        for (int i = 0; i < reconstruct; i++)
            code[i] = step * lf_record_get(&r, i, precision);
        return lf_expand(code, reconstruct, (lf_real)view.scale);
    }
#endif
    lf_link u;
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++)
        u.e[i] = lf_complex_of(lf_record_get(&r, 2 * i, precision), lf_record_get(&r, 2 * i + 1, precision));
    return lf_is_fixed(precision) ? lf_link_scale(step * (lf_real)view.scale, u) : u;
}

LF_INLINE void lf_link_store(lf_view view, lf_site x, int mu, lf_link u, int precision, int reconstruct,
                             int layout)
{
    const lf_real full = lf_full_scale(precision);
    lf_record r;
    if (reconstruct || lf_is_fixed(precision))
        u = lf_link_scale(1 / (lf_real)view.scale, u);
#if LF_NC == 3
    if (reconstruct) {
        lf_real code[13];
        lf_compress(code, u, reconstruct);
        LF_UNROLL
        for (int i = 0; i < reconstruct; i++)
            lf_record_set(&r, i, precision, full * code[i]);
    }
#endif
    if (!reconstruct) {
        LF_UNROLL
        for (int i = 0; i < LF_ELEMENTS; i++) {
            lf_record_set(&r, 2 * i, precision, full * u.e[i].re);
            lf_record_set(&r, 2 * i + 1, precision, full * u.e[i].im);
        }
    }
    lf_link_move(&r, view, x, mu, precision, reconstruct, layout, 1);
}
