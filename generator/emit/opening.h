/* The comments that generated files open with. */
#ifndef LF_GENERATOR_EMIT_OPENING_H
#define LF_GENERATOR_EMIT_OPENING_H

#include "generator/base/text.h"
#include "generator/spec/descriptor.h"

/* Appends a comment with the variant's spec, and how to compile it. */
void lf_emit_origin(lf_text *out, const lf_descriptor *d);

/* The same, which goes on to the kernel's formula, the launcher's parameters, and the fields' layouts. */
void lf_emit_opening(lf_text *out, const lf_descriptor *d);

#endif
