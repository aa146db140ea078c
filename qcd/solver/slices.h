/* The accuracy of a solution on each time slice.
 *
 * A heavy quark's propagator falls by many orders of magnitude along time, so a small residual says nothing
 * about the slices far from the source. Each slice's residual is therefore compared with the solution there.
 */
#ifndef LF_QCD_SOLVER_SLICES_H
#define LF_QCD_SOLVER_SLICES_H

#include "qcd/solver/solver.h"

/* Sets the report's slice_error from the problem's x and its residual. */
lf_status lf_slices_measure(lf_problem *p, const lf_field *residual);

/* Goes on with up to LF_MAX_WIDTH problems that have converged but for their slices. One whose slices cannot
 * be made right ends as not converged, and names them. */
lf_status lf_slices_refine(lf_solver *solver, lf_problem *const *problems, int count);

#endif
