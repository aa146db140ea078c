/* Growing an orthonormal basis by a block of vectors. */
#ifndef LF_QCD_EIGEN_ORTHONORMAL_H
#define LF_QCD_EIGEN_ORTHONORMAL_H

#include "qcd/eigen/block.h"
#include "runtime/algebra/subspace.h"

/* Takes the parts along `basis` out of the first vectors of a block, one for each column of `overlaps`, which
 * gets those parts. */
lf_status lf_block_project_out(const lf_search *search, lf_vector_list basis, lf_vector_block block,
                               lf_matrices overlaps);

/* Makes `fresh` orthonormal vectors that are orthogonal to `basis`, and that span with it the first `count`
 * vectors of blocks[0]. Noise makes up for any directions that those lack. Both blocks are in double
 * precision, and are overwritten. `sizes` gets, for each slice, the 2-norm of what lay outside the basis. */
lf_status lf_basis_extend(lf_search *search, lf_vector_list basis, const lf_vector_block blocks[2], int count,
                          lf_vector_list fresh, double *sizes);

#endif
