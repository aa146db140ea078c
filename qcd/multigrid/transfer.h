/* Restriction R and prolongation P = R^+, between a level and the next coarser one. The columns of P are the
 * null vectors, cut into blocks and chiralities and made orthonormal. All calls are collective. */
#ifndef LF_QCD_MULTIGRID_TRANSFER_H
#define LF_QCD_MULTIGRID_TRANSFER_H

#include "qcd/multigrid/table.h"

typedef struct {
    const lf_level_sites *fine, *coarse;
    int block[4];
    int parity_sites;          /* a block's sites of one half, with padding */
    lf_site_table even, whole; /* each block's sites */
    lf_block *basis;           /* as in templates/multigrid/block.h */
} lf_transfer;

/* Makes the tables, but no basis yet. After a failure it is still to be freed. */
lf_status lf_transfer_create(lf_transfer *transfer, const lf_level_sites *fine, const lf_level_sites *coarse,
                             const int block[4]);

void lf_transfer_free(lf_transfer *transfer);

/* Makes the basis from null vectors on all fine sites, and spoils those. */
lf_status lf_transfer_orthonormalise(lf_transfer *transfer, lf_field *vectors);

/* Frees the basis on the odd sites, which only building the coarse operator needs. */
lf_status lf_transfer_keep_even(lf_transfer *transfer);

/* coarse = R fine, where `fine` counts as zero outside `parity`, which is even or both. */
lf_status lf_restrict(const lf_transfer *transfer, lf_field *coarse, const lf_field *fine, lf_parity parity);

/* fine = P coarse, on those sites. */
lf_status lf_prolong(const lf_transfer *transfer, lf_field *fine, const lf_field *coarse, lf_parity parity);

/* Vector j of `fine` becomes P of the vector that has a 1 in component first + j of every coarse site. */
lf_status lf_prolong_components(const lf_transfer *transfer, lf_field *fine, int first);

#endif
