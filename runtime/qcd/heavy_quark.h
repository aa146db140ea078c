/* The heavy-quark residual of a problem: the root mean square of |r(x)|/|x(x)| over the sites of a parity. */
#ifndef LF_QCD_HEAVY_QUARK_H
#define LF_QCD_HEAVY_QUARK_H

#include "runtime/qcd/solve.h"

/* From the residual `defect`, and with that of each time slice in `slices`, unless it is NULL. */
lf_status lf_heavy_quark_of_defect(const lf_problem *p, lf_parity parity, const lf_field *defect,
                                   double *slices, double *residual);

/* From `product`, which is M x. */
lf_status lf_heavy_quark_of_product(const lf_problem *p, lf_parity parity, const lf_field *product,
                                    double *residual);

#endif
