/* Measurements, projections and boundaries of link fields. All are collective. */
#ifndef LATFORGE_LINKS_H
#define LATFORGE_LINKS_H

#include <latforge/field.h>

LF_BEGIN_DECLS

/* The means of Re Tr P / Nc over all plaquettes P, over the spatial ones and over the temporal ones. Unit
 * links give 1. Any of the three may be NULL. */
LF_API lf_status lf_links_plaquette(const lf_field *links, double *mean, double *spatial, double *temporal);

/* Means over links of Re Tr U / Nc, Tr(U U^+) / Nc and Re (det U)^2. Any of the three may be NULL. */
LF_API lf_status lf_links_means(const lf_field *links, double *trace, double *norm, double *det2);

/* docs/flow.md has the definitions. */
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
 * lattice. A path has a letter for each step: x, y, z or t for one forwards, and X, Y, Z or T for one
 * backwards. So "xyXY" is a plaquette. One that is not closed is LF_ERR_ARGUMENT. */
LF_API lf_status lf_links_path_trace(const lf_field *links, const char *path, lf_complex *trace);

/* Sets the LF_MATRICES `out` to the sum of `weights` times the products along `count` paths from each site,
 * in one pass. With the rest of each loop through a link as the paths, that is the staple sum of a gauge
 * action. They need not be closed, but must stay within two sites of their start along each axis. */
LF_API lf_status lf_links_path_sum(lf_field *out, const lf_field *links, const char *const *paths,
                                   const double *weights, int count);

/* Sets links or matrices to the identity. They forget any file that they were read from. */
LF_API lf_status lf_links_unit(lf_field *links);

/* Projects links or matrices onto SU(Nc) by Gram-Schmidt on their rows, in place. A compressed field keeps
 * its scale. `change` may be NULL; it receives the most that an element moved. Links with dependent or
 * non-finite rows stay as they are and give LF_ERR_NUMERIC. An open boundary, where exactly the last slice's
 * time links are zero, is no error. */
LF_API lf_status lf_links_reunitarise(lf_field *links, double *change);

/* A `change` above this is far beyond the rounding of a file in single precision. */
#define LF_SUSPECT_CHANGE 1e-4

/* Reunitarises links that are in SU(Nc) but for rounding, such as those of a file, and puts them in `out`,
 * which may be `in`. If an element would move by more than LF_SUSPECT_CHANGE, the links were never in SU(Nc),
 * as after smearing or with a U(1) phase: the call then gives LF_ERR_NUMERIC and leaves `out` as it was. The
 * limit is 1e-3 if `in` is in half precision, and 0.1 in quarter. An open boundary is kept. It needs memory
 * for a copy in double precision. */
LF_API lf_status lf_links_remove_rounding(lf_field *out, const lf_field *in);

/* out = in (in^+ in)^(-1/2), the nearest matrix in U(Nc), in double precision. `out` may be `in`.
 * `by_svd` may be NULL; it counts the links that took the SVD rather than the closed form for Nc 3. */
LF_API lf_status lf_links_project(lf_field *out, const lf_field *in, int64_t *by_svd);

/* Replaces each link U by W / det(W)^(1/Nc), where W = U (U^+ U)^(-1/2) and the root is the principal one.
 * This projection onto SU(Nc) commutes with gauge transformations. A link fails if it is singular or not
 * finite, or if the result, in double precision, is further than `tolerance` from SU(Nc) in any element of U
 * U^+ or in det U. Such links stay as they are, are counted in `failed`, which may be NULL, and give
 * LF_ERR_NUMERIC. */
LF_API lf_status lf_links_project_special(lf_field *links, double tolerance, int64_t *failed);

/* Measures whether time is open: all time links of the last slice are zero, and some other link is not. */
LF_API lf_status lf_links_have_open_time(const lf_field *links, bool *is_open);

/* Multiplies the links along each spatial axis k, which span `hops` sites, by exp(i pi hops theta[k] / L_k).
 * A periodic field on them stands for one that gains exp(i pi theta[k]) around that axis. The links must be
 * whole, and in double or single precision. */
LF_API lf_status lf_links_twist(lf_field *links, const double theta[3], int hops);

LF_END_DECLS
#endif
