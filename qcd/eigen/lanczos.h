/* Block Lanczos with thick restarts, for the largest eigenvalues of B, a Chebyshev filter of the operator. */
#ifndef LF_QCD_EIGEN_LANCZOS_H
#define LF_QCD_EIGEN_LANCZOS_H

#include "qcd/eigen/block.h"
#include "runtime/algebra/subspace.h"

/* The basis has, in order: `locked` eigenvectors, which are finished; `active` vectors, on which B is the
 * matrix h; and `pending` ones, the next to be multiplied. All are orthonormal. */
typedef struct {
    lf_search *search;
    lf_filter filter;
    lf_block_operator op;
    lf_vector_block work[2]; /* in double precision */
    lf_vector_list basis;
    int locked, active, pending;
    int coupled;   /* B joins the pending vectors to this many of the last active ones */
    lf_matrices h; /* its upper triangle, with room for the most active vectors */
    double *beta;  /* for each slice, the norm of the part of B that leads to the pending vectors */
} lf_lanczos;

/* The eigenpairs of h, largest first. */
typedef struct {
    lf_matrices vectors;
    double *values, *residuals; /* [slice][active]; a residual is a bound on |B v - value v| */
} lf_ritz_pairs;

/* Borrows from the workspace all but the basis. B is applied in that precision. Collective. */
lf_status lf_lanczos_borrow(lf_search *search, lf_vector_list basis, lf_precision precision, lf_lanczos *l);

/* Drops all but the locked vectors, and starts from a block of noise. */
lf_status lf_lanczos_start(lf_lanczos *l);

/* The most vectors that can be active. */
int lf_lanczos_room(const lf_lanczos *l);

/* Takes steps until at least `goal` vectors are active, or there is no room for another step. */
lf_status lf_lanczos_grow(lf_lanczos *l, int goal);

/* Finds the Ritz pairs, in memory from the workspace. */
lf_status lf_lanczos_ritz(const lf_lanczos *l, lf_ritz_pairs *ritz);

/* Turns a slice's Ritz vectors from `first` up to `end`, whose values are all but equal, into the
 * combinations with the least residuals, in that order. Rounding mixes the converged copies of a level with
 * those that are not. */
lf_status lf_lanczos_unmix(const lf_lanczos *l, const lf_ritz_pairs *ritz, int slice, int first, int end);

/* Replaces the active vectors by the first Ritz vectors: `locking` that are now locked, and `keeping` more
 * that stay active. */
lf_status lf_lanczos_restart(lf_lanczos *l, const lf_ritz_pairs *ritz, int locking, int keeping);

#endif
