/* A set of eigenvectors, and CG's use of one: it solves for the low modes directly, and iterates on the rest.
 */
#ifndef LF_QCD_SOLVER_DEFLATION_H
#define LF_QCD_SOLVER_DEFLATION_H

#include "qcd/solver/residual.h"

#include <latforge/eigen.h>

/* Those of a search, with its spare vectors, must fit the side of a block operation. */
enum { LF_MOST_EIGENVECTORS = 32000 };

struct lf_eigenvectors {
    lf_owned owned;
    lf_eigenvectors_info info;
    lf_field *vectors;
    double *values, *residuals;          /* one allocation */
    lf_operator_fingerprint fingerprint; /* of their operator */
    double other_end;                    /* a bound on its spectrum */
};

/* Refuses a set that cannot deflate this solver, for its shape or the solver's method. Local. */
lf_status lf_deflation_check_solver(const lf_solver *solver);

/* Refuses a set that does not belong to the solver's operator as it is now, or to the sources' gamma basis.
 * Collective. */
lf_status lf_deflation_check_operator(const lf_solver *solver, const lf_field *b);

/* The shift of A at which plain CG would have as easy a task as deflated CG has at `shift`. */
double lf_deflated_shift(const lf_solver *solver, double shift);

/* The iterations in which CG is sure to divide a residual by e, if the eigenvalues lie in this range. */
double lf_cg_iterations_per_e(double lowest, double highest);

/* Whether the solver has eigenvectors that would shorten CG at this shift of the operator that it iterates
 * on. */
bool lf_deflation_helps(const lf_solver *solver, double shift);

/* The iterations in which deflated CG is sure to divide a residual by that factor, at such a shift, unless
 * low modes hold it up. */
double lf_deflated_iterations(const lf_solver *solver, double shift, double factor);

/* Follows lf_residuals_replace(): removes the eigenvectors' part of each residual by a correction to x, and
 * measures again. With `has_shifts`, at the start of multi-shift CG, the shifted systems get theirs too. */
lf_status lf_deflate(lf_solver *solver, lf_measurement *const *all, int count, bool has_shifts);

#endif
