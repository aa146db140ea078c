#include "runtime/field/layout.h"

#include "generator/base/storage.h"
#include "runtime/field/field.h"

#include <math.h>

/* The places for sites in one parity, padding included. */
static size_t places(const lf_lattice *lattice, const lf_field_params *p)
{
    const int *extent = lattice->part.extent;
    const size_t x = (size_t)extent[0], y = (size_t)extent[1], z = (size_t)extent[2], t = (size_t)extent[3];
    if (p->order == LF_PADDED || p->order == LF_TIFR_PADDED)
        return x / 2 * y * (z + 4) * t;
    if (p->order == LF_BQCD)
        return (x / 2 + 2) * (y + 2) * (z + 2) * (t + 2);
    const size_t multiple = lf_is_tiled(p) ? LF_TILE : 1;
    return (x / 2 * y * z * t + multiple - 1) / multiple * multiple;
}

bool lf_lattice_can_interleave(const lf_lattice *lattice)
{
    const int *extent = lattice->part.extent;
    return lattice->base == lattice && !lattice->part.divided && (extent[0] | extent[1] | extent[2]) % 4 == 0;
}

lf_order lf_fastest_order(const lf_lattice *lattice, lf_precision precision, int nc)
{
    const bool runs_in_packs = lattice->context->device.has_packs && nc <= 3;
    return runs_in_packs && precision == LF_SINGLE && lf_lattice_can_interleave(lattice) ? LF_INTERLEAVED
                                                                                         : LF_NATIVE;
}

lf_layout lf_layout_of(const lf_lattice *lattice, const lf_field_params *params)
{
    return lf_layout_for(params, places(lattice, params));
}

/* CPS keeps the spatial links bare, and so multiplies the temporal ones instead. */
static double temporal_weight(const lf_field_params *p)
{
    return p->tifr_scale * (p->order == LF_CPS ? p->anisotropy : 1);
}

double lf_links_largest_weight(const lf_field_params *p)
{
    return fabs(temporal_weight(p)) * fmax(1, 1 / p->anisotropy);
}

lf_view lf_field_view(const lf_field *field)
{
    const lf_layout *l = &field->layout;
    const lf_field_params *p = &field->params;
    lf_view view = {.even = (long long)l->parity[0],
                    .odd = (long long)l->parity[1],
                    .stride = (long long)l->stride,
                    .scale = p->scale};
    if (p->kind == LF_SPINOR) {
        view.array[0] = field->arrays[0];
        for (int odd = 0; odd < 2 && p->precision >= LF_HALF && p->order != LF_NATIVE; odd++)
            view.array[1 + odd] = field->arrays[0] + l->steps[odd];
        return view;
    }
    for (int mu = 0; mu < lf_site_matrices(p->kind); mu++)
        view.array[mu] = field->arrays[mu % l->arrays] + l->first + (size_t)mu * l->direction;
    /* Compressed rows already reach the full scale of fixed point. */
    const double room = p->reconstruct && p->precision >= LF_HALF ? lf_links_largest_weight(p) : 1;
    view.temporal = temporal_weight(p) / room;
    view.spatial = view.temporal / p->anisotropy;
    return view;
}

lf_field lf_field_member(const lf_field *field, int member)
{
    lf_field one = *field;
    one.params.count = one.params.span = 1;
    one.arrays[0] += (size_t)member * lf_field_pitch(field);
    return one;
}

lf_field lf_field_vector(const lf_field *field, int vector)
{
    lf_field one = lf_field_member(field, vector * field->params.span);
    one.params.count = one.params.span = field->params.span;
    return one;
}

lf_region lf_field_region(const lf_field *field, int array, lf_parity parity)
{
    const lf_layout *l = &field->layout;
    if (parity == LF_BOTH || !l->parity_bytes)
        return (lf_region){field->arrays[array], l->bytes};
    return (lf_region){field->arrays[array] + l->parity[parity == LF_ODD], l->parity_bytes};
}

bool lf_field_fills_region(const lf_field *field, lf_parity parity)
{
    return !field->layout.has_gaps && (parity == LF_BOTH || field->layout.parity_bytes);
}

static bool regions_meet(const lf_field *a, lf_parity a_sites, const lf_field *b, lf_parity b_sites)
{
    for (int i = 0; i < a->layout.arrays; i++)
        for (int j = 0; j < b->layout.arrays; j++) {
            const lf_region r = lf_field_region(a, i, a_sites), s = lf_field_region(b, j, b_sites);
            if ((uintptr_t)r.start < (uintptr_t)s.start + s.bytes &&
                (uintptr_t)s.start < (uintptr_t)r.start + r.bytes)
                return true;
        }
    return false;
}

static bool same_places(const lf_field *a, const lf_field *b, int odd)
{
    bool same = lf_storage_equal(&a->params, &b->params) && a->layout.stride == b->layout.stride &&
                a->layout.first == b->layout.first;
    for (int i = 0; same && i < a->layout.arrays; i++)
        same = a->arrays[i] + a->layout.parity[odd] == b->arrays[i] + b->layout.parity[odd];
    return same;
}

lf_overlap lf_fields_overlap(const lf_field *a, lf_parity a_sites, const lf_field *b, lf_parity b_sites)
{
    if (!regions_meet(a, a_sites, b, b_sites))
        return LF_DISJOINT;
    const lf_parity shared = (lf_parity)(a_sites & b_sites);
    if (shared)
        return same_places(a, b, shared == LF_ODD) ? LF_SITEWISE : LF_ENTANGLED;
    /* The two parities of one interleaved field. */
    const bool halves =
        !a->layout.parity_bytes && same_places(a, b, 0) && same_places(a, b, 1) &&
        (a->params.site_order == LF_LEXICOGRAPHIC || a->layout.parity[0] != a->layout.parity[1]);
    return halves ? LF_DISJOINT : LF_ENTANGLED;
}

bool lf_members_cross(const lf_field *a, const lf_field *b, lf_parity parity)
{
    const uintptr_t a_start = (uintptr_t)a->arrays[0], b_start = (uintptr_t)b->arrays[0];
    const bool in_step = a_start == b_start && lf_field_pitch(a) == lf_field_pitch(b);
    if (in_step || a_start >= b_start + lf_field_pitch(b) * (size_t)b->params.count ||
        b_start >= a_start + lf_field_pitch(a) * (size_t)a->params.count)
        return false;
    for (int i = 0; i < a->params.count; i++)
        for (int j = 0; j < b->params.count; j++) {
            const lf_field one = lf_field_member(a, i), other = lf_field_member(b, j);
            if (i != j && lf_fields_overlap(&one, parity, &other, parity))
                return true;
        }
    return false;
}
