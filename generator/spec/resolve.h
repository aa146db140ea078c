/* Applies one spec's choices to its kernel's signature. docs/kernels.md describes signatures. */
#ifndef LF_GENERATOR_SPEC_RESOLVE_H
#define LF_GENERATOR_SPEC_RESOLVE_H

#include "generator/base/error.h"
#include "generator/spec/definition.h"
#include "generator/spec/descriptor.h"

/* `choice` is a spec object with no lists of alternatives. A message quotes the key at fault first. */
lf_status lf_descriptor_resolve(lf_descriptor *d, lf_scope scope, json_t *choice, lf_error *error);

#endif
