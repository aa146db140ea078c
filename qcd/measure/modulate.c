#include "qcd/measure/modulate.h"

#include "launchers.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"
#include "runtime/field/layout.h"

#include <math.h>

lf_complex lf_plane_wave(int64_t n, int steps, int extent)
{
    const double angle = 2 * M_PI * (double)(n * steps % extent) / extent;
    return (lf_complex){cos(angle), sin(angle)};
}

static lf_complex factor(const lf_modulation *m, int mu, int at, int extent)
{
    const double sign = m->signs >> mu & at & 1 ? -1 : 1;
    if (mu == 3)
        return (lf_complex){m->t == LF_EVERY || m->t == at ? sign * m->scale : 0, 0};
    const lf_complex wave = lf_plane_wave(m->momentum[mu], at, extent);
    return (lf_complex){sign * wave.re, sign * wave.im};
}

lf_status lf_spinor_modulate(lf_field *out, const lf_modulation *m, const lf_field *in)
{
    lf_frame frame = lf_enter_locally(out->owned.context);
    const int *dims = out->lattice->shape.dims;
    int period = 0;
    for (int mu = 0; mu < 4; mu++)
        period = dims[mu] > period ? dims[mu] : period;
    lf_complex *factors;
    LF_STEP(LF_BORROW(out->owned.context, factors, 4 * (size_t)period));
    for (int mu = 0; mu < 4; mu++)
        for (int at = 0; at < dims[mu]; at++)
            factors[mu * period + at] = factor(m, mu, at, dims[mu]);
    for (int i = 0; i < out->params.count; i++) {
        const lf_field to = lf_field_member(out, i), from = in ? lf_field_member(in, i) : to;
        const lf_modulate_args args = {.out = &to,
                                       .in = in ? &from : NULL,
                                       .period = period,
                                       .factors = factors,
                                       .spin = m->spin,
                                       .colour = m->colour,
                                       .noise = m->noise,
                                       .seed = (int64_t)m->seed,
                                       .with.field = in};
        LF_STEP(lf_launch_modulate(&args, lf_on(out->params.parity)));
    }
    return lf_leave(&frame, LF_OK);
}

/* The sign is that of Tr[W(x)^+ Gamma_spin W(x + shift) Gamma_taste^+], where W(x) = gamma_4^t gamma_1^x
 * gamma_2^y gamma_3^z gives MILC's phases. A step along mu takes one more gamma_mu past the others of
 * Gamma_spin, and past those of the shift that come earlier in W. */
int lf_spin_taste_signs(int spin, int taste)
{
    static const int earlier[4] = {8, 8 | 1, 8 | 1 | 2, 0};
    int signs = 0;
    for (int mu = 0; mu < 4; mu++)
        signs |= __builtin_parity((unsigned)((spin & ~(1 << mu)) ^ ((spin ^ taste) & earlier[mu]))) << mu;
    return signs;
}
