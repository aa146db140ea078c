/* What the terms of all sea quarks ask of their links and their solves. */
#ifndef LF_QCD_HMC_SEA_CHECKS_H
#define LF_QCD_HMC_SEA_CHECKS_H

#include "runtime/core/context.h"
#include "runtime/field/field.h"

/* Refuses links of one colour, and a tolerance that is not between 0 and 1. Local. */
static inline lf_status lf_sea_check(const lf_field *links, double tolerance, double force_tolerance)
{
    lf_context *context = links->owned.context;
    if (links->params.nc < 2)
        return LF_REFUSE(context, "sea quarks need an nc of at least 2, and the links have %d",
                         links->params.nc);
    if (!(tolerance > 0 && tolerance < 1 && force_tolerance > 0 && force_tolerance < 1))
        return LF_REFUSE(
            context, "the tolerance is %g for the action and %g for the force; each must be between 0 and 1",
            tolerance, force_tolerance);
    return LF_OK;
}

#endif
