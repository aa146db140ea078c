/* w = -Tr[L S_a R S_b^+],  L = gamma_5 Gamma_i,  R = gamma_4 Gamma_j^+ gamma_4 gamma_5
 *
 * Row r of a product of gamma matrices has its one element in column r ^ flip. So the 256 channels fall into
 * 16 classes by the flips of L and R, and all of one class add up the same 16 sums over colours. A site has a
 * thread for each flip of L. */
#include "math/spin.h"
#include "operators/plane_waves.h"

LF_INLINE lf_dirac at_sink(const lf_args *a, int channel)
{
    return lf_dirac_times(lf_dirac_gamma(basis_quark, 4),
                          lf_dirac_numbered(basis_quark, (int)get_gammas(a, channel, 0)));
}

LF_INLINE lf_dirac at_source(const lf_args *a, int channel)
{
    const lf_dirac g4 = lf_dirac_gamma(basis_quark, 3), g5 = lf_dirac_gamma(basis_quark, 4);
    const lf_dirac g = lf_dirac_numbered(basis_quark, (int)get_gammas(a, channel, 1));
    return lf_dirac_times(lf_dirac_times(g4, lf_dirac_dagger(g)), lf_dirac_times(g4, g5));
}

/* Element (r, c) is the sum over colours of S_a(r, c) S_b(r ^ left, c ^ right)^*. */
LF_INLINE lf_spin_matrix colour_sums(const lf_args *a, lf_site x, int left, int right)
{
    lf_spin_matrix sums = {{{0, 0}}};
    LF_ROLLED
    for (int colours = 0; colours < LF_NC * LF_NC; colours++) {
        const int sink = colours % LF_NC, source = colours / LF_NC;
        const lf_spin_matrix forward = spins_quark(a, x, sink, source);
        LF_UNROLL_ALWAYS
        for (int i = 0; i < 16; i++) {
            const lf_complex back =
                element_antiquark(a, x, (i % 4 ^ right) * LF_NC + source, (i / 4 ^ left) * LF_NC + sink);
            sums.e[i] = lf_times_add(forward.e[i], lf_conj(back), sums.e[i]);
        }
    }
    return sums;
}

LF_INLINE lf_complex density(lf_dirac left, const lf_spin_matrix *sums, lf_dirac right)
{
    lf_complex w = lf_complex_of(0, 0);
    LF_UNROLL_ALWAYS
    for (int i = 0; i < 16; i++)
        w = lf_axpy(-1, lf_dirac_scale(left, i / 4 ^ left.flip, lf_dirac_scale(right, i % 4, sums->e[i])), w);
    return w;
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const wave_place place = wave_place_of(a, t->x);
    LF_ROLLED
    for (int flip = 0; flip < 4; flip++) {
        lf_spin_matrix sums = {{{0, 0}}};
        int has_sums = 0;
        LF_ROLLED
        for (int channel = 0; channel < (int)get_channels(a); channel++) {
            const lf_dirac left = at_sink(a, channel), right = at_source(a, channel);
            if (left.flip != t->role || right.flip != flip)
                continue;
            if (!has_sums)
                sums = colour_sums(a, t->x, t->role, flip);
            has_sums = 1;
            project(a, t, place, channel, density(left, &sums, right));
        }
    }
}
