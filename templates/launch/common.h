/* What both ways of launching need of the kernel, whose text comes before this. */

#if LF_PHASES > 1
typedef lf_shared lf_unit_memory;
#else
typedef char lf_unit_memory;
#endif

#ifndef LF_HOLDS
typedef char lf_held;
#endif

LF_INLINE lf_word *lf_result_words(const lf_args *a, unsigned slice, int result)
{
    return a->g.results + ((lf_word)slice * LF_RESULTS + (lf_word)result) * LF_SUM_WORDS;
}
