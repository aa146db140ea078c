/* The accuracy of a solution on each time slice.
 *
 * A heavy quark's propagator falls by many orders of magnitude along time, so a small residual says nothing
 * about the slices far from the source. Each slice's residual is therefore compared with the solution there.
 */
#ifndef LF_QCD_SLICES_H
#define LF_QCD_SLICES_H

#include "runtime/qcd/solve.h"

/* Sets the report's slice_error from the problem's x and its residual `defect`, unless the problem has no
 * slice tolerance. */
lf_status lf_slices_measure(lf_problem *p, const lf_field *defect);

/* Goes on with up to LF_CG_SYSTEMS problems that meet the tolerance, but not that of their slices or of the
 * heavy-quark residual. One whose slices cannot be made right ends as not converged, and names them. */
lf_status lf_slices_refine(const lf_quark_action *action, const lf_solve_params *params,
                           lf_problem *const *problems, int count, double *link_seconds);

#endif
