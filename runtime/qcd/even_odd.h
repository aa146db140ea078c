/* M x = b for staggered quarks, as CG sees it.
 *
 * For any x_e, setting x_o = (b_o - D x_e) / 2m solves the odd equations, and leaves on the even sites
 * r = b_e - 2m x_e - D x_o. Adding 2m z to x_e takes (4m^2 - D D) z from r, so CG works on the residual of M
 * itself, and each reliable update measures the very number that the tolerance is about. */
#ifndef LF_QCD_EVEN_ODD_H
#define LF_QCD_EVEN_ODD_H

#include "runtime/qcd/cg.h"
#include "runtime/qcd/staggered.h"

/* M x = unit b. The fields are borrowed. */
typedef struct lf_problem {
    lf_field x, b;
    double mass;
    double unit;    /* a power of two that brings b to order one, so that no scale of b changes the solve */
    double source2; /* the squared norm of unit b; 0 only for a zero source */
    lf_parity lit;  /* where b is not zero */
    bool has_had_pass; /* of its own, rather than behind a lighter mass */
    bool has_converged;
    lf_solve_report report;
    /* For one pass: heavier masses of the same source, whose even sites gain an estimate of their solutions;
     * and whether b counts as zero on the odd sites. */
    struct lf_problem *heavier[LF_CG_SHIFTS];
    bool leaves_odd_source;
} lf_problem;

/* The problems that one pass can take. */
int lf_even_odd_width(const lf_staggered *op, const lf_solve_params *params);

/* One pass of CG from each x as it is, in the inner precision of the first problem's report, each with the
 * same number of `heavier`. Adds the time to make that precision's links to `link_seconds`. */
lf_status lf_even_odd_pass(lf_staggered *op, const lf_solve_params *params, lf_problem *const *problems,
                           int count, int heavier, double *link_seconds);

/* defect = unit b - M x, for any x, and its relative size. */
lf_status lf_even_odd_defect(const lf_staggered *op, const lf_problem *problem, const lf_field *x,
                             lf_field *defect, double *residual);

#endif
