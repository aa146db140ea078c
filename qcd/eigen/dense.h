/* Small eigenproblems, by LAPACK. The first rank solves them for all, so the ranks cannot drift apart. */
#ifndef LF_QCD_EIGEN_DENSE_H
#define LF_QCD_EIGEN_DENSE_H

#include "runtime/algebra/subspace.h"

/* Replaces each Hermitian matrix, of which the upper triangle counts, by its eigenvectors. `values` is
 * [slice][row], largest first. Collective. */
lf_status lf_dense_eigenpairs(lf_context *context, lf_matrices a, double *values);

/* The eigenvalues of an upper Hessenberg matrix, whose columns are `pitch` apart, and which it spoils.
 * Collective. */
lf_status lf_hessenberg_eigenvalues(lf_context *context, int size, double complex *h, int pitch,
                                    double complex *values);

enum { LF_TRIDIAGONAL_PAIRS = 32 };

/* Some eigenvalues of a symmetric tridiagonal matrix, ascending, with the first and the last components of
 * their eigenvectors. */
typedef struct {
    int count; /* as many as there are, and as fit */
    double values[LF_TRIDIAGONAL_PAIRS], first[LF_TRIDIAGONAL_PAIRS], last[LF_TRIDIAGONAL_PAIRS];
} lf_tridiagonal_pairs;

/* Finds those, from number `start` on, where the lowest is 0. Collective. */
lf_status lf_tridiagonal_eigenpairs(lf_context *context, int size, const double *diagonal,
                                    const double *off_diagonal, int start, lf_tridiagonal_pairs *pairs);

#endif
