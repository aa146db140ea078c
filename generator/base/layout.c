#include "generator/base/layout.h"

#include "generator/base/storage.h"

static size_t round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

bool lf_is_tiled(const lf_field_params *p)
{
    return p->order == LF_NATIVE || p->order == LF_COUNTS;
}

static void place_parities(lf_layout *l, const lf_field_params *p, size_t apart)
{
    if (p->parity == LF_BOTH && p->site_order != LF_LEXICOGRAPHIC)
        l->parity[p->site_order == LF_EVEN_ODD] = apart;
}

static lf_layout spinor_layout(const lf_field_params *p, size_t sites)
{
    const size_t real_bytes = (size_t)lf_real_bytes(p->precision), reals = (size_t)lf_record_reals(p);
    const size_t step_bytes = p->precision >= LF_HALF ? sizeof(float) : 0;
    const size_t group = p->order >= LF_FLOAT2 ? (size_t)2 << (p->order - LF_FLOAT2) : 1;
    const bool interleaved = p->site_order == LF_LEXICOGRAPHIC || p->order == LF_QDP_JIT;
    const size_t run = interleaved ? 2 * sites : sites, data = run * round_up(reals, group) * real_bytes;
    lf_layout l = {.arrays = 1, .stride = run * group * real_bytes, .has_gaps = p->order == LF_PADDED};
    l.bytes =
        lf_is_tiled(p) ? sites * lf_site_bytes(p) : round_up(data + run * step_bytes, group > 1 ? 128 : 1);
    if (!interleaved) {
        l.parity_bytes = l.bytes;
        place_parities(&l, p, l.bytes);
        l.bytes *= (size_t)lf_parity_count(p->parity);
    }
    l.steps[0] = l.parity[0] + data;
    l.steps[1] = l.parity[1] + data;
    /* Each plane has the odd sites first, and a field of one parity fills the second half. */
    for (int odd = 0; p->order == LF_QDP_JIT && odd < (p->parity == LF_BOTH ? 1 : 2); odd++) {
        l.parity[odd] = sites * real_bytes;
        l.steps[odd] += sites * step_bytes;
    }
    return l;
}

static lf_layout link_layout(const lf_field_params *p, size_t sites)
{
    const size_t directions = (size_t)lf_site_matrices(p->kind), link = lf_site_bytes(p) / directions;
    lf_layout l = {.arrays = p->order == LF_QDP || p->order == LF_QDP_JIT ? 4 : 1, .stride = link};
    l.bytes = 2 * directions * sites * link / (size_t)l.arrays;
    l.has_gaps = p->order == LF_MILC_SITE || p->order == LF_BQCD || p->order == LF_TIFR_PADDED;
    if (p->order == LF_NATIVE) {
        l.direction = l.stride = sites * link;
        place_parities(&l, p, directions * sites * link);
    } else if (p->order == LF_QDP_JIT) {
        l.stride = 2 * sites * (size_t)lf_real_bytes(p->precision);
        place_parities(&l, p, l.stride / 2);
    } else if (p->order == LF_MILC || p->order == LF_MILC_SITE || p->order == LF_CPS) {
        l.first = p->site_offset;
        l.direction = link;
        l.stride = p->site_size ? p->site_size : directions * link;
        l.bytes = 2 * sites * l.stride;
        place_parities(&l, p, sites * l.stride);
    } else {
        l.direction = l.arrays == 1 ? 2 * sites * link : 0;
        place_parities(&l, p, sites * link);
    }
    return l;
}

static lf_layout interleaved_layout(const lf_field_params *p, size_t sites)
{
    const size_t parity = sites * lf_site_bytes(p), directions = (size_t)lf_site_matrices(p->kind);
    lf_layout l = {.arrays = 1,
                   .stride = 8 * (size_t)lf_real_bytes(p->precision),
                   .bytes = parity * (size_t)lf_parity_count(p->parity),
                   .parity_bytes = directions ? 0 : parity,
                   .direction = directions ? parity / directions : 0};
    place_parities(&l, p, parity);
    return l;
}

lf_layout lf_layout_for(const lf_field_params *p, size_t sites)
{
    if (p->order == LF_INTERLEAVED)
        return interleaved_layout(p, sites);
    return (p->kind == LF_SPINOR ? spinor_layout : link_layout)(p, sites);
}
