/* Open boundaries in time, as openQCD has them. See docs/wilson.md. */
#ifndef LF_QCD_DIRAC_BOUNDARY_H
#define LF_QCD_DIRAC_BOUNDARY_H

#include "runtime/field/field.h"

/* Zeroes the links that touch the first or the last time slice. */
lf_status lf_boundary_cut_links(lf_field *links);

/* Sets a clover term to 1 on those slices, and adds `shift` to it on the slices next to them. */
lf_status lf_boundary_cut_clover(lf_field *clover, double shift);

/* Zeroes a spinor on those slices. */
lf_status lf_boundary_cut_spinor(lf_field *spinor);

/* Refuses a set of sources unless all vanish there. */
lf_status lf_boundary_check_sources(const lf_field *sources);

#endif
