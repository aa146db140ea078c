/* Finds out whether a compiler, with its flags, keeps to IEEE arithmetic as it is written. Exact sums, the
 * checks for NaN and the promise of the same bits all rest on that. The library compiles this file as it
 * would a CPU kernel, and the Makefile as it would the library. */

/* What the compiler does wrong, to follow "it", or a null pointer. */
const char *lf_arithmetic_fault(void);

/* GCC states what it allows itself, whether or not it would do so below. */
#if defined(__GCC_IEC_559) && __GCC_IEC_559 == 0
#define GIVES_UP_IEEE 1
#elif defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#define GIVES_UP_IEEE 1
#else
#define GIVES_UP_IEEE 0
#endif

/* Passing through here hides a value from the optimiser. */
static double hidden(double x)
{
    volatile double stored = x;
    return stored;
}

static int has_bits(double x, unsigned long long wanted)
{
    volatile union {
        double number;
        unsigned long long bits;
    } stored = {x};
    return stored.bits == wanted;
}

/* GCC's vectoriser can fuse this pattern even when contraction is off. */
__attribute__((noinline)) static void multiply_complex(double *restrict z, const double *restrict a,
                                                       const double *restrict b)
{
    z[0] = a[0] * b[0] - a[1] * b[1];
    z[1] = a[0] * b[1] + a[1] * b[0];
}

static int fuses(void)
{
    /* The square of this number needs more bits than a double has. */
    const double x = hidden(1 + 0x1p-30), rounded_square = hidden(hidden(x) * hidden(x));
    const double a[2] = {hidden(x), hidden(x)}, b[2] = {hidden(x), hidden(x)};
    double z[2];
    multiply_complex(z, a, b);
    return hidden(hidden(x) * hidden(x) - rounded_square) != 0 || z[0] != 0;
}

const char *lf_arithmetic_fault(void)
{
    const double one = hidden(1), large = hidden(0x1p60), nan = hidden(0) / hidden(0);
    const double infinity = one / hidden(0);
    if (__FLT_EVAL_METHOD__ == 1 || __FLT_EVAL_METHOD__ == 2 || __FLT_EVAL_METHOD__ < 0)
        return "keeps more digits than a type has";
    if (!has_bits(hidden(0.1), 0x3fb999999999999a))
        return "rounds constants to single precision";
    if (hidden((one + large) - large) != 0 || hidden((one + 0x1p60) - 0x1p60) != 0)
        return "reorders sums";
    if (fuses())
        return "fuses products with sums";
    if (hidden(hidden(5) / 3) != hidden(hidden(5) / hidden(3)))
        return "divides by multiplying with a reciprocal";
    if (!__builtin_isnan(nan) || !__builtin_isinf(infinity))
        return "assumes that all numbers are finite";
    if (!has_bits(hidden(-one * hidden(0)) + 0.0, 0))
        return "ignores the sign of zero";
    if (!has_bits(hidden(0x1p-1022) / hidden(2), 1ULL << 51))
        return "flushes small numbers to zero";
    return GIVES_UP_IEEE ? "does not promise IEEE arithmetic" : 0;
}

#ifdef LF_PROBE_MAIN
#include <stdio.h>

int main(void)
{
    const char *fault = lf_arithmetic_fault();
    return fault && puts(fault) < 0;
}
#endif
