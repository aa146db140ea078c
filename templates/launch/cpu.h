/* launch.h on a CPU. */
#include "launch/common.h"

#ifndef __CUDACC__

#if LF_PACK > 1
/* How many sites from the thread's on can be a pack. In a stencil they share a row, and so all signs. */
LF_INLINE int lf_pack_count(const lf_thread *t, const lf_geometry *g, unsigned slice)
{
    const unsigned in_slice = (slice + 1) * g->span - t->slot;
    const int in_row = (lf_extent(g, 0) + 1 - t->x.at[0]) / 2;
    int most = LF_LANES - t->lane < LF_PACK ? LF_LANES - t->lane : LF_PACK;
    most = in_slice < (unsigned)most ? (int)in_slice : most;
    most = LF_STENCIL && in_row < most ? in_row : most;
    if (LF_IS_WHOLE || !g->list)
        return most;
    int count = 1;
    while (count < most && g->list[t->slot + count] == g->list[t->slot] + count)
        count++;
    return count;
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
    lf_thread t;
    t.shared = &memory;
    t.sums = sums;
    for (unsigned unit = first; unit < end; unit++)
        for (t.phase = 0; t.phase < LF_PHASES; t.phase++)
            for (int turn = 0; turn < LF_LANES * LF_ROLES; turn++) {
                const int thread = reversed ? LF_LANES * LF_ROLES - 1 - turn : turn;
                t.held = &held[thread];
                t.lane = thread % LF_LANES;
                t.role = thread / LF_LANES % LF_ROLES;
                if (!lf_thread_place(&t, &a->g, slice, unit))
                    continue;
#if LF_PACK > 1
                /* Reversed, the sites go one by one, so that no race hides inside a pack. */
                t.x.count = reversed ? 1 : lf_pack_count(&t, &a->g, slice);
                turn += t.x.count - 1;
#endif
                if (t.phase == 0)
                    lf_fetch_for(a, t, slice, unit);
                lf_body(a, &t);
            }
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
