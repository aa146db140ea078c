/* The words and operations that differ between the GPU and the CPU. */

#if LF_ARITHMETIC_BITS == 64
typedef double lf_real;
#else
typedef float lf_real;
#endif
typedef unsigned long long lf_word;

#ifdef __CUDACC__

#define LF_INLINE __device__ __forceinline__
#define LF_EXPORT __device__
#define LF_RARE __device__ __noinline__
#define LF_MATH(name) name
#define LF_DOUBLE_MATH(name) name
#define LF_UNROLL_ALWAYS _Pragma("unroll")
/* Unrolling keeps a site in registers. Past some size it cannot, and only costs compile time. */
#if LF_RECORD_REALS <= 128
#define LF_UNROLL _Pragma("unroll")
#define LF_UNROLL_AXES _Pragma("unroll")
#else
#define LF_UNROLL _Pragma("unroll 1")
#define LF_UNROLL_AXES _Pragma("unroll 1")
#endif

typedef uint4 lf_bytes16;
typedef uint2 lf_bytes8;

/* A streamed read is the first to leave the caches, which keeps them for data that is read again. */
#define LF_READ(to, type, from, streamed)                                                                    \
    ((to) = (streamed) ? __ldcs((const type *)(from)) : *(const type *)(from))
#define LF_WRITE(to, type, from) (*(type *)(to) = (from))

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

LF_INLINE int lf_nearest_integer(lf_real x)
{
    return LF_ARITHMETIC_BITS == 64 ? __double2int_rn(x) : __float2int_rn(x);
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

LF_INLINE void lf_atomic_add(lf_word *to, lf_word value)
{
    atomicAdd(to, value);
}

LF_INLINE void lf_atomic_max(lf_word *to, lf_word value)
{
    atomicMax(to, value);
}

#else

#define LF_INLINE static inline __attribute__((always_inline, unused))
#define LF_EXPORT
#define LF_RARE static __attribute__((noinline, unused))
#define LF_DOUBLE_MATH(name) __builtin_##name
#if LF_ARITHMETIC_BITS == 64
#define LF_MATH(name) __builtin_##name
#else
#define LF_MATH(name) __builtin_##name##f
#endif
#if LF_RECORD_REALS <= 24 && !defined(__clang__)
#define LF_UNROLL _Pragma("GCC unroll 24")
#else
#define LF_UNROLL
#endif
#define LF_UNROLL_AXES
#define LF_UNROLL_ALWAYS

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

LF_INLINE lf_real lf_max(lf_real a, lf_real b)
{
    return a > b || a != a ? a : b;
}

LF_INLINE int lf_nearest_integer(lf_real x)
{
    return (int)LF_MATH(lrint)(x);
}

LF_INLINE double lf_double_from_bits(lf_word bits)
{
    double x;
    __builtin_memcpy(&x, &bits, sizeof x);
    return x;
}

LF_INLINE lf_real lf_reciprocal(lf_real x)
{
    return 1 / x;
}

LF_INLINE void lf_atomic_add(lf_word *to, lf_word value)
{
    __atomic_fetch_add(to, value, __ATOMIC_RELAXED);
}

LF_INLINE void lf_atomic_max(lf_word *to, lf_word value)
{
    lf_word seen = __atomic_load_n(to, __ATOMIC_RELAXED);
    while (seen < value &&
           !__atomic_compare_exchange_n(to, &seen, value, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

#endif

/* Contraction is off on both targets, so these are the only fused multiply-adds. */
#define lf_fma LF_MATH(fma)
#define lf_abs LF_MATH(fabs)
#define lf_sqrt LF_MATH(sqrt)
#define lf_cos LF_MATH(cos)
#define lf_acos LF_MATH(acos)
