#include "runtime/ranks/reduction.h"

#include "generator/base/error.h"

#include <string.h>

void lf_reduction_merge(lf_reduction *into, const lf_reduction *other)
{
    if (into->kind == LF_REDUCE_DIFFERENCES) {
        for (int k = 0; k < LF_COUNT(into->digit); k++)
            into->top |= other->top | (uint64_t)(into->digit[k] != other->digit[k]) << k;
        return;
    }
    const uint64_t top = into->kind == LF_REDUCE_OR    ? into->top | other->top
                         : into->kind == LF_REDUCE_XOR ? into->top ^ other->top
                         : into->top > other->top      ? into->top
                                                       : other->top;
    const uint64_t own_rise = top - into->top, other_rise = top - other->top;
    for (uint64_t k = LF_COUNT(into->digit); into->kind == LF_REDUCE_SUM && k--;)
        into->digit[k] = (k >= own_rise ? into->digit[k - own_rise] : 0) +
                         (k >= other_rise ? other->digit[k - other_rise] : 0);
    if (into->kind == LF_REDUCE_MAXIMUM && own_rise)
        memcpy(into->digit, other->digit, sizeof into->digit);
    into->top = top;
}
