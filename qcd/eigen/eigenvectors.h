/* Making a set of eigenvectors, for the eigensolver or for a file. */
#ifndef LF_QCD_EIGEN_EIGENVECTORS_H
#define LF_QCD_EIGEN_EIGENVECTORS_H

#include "qcd/solver/deflation.h"

/* A set with room for its values, but no vectors yet. Collective. */
lf_status lf_eigenvectors_create(lf_context *context, int count, int slices, bool highest,
                                 lf_eigenvectors **set);

/* Gives the set vectors with these parameters, in place of any that it has, and borrows `spare_count` more
 * unless that is 0. If they do not fit, the message says how much they need. Collective. */
lf_status lf_eigenvectors_allocate(lf_eigenvectors *set, lf_lattice *lattice, lf_field_params params,
                                   int spare_count, lf_field **spare);

#endif
