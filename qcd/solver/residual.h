/* True residuals, in double precision with whole links. Only they end a solve. */
#ifndef LF_QCD_SOLVER_RESIDUAL_H
#define LF_QCD_SOLVER_RESIDUAL_H

#include "qcd/solver/solver.h"

/* r = unit b - (A + shift) x on all sites of A, for any x, and its norm relative to the source. */
lf_status lf_problem_residual(const lf_solver *solver, const lf_problem *p, const lf_field *x, lf_field *r,
                              double *relative);

/* Sets the report's heavy-quark residual from the residual r, over the sites that the solver iterates on.
 * `slices` is NULL, or gets that of each time slice. */
lf_status lf_problem_heavy_quark(const lf_solver *solver, lf_problem *p, const lf_field *r, double *slices);

/* What a reliable update finds for one system. */
typedef struct {
    lf_problem *problem;
    lf_krylov_system *system;
    double drift_share; /* from the caller; see reliable.c */
    double r2, overlap; /* |r|^2 and Re r^+ p of the system's new r */
    double true2;       /* of the residual that the tolerance is about */
    double ratio;       /* by which r2 exceeds the part of that which iterating can remove */
} lf_measurement;

/* Adds each system's z to its x, clears z, and replaces r by the true residual. Once a problem meets its
 * tolerance, its time slices are measured too. */
lf_status lf_residuals_replace(lf_solver *solver, lf_measurement *const *all, int count);

/* Whether the operator that is iterated on has the square of A's shift. */
bool lf_squares_shifts(const lf_solver *solver);

/* The shift of the operator that is iterated on, and the weight in x of that operator's solutions. */
double lf_iterated_shift(const lf_solver *solver, double shift);
double lf_iterated_weight(const lf_solver *solver, double shift);

#endif
