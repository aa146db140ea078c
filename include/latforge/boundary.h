/* Open boundaries in time, and twisted ones in space. docs/quarks.md describes the quarks that go with them.
 */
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

/* Multiplies the links along each spatial axis k, which span `hops` sites, by exp(i pi hops theta[k] / L_k).
 * A periodic field on them stands for one that gains exp(i pi theta[k]) around that axis. The links must be
 * whole, and in double or single precision. Collective. */
LF_API lf_status lf_links_twist(lf_field *links, const double theta[3], int hops);

LF_END_DECLS
#endif
