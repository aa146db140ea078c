/* The signature that an expression implies. */
#ifndef LF_GENERATOR_SPEC_EXPRESSION_SLOTS_H
#define LF_GENERATOR_SPEC_EXPRESSION_SLOTS_H

#include "generator/base/error.h"
#include "generator/spec/descriptor.h"

/* Adds the slots of the choice's "expression", with no storage yet. */
lf_status lf_descriptor_from_expression(lf_descriptor *d, json_t *choice, lf_error *error);

#endif
