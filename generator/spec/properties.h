/* What a signature declares of its kernel's mathematics. docs/kernels.md describes the keys. */
#ifndef LF_GENERATOR_SPEC_PROPERTIES_H
#define LF_GENERATOR_SPEC_PROPERTIES_H

#include "generator/spec/descriptor.h"

/* In the order of lf_property_kind, and of lf_transformation. */
#define LF_PROPERTY_WORDS "gauge_covariant gauge_invariant linear hermitian anti_hermitian"
#define LF_TRANSFORMATION_WORDS "neutral vectors propagator adjoint links long_links"

/* Sets how a field transforms, from its entry in the signature or else its kind. The slot has its storage. */
lf_status lf_slot_read_transformation(const lf_descriptor *d, json_t *entry, lf_slot *slot, lf_error *error);

/* Adds an entry of "properties" to a descriptor that has all its slots. */
lf_status lf_descriptor_add_property(lf_descriptor *d, json_t *entry, lf_error *error);

#endif
