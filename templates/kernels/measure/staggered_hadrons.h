/* A meson has w = s(x) Tr[G_a G_b^+], where s has a factor (-1)^x_mu for each bit mu of the channel's
 * "signs". The nucleon has w = s(x) det G_a. */
#include "operators/plane_waves.h"

LF_INLINE lf_complex density(const lf_args *a, lf_site x)
{
    if (LF_OPTION_NUCLEON)
        return lf_determinant(colours_quark(a, x, 0, 0));
    lf_complex w = lf_complex_of(0, 0);
    for (int source = 0; source < LF_NC; source++)
        for (int sink = 0; sink < LF_NC; sink++)
            w = lf_times_add(element_quark(a, x, source, sink),
                             lf_conj(element_antiquark(a, x, source, sink)), w);
    return w;
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_complex w = density(a, t->x);
    const wave_place place = wave_place_of(a, t->x);
    LF_ROLLED
    for (int channel = 0; channel < (int)get_channels(a); channel++) {
        int is_odd = 0;
        LF_UNROLL_ALWAYS
        for (int mu = 0; mu < 4; mu++)
            is_odd ^= (int)get_signs(a, channel) >> mu & t->x.at[mu] & 1;
        project(a, t, place, channel, is_odd ? lf_negate(w) : w);
    }
}
