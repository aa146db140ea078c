/* A propagator is a set of spinors, one for each spin and colour of its source, colour fastest. These calls
 * make its sources and measure it. <latforge/io.h> has its files. */
#ifndef LATFORGE_PROPAGATOR_H
#define LATFORGE_PROPAGATOR_H

#include <latforge/kernel.h>

LF_BEGIN_DECLS

typedef enum { LF_SOURCE_POINT, LF_SOURCE_CORNER_WALL } lf_source_shape;

typedef struct {
    size_t size;
    lf_source_shape shape;
    int ns;          /* default 1 */
    int position[4]; /* a wall has only its time */
    /* As in lf_spinor_wuppertal(). */
    double smearing_alpha;
    int smearing_steps;
} lf_source_params;

/* Makes a double-precision set with a source for each spin and colour, on the lattice of `gauge`, whose links
 * only smearing reads. `params` may be NULL, for colour vectors at the origin. Collective. */
LF_API lf_status lf_propagator_sources(const lf_field *gauge, const lf_source_params *params,
                                       lf_field **sources);

/* The pion: correlator[t] adds |x|^2 over the slice that is t after `source_time`. `solutions` may hold
 * several propagators, as for several masses, of which `index` counts from 0. */
LF_API lf_status lf_propagator_correlator(const lf_field *solutions, int index, int source_time,
                                          double *correlator);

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
