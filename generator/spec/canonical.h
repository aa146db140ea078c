/* A descriptor's name and canonical spec, and the JSON that a spec given as a struct stands for. */
#ifndef LF_GENERATOR_SPEC_CANONICAL_H
#define LF_GENERATOR_SPEC_CANONICAL_H

#include "generator/base/error.h"
#include "generator/spec/definition.h"
#include "generator/spec/descriptor.h"

lf_status lf_descriptor_from_struct(lf_descriptor *d, lf_scope scope, const lf_spec *spec, lf_error *error);

/* Sets the variant's name from the rest. Descriptors are equal exactly when their names are. */
lf_status lf_descriptor_name(lf_descriptor *d, lf_error *error);

/* The spec that resolves to `d`, on one line, or NULL without memory. The caller frees it. */
char *lf_descriptor_json(const lf_descriptor *d);

#endif
