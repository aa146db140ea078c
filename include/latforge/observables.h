/* Gauge-invariant measurements of links, and products of links along paths. docs/flow.md has the definitions.
 *
 * A path is a string with a letter for each step: x, y, z or t for one forwards, and X, Y, Z or T for one
 * backwards. So "xyXY" is a plaquette. All calls are collective. */
#ifndef LATFORGE_OBSERVABLES_H
#define LATFORGE_OBSERVABLES_H

#include <latforge/field.h>

LF_BEGIN_DECLS

typedef struct {
    size_t size;
    double plaquette, plaquette_spatial, plaquette_temporal, link_trace; /* means of Re Tr / Nc */
    double energy_plaquette, energy_clover;                              /* means over the sites */
    double charge;       /* the topological charge, from the clover's field strength */
    lf_complex polyakov; /* the mean of Tr / Nc, with no sign at the boundary */
} lf_observables;

/* Measures them all in double precision. The caller sets the size of `observables`. */
LF_API lf_status lf_links_observe(const lf_field *links, lf_observables *observables);

/* The mean over the sites of Tr / Nc of the links along a closed path of any length, which may wind round the
 * lattice. A path that is not closed is LF_ERR_ARGUMENT. */
LF_API lf_status lf_links_path_trace(const lf_field *links, const char *path, lf_complex *trace);

/* Sets the LF_MATRICES `out` to the sum of `weights` times the products along `count` paths from each site,
 * in one pass. With the rest of each loop through a link as the paths, that is the staple sum of a gauge
 * action. They need not be closed, but must stay within two sites of their start along each axis. */
LF_API lf_status lf_links_path_sum(lf_field *out, const lf_field *links, const char *const *paths,
                                   const double *weights, int count);

LF_END_DECLS
#endif
