/* Sums that do not depend on order.
 *
 * A term is cut into 32-bit digits at fixed binary positions, and digits of one position add as integers
 * with no carry. A partial sum keeps the three positions from its largest term down. Whatever the grouping,
 * the three below the largest term of all are therefore complete, and they alone make the result: at least
 * 63 bits below that term. */
#include "abi.h"
#include "target.h"

typedef struct {
    lf_word digit[LF_SUM_DIGITS]; /* highest first, in two's complement; a maximum uses only the first */
    int top;
} lf_sum;

LF_INLINE lf_sum lf_sum_zero(void)
{
    lf_sum sum = {{0, 0, 0}, LF_SUM_DIGITS};
    return sum;
}

/* Moves the window up to `top`, dropping the digits that fall out. */
LF_INLINE lf_sum lf_sum_raise(lf_sum sum, int top)
{
    const int rise = top - sum.top;
    sum.digit[2] = rise == 0 ? sum.digit[2] : rise == 1 ? sum.digit[1] : rise == 2 ? sum.digit[0] : 0;
    sum.digit[1] = rise == 0 ? sum.digit[1] : rise == 1 ? sum.digit[0] : 0;
    sum.digit[0] = rise == 0 ? sum.digit[0] : 0;
    sum.top = top;
    return sum;
}

/* Adding `rounder` rounds *rest to a whole number of units, which the low bits of the sum then count. */
LF_INLINE lf_word lf_take_digit(double *rest, double rounder)
{
    const double rounded = *rest + rounder;
    *rest -= rounded - rounder;
    return lf_double_bits(rounded) - lf_double_bits(rounder);
}

/* A term's own top leaves it under half a unit of the position above. Its digits there round to zero, so the
 * others are the same wherever the window starts. */
LF_INLINE void lf_sum_add(lf_sum *sum, double value)
{
    const int exponent = (int)(lf_double_bits(value) >> 52) & 0x7ff;
    const int top = exponent == 0x7ff ? LF_SUM_NOT_FINITE : (exponent + LF_SUM_BIAS - 1022) >> 5;
    if (top > sum->top)
        *sum = lf_sum_raise(*sum, top);
    double rest = value * lf_double_from_bits((lf_word)(1023 + LF_SUM_BIAS - 32 * sum->top) << 52);
    sum->digit[0] += lf_take_digit(&rest, 1.5 * 4503599627370496.0);
    sum->digit[1] += lf_take_digit(&rest, 1.5 * 1048576.0);
    sum->digit[2] += lf_take_digit(&rest, 1.5 / 4096.0);
}

/* A shortcut for sums whose terms are all below 1. Adding this offset to such a term rounds it to a whole
 * number of 2^-51, which is the unit of the digit at LF_UNIT_TOP. */
#define LF_UNIT_OFFSET 3.0
#define LF_UNIT_TOP ((LF_SUM_BIAS - 51) / 32)

/* Adds a term that still has that offset, to a sum that gets no other kind. The total must be below 4096. */
LF_INLINE void lf_sum_add_units(lf_sum *sum, double offset_value)
{
    sum->top = LF_UNIT_TOP;
    sum->digit[0] += lf_double_bits(offset_value) - lf_double_bits(LF_UNIT_OFFSET);
}

/* The largest magnitude. Magnitudes order as their bits do, and NaN comes out on top. */
LF_INLINE void lf_sum_max(lf_sum *sum, double value)
{
    const lf_word magnitude = lf_double_bits(value) << 1 >> 1;
    sum->digit[0] = magnitude > sum->digit[0] ? magnitude : sum->digit[0];
}

LF_INLINE void lf_sum_publish(lf_word *words, lf_sum sum, int is_maximum)
{
    lf_atomic_max(words + LF_SUM_TOP, is_maximum ? sum.digit[0] : (lf_word)sum.top);
    if (is_maximum || sum.top == LF_SUM_NOT_FINITE)
        return;
    lf_atomic_add(words + sum.top, sum.digit[0]);
    lf_atomic_add(words + sum.top - 1, sum.digit[1]);
    lf_atomic_add(words + sum.top - 2, sum.digit[2]);
}
