/* out(x) = f(x) in(x) in the chosen spins and colours, and 0 in the others. f is the product of a factor for
 * each axis. Without a field, `in` is the same number in all components: 1, or noise. */
#include "math/philox.h"

enum { Z2 = 1, Z4 };

LF_INLINE lf_complex noise_at(const lf_args *a, lf_site x)
{
    const lf_random_bits bits = lf_philox((lf_word)get_seed(a), lf_global_number(&a->g, x), 0);
    const lf_real sign = get_noise(a) >= Z2 && bits.low >> 63 ? -1 : 1;
    return get_noise(a) == Z4 && bits.high >> 63 ? lf_complex_of(0, sign) : lf_complex_of(sign, 0);
}

LF_INLINE void lf_compute(const lf_args *a, lf_site x, int chunk, lf_spinor *out, double *terms)
{
    (void)terms;
    lf_complex f = LF_OPTION_FIELD ? lf_complex_of(1, 0) : noise_at(a, x);
    LF_UNROLL_ALWAYS
    for (int mu = 0; mu < 4; mu++)
        f = lf_times(get_factors(a, mu, lf_global_coordinate(&a->g, x, mu) % (int)get_period(a)), f);
    const lf_spinor in = LF_OPTION_FIELD ? load_in(a, x, chunk) : lf_spinor_zero();
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++) {
        const int spin = i / LF_CHUNK, colour = chunk * LF_CHUNK + i % LF_CHUNK;
        const int is_chosen = (get_spin(a) < 0 || spin == get_spin(a)) &&
                              (get_colour(a) < 0 ? colour < LF_NC : colour == get_colour(a));
        out->e[i] = !is_chosen ? lf_complex_of(0, 0) : LF_OPTION_FIELD ? lf_times(f, in.e[i]) : f;
    }
}
