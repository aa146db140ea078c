/* A level's vectors, in the format that multigrid's kernels take: templates/multigrid/vectors.h. They are
 * sets of spinors, so BLAS works on them too. */
#ifndef LF_QCD_MULTIGRID_VECTORS_H
#define LF_QCD_MULTIGRID_VECTORS_H

#include "qcd/multigrid/sites.h"
#include "runtime/kernel/local.h"

/* A set of `count` from the workspace. On a coarse level they are zero, and have both halves whatever
 * `parity` is. On the finest they are uninitialised. Local. */
lf_status lf_vectors_borrow(const lf_level_sites *sites, lf_parity parity, int count, lf_field **vectors);

/* A borrowed view of `count` vectors of a set, from number `first` on. */
lf_field lf_vectors_some(const lf_field *vectors, int first, int count);

/* A borrowed view of the even sites. */
lf_field lf_vectors_even(const lf_field *vectors);

/* Fills coarse vectors with noise that depends only on `seed`, the vector's number and the site. Local. */
lf_status lf_vectors_noise(const lf_level_sites *sites, lf_field *vectors, int seed);

/* The complex numbers from one vector to the next. */
static inline int64_t lf_vectors_pitch(const lf_field *vectors)
{
    return (int64_t)(vectors->layout.bytes / (2 * sizeof(float)));
}

/* Where to launch a kernel that has no fields, and whose warps share so many tasks. */
lf_local_site lf_on_warps(const lf_level_sites *sites, int64_t tasks);

#endif
