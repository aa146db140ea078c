/* What each built-in kernel should give at one site, written plainly. */
#ifndef CLI_CHECK_REFERENCE_H
#define CLI_CHECK_REFERENCE_H

#include "cli/check/host_values.h"

enum { MAX_ARGUMENTS = 64 };

/* Not 1, so that a kernel which forgets a field's scale fails. No element of a link exceeds it. */
#define LINK_SCALE 0.75

/* A kernel's argument on the host. Fields cover the whole lattice. */
typedef struct {
    const lf_parameter *parameter;
    int64_t site_size; /* complex numbers */
    int vectors;       /* of a field, one after another. A reference sees one at a time */
    cplx *before;      /* if the kernel reads the field */
    cplx *after;       /* if it writes it; a copy of the first, or zero, until the reference has run */
    cplx scalar;
    const void *array; /* the values of a scalar with a "shape" */
    int64_t length;    /* the elements of a result with one */
    cplx *terms;       /* each site's for those, which start at zero */
} host_argument;

typedef struct {
    const lf_variant *variant;
    const int *dims;
    host_argument arguments[MAX_ARGUMENTS];
    cplx *spare; /* a zeroed spinor for each site, if the kernel adds to its neighbours */
} host_call;

/* Writes the site's part of each `after`. terms[i] is the site's term for argument i, if that is a result. */
typedef void reference_kernel(const host_call *call, int64_t site, cplx *terms);

/* The second pass of such a kernel, over the sites that it adds to. */
void reference_finish(const host_call *call, int64_t site);

/* references/gauge.c */
reference_kernel gauge_gradient, gauge_relax, gauge_hit, gauge_step, gauge_weight, transform_links,
    transform_spinor, link_heatbath;

/* references/hadron.c */
reference_kernel wilson_mesons, wilson_nucleon, staggered_hadrons, modulate, link_phase, two_link_laplace;

/* references/hisq.c */
reference_kernel staggered_outer, naik_reverse, fat7_nest, staple_reverse, project_reverse, gradient_kick;

/* references/boundary.c */
reference_kernel open_boundary, zero_slices;

/* references/path.c */
reference_kernel link_smear, link_flow, link_rectangles, link_paths, gauge_energy, momenta_draw, link_update,
    plaquette_force, corner_force, carry_force, loop_force;

/* references/wilson.c */
reference_kernel gamma_matrix, site_term, wilson_dslash, fifth_term, mobius_dslash, wilson_block_term,
    laplace, shift, field_strength, clover_build, clover_invert;

/* references/wilson_force.c */
reference_kernel wilson_force, clover_insertions, clover_determinant, stout_insertions, insertion_force;

/* By how much more than others the kernel may magnify the rounding of random inputs. */
double reference_sensitivity(const char *kernel);

/* NULL for a kernel that has none. */
reference_kernel *reference_find(const char *kernel);

#endif
