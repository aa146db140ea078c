/* The null vectors of the finest level: noise from which all but the lowest modes have been filtered. */
#ifndef LF_QCD_MULTIGRID_NULL_VECTORS_H
#define LF_QCD_MULTIGRID_NULL_VECTORS_H

#include "qcd/multigrid/multigrid.h"

/* Filters mg->null_vectors, which first become noise unless they are to be `refreshed`. Collective. */
lf_status lf_null_vectors_find(lf_multigrid *mg, bool refreshed);

/* Fills the finest level's `vectors` with the null vectors of M itself, on both parities. Collective. */
lf_status lf_null_vectors_extend(const lf_multigrid *mg, lf_field *vectors);

#endif
