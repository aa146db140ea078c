/* Small eigenproblems, by LAPACK. The first rank solves them for all, so the ranks cannot drift apart. */
#ifndef LF_QCD_EIGEN_DENSE_H
#define LF_QCD_EIGEN_DENSE_H

#include "runtime/algebra/subspace.h"

/* Replaces each Hermitian matrix, of which the upper triangle counts, by its eigenvectors. `values` is
 * [slice][row], largest first. Collective. */
lf_status lf_dense_eigenpairs(lf_context *context, lf_matrices a, double *values);

/* Replaces the diagonal of a symmetric tridiagonal matrix by its eigenvalues, lowest first. `first` and
 * `last` get those components of the eigenvectors. Collective. */
lf_status lf_tridiagonal_eigenpairs(lf_context *context, int size, double *diagonal,
                                    const double *off_diagonal, double *first, double *last);

#endif
