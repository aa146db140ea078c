/* target.h on a GPU. */
#include "target/types.h"

#ifdef __CUDACC__

#define LF_INLINE static __device__ __forceinline__ __attribute__((unused))
#define LF_TABLE static __device__ const
#define LF_EXPORT __device__
#define LF_C_LINKAGE extern "C"
#define LF_ANYWHERE static __host__ __device__ inline __attribute__((unused))
#define LF_RARE static __device__ __noinline__ __attribute__((unused))
#define LF_MATH(name) name
#define LF_DOUBLE_MATH(name) name
#define LF_UNROLL_ALWAYS _Pragma("unroll")
/* For a long body. On a CPU its copies would gain nothing, and take most of the time to compile. */
#define LF_UNROLL_ON_GPU _Pragma("unroll")
/* Unrolling keeps a site in registers. Past some size it cannot, and only costs compile time. */
#if LF_RECORD_REALS <= 128
#define LF_UNROLL _Pragma("unroll")
#define LF_UNROLL_AXES _Pragma("unroll")
#else
#define LF_UNROLL _Pragma("unroll 1")
#define LF_UNROLL_AXES _Pragma("unroll 1")
#endif

/* For a long body, whose copies would not fit the instruction cache. */
#define LF_ROLLED _Pragma("unroll 1")

typedef uint4 lf_bytes16;
typedef uint2 lf_bytes8;

/* A streamed read is the first to leave the caches, which keeps them for data that is read again. */
#define LF_READ(to, type, from, streamed)                                                                    \
    ((to) = (streamed) ? __ldcs((const type *)(from)) : *(const type *)(from))
#define LF_WRITE(to, type, from) (*(type *)(to) = (from))

/* Starts bringing memory into the second-level cache. It takes no register, and changes no result. */
LF_INLINE void lf_prefetch(const char *address)
{
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

LF_INLINE lf_word lf_double_bits(double x)
{
    return (lf_word)__double_as_longlong(x);
}

/* The larger of the two, or NaN if either is. */
LF_INLINE lf_real lf_max(lf_real a, lf_real b)
{
#if LF_ARITHMETIC_BITS == 32 && __CUDA_ARCH__ >= 800
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
#else
    return a > b || a != a ? a : b;
#endif
}

/* The nearest number from -1 to 1, and -1 for NaN. */
LF_INLINE lf_real lf_saturate(lf_real x)
{
    return LF_MATH(fmin)(LF_MATH(fmax)(x, (lf_real)-1), (lf_real)1);
}

LF_INLINE int lf_nearest_integer(lf_real x)
{
    return LF_ARITHMETIC_BITS == 64 ? __double2int_rn(x) : __float2int_rn(x);
}

/* One of a word's two 16-bit integers, added into the last bits of 1.5 * 2^23. That is two instructions, but
 * spares the slow unit that converts. */
LF_INLINE lf_real lf_half_of(unsigned word, int is_high)
{
    int sum;
    asm("dp2a.lo.s32.s32 %0, %1, %2, 0x4b400000;" : "=r"(sum) : "r"(word), "r"(is_high ? 256 : 1));
    return __int_as_float(sum) - 12582912.0f;
}

/* One such integer plus or minus one of another word, in three instructions. */
LF_INLINE lf_real lf_halves_sum(unsigned word, int is_high, int sign, unsigned other, int other_is_high)
{
    int sum;
    asm("dp2a.lo.s32.s32 %0, %1, %2, 0x4b400000;" : "=r"(sum) : "r"(word), "r"(is_high ? 256 : 1));
    asm("dp2a.lo.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(other), "r"((sign & 255) << 8 * other_is_high));
    return __int_as_float(sum) - 12582912.0f;
}

/* One such integer times `step`, to a hundredth of the step, also in two instructions. It goes into the
 * leading bits of 3, so that one multiply-add can scale it and take the 3 away. */
LF_INLINE lf_real lf_half_times(unsigned word, int is_high, lf_real step)
{
    const lf_real one = 32768 * step;
    int sum;
    asm("dp2a.lo.s32.u32 %0, %1, %2, 0x40400000;" : "=r"(sum) : "r"(word), "r"(is_high ? 128 << 8 : 128));
    return LF_MATH(fma)((lf_real)__int_as_float(sum), one, -3 * one);
}

LF_INLINE double lf_double_from_bits(lf_word bits)
{
    return __longlong_as_double((long long)bits);
}

/* 1/x to an ulp or two, for x of order one: a full division would add a branch to a stencil. */
LF_INLINE lf_real lf_reciprocal(lf_real x)
{
    lf_real r;
#if LF_ARITHMETIC_BITS == 64
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    const double miss = fma(-x, r, 1.0);
    r = fma(r, fma(miss, miss, miss), r);
#else
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
#endif
    return r;
}

/* Another lane's value, where the whole tile calls this together. Only a shortcut, as a CPU lacks it. */
#define LF_HAS_SHUFFLES 1
#define lf_from_lane(value, lane) __shfl_sync(~0u, value, lane)

LF_INLINE void lf_atomic_add(lf_word *to, lf_word value)
{
    atomicAdd(to, value);
}

/* To a real in a unit's shared memory. */
LF_INLINE void lf_shared_add(lf_real *to, lf_real value)
{
    atomicAdd(to, value);
}

LF_INLINE void lf_atomic_max(lf_word *to, lf_word value)
{
    atomicMax(to, value);
}

#endif
