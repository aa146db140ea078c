/* The arguments of gauge fixing, and their defaults. */
#ifndef LF_QCD_GAUGE_GAUGEFIX_PARAMS_H
#define LF_QCD_GAUGE_GAUGEFIX_PARAMS_H

#include <latforge/field.h>
#include <latforge/gaugefix.h>

/* Checks the arguments of lf_links_fix_gauge(), and fills in the defaults. Collective. */
lf_status lf_gaugefix_params_complete(lf_gaugefix_params *params, const lf_gaugefix_params *given,
                                      const lf_field *links, const lf_field *transform);

#endif
