/* target.h on a CPU. */
#include "target/pack.h"

#ifndef __CUDACC__

#define LF_INLINE static inline __attribute__((always_inline, unused))
#define LF_TABLE static const
#define LF_EXPORT
#define LF_C_LINKAGE
#define LF_ANYWHERE static inline __attribute__((unused))
#define LF_RARE static __attribute__((noinline, unused))
#define LF_DOUBLE_MATH(name) __builtin_##name
#if LF_ARITHMETIC_BITS == 64
#define LF_MATH(name) __builtin_##name
#else
#define LF_MATH(name) __builtin_##name##f
#endif
#if LF_RECORD_REALS <= 24 && defined(__OPTIMIZE__) && !defined(__clang__)
#define LF_UNROLL _Pragma("GCC unroll 24")
#else
#define LF_UNROLL
#endif
#define LF_UNROLL_AXES
#define LF_ROLLED
#define LF_UNROLL_ON_GPU
#if LF_PACK > 1
#define LF_UNROLL_ALWAYS LF_UNROLL
#else
#define LF_UNROLL_ALWAYS
#endif

typedef struct {
    lf_word half[2];
} lf_bytes16;
typedef lf_word lf_bytes8;

#define LF_READ(to, type, from, streamed) ((void)(streamed), __builtin_memcpy(&(to), from, sizeof(type)))
#define LF_WRITE(to, type, from) __builtin_memcpy(to, &(from), sizeof(type))

LF_INLINE lf_word lf_double_bits(double x)
{
    lf_word bits;
    __builtin_memcpy(&bits, &x, sizeof bits);
    return bits;
}

LF_INLINE lf_value lf_max(lf_value a, lf_value b)
{
    return LF_CHOOSE(lf_value, (a > b) | (a != a), a, b);
}

LF_INLINE lf_value lf_saturate(lf_value x)
{
    return LF_CHOOSE(lf_value, x > 1, 1, LF_CHOOSE(lf_value, x >= -1, x, -1));
}

LF_INLINE int lf_nearest_integer(lf_real x)
{
    return (int)LF_MATH(lrint)(x);
}

/* A CPU prefetches by itself. */
LF_INLINE void lf_prefetch(const char *address)
{
    (void)address;
}

LF_INLINE lf_value lf_half_of(lf_bits word, int is_high)
{
    return LF_CONVERT(lf_value, (lf_integers)(word << (is_high ? 0 : 16)) >> 16);
}

LF_INLINE lf_value lf_halves_sum(lf_bits word, int is_high, int sign, lf_bits other, int other_is_high)
{
    return lf_half_of(word, is_high) + (lf_real)sign * lf_half_of(other, other_is_high);
}

LF_INLINE lf_value lf_half_times(lf_bits word, int is_high, lf_value step)
{
    return lf_half_of(word, is_high) * step;
}

LF_INLINE double lf_double_from_bits(lf_word bits)
{
    double x;
    __builtin_memcpy(&x, &bits, sizeof x);
    return x;
}

LF_INLINE lf_value lf_reciprocal(lf_value x)
{
    return 1 / x;
}

#define LF_HAS_SHUFFLES 0
#define lf_from_lane(value, lane) (value)

LF_INLINE void lf_atomic_add(lf_word *to, lf_word value)
{
    __atomic_fetch_add(to, value, __ATOMIC_RELAXED);
}

/* A unit's threads run one after another. */
LF_INLINE void lf_shared_add(lf_real *to, lf_real value)
{
    *to += value;
}

LF_INLINE void lf_atomic_max(lf_word *to, lf_word value)
{
    lf_word seen = __atomic_load_n(to, __ATOMIC_RELAXED);
    while (seen < value &&
           !__atomic_compare_exchange_n(to, &seen, value, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

#endif
