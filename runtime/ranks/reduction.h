/* Numbers that the ranks combine, with a result that does not depend on their order. */
#ifndef LF_RANKS_REDUCTION_H
#define LF_RANKS_REDUCTION_H

#include <stdint.h>

/* A number that ranks combine. A sum is the three digits from `top` down, as in templates/math/sum.h, but
 * wide enough for any number of ranks. The next three kinds keep their value in `top`, and a maximum
 * brings its digits along. The last sets bit k of `top` unless all ranks have the same digit k. */
typedef struct {
    enum { LF_REDUCE_SUM, LF_REDUCE_MAXIMUM, LF_REDUCE_OR, LF_REDUCE_XOR, LF_REDUCE_DIFFERENCES } kind;
    uint64_t top;
    __extension__ __int128 digit[3];
} lf_reduction;

void lf_reduction_merge(lf_reduction *into, const lf_reduction *other);

#endif
