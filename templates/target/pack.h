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

#if LF_ARITHMETIC_BITS == 64
#define LF_PACKED_FMA __builtin_ia32_vfmaddpd256
#define LF_PACKED_ROUND __builtin_ia32_cvtpd2dq256
#define lf_term_fma LF_PACKED_FMA
#else
#define LF_PACKED_FMA __builtin_ia32_vfmaddps256
#define LF_PACKED_ROUND __builtin_ia32_cvtps2dq256
/* The product of two singles is exact in double. */
#define lf_term_fma(a, b, c) ((a) * (b) + (c))
#endif

#define lf_fma(a, b, c) LF_PACKED_FMA(LF_VALUE(a), LF_VALUE(b), LF_VALUE(c))

#define lf_abs(x) ((lf_value)LF_MASKED(~(lf_mask)(-LF_VALUE(0)), x))

#endif
