/* A solve for any number of sources and shifts: which go through the solver together, and in what order. */
#ifndef LF_QCD_SOLVER_SCHEDULE_H
#define LF_QCD_SOLVER_SCHEDULE_H

#include "qcd/solver/solver.h"

/* lf_solver_apply() for a solver that has tolerances. The fields have been checked. */
lf_status lf_schedule_solve(lf_solver *solver, const lf_field *x, const lf_field *b,
                            lf_solve_report *reports);

#endif
