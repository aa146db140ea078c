/* Adds to a result what the body found at x: one term, or one for each site of a pack. */
#include "lattice.h"
#include "math/sum.h"

#if LF_PACK == 1

#define lf_terms_add(sum, x, term) lf_sum_add(sum, term)
#define lf_terms_add_units(sum, x, term) lf_sum_add_units(sum, term)
#define lf_terms_max(sum, x, term) lf_sum_max(sum, term)

#else

typedef double lf_four_terms __attribute__((vector_size(32)));
typedef lf_word lf_four_words __attribute__((vector_size(32)));

/* lf_take_digit() of each, added up. */
LF_INLINE lf_word lf_take_digits(lf_four_terms *rest, double rounder)
{
    lf_four_words digits = {0};
    LF_UNROLL
    for (int i = 0; i < LF_PACK / 4; i++) {
        const lf_four_terms rounded = rest[i] + rounder;
        rest[i] -= rounded - rounder;
        digits += (lf_four_words)rounded - lf_double_bits(rounder);
    }
    digits += __builtin_shufflevector(digits, digits, 2, 3, 0, 1);
    return digits[0] + digits[1];
}

/* lf_sum_add() of each of the first `count`. They go together unless one would move the window. */
LF_RARE void lf_lanes_add(lf_sum *sum, int count, const lf_term *terms)
{
    const lf_four_words lanes = {0, 1, 2, 3};
    const double scale = lf_double_from_bits((lf_word)(1023 + LF_SUM_BIAS - 32 * sum->top) << 52);
    lf_four_terms rest[LF_PACK / 4];
    int fitting = 15;
    LF_UNROLL
    for (int i = 0; i < LF_PACK / 4; i++) {
        __builtin_memcpy(&rest[i], (const double *)terms + 4 * i, sizeof rest[i]);
        rest[i] = (lf_four_terms)LF_MASKED(lanes + 4 * i < (lf_word)count, rest[i] * scale);
        fitting &= __builtin_ia32_movmskpd256((lf_four_terms)((rest[i] < 0x1p31) & (rest[i] > -0x1p31)));
    }
    if (fitting == 15) {
        sum->digit[0] += lf_take_digits(rest, 0x1.8p52);
        sum->digit[1] += lf_take_digits(rest, 0x1.8p20);
        sum->digit[2] += lf_take_digits(rest, 0x1.8p-12);
        return;
    }
    for (int k = 0; k < count; k++)
        lf_sum_add(sum, (*terms)[k]);
}

LF_INLINE void lf_terms_add(lf_sum *sum, lf_site x, lf_term terms)
{
    lf_lanes_add(sum, x.count, &terms);
}

LF_INLINE void lf_terms_add_units(lf_sum *sum, lf_site x, lf_term terms)
{
    LF_UNROLL
    for (int k = 0; k < LF_PACK; k++)
        lf_sum_add_units(sum, k < x.count ? terms[k] : LF_UNIT_OFFSET);
}

LF_INLINE void lf_terms_max(lf_sum *sum, lf_site x, lf_term terms)
{
    for (int k = 0; k < x.count; k++)
        lf_sum_max(sum, terms[k]);
}

#endif
