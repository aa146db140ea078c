/* Spinors in memory. In fixed point each site has a step: the value of the integer 1. */
#include "math/spinor.h"
#include "storage/record.h"

/* The step's place among a record's singles. */
LF_INLINE int lf_step_slot(int precision)
{
    return lf_is_fixed(precision) ? LF_STEP_OFFSET(2 * LF_COMPONENTS, precision) / 4 : 0;
}

/* The place of a component's real part. */
LF_INLINE int lf_component_slot(int i, int layout)
{
    return 2 * (layout & LF_SPACE_COLOR_SPIN ? i % LF_NC * LF_NS + i / LF_NC : i);
}

LF_INLINE void lf_spinor_move(lf_record *r, lf_view view, lf_site x, int precision, int layout, int writing)
{
    char *base = lf_parity_base(view, x);
    const int step_offset = 4 * lf_step_slot(precision);
    if (layout & LF_NATIVE) {
        const int bytes = lf_is_fixed(precision) ? step_offset + 4 : 2 * LF_COMPONENTS * precision;
        lf_tiled_move(r, bytes, base, x, layout, writing);
        return;
    }
    const lf_word index = lf_plain_index(x, layout);
    lf_plain_move(r, 2 * LF_COMPONENTS, precision, base, index, writing);
    if (lf_is_fixed(precision))
        lf_piece_move(r, step_offset, 4, base + view.plane + 4 * index, layout, writing);
}

LF_INLINE lf_spinor lf_spinor_load(lf_view view, lf_site x, int precision, int layout)
{
    lf_record r;
    lf_spinor_move(&r, view, x, precision, layout, 0);
    lf_spinor v;
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++) {
        const int slot = lf_component_slot(i, layout);
        v.e[i] = lf_complex_of(lf_record_get(&r, slot, precision), lf_record_get(&r, slot + 1, precision));
    }
    return lf_is_fixed(precision) ? lf_spinor_scale(r.singles[lf_step_slot(precision)], v) : v;
}

LF_INLINE void lf_spinor_store(lf_view view, lf_site x, lf_spinor v, int precision, int layout)
{
    lf_record r;
    if (lf_is_fixed(precision)) {
        /* Below 1e-33 the step would leave the range of a float, so the site becomes zero. */
        const lf_real largest = lf_spinor_largest(v);
        v = lf_spinor_scale(largest < (lf_real)1e-33 ? 0 : lf_full_scale(precision) / largest, v);
        r.by4[lf_step_slot(precision) - 1] = 0; /* may end in padding */
        r.singles[lf_step_slot(precision)] = (float)(largest / lf_full_scale(precision));
    }
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++) {
        const int slot = lf_component_slot(i, layout);
        lf_record_set(&r, slot, precision, v.e[i].re);
        lf_record_set(&r, slot + 1, precision, v.e[i].im);
    }
    lf_spinor_move(&r, view, x, precision, layout, 1);
}
