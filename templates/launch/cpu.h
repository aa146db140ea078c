/* launch.h on a CPU. */
#include "launch/common.h"

#ifndef __CUDACC__

/* Each way of taking the sites defines lf_run_sites(), for the units from `first` up to `end`. It is not
 * inlined, since the compiler would optimise the kernel's whole body again in each caller. */
#if LF_PACK > 1 && LF_HAS_INTERLEAVED

/* The pack of a site in the first eighth of the lattice, and those that correspond to it in the others. */
LF_INLINE lf_site lf_interleaved_pack(const lf_geometry *g, int parity, unsigned index)
{
    const lf_integers lanes = {0, 1, 2, 3, 4, 5, 6, 7};
    lf_site x = lf_site_in_box((unsigned)lf_extent(g, 0) / 4, (unsigned)lf_extent(g, 1) / 2,
                               (unsigned)lf_extent(g, 2) / 2, parity, index);
#if LF_GUARDED
    x.is_lost = 0;
#endif
    x.count = LF_PACK;
    x.number = (unsigned)x.at[3];
    x.numbers = LF_SPREAD(lf_bits, x.number);
    LF_UNROLL_ALWAYS
    for (int mu = 2; mu >= 0; mu--) {
        x.ats[mu] += (lanes >> mu & 1) * (lf_extent(g, mu) / 2);
        x.number = x.number * (unsigned)lf_extent(g, mu) + (unsigned)x.at[mu];
        x.numbers = x.numbers * (unsigned)lf_extent(g, mu) + (lf_bits)x.ats[mu];
    }
    x.index = x.number / 2;
    return x;
}

/* Such a lattice is not divided, so no launch has a list of sites. */
LF_RARE void lf_run_sites(const lf_args *a, lf_thread t, unsigned slice, unsigned first, unsigned end,
                          int reversed)
{
    for (unsigned unit = first; unit < end; unit++)
        for (int turn = 0; turn < LF_LANES * LF_ROLES / LF_PACK; turn++) {
            const int thread = reversed ? LF_LANES * LF_ROLES / LF_PACK - 1 - turn : turn;
            t.lane = thread / LF_ROLES * LF_PACK;
            t.role = thread % LF_ROLES;
            if (!lf_thread_place(&t, &a->g, slice, unit))
                continue;
            t.x = lf_interleaved_pack(&a->g, t.x.parity, t.slot / LF_PACK);
            lf_body(a, &t);
        }
}

#elif LF_PACK > 1

/* The kinds of site that cannot share a pack. */
#define LF_CLASSES (LF_STENCIL ? 8 : 2)

LF_INLINE int lf_class_of(lf_site x)
{
    return (x.parity + 2 * (x.at[1] & 1) + 4 * (x.at[2] & 1)) % LF_CLASSES;
}

/* How many sites from the thread's on have consecutive indices, and can share a pack. */
LF_INLINE int lf_run_length(const lf_thread *t, const lf_geometry *g, unsigned slice)
{
    const int rows = LF_STENCIL ? 0 : (lf_extent(g, 2) - t->x.at[2]) * lf_extent(g, 1) - t->x.at[1] - 1;
    const int alike = (rows * lf_extent(g, 0) + lf_extent(g, 0) + 1 - t->x.at[0]) / 2;
    const unsigned in_slice = (slice + 1) * g->span - t->slot;
    int most = LF_LANES - t->lane < alike ? LF_LANES - t->lane : alike;
    most = in_slice < (unsigned)most ? (int)in_slice : most;
    if (LF_IS_WHOLE || !g->list)
        return most;
    int count = 1;
    while (count < most && g->list[t->slot + count] == g->list[t->slot] + count)
        count++;
    return count;
}

/* Runs a pack, and leaves it empty. */
LF_RARE void lf_run_pack(const lf_args *a, lf_thread *pack)
{
    for (pack->role = 0; pack->role < LF_ROLES; pack->role++) {
        lf_thread t = *pack;
        t.role = LF_ROLES > 1 ? t.role : 0;
        t.phase = 0;
        lf_body(a, &t);
    }
    pack->x.count = 0;
}

