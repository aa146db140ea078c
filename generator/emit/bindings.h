/* The argument struct, and an accessor for each name in it. Loops and arithmetic stay in templates/. */
#ifndef LF_GENERATOR_EMIT_BINDINGS_H
#define LF_GENERATOR_EMIT_BINDINGS_H

#include "generator/base/text.h"
#include "generator/spec/descriptor.h"

/* The struct lf_args, which runtime/kernel/bind.c fills. */
void lf_emit_arguments(lf_text *out, const lf_descriptor *d);

/* The functions through which a kernel's header reaches each argument. They follow lf_args. */
void lf_emit_bindings(lf_text *out, const lf_descriptor *d);

#endif
