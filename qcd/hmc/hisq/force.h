/* The force of HISQ quarks, as the reverse of their smearing. */
#ifndef LF_QCD_HMC_HISQ_FORCE_H
#define LF_QCD_HMC_HISQ_FORCE_H

#include "runtime/field/field.h"

#include <latforge/sea.h>

/* The gauge links, their fat7 smearing, and its projection: all whole, native and in double precision. */
typedef struct {
    const lf_field *u;
    lf_field *v, *w;
} lf_hisq_levels;

/* Makes the levels of links in any format, in fields that last until the frame is left. Collective. */
lf_status lf_borrow_hisq_levels(const lf_field *links, lf_hisq_levels *levels);

/* The gradients of an action with respect to level 2 without its Naik epsilon, to the products of three W,
 * and to W itself. All are twisted as the operator's links are. */
typedef struct {
    lf_field *fat, *naik, *w;
} lf_hisq_gradients;

/* Borrows zeroed gradients in the shape of `links`. Local. */
lf_status lf_borrow_hisq_gradients(const lf_field *links, lf_hisq_gradients *g);

/* Adds the outer products of the set `psi`, which is as in lf_hisq_force(). Collective. */
lf_status lf_hisq_gradients_add(lf_hisq_gradients g, const lf_field *psi, const lf_hisq_force_params *params);

/* H = H + step F, by carrying the gradients back to the gauge links. It spoils them. Collective. */
lf_status lf_hisq_kick(lf_field *momenta, lf_hisq_levels levels, lf_hisq_gradients g,
                       const lf_hisq_force_params *params, double step);

#endif
