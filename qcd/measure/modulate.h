/* Functions of the site that are a product of one factor for each axis: walls, plane waves and signs. */
#ifndef LF_QCD_MEASURE_MODULATE_H
#define LF_QCD_MEASURE_MODULATE_H

#include "runtime/field/field.h"

enum { LF_EVERY = -1 };

/* scale exp(i p.x) (-1)^(signs.x) on the chosen slices, spins and colours, and 0 elsewhere. */
typedef struct {
    int t, spin, colour; /* or LF_EVERY */
    int momentum[3];     /* p_k is 2 pi / L_k times this */
    int signs;           /* bit mu: it alternates along that axis */
    double scale;
    enum { LF_NO_NOISE, LF_Z2_NOISE, LF_Z4_NOISE } noise;
    uint64_t seed;
} lf_modulation;

/* The constant 1. */
static inline lf_modulation lf_no_modulation(void)
{
    return (lf_modulation){LF_EVERY, LF_EVERY, LF_EVERY, .scale = 1};
}

/* exp(2 pi i n steps / extent) */
lf_complex lf_plane_wave(int64_t n, int steps, int extent);

/* out = m in, for each member of a set. `out` may be `in`. If `in` is NULL, it is taken as 1, or as one
 * random number for each site. Collective. */
lf_status lf_spinor_modulate(lf_field *out, const lf_modulation *m, const lf_field *in);

/* The axes along which the sign of Gamma_spin x Gamma_taste alternates, with MILC's phases. */
int lf_spin_taste_signs(int spin, int taste);

#endif
