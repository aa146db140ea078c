/* The argument struct, and an accessor for each name in it. Loops and arithmetic stay in templates/. */
#ifndef LF_GENERATOR_EMIT_BINDINGS_H
#define LF_GENERATOR_EMIT_BINDINGS_H

#include "generator/base/text.h"
#include "generator/spec/descriptor.h"

/* The parts of lf_emit(): the argument struct with its accessors, and an expression's function. */
void lf_emit_bindings(lf_text *out, const lf_descriptor *d);

#endif
