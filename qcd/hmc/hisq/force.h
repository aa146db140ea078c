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

/* lf_hisq_force(), for arguments that are known to be good. Collective. */
lf_status lf_hisq_kick(lf_field *momenta, lf_hisq_levels levels, const lf_field *psi,
                       const lf_hisq_force_params *params, double step);

#endif
