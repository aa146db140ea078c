/* An expression as the lf_compute() of a pointwise kernel: one call into the templates for each operation. */
#ifndef LF_GENERATOR_EMIT_EXPRESSION_H
#define LF_GENERATOR_EMIT_EXPRESSION_H

#include "generator/base/error.h"
#include "generator/base/text.h"
#include "generator/spec/descriptor.h"

lf_status lf_emit_expression(lf_text *out, const lf_descriptor *d, lf_error *error);

#endif
