/* What both ways of launching need of the kernel, whose text comes before this. */

#if LF_PHASES > 1
typedef lf_shared lf_unit_memory;
#else
typedef char lf_unit_memory;
#endif

#ifndef LF_HOLDS
typedef char lf_held;
#endif

/* With two copies of its shared memory, a kernel needs no barrier between one unit and the next. */
#ifdef LF_ALTERNATES
#define LF_SHARED_COPIES 2
#else
#define LF_SHARED_COPIES 1
#endif

/* Runs the kernel's lf_fetch() for the thread's site in `unit`. What that leaves in lf_held is for the site's
 * first phase to use up. */
LF_INLINE void lf_fetch_for(const lf_args *a, lf_thread t, unsigned slice, unsigned unit)
{
#if LF_AHEAD
    /* Skipping the fetch would keep the last one's registers in use. */
    const int has_site = lf_thread_place(&t, &a->g, slice, unit);
    t.x = lf_own_site(&a->g, has_site ? t.x.parity : a->g.first_parity, has_site ? t.x.index : 0);
    lf_fetch(a, &t);
#endif
    (void)a, (void)t, (void)slice, (void)unit;
}

/* Adds a partial sum to its accumulator. */
LF_INLINE void lf_result_publish(const lf_args *a, unsigned slice, int result, lf_sum sum)
{
#if LF_PARTIAL_SUMS
    lf_word *words = lf_accumulator(a, slice, result);
#elif LF_SETS
    lf_word *words = lf_set_result_words(a, slice, result);
    if (!words)
        return;
#else
    lf_word *words = a->g.results + ((lf_word)slice * LF_RESULTS + (lf_word)result) * LF_SUM_WORDS;
#endif
    lf_sum_publish(words, sum, lf_is_maximum(result));
}
