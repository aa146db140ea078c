/* Open boundaries in time. docs/quarks.md describes the quark operator that goes with them. */
#ifndef LATFORGE_BOUNDARY_H
#define LATFORGE_BOUNDARY_H

#include <latforge/field.h>

LF_BEGIN_DECLS

/* Measures whether time is open: all time links of the last slice are zero, and some other link is not.
 * Collective. */
LF_API lf_status lf_links_have_open_time(const lf_field *links, bool *is_open);

/* Zeroes a spinor, or each member of a set, on the time slices from `first` to `last`, both included. With
 * open boundaries, a source must be zero on the slices 0 and T - 1. Collective. */
LF_API lf_status lf_spinor_zero_slices(lf_field *field, int first, int last);

LF_END_DECLS
#endif
