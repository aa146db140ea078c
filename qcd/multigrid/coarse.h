/* The operator of a coarse level: M = X (1 - H), with a site term X and hops H from the eight neighbours.
 *
 * It is solved through its Schur complement S = 1 - H H on the even sites. A level without a checkerboard has
 * only even sites, and S = 1 - H. All calls are collective, and act on each vector of a set. */
#ifndef LF_QCD_MULTIGRID_COARSE_H
#define LF_QCD_MULTIGRID_COARSE_H

#include "qcd/multigrid/table.h"

/* The site term, and then the hops from ahead and behind along each axis. */
enum { LF_TERMS = 9 };

typedef struct {
    const lf_level_sites *sites;
    lf_site_table neighbours[2];           /* of each half */
    lf_block *site_term, *inverse, *links; /* X, its inverse, and H */
} lf_coarse;

/* Makes the operator from its terms, and spoils those: vector n size + j of `terms` has, at each site, column
 * j of the matrix of term n. After a failure the operator is still to be freed. It borrows from the caller's
 * frame. */
lf_status lf_coarse_create(lf_coarse *op, const lf_level_sites *sites, lf_field *terms);

void lf_coarse_free(lf_coarse *op);

/* out = X in, on those sites. */
lf_status lf_coarse_site_term(const lf_coarse *op, lf_field *out, const lf_field *in, lf_parity parity);

/* out = S in, on the even sites. It spoils the odd sites of `out`. */
lf_status lf_coarse_schur(const lf_coarse *op, lf_field *out, const lf_field *in);

/* For M x = b: sets the even sites of `r` to the source for S, and the odd ones to those of X^-1 b. */
lf_status lf_coarse_prepare(const lf_coarse *op, lf_field *r, const lf_field *b);

/* Sets the odd sites of `x` from its even ones and the odd ones of that `r`, which is NULL if b is zero. */
lf_status lf_coarse_reconstruct(const lf_coarse *op, lf_field *x, const lf_field *r);

/* out = one of the LF_TERMS into which these blocks cut M, times `in`, as the kernel wilson_block_term
 * defines them. */
lf_status lf_coarse_block_term(const lf_coarse *op, const int block[4], int term, lf_field *out,
                               const lf_field *in);

#endif
