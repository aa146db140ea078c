/* launch.h on a CPU. */
#include "launch/common.h"

#ifndef __CUDACC__

/* One CPU thread's share: the units from `first` up to `end` of one slice. */
void LF_ENTRY(const lf_args *a, unsigned slice, unsigned first, unsigned end, int reversed)
{
    lf_unit_memory memory;
    lf_held held[LF_LANES * LF_ROLES];
    lf_sum sums[LF_SUM_SLOTS];
    for (int i = 0; i < LF_SUM_SLOTS; i++)
        sums[i] = lf_sum_zero();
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
                if (lf_thread_place(&t, &a->g, slice, unit))
                    lf_body(a, &t);
            }
    for (int i = 0; i < LF_RESULTS; i++)
        lf_sum_publish(lf_result_words(a, slice, i), sums[i], lf_is_maximum(i));
}

#endif
