/* Numbers that the ranks combine, with a result that does not depend on their order. */
#ifndef LF_RANKS_REDUCTION_H
#define LF_RANKS_REDUCTION_H

#include <stdint.h>

/* A number that the ranks combine. By kind:
 * SUM: an exact sum, as three digits from the place `top` down. It is that of templates/math/sum.h, with
 * digits wide enough for any number of ranks.
 * MAXIMUM: the value is `top`, and the digits are those of the rank that has the largest.
 * OR and XOR: the value is `top`.
 * DIFFERENCES: bit k of `top` is set unless all ranks have the same digit k. */
typedef struct {
    enum { LF_REDUCE_SUM, LF_REDUCE_MAXIMUM, LF_REDUCE_OR, LF_REDUCE_XOR, LF_REDUCE_DIFFERENCES } kind;
    uint64_t top;
    __extension__ __int128 digit[3];
} lf_reduction;

/* Combines two values of one kind. */
void lf_reduction_merge(lf_reduction *into, const lf_reduction *other);

#endif
