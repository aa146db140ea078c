/* The accessors of propagators, and of fields that have a shape of their own. They rest on
 * templates/storage/element.h. */
#ifndef LF_GENERATOR_EMIT_SHAPED_ACCESSORS_H
#define LF_GENERATOR_EMIT_SHAPED_ACCESSORS_H

#include "generator/base/text.h"
#include "generator/spec/descriptor.h"

/* The pieces of source that all accessors of one field share. */
typedef struct {
    const char *parameters; /* those after the site: a direction, a member or a vector */
    const char *view; /* the geometry, the lf_view and the site, as arguments. Empty if the field is absent */
    const char *load_guard, *store_guard;
} lf_accessor_text;

/* Writes nc_F, ns_F and type_F, a spinor's element_F(), and a propagator's blocks. If the shape is not the
 * kernel's, it also writes load_F() and store_F(). */
void lf_emit_shaped_accessors(lf_text *out, const lf_descriptor *d, const lf_slot *slot,
                              lf_accessor_text text);

#endif
