/* One thread for each accumulator, which the launch passes off as a site. They lie as [slice][entry][sum],
 * and the `length` elements of one result, from `first` on, go to the launch's state as
 * [entry][element][slice][part]. */
#include "math/decode.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_word from = t->slot;
#if !LF_OPTION_DIGITS
    const lf_word parts = (lf_word)get_parts(a), slices = (lf_word)get_slices(a), value = t->slot / parts;
    const lf_word length = (lf_word)get_length(a), row = value / slices;
    from = (value % slices * (lf_word)get_entries(a) + row / length) * (lf_word)get_sums(a) +
           (lf_word)get_first(a) + row % length * parts + t->slot % parts;
#endif
    lf_word kept[LF_KEPT_WORDS];
    lf_sum_keep(a->g.results + from * LF_SUM_WORDS, kept);
    for (int k = 0; LF_OPTION_DIGITS && k < LF_KEPT_WORDS; k++)
        ((lf_word *)a->g.state)[(lf_word)t->slot * LF_KEPT_WORDS + (lf_word)k] = kept[k];
    if (!LF_OPTION_DIGITS)
        ((double *)a->g.state)[t->slot] =
            get_maximum(a)
                ? lf_double_from_bits(kept[0])
                : lf_sum_decode((int)kept[0], (long long)kept[1], (long long)kept[2], (long long)kept[3]);
}
