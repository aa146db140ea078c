/* The derivative of a Wilson or clover operator by its links. M = A_e - kappa^2 Hop A_o^-1 Hop is its
 * even-odd form, which is gamma_5-Hermitian. All calls are collective. */
#ifndef LF_QCD_HMC_WILSON_FORCE_H
#define LF_QCD_HMC_WILSON_FORCE_H

#include "qcd/dirac/wilson.h"

/* Sets `force` to that of -2 Re y^+ M x, for y = gamma_5 z and fixed x and z, and if `has_determinant` adds
 * that of lf_wilson_determinant_action(). `op` was made from `links`. The spinors have both parities and are
 * given on the even sites; both are overwritten. */
lf_status lf_wilson_operator_force(const lf_wilson *op, const lf_field *links, lf_field *x, lf_field *z,
                                   bool has_determinant, lf_field *force);

/* -2 ln |det A_o|, which is 0 without a clover term. */
lf_status lf_wilson_determinant_action(const lf_wilson *op, double *action);

#endif
