/* Random components. Each is drawn in double precision from the seed, its site, its spin and colour, and the
 * field's place in a set, so storage and launch shape cannot change it. */
#include "math/philox.h"

enum { GAUSSIAN, UNIFORM, Z2, Z4 };

LF_RARE lf_complex draw(int distribution, lf_word seed, lf_word site, lf_word component)
{
    const lf_random_bits bits = lf_philox(seed, site, component);
    const double u = lf_unit_interval(bits.low), v = lf_unit_interval(bits.high);
    if (distribution == UNIFORM)
        return lf_complex_of((lf_real)u, (lf_real)v);
    if (distribution == GAUSSIAN) {
        const double radius = LF_DOUBLE_MATH(sqrt)(-LF_DOUBLE_MATH(log)(1 - u)), angle = 2 * LF_PI * v;
        return lf_complex_of((lf_real)(radius * LF_DOUBLE_MATH(cos)(angle)),
                             (lf_real)(radius * LF_DOUBLE_MATH(sin)(angle)));
    }
    const lf_real sign = u < 0.5 ? 1 : -1;
    return distribution == Z4 && v >= 0.5 ? lf_complex_of(0, sign) : lf_complex_of(sign, 0);
}

LF_INLINE void lf_compute(const lf_args *a, lf_site x, int chunk, lf_spinor *out, double *terms)
{
    (void)terms;
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++) {
        const int colour = chunk * LF_CHUNK + i % LF_CHUNK;
        const lf_word component = (lf_word)get_member(a) << 32 | (unsigned)(i / LF_CHUNK * LF_NC + colour);
        out->e[i] = colour < LF_NC ? draw((int)get_distribution(a), (lf_word)get_seed(a),
                                          lf_global_number(&a->g, x), component)
                                   : lf_complex_of(0, 0);
    }
}
