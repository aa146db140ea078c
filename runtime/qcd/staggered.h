/* The inside of a staggered operator. */
#ifndef LF_QCD_STAGGERED_H
#define LF_QCD_STAGGERED_H

#include "runtime/core/kernel.h"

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
    int solves;                      /* in progress */
};

/* `data` is an lf_staggered. */
lf_status lf_staggered_prepare(void *data, lf_precision precision);

/* The reals stored for a link that may be compressed, or 0 if it is whole. */
int lf_staggered_reconstruct(const lf_staggered *op, lf_precision precision);

/* out[i] = D in[i] on the sites of `parity`, with `options` of the kernel staggered_dslash. */
typedef struct {
    const lf_hop_links *links;
    const char *options;
    lf_parity parity;
    int width;
    lf_field *const *out;
    const lf_field *const *in;
    lf_steering steering;
} lf_hop;
lf_status lf_staggered_hop(const lf_staggered *op, lf_hop hop);

/* The same with the option "update": out[i] += c[i] D in[i] + d[i] x[i], the factors being on the device. */
typedef struct {
    const lf_field *x;
    const double *c, *d;
} lf_hop_update;
lf_status lf_staggered_update(const lf_staggered *op, lf_hop hop, const lf_hop_update *updates);

/* The same for staggered_normal, on one vector whose largest part is at that address on the device. */
lf_status lf_staggered_normal(const lf_staggered *op, lf_hop hop, const double *largest);

#endif
