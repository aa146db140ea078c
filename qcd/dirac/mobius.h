/* The inside of a domain-wall operator, M = A - Hop K/2. */
#ifndef LF_QCD_DIRAC_MOBIUS_H
#define LF_QCD_DIRAC_MOBIUS_H

#include "launchers.h"
#include "qcd/dirac/wilson.h"

#include <latforge/mobius.h>

/* (b + c L) (1 - k L)^-1, which acts along the fifth dimension. */
typedef struct {
    double b, c, k;
} lf_fifth_term;

struct lf_mobius {
    lf_owned owned;
    lf_mobius_params params;
    lf_wilson *wilson;                /* has the links */
    double diagonal;                  /* of D_W */
    lf_fifth_term K, A, A_inverse, G; /* G is K A^-1 */
};

/* The precision of the links that go with vectors of that one. All slices share a link, so its bytes hardly
 * count, but each would have to expand it or convert it from fixed point. */
static inline lf_precision lf_mobius_link_precision(lf_precision precision)
{
    return precision == LF_DOUBLE ? LF_DOUBLE : LF_SINGLE;
}

/* out = F in, or F^+ in. Collective. */
lf_status lf_mobius_launch_term(const lf_mobius *op, lf_fifth_term F, bool dagger, lf_field *out,
                                const lf_field *in, lf_launch_site where);

/* Launches mobius_dslash with the links of that precision, and with F after the hop unless it is NULL. `args`
 * has the other fields and their coefficients, and the options dagger, update and norm. Collective. */
lf_status lf_mobius_launch_hop(const lf_mobius *op, lf_precision precision, const lf_fifth_term *F,
                               lf_mobius_dslash_args args, lf_launch_site where);

/* M on both parities, or its even-odd operator on one. */
lf_linop lf_mobius_linop_of(lf_mobius *op, lf_parity parity);

#endif
