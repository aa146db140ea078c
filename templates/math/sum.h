/* Sums that do not depend on order.
 *
 * A term is cut into 32-bit digits at fixed binary positions, and digits of one position add as integers
 * with no carry. A partial sum keeps the three positions from its largest term down. Whatever the grouping,
 * the three below the largest term of all are therefore complete, and they alone make the result: at least
 * 64 bits below that term. */
#include "abi.h"
#include "target.h"

typedef struct {
    lf_word digit[LF_SUM_DIGITS]; /* highest first, in two's complement; a maximum uses only the first */
    int top;
} lf_sum;

LF_INLINE lf_sum lf_sum_zero(void)
{
    lf_sum sum = {{0, 0, 0}, 0};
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

LF_INLINE lf_sum lf_sum_term(double value)
{
    const lf_word bits = lf_double_bits(value), sign = bits >> 63 ? ~0ULL : 1;
    const int exponent = (int)(bits >> 52) & 0x7ff;
    const lf_word mantissa = (bits << 12 >> 1) | (exponent ? 1ULL << 63 : 0);
    const int leading_bit = (exponent ? exponent : 1) + LF_SUM_BIAS - 1023, shift = leading_bit % 32;
    lf_sum term;
    term.digit[0] = sign * (mantissa >> (63 - shift));
    term.digit[1] = sign * (unsigned)(mantissa >> (31 - shift));
    term.digit[2] = sign * (unsigned)(mantissa << (shift + 1));
    term.top = exponent == 0x7ff ? LF_SUM_NOT_FINITE : leading_bit / 32;
    return term;
}

LF_INLINE void lf_sum_add(lf_sum *sum, double value)
{
    lf_sum term = lf_sum_term(value);
    const int top = term.top > sum->top ? term.top : sum->top;
    term = lf_sum_raise(term, top);
    *sum = lf_sum_raise(*sum, top);
    sum->digit[0] += term.digit[0];
    sum->digit[1] += term.digit[1];
    sum->digit[2] += term.digit[2];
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
    if (is_maximum || sum.top == 0 || sum.top == LF_SUM_NOT_FINITE)
        return;
    lf_atomic_add(words + sum.top, sum.digit[0]);
    lf_atomic_add(words + sum.top - 1, sum.digit[1]);
    lf_atomic_add(words + sum.top - 2, sum.digit[2]);
}
