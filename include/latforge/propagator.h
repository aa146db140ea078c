/* A propagator is a set of spinors, one for each spin and colour of its source, colour fastest. These calls
 * make its sources and measure it. <latforge/io.h> has its files. */
#ifndef LATFORGE_PROPAGATOR_H
#define LATFORGE_PROPAGATOR_H

#include <latforge/kernel.h>

LF_BEGIN_DECLS

/* docs/hadrons.md defines them. */
typedef enum {
    LF_SOURCE_POINT,
    LF_SOURCE_CORNER_WALL,
    LF_SOURCE_WALL, /* exp(i p.x) on a time slice */
    LF_SOURCE_Z2,   /* that times noise, which all spins and colours share */
    LF_SOURCE_Z4,
    LF_SOURCE_GIVEN,     /* a copy of `field`. A field of one spin and colour is put in each in turn */
    LF_SOURCE_SEQUENTIAL /* exp(i p.x) Gamma times the propagator `field`, on a time slice */
} lf_source_shape;

typedef struct {
    size_t size;
    lf_source_shape shape;
    int ns;          /* default 1 */
    int position[4]; /* all but a point have only their time */
    /* As in lf_spinor_wuppertal(). */
    double smearing_alpha;
    int smearing_steps;
    uint64_t seed;
    int momentum[3]; /* p_k is 2 pi / L_k times this */
    int gamma;       /* the n of Gamma_n; for one spin, of Gamma_n x Gamma_n */
    bool two_link;   /* smear with lf_spinor_wuppertal_two_link() */
    const lf_field *field;
} lf_source_params;

/* Makes a double-precision set with a source for each spin and colour, on the lattice of `gauge`, whose links
 * only smearing reads. `params` may be NULL, for colour vectors at the origin. Collective. */
LF_API lf_status lf_propagator_sources(const lf_field *gauge, const lf_source_params *params,
                                       lf_field **sources);

/* The pion: correlator[t] adds |x|^2 over the slice that is t after `source_time`. `solutions` may hold
 * several propagators, as for several masses, of which `index` counts from 0. */
LF_API lf_status lf_propagator_correlator(const lf_field *solutions, int index, int source_time,
                                          double *correlator);

typedef struct {
    size_t size;
    int origin[4];         /* the source's position; a wall has 0 for x, y and z */
    const int *momenta;    /* x, y and z of each, in units of 2 pi / L */
    int momentum_count;    /* with 0 there is one, at rest */
    bool periodic_time;    /* that of the quarks; default antiperiodic */
    const lf_field *links; /* for the shifts of spin-taste operators */
} lf_hadron_params;

/* The correlators of the quark `a` and the antiquark `b`, which are one propagator each, and may be the same.
 * Nucleons have three of `a`. `channels` are names such as "meson_15_15", "nucleon_plus" or "rhox", which
 * docs/hadrons.md lists. `values` receives [channel][momentum][t] on every rank, with t counted from the
 * source. `params` may be NULL. Collective. */
LF_API lf_status lf_propagator_hadrons(const lf_field *a, const lf_field *b, const char *const *channels,
                                       int channel_count, const lf_hadron_params *params, lf_complex *values);

/* The solution for source spin and colour 0 at `count` sites, on every rank. `positions` has x, y, z, t for
 * each, and `values` receives [site][spin][colour]. */
LF_API lf_status lf_propagator_probe(const lf_field *solutions, int index, const int *positions, int count,
                                     lf_complex *values);

/* The m with C(t) / C(t + 1) = cosh m(t - T/2) / cosh m(t + 1 - T/2), or NaN if there is none. */
LF_API double lf_correlator_effective_mass(const double *correlator, int t, int nt);

/* For open boundaries, with a correlator in absolute time: the logarithm of the factor by which it falls
 * between t and t + 1, going away from the source. NaN if it does not fall, or reaches zero. */
LF_API double lf_correlator_log_mass(const double *correlator, int t, int nt, int source_time);

LF_END_DECLS
#endif
