/* The inside of a staggered operator. */
#ifndef LF_QCD_STAGGERED_H
#define LF_QCD_STAGGERED_H

#include "runtime/core/field.h"

#include <latforge/staggered.h>

typedef struct {
    lf_field *fat, *lng; /* `lng` is NULL for the naive action */
} lf_hop_links;

struct lf_staggered {
    lf_owned owned;
    lf_staggered_params params;
    lf_hop_links links[LF_HALF + 1]; /* by precision; the lower ones are made on first use */
};

lf_status lf_staggered_prepare(lf_staggered *op, lf_precision precision);

/* The reals stored for a link that may be compressed, or 0 if it is whole. */
int lf_staggered_reconstruct(const lf_staggered *op, lf_precision precision);

/* out = a x + D in on the sites of `parity`, or with D^+ if `dagger`. Without x there is no first term.
 * `dot` may be NULL; it receives Re x^+ out. */
typedef struct {
    lf_precision precision; /* of the links */
    lf_parity parity;
    bool dagger;
    lf_field *out;
    const lf_field *in, *x;
    double a, *dot;
} lf_hop;

lf_status lf_staggered_hop(const lf_staggered *op, lf_hop hop);

/* Refuses what is not two different colour-vector fields on all sites of the operator's lattice. */
lf_status lf_staggered_check_fields(const lf_staggered *op, const lf_field *out, const lf_field *in);

#endif
