/* Reliable updates around any method: when a solver measures its true residuals, and what it makes of them.
 */
#ifndef LF_QCD_SOLVER_RELIABLE_H
#define LF_QCD_SOLVER_RELIABLE_H

#include "qcd/solver/solver.h"

/* Problems that go through a method together, up to the operator's width. */
typedef struct {
    const lf_solve_params
        *params; /* for the iteration limit, the progress callback and the choice of kernels */
    lf_problem *const *problems;
    int count;
    int shifts; /* the `shifted` problems of each */
} lf_pass;

/* Iterates from each x as it is, in the inner precision and by the method of the first problem's report. A
 * problem that does not converge has met the iteration limit, a stall, or numbers out of range; that is no
 * error. */
lf_status lf_reliable_pass(lf_solver *solver, lf_pass pass);

#endif
