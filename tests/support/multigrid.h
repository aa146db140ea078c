/* What the tests of multigrid share. They work on any number of ranks. */
#ifndef TESTS_SUPPORT_MULTIGRID_H
#define TESTS_SUPPORT_MULTIGRID_H

#include "tests/support/support.h"

/* Clover quarks on both parities, with a twist unless `mu` is 0. */
lf_linop *clover_operator(const lf_field *links, double kappa, double mu);

lf_multigrid *multigrid_for(const lf_linop *M, lf_multigrid_params params);

/* Gives each level a random basis, and expects that R P = 1, that the coarse operator is R M P, and that its
 * adjoint follows from gamma_5. The set-up is then of no use for solving. */
void expect_galerkin_identities(lf_multigrid *mg);

#endif