/* Adds `length` sites, from the thread's on, to the pack of their class. It runs whenever it is full. */
LF_INLINE void lf_fill_pack(const lf_args *a, lf_thread *pack, const lf_thread *t, int length)
{
    const lf_integers lanes = {LF_FOURS(0, 1, 2, 3)};
    if (pack->x.count && pack->x.at[3] != t->x.at[3])
        lf_run_pack(a, pack);
    for (int done = 0; done < length;) {
        const int before = pack->x.count;
        const int taken = length - done < LF_PACK - before ? length - done : LF_PACK - before;
        if (!before) {
            *pack = *t;
            pack->x.index += (unsigned)done;
            pack->x.number += 2 * (unsigned)done;
            pack->x.at[0] += 2 * done;
            pack->x.began_consecutive = taken == LF_PACK;
        }
        /* Spare lanes repeat the last site. */
        const lf_integers places = lanes - before, is_new = places >= 0;
        const lf_integers steps = 2 * (done + LF_CHOOSE(lf_integers, places < taken, places, taken - 1));
        LF_UNROLL_ALWAYS
        for (int mu = 0; mu < (LF_STENCIL ? 3 : 0); mu++)
            pack->x.ats[mu] = LF_CHOOSE(lf_integers, is_new, t->x.at[mu] + (steps & -!mu), pack->x.ats[mu]);
        pack->x.numbers = LF_CHOOSE(lf_bits, is_new, t->x.number + (lf_bits)steps, pack->x.numbers);
        pack->x.count = before + taken;
        done += taken;
        if (pack->x.count == LF_PACK)
            lf_run_pack(a, pack);
    }
}

/* Sorts the sites into packs, so that the lanes are full however short the lattice's rows are. Reversed, the
 * sites go one by one, so that no race hides inside a pack. */
LF_RARE void lf_run_sites(const lf_args *a, lf_thread t, unsigned slice, unsigned first, unsigned end,
                          int reversed)
{
    lf_thread packs[LF_CLASSES];
    for (int i = 0; i < LF_CLASSES; i++)
        packs[i].x.count = 0;
    for (unsigned unit = first; unit < end; unit++)
        for (int turn = 0, length; turn < LF_LANES; turn += length) {
            t.lane = reversed ? LF_LANES - 1 - turn : turn;
            length = 1;
            if (!lf_thread_place(&t, &a->g, slice, unit))
                continue;
            lf_thread *pack = &packs[lf_class_of(t.x)];
            length = reversed ? 1 : lf_run_length(&t, &a->g, slice);
            lf_fill_pack(a, pack, &t, length);
            if (reversed)
                lf_run_pack(a, pack);
        }
    for (int i = 0; i < LF_CLASSES; i++)
        if (packs[i].x.count)
            lf_run_pack(a, &packs[i]);
}

#else

LF_RARE void lf_run_sites(const lf_args *a, lf_thread t, unsigned slice, unsigned first, unsigned end,
                          int reversed)
{
#ifdef LF_HOLDS
    lf_held *held = (lf_held *)t.held;
#endif
    for (unsigned unit = first; unit < end; unit++)
        for (t.phase = 0; t.phase < LF_PHASES; t.phase++)
            for (int turn = 0; turn < LF_LANES * LF_ROLES; turn++) {
                const int thread = reversed ? LF_LANES * LF_ROLES - 1 - turn : turn;
#ifdef LF_HOLDS
                t.held = &held[thread];
#endif
                t.lane = thread % LF_LANES;
                t.role = thread / LF_LANES % LF_ROLES;
                if (!lf_thread_place(&t, &a->g, slice, unit))
                    continue;
                if (t.phase == 0)
                    lf_fetch_for(a, t, slice, unit);
                lf_body(a, &t);
            }
}

#endif

/* Runs the units from `first` up to `end` of one slice, and publishes their sums. */
LF_INLINE void lf_run_units(const lf_args *a, unsigned slice, unsigned first, unsigned end, int reversed)
{
    lf_unit_memory memory;
    lf_held held[LF_LANES * LF_ROLES];
#if LF_GUARDED
    _Static_assert(sizeof memory + sizeof held <= 1 << 20, "lf_shared and all lf_held exceed 1 MiB");
#endif
    lf_sum sums[LF_PARTIAL_SUMS ? LF_PARTIAL_SUMS : LF_SUM_SLOTS];
    for (int i = 0; i < LF_SUM_SLOTS; i++)
        sums[i] = lf_sum_zero();
#if LF_PARTIAL_SUMS
    lf_arrays_clear(a, sums);
#endif
    lf_thread t = {0};
    t.shared = &memory;
    t.held = held;
    t.sums = sums;
    lf_run_sites(a, t, slice, first, end, reversed);
    for (int i = 0; i < LF_RESULTS; i++)
        lf_result_publish(a, slice, i, sums[i]);
#if LF_PARTIAL_SUMS
    lf_arrays_publish(a, slice, sums);
#endif
}

/* One CPU thread's share of a slice. */
void LF_ENTRY(const lf_args *a, unsigned slice, unsigned first, unsigned end, int reversed)
{
#if LF_SETS
    /* Few enough that what all vectors read of these sites stays in the cache. */
    const unsigned batch = 8;
    lf_args own = *a;
    for (; first < end; first += batch)
        for (own.axis.turn = 0; own.axis.turn < a->axis.length; own.axis.turn++)
            lf_run_units(&own, slice, first, end - first < batch ? end : first + batch, reversed);
#else
    lf_run_units(a, slice, first, end, reversed);
#endif
}

#endif
