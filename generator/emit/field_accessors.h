/* One-line accessors that bind each field to its format. */
#ifndef LF_GENERATOR_EMIT_FIELD_ACCESSORS_H
#define LF_GENERATOR_EMIT_FIELD_ACCESSORS_H

#include "generator/base/text.h"
#include "generator/spec/descriptor.h"

/* Those of a field that is not `present` do nothing, so the template still compiles. */
void lf_emit_field_accessors(lf_text *out, const lf_descriptor *d, const lf_slot *slot, bool present);

void lf_emit_output_stores(lf_text *out, const lf_descriptor *d, bool steps);

#endif
