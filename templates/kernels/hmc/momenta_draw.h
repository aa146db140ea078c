/* The parts of h are in an orthonormal basis, so each is a Gaussian of variance 1. */
#include "math/philox.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_word site = lf_global_number(&a->g, t->x);
    lf_adjoint h;
    LF_ROLLED
    for (int i = 0; i < LF_ADJOINT_SIZE; i++) {
        /* The top bit keeps these counters apart from those of the kernel noise. */
        const lf_word counter = (lf_word)1 << 63 | (unsigned)(4 * i + t->role);
        const lf_random_bits bits = lf_philox((lf_word)get_seed(a), site, counter);
        const double radius = LF_DOUBLE_MATH(sqrt)(-2 * LF_DOUBLE_MATH(log)(1 - lf_unit_interval(bits.low)));
        const double angle = 2 * LF_PI * lf_unit_interval(bits.high);
        h.e[i] = lf_complex_of((lf_real)(radius * LF_DOUBLE_MATH(cos)(angle)),
                               (lf_real)(radius * LF_DOUBLE_MATH(sin)(angle)));
    }
    store_h(a, t->x, t->role, h);
}
