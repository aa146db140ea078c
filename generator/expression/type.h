/* Sorts the names of an expression into fields, scalars and results, and checks that it is linear. */
#ifndef LF_GENERATOR_EXPRESSION_TYPE_H
#define LF_GENERATOR_EXPRESSION_TYPE_H

#include "generator/base/error.h"
#include "generator/expression/expression.h"

lf_status lf_expression_type(lf_expression *e, lf_error *error);

/* For each complex component. */
int lf_expression_flops(const lf_expression *e);

#endif
