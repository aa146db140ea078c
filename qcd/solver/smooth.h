/* A fixed number of iterations from zero, with no true residual. */
#ifndef LF_QCD_SOLVER_SMOOTH_H
#define LF_QCD_SOLVER_SMOOTH_H

#include "qcd/solver/solver.h"

/* lf_solver_apply() for a solver that has `steps`. The fields have been checked. */
lf_status lf_smooth(lf_solver *solver, const lf_field *x, const lf_field *b, lf_solve_report *reports);

#endif
