/* A CPU's arithmetic on a pack of sites, one in each lane of a vector. Every lane gets the bits that its site
 * would get alone. */
#include "target/types.h"

#if LF_PACK > 1

/* Terms can be wider than a register, but never cross a call. */
#pragma GCC diagnostic ignored "-Wpsabi"

#define LF_VECTOR(type) __attribute__((vector_size(LF_PACK * sizeof(type)))) type
typedef LF_VECTOR(lf_real) lf_value;
typedef LF_VECTOR(double) lf_term;
typedef LF_VECTOR(float) lf_singles;
typedef LF_VECTOR(unsigned) lf_bits;
typedef LF_VECTOR(int) lf_integers;
typedef __typeof__((lf_value){0} < 0) lf_mask;

#define LF_CONVERT(type, x) __builtin_convertvector(x, type)

/* A number in every lane, or a vector as it is. Subtracting zero, unlike adding it, keeps -0. */
#define LF_SPREAD(type, x) ((x) - (type){0})
#define LF_VALUE(x) LF_SPREAD(lf_value, (lf_real)1 * (x))

#define LF_MASKED(mask, x) ((mask) & (__typeof__(mask))(x))
#define LF_CHOOSE(type, condition, yes, no)                                                                  \
    ((type)(LF_MASKED(condition, LF_SPREAD(type, yes)) | LF_MASKED(~(condition), LF_SPREAD(type, no))))

/* The last arguments of AVX-512's functions ask for all lanes, and the current rounding. */
#if LF_ARITHMETIC_BITS == 64 && LF_PACK == 4
#define LF_PACKED_FMA __builtin_ia32_vfmaddpd256
#define LF_PACKED_FNMA __builtin_ia32_vfnmaddpd256
#define LF_PACKED_ROUND __builtin_ia32_cvtpd2dq256
#elif LF_ARITHMETIC_BITS == 64
#define LF_PACKED_FMA(a, b, c) __builtin_ia32_vfmaddpd512_mask(a, b, c, -1, 4)
#define LF_PACKED_FNMA(a, b, c) __builtin_ia32_vfnmaddpd512_mask(a, b, c, -1, 4)
#define LF_PACKED_ROUND(x) __builtin_ia32_cvtpd2dq512_mask(x, LF_SPREAD(lf_integers, 0), -1, 4)
#elif LF_PACK == 8
#define LF_PACKED_FMA __builtin_ia32_vfmaddps256
#define LF_PACKED_FNMA __builtin_ia32_vfnmaddps256
#define LF_PACKED_ROUND __builtin_ia32_cvtps2dq256
#else
#define LF_PACKED_FMA(a, b, c) __builtin_ia32_vfmaddps512_mask(a, b, c, -1, 4)
#define LF_PACKED_FNMA(a, b, c) __builtin_ia32_vfnmaddps512_mask(a, b, c, -1, 4)
#define LF_PACKED_ROUND(x) __builtin_ia32_cvtps2dq512_mask(x, LF_SPREAD(lf_integers, 0), -1, 4)
#endif

#if LF_ARITHMETIC_BITS == 64
#define lf_term_fma LF_PACKED_FMA
#else
/* The product of two singles is exact in double. */
#define lf_term_fma(a, b, c) ((a) * (b) + (c))
#endif

#define lf_fma(a, b, c) LF_PACKED_FMA(LF_VALUE(a), LF_VALUE(b), LF_VALUE(c))

/* GCC would keep the negation of a factor that is used again, in a register that cannot be spared. */
#if defined(__clang__)
#define lf_fnma(a, b, c) lf_fma(-(a), b, c)
#else
#define lf_fnma(a, b, c) LF_PACKED_FNMA(LF_VALUE(a), LF_VALUE(b), LF_VALUE(c))
#endif

#define lf_abs(x) ((lf_value)LF_MASKED(~(lf_mask)(-LF_VALUE(0)), x))

/* Lists of lanes for shuffles. LF_FOURS repeats a pattern for each four lanes. */
#define LF_SHUFFLE __builtin_shufflevector
#define LF_FOUR(i, j, k, l, n) (i) + (n), (j) + (n), (k) + (n), (l) + (n)
#if LF_PACK == 4
#define LF_FOURS(i, j, k, l) i, j, k, l
#elif LF_PACK == 8
#define LF_FOURS(i, j, k, l) i, j, k, l, LF_FOUR(i, j, k, l, 4)
#else
#define LF_FOURS(i, j, k, l)                                                                                 \
    i, j, k, l, LF_FOUR(i, j, k, l, 4), LF_FOUR(i, j, k, l, 8), LF_FOUR(i, j, k, l, 12)
#endif

/* Whether any lane is not zero. */
static inline __attribute__((always_inline, unused)) int lf_any_lane(lf_integers v)
{
#if LF_PACK == 4
    typedef long long bits __attribute__((vector_size(16)));
    return !__builtin_ia32_ptestz128((bits)v, (bits)v);
#else
    typedef long long bits __attribute__((vector_size(32)));
    const bits both =
        (bits)(LF_SHUFFLE(v, v, 0, 1, 2, 3, 4, 5, 6, 7) |
               LF_SHUFFLE(v, v, LF_FOUR(0, 1, 2, 3, LF_PACK - 8), LF_FOUR(4, 5, 6, 7, LF_PACK - 8)));
    return !__builtin_ia32_ptestz256(both, both);
#endif
}

#endif
