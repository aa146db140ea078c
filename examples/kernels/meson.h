/* The sixteen mesons with the same G = Gamma_n at both ends, at several momenta p:
 *
 *     c[n][p](t) = -sum_x exp(-i p.(x - x0)) Tr[G S_a (gamma_4 G^+ gamma_4) gamma_5 S_b^+ gamma_5] */
#include "math/spin.h"
#include "math/wave.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_dirac g4 = lf_dirac_gamma(basis_quark, 3), g5 = lf_dirac_gamma(basis_quark, 4);
    lf_complex w[16] = {{0, 0}};
    LF_ROLLED
    for (int c = 0; c < LF_NC * LF_NC; c++) {
        const lf_spin_matrix forward = spins_quark(a, t->x, c / LF_NC, c % LF_NC),
                             back = lf_spin_dagger(spins_antiquark(a, t->x, c / LF_NC, c % LF_NC));
        LF_UNROLL
        for (int n = 0; n < 16; n++) {
            const lf_dirac g = lf_dirac_numbered(basis_quark, n), sink = lf_dirac_times(g5, g);
            const lf_dirac bar = lf_dirac_times(g4, lf_dirac_times(lf_dirac_dagger(g), g4));
            w[n] = lf_spin_trace_add(lf_spin_between(sink, forward, lf_dirac_times(bar, g5)), back, w[n]);
        }
    }
    for (int k = 0; k < get_momenta(a); k++) {
        double angle = 0;
        for (int mu = 0; mu < 3; mu++)
            angle += lf_wave_angle(&a->g, t->x, mu, get_p(a, k, mu), get_origin(a, mu));
        const lf_complex phase = lf_negate(lf_phase(-angle));
        for (int n = 0; n < 16; n++) {
            const lf_complex term = lf_times(phase, w[n]);
            add_c(a, t, n, k, term.re, term.im);
        }
    }
}
