/* The records of a pack of sites. */
#include "storage/transpose.h"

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

/* lf_halo_record() for each site of the pack, and -1 for those that are no ghosts. */
LF_INLINE lf_integers lf_halo_records(const lf_halo *h, const lf_site *x, int mu)
{
    lf_integers found = LF_SPREAD(lf_integers, -1);
    int before = (x->parity * h->directions + mu % h->directions) * 2 * (int)lf_halo_places(h);
    for (int axis = 0; axis < 4; axis++) {
        if (!h->depth[axis])
            continue;
        const lf_integers is_above = x->ats[axis] >= h->extent[axis];
        lf_integers number = x->ats[axis] + h->depth[axis] - (is_above & h->extent[axis]);
        for (int nu = 3; nu >= 0; nu--) {
            const int margin = lf_slab_margin(h, axis, nu);
            if (nu != axis)
                number = number * (h->extent[nu] + 2 * margin) + x->ats[nu] + margin;
        }
        found = LF_CHOOSE(lf_integers, is_above | (x->ats[axis] < 0), (before + number) >> 1, found);
        before += (int)lf_slab_sites(h, axis);
    }
    return found;
}

/* lf_gather() for a pack with ghosts. */
LF_RARE void lf_gather_with_ghosts(lf_record *r, const lf_geometry *g, char *base, char *ghosts,
                                   const lf_site *x, int mu, int directions, int bytes, int precision,
                                   int layout)
{
    const lf_halo h = lf_halo_of(g, directions, layout);
    const lf_integers records = lf_halo_records(&h, x, mu), is_own = records < 0;
    lf_record own;
    lf_gather(r, ghosts, (lf_bits)(records & ~is_own), bytes, precision);
    if (!lf_any_lane(is_own))
        return;
    lf_gather(&own, base, x->numbers / 2 & (lf_bits)is_own, bytes, precision);
#if LF_ARITHMETIC_BITS == 64
    for (int i = 0; precision == LF_DOUBLE && 8 * i < bytes; i++)
        r->doubles[i] = LF_CHOOSE(lf_term, LF_CONVERT(lf_mask, is_own), own.doubles[i], r->doubles[i]);
#endif
    for (int i = 0; precision != LF_DOUBLE && 4 * i < bytes; i++)
        r->by4[i] = LF_CHOOSE(lf_bits, is_own, own.by4[i], r->by4[i]);
}

#if LF_HAS_INTERLEAVED
/* In the interleaved order, each number of a pack's sites is one vector in memory. Only where the first site
 * has stepped into another eighth of the lattice do the lanes have to change places. */
LF_INLINE void lf_interleaved_move(lf_record *r, lf_view view, lf_site x, int mu, int reals, int writing)
{
    typedef float stored __attribute__((vector_size(32), aligned(4), may_alias));
    char *base = mu == 0 ? view.array[0] : mu == 1 ? view.array[1] : mu == 2 ? view.array[2] : view.array[3];
    stored *memory =
        (stored *)(base + lf_parity_offset(view, x)) + (lf_word)(x.inner_number / 2) * (unsigned)reals;
    stored swapped[LF_RECORD_REALS];
    const lf_integers lanes = {0, 1, 2, 3, 4, 5, 6, 7};
    /* A stencil follows too many streams for a CPU to see them. */
    const int prefetched = LF_STENCIL && reals > 8 ? reals : 0;
    LF_UNROLL
    for (int i = 0; i < prefetched; i += 2)
        __builtin_prefetch(memory + 2 * reals + i);
    if (x.eighth && !writing) {
        LF_UNROLL
        for (int i = 0; i < reals; i++)
            swapped[i] = __builtin_ia32_permvarsf256(memory[i], lanes ^ x.eighth);
        memory = swapped;
    }
    /* This hides where the numbers come from, or they would all be loaded before the branch, and spilled. */
    __asm__("" : "+r"(memory));
    LF_UNROLL
    for (int i = 0; i < reals; i++)
        if (writing)
            memory[i] = r->singles[i];
        else
            r->singles[i] = memory[i];
}
#endif

/* Whether the pack's sites follow each other in one tile. */
LF_INLINE int lf_is_consecutive(const lf_geometry *g, lf_site x, int is_stepped)
{
    return x.began_consecutive && x.index % LF_TILE <= LF_TILE - LF_PACK &&
           (!is_stepped || (!x.outside && x.at[0] + 2 * (LF_PACK - 1) < lf_extent(g, 0)));
}

/* Moves the records, of `bytes` each, of the pack at x. */
LF_INLINE void lf_pack_move(lf_record *r, const lf_geometry *g, lf_view view, lf_site x, int mu,
                            int directions, int bytes, int precision, int layout, int writing)
{
#if LF_HAS_INTERLEAVED
    if (layout & LF_INTERLEAVED) {
        lf_interleaved_move(r, view, x, mu, bytes / 4, writing);
        return;
    }
#endif
    char *base = view.array[0] + mu * view.stride + lf_parity_offset(view, x);
    const int is_stepped = layout >= LF_DEEP;
    /* Below double, a stencil's packs are so seldom consecutive that the code for that would not pay. */
    const int has_shortcut = !LF_HAS_INTERLEAVED && bytes % 8 == 0 && (!LF_STENCIL || precision == LF_DOUBLE);
    if (has_shortcut && lf_is_consecutive(g, x, is_stepped)) {
        lf_consecutive_move(r, base, x.index, bytes, precision, writing);
    } else if (writing) {
        lf_scatter(r, base, x.numbers / 2, bytes, precision);
    } else if (LF_DIVIDED && is_stepped && lf_any_lane(x.outsides)) {
        const lf_site copy = x; /* so that x itself can stay in registers */
        lf_gather_with_ghosts(r, g, base, view.ghosts, &copy, mu, directions, bytes, precision, layout);
    } else {
        lf_gather(r, base, x.numbers / 2, bytes, precision);
    }
}

#endif
