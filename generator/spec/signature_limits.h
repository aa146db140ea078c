/* What the bindings, the launchers and the exchange of ghosts take for granted in a variant. */
#ifndef LF_GENERATOR_SPEC_SIGNATURE_LIMITS_H
#define LF_GENERATOR_SPEC_SIGNATURE_LIMITS_H

#include "generator/base/error.h"
#include "generator/spec/descriptor.h"

/* Checks what its formulae gave for one variant. */
lf_status lf_signature_check_variant(const lf_descriptor *d, lf_error *error);

#endif
