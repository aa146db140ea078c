/* Open boundaries in time, as openQCD has them. See docs/quarks.md. All calls are collective. */
#ifndef LF_QCD_DIRAC_BOUNDARY_H
#define LF_QCD_DIRAC_BOUNDARY_H

#include "runtime/field/field.h"

/* Zeroes the links that touch the first or the last time slice. */
lf_status lf_boundary_cut_links(lf_field *links);

/* Sets a clover term to 1 on the first and the last time slice, and adds `shift` to it on the slices next to
 * them. */
lf_status lf_boundary_cut_clover(lf_field *clover, double shift);

/* Zeroes a spinor on the first and the last time slice. */
lf_status lf_boundary_cut_spinor(lf_field *spinor);

/* LF_ERR_ARGUMENT unless every member of the set vanishes on the first and the last time slice. */
lf_status lf_boundary_check_sources(const lf_field *sources);

/* Whether any of the three angles is not zero. */
static inline bool lf_boundary_is_twisted(const double theta[3])
{
    return theta[0] != 0 || theta[1] != 0 || theta[2] != 0;
}

#endif
