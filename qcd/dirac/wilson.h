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
    bool keeps_links_whole;               /* in lower precisions */
    int solves;                           /* in progress */
    lf_wilson_fields fields[LF_HALF + 1]; /* by precision; all but double are made on first use */
};

/* Makes op->fields[precision], unless the operator has them already. Collective. */
lf_status lf_wilson_prepare(lf_wilson *op, lf_precision precision);

/* Where B enters a hop. */
typedef enum {
    LF_BARE_HOP,    /* a x + k Hop in */
    LF_B_ON_X,      /* a B x + k Hop in */
    LF_B_UNDER_HOP, /* a x + k B^-1 Hop in */
    LF_B_UNDER_ALL  /* B^-1 (a x + k Hop in) */
} lf_hop_shape;

/* What a hop adds to Hop in. `x` and `a` have an entry for each vector. If `x` is NULL there is no term in x,
 * and k is taken as 1. If `a` is NULL, each a is 1. */
typedef struct {
    lf_hop_shape shape;
    const lf_field *const *x;
    const double *a;
    double k;
} lf_wilson_step;

/* Applies one hop of that shape to each vector of the product, with the fields of its precision.
 * Collective. */
lf_status lf_wilson_launch(const lf_wilson *op, lf_wilson_step step, lf_product product);

/* out = B in, or B^-1 in, for an operator that has a site term. Collective. */
lf_status lf_wilson_apply_site_term(const lf_wilson *op, bool inverse, lf_product product);

/* Applies the even-odd operator, or its adjoint, on the product's parity. The product needs scratch fields of
 * the other parity. Collective. */
lf_status lf_wilson_schur(const lf_wilson *op, lf_schur_form form, lf_product product);

/* M on both parities, or its Schur complement on one. */
lf_linop lf_wilson_linop_of(lf_wilson *op, lf_parity parity, lf_schur_form form);

/* The action of a linear operator, or NULL if that is not one flavour of the Wilson family. */
lf_wilson *lf_wilson_behind(const lf_linop *A);

/* The a of the term i a gamma_5 in B. */
static inline double lf_wilson_twist(const lf_wilson *op)
{
    return 2 * op->params.kappa * op->params.mu;
}

/* The b of the term -b tau_1 in the B of a doublet. */
static inline double lf_wilson_split(const lf_wilson *op)
{
    return 2 * op->params.kappa * op->params.epsilon;
}

static inline int lf_wilson_flavours(const lf_wilson *op)
{
    return op->params.epsilon != 0 ? 2 : 1;
}

/* Whether B is anything but 1, as with a clover term or a twisted mass. */
static inline bool lf_wilson_has_site_term(const lf_wilson *op)
{
    return op->fields[LF_DOUBLE].clover || op->params.mu != 0 || op->params.epsilon != 0;
}

#endif
