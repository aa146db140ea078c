/* What follows when a pass stalls: higher precisions, CG, and corrections. */
#ifndef LF_QCD_SOLVER_RECOVER_H
#define LF_QCD_SOLVER_RECOVER_H

#include "qcd/solver/solver.h"

/* Goes on with a problem that has not converged, with a warning. It may still end without converging. */
lf_status lf_problem_recover(lf_solver *solver, const lf_solve_params *params, lf_problem *problem);

#endif
