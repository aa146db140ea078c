/* M x = b for staggered quarks, as CG sees it.
 *
 * For any x_e, setting x_o = (b_o - D x_e) / 2m solves the odd equations, and leaves on the even sites
 * r = b_e - 2m x_e - D x_o. Adding 2m z to x_e takes (4m^2 - D D) z from r, so CG works on the residual of M
 * itself, and each reliable update measures the very number that the tolerance is about. */
#ifndef LF_QCD_EVEN_ODD_H
#define LF_QCD_EVEN_ODD_H

#include "runtime/qcd/solve.h"
#include "runtime/qcd/staggered.h"

/* The functions of an lf_quark_action, for an lf_staggered. */
int lf_even_odd_width(const void *data, const lf_solve_params *params);
lf_status lf_even_odd_pass(void *data, const lf_solve_params *params, lf_problem *const *problems, int count,
                           int heavier);
lf_status lf_even_odd_defect(const void *data, const lf_problem *p, const lf_field *x, lf_field *defect,
                             double *residual);

#endif
