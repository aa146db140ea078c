/* The numbers that a kernel computes with. */

#if LF_ARITHMETIC_BITS == 64
typedef double lf_real;
#else
typedef float lf_real;
#endif
typedef unsigned long long lf_word;

/* The sites that one run of the body works on: a SIMD register's worth where docs/cpu.md says so. */
#if LF_PACKABLE && !defined(__CUDACC__) && defined(__AVX2__) && defined(__FMA__) &&                          \
    (__GNUC__ >= 12 || __clang_major__ >= 10)
/* Sixteen lanes would not fit interleaved fields, and a stencil gathers them more slowly than twice eight. */
#if defined(__AVX512F__) && !LF_HAS_INTERLEAVED && (LF_ARITHMETIC_BITS == 64 || !LF_STENCIL)
#define LF_PACK (512 / LF_ARITHMETIC_BITS)
#else
#define LF_PACK (256 / LF_ARITHMETIC_BITS)
#endif
#else
#define LF_PACK 1

/* Numbers that differ from site to site. target/pack.h makes them vectors, and leaves lf_real as it is. */
typedef lf_real lf_value;
typedef double lf_term;
typedef float lf_singles;
typedef unsigned lf_bits;
typedef int lf_integers;

#define LF_CONVERT(type, x) ((type)(x))
#define LF_CHOOSE(type, condition, yes, no) ((condition) ? (yes) : (no))
#define LF_SPREAD(type, x) (x)
#endif
