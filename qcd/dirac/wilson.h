/* The inside of an operator of the Wilson family. */
#ifndef LF_QCD_DIRAC_WILSON_H
#define LF_QCD_DIRAC_WILSON_H

#include "qcd/solver/linop.h"

#include <latforge/wilson.h>

typedef struct {
    lf_field *links;
    lf_field *clover, *inverse; /* NULL without a clover term */
} lf_wilson_fields;

struct lf_wilson {
    lf_owned owned;
    lf_wilson_params params;
    bool has_open_time, has_callers_clover;
    int solves;                           /* in progress */
    lf_wilson_fields fields[LF_HALF + 1]; /* by precision; all but double are made on first use */
};

/* Makes the fields of an inner precision, unless it has them. */
lf_status lf_wilson_prepare(lf_wilson *op, lf_precision precision);

/* Where B enters a hop. */
typedef enum {
    LF_BARE_HOP,    /* a x + k Hop in */
    LF_B_ON_X,      /* a B x + k Hop in */
    LF_B_UNDER_HOP, /* a x + k B^-1 Hop in */
    LF_B_UNDER_ALL  /* B^-1 (a x + k Hop in) */
} lf_hop_shape;

/* Without x, a is 0 and k is 1. Without `a`, each is 1. */
typedef struct {
    lf_hop_shape shape;
    const lf_field *const *x;
    const double *a;
    double k;
} lf_wilson_step;

/* One hop of that shape. */
lf_status lf_wilson_launch(const lf_wilson *op, lf_wilson_step step, lf_product product);

/* out = B^-1 in, for an operator that has a B. */
lf_status lf_wilson_undo_site_term(const lf_wilson *op, lf_product product);

/* The even-odd operator, which needs the product's scratch. */
lf_status lf_wilson_schur(const lf_wilson *op, lf_schur_form form, lf_product product);

static inline bool lf_wilson_has_site_term(const lf_wilson *op)
{
    return op->fields[LF_DOUBLE].clover || op->params.mu != 0;
}

#endif
