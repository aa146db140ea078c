/* Scalars and results that have a "shape". Results rest on templates/arrays.h. */
#ifndef LF_GENERATOR_EMIT_ARRAYS_H
#define LF_GENERATOR_EMIT_ARRAYS_H

#include "generator/base/text.h"
#include "generator/spec/descriptor.h"

/* Writes lf_entry_sums(), which counts all accumulators of one vector and one slice. */
void lf_emit_sum_count(lf_text *out, const lf_descriptor *d);

/* Writes the getter of such a scalar, or the adder of such a result. */
void lf_emit_array_accessor(lf_text *out, const lf_descriptor *d, const lf_slot *slot, bool present);

#endif
