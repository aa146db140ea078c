/* The inside of a staggered operator. */
#ifndef LF_QCD_DIRAC_STAGGERED_H
#define LF_QCD_DIRAC_STAGGERED_H

#include "launchers.h"
#include "qcd/solver/linop.h"
#include "runtime/kernel/kernel.h"

#include <latforge/staggered.h>

typedef struct {
    lf_field *fat, *lng; /* `lng` is NULL for the naive action */
} lf_hop_links;

struct lf_staggered {
    lf_owned owned;
    lf_staggered_params params;
    lf_hop_links exact;
    lf_hop_links inner[LF_HALF + 1]; /* by precision, made on first use; double may share `exact` */
    double gain;                     /* half a bound on any part of D^+ D v, if no part of v exceeds 1 */
    lf_operator_fingerprint fingerprints[2]; /* of -D D on the even and on the odd sites */
    int solves;                              /* in progress */
};

/* Makes op->inner[precision], unless the operator has it already. Collective. */
lf_status lf_staggered_prepare(lf_staggered *op, lf_precision precision);

/* The arguments of the kernel staggered_dslash that come from the operator, with those of its links. */
lf_staggered_dslash_args lf_staggered_hop_args(const lf_staggered *op, const lf_hop_links *links);

#endif
