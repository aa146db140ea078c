/* Which links a compressed or fixed-point format can hold, and at what scale. */
#ifndef LF_ALGEBRA_LINK_FORMAT_H
#define LF_ALGEBRA_LINK_FORMAT_H

#include "runtime/field/field.h"

lf_status lf_links_survey(const lf_field *links, double scale, lf_link_survey *survey);

/* Whether the links are in SU(Nc) to that precision. LF_ERR_NUMERIC unless all are finite. */
lf_status lf_links_are_special(const lf_field *links, lf_precision precision, bool *are);

/* The scale at which the compressed or fixed-point format `to` holds these links, if any does. */
lf_status lf_links_find_scale(const lf_field_params *to, const lf_field *links, double *scale);

#endif
