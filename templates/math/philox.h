/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw): 128 random bits as a function of a key and a counter. */
#include "target.h"

typedef struct {
    lf_word low, high;
} lf_random_bits;

LF_INLINE lf_random_bits lf_philox(lf_word key, lf_word counter_low, lf_word counter_high)
{
    unsigned c0 = (unsigned)counter_low, c1 = (unsigned)(counter_low >> 32);
    unsigned c2 = (unsigned)counter_high, c3 = (unsigned)(counter_high >> 32);
    for (unsigned turn = 0; turn < 10; turn++) {
        const lf_word first = 0xd2511f53ULL * c0, second = 0xcd9e8d57ULL * c2;
        c0 = (unsigned)(second >> 32) ^ c1 ^ ((unsigned)key + turn * 0x9e3779b9U);
        c2 = (unsigned)(first >> 32) ^ c3 ^ ((unsigned)(key >> 32) + turn * 0xbb67ae85U);
        c1 = (unsigned)second;
        c3 = (unsigned)first;
    }
    const lf_random_bits bits = {(lf_word)c1 << 32 | c0, (lf_word)c3 << 32 | c2};
    return bits;
}

/* In [0, 1). */
LF_INLINE double lf_unit_interval(lf_word bits)
{
    return (double)(bits >> 11) * (1 / 9007199254740992.0);
}
