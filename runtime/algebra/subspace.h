/* Products of a set of vectors with small matrices on the host, for eigensolvers and deflation. They act on
 * the sites of x. Arithmetic is in double precision, whatever the fields. All calls are collective, and give
 * the same bits on any grid. */
#ifndef LF_ALGEBRA_SUBSPACE_H
#define LF_ALGEBRA_SUBSPACE_H

#include "runtime/algebra/block_blas.h"

#include <complex.h>

/* One matrix for the whole lattice, or one for each of its time slices. Each is stored by columns. */
typedef struct {
    int slices, rows, columns;
    double complex *entries;
} lf_matrices;

static inline double complex *lf_column(lf_matrices m, int slice, int column)
{
    return m.entries + ((size_t)slice * (size_t)m.columns + (size_t)column) * (size_t)m.rows;
}

/* Matrices of zeros, from the workspace. Local. */
lf_status lf_borrow_matrices(lf_context *context, int slices, int rows, int columns, lf_matrices *m);

/* dots = x^+ y, of which `dots` has the shape. No site's part of an entry may exceed `bound`, nor the entry a
 * thousand times that; |x_i| |y_j| always serves. The error is about 1e-15 sqrt(components) times the bound.
 */
lf_status lf_subspace_project(lf_vector_list x, lf_vector_list y, double bound, lf_matrices dots);

/* y += factor x a, where `a` has a row for each x and a column for each y. */
lf_status lf_subspace_add(double factor, lf_vector_list x, lf_matrices a, lf_vector_list y);

/* Replaces the first vectors of x by x a, one for each column of `a`. They must be native. It needs room for
 * an eighth of the new vectors, and rounds each of those once. */
lf_status lf_subspace_rotate(lf_vector_list x, lf_matrices a);

/* Sorts the vectors of each of `slices` time slices, or with 1 of the whole lattice, by their keys, largest
 * first. Those are [slice][pitch], and are sorted too, as are the `companions` unless that is NULL. */
lf_status lf_subspace_sort(lf_vector_list x, int slices, int pitch, double *keys, double *companions);

#endif
