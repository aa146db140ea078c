/* With B = gamma_1 gamma_3, and primes at the source,
 *
 *     N = sum_cc' S^cc' (Tr X + X),    X = eps_abc eps_a'b'c' (B S^bb' B^T)^T S^aa'
 *
 * Channel 0 has w = Tr[(1 + gamma_4) N] / 2, and channel 1 the other parity. */
#include "math/spin.h"
#include "operators/plane_waves.h"

/* X for the colours c and c'. B^T is -B. */
LF_INLINE lf_spin_matrix diquark(const lf_args *a, lf_site x, int sink, int source)
{
    const lf_dirac b = lf_dirac_numbered(basis_quark, 5);
    lf_spin_matrix sum = {{{0, 0}}};
    LF_ROLLED
    for (int term = 0; term < 4; term++) {
        const int odd = term / 2, odd_source = term % 2;
        const lf_spin_matrix d = spins_quark(a, x, (sink + 2 - odd) % 3, (source + 2 - odd_source) % 3);
        const lf_spin_matrix u = spins_quark(a, x, (sink + 1 + odd) % 3, (source + 1 + odd_source) % 3);
        const lf_spin_matrix product = lf_spin_times(lf_spin_between(b, lf_spin_transpose(d), b), u);
        LF_UNROLL_ALWAYS
        for (int i = 0; i < 16; i++)
            sum.e[i] = lf_axpy(odd == odd_source ? -1 : 1, product.e[i], sum.e[i]);
    }
    return sum;
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_dirac g4 = lf_dirac_gamma(basis_quark, 3), one = lf_dirac_numbered(basis_quark, 0);
    lf_complex plain = lf_complex_of(0, 0), with_g4 = plain;
    LF_ROLLED
    for (int colours = 0; colours < 9; colours++) {
        lf_spin_matrix x = diquark(a, t->x, colours % 3, colours / 3);
        const lf_complex trace = lf_spin_trace(x);
        LF_UNROLL_ALWAYS
        for (int i = 0; i < 16; i += 5)
            x.e[i] = lf_axpy(1, trace, x.e[i]);
        const lf_spin_matrix s = spins_quark(a, t->x, colours % 3, colours / 3);
        plain = lf_spin_trace_add(s, x, plain);
        with_g4 = lf_spin_trace_add(lf_spin_between(g4, s, one), x, with_g4);
    }
    const wave_place place = wave_place_of(a, t->x);
    LF_ROLLED
    for (int channel = 0; channel < 2; channel++)
        project(a, t, place, channel, lf_scale((lf_real)0.5, lf_axpy(channel ? -1 : 1, with_g4, plain)));
}
