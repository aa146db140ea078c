/* A sum's digits as a double. The runtime and the kernels both compile this, so their bits agree. */
#ifndef LF_DECODE_H
#define LF_DECODE_H

#ifndef LF_ENTRY
#define LF_ANYWHERE static inline
#define LF_DOUBLE_MATH(name) __builtin_##name
#endif

typedef __int128_t lf_wide;

#define LF_KEPT_WORDS (1 + LF_SUM_DIGITS)

/* All that counts of an accumulator: its top word, and then the digits from there down, if it has any. */
LF_ANYWHERE void lf_sum_keep(const unsigned long long *words, unsigned long long *kept)
{
    const unsigned long long top = kept[0] = words[LF_SUM_TOP];
    for (unsigned k = 0; k < LF_SUM_DIGITS; k++)
        kept[1 + k] = top >= LF_SUM_DIGITS && top < LF_SUM_TOP ? words[top - k] : 0;
}

LF_ANYWHERE double lf_sum_decode(int top, lf_wide high, lf_wide middle, lf_wide low)
{
    const long long base = 1LL << 32;
    const lf_wide upper = high * base + middle, limit = (lf_wide)1 << 94;
    const int place = 32 * (top - 1) - LF_SUM_BIAS;
    if (top == LF_SUM_NOT_FINITE)
        return LF_DOUBLE_MATH(nan)("");
    /* Only many ranks' terms come near overflowing, and then the last digit is far below a double's bits. */
    if (upper > limit || upper < -limit)
        return LF_DOUBLE_MATH(ldexp)((double)upper, place);
    return LF_DOUBLE_MATH(ldexp)((double)(upper * base + low), place - 32);
}

#endif
