/* Spec text to a list of descriptors. */
#ifndef LF_GENERATOR_SPEC_SPEC_H
#define LF_GENERATOR_SPEC_SPEC_H

#include "generator/spec/descriptor.h"

enum { LF_MAX_VARIANTS = 10000, LF_MAX_SPEC_BYTES = 1 << 20 };

/* Starts as {0}. No two items have the same name. */
typedef struct {
    lf_descriptor *items;
    size_t count, capacity;
    lf_scope scope; /* the caller sets where definitions are kept */
} lf_descriptor_list;

/* Both add every combination in the spec, or nothing. `origin` names the text in messages.
 * The text is UTF-8, or what its byte-order mark says. */
lf_status lf_spec_parse(lf_descriptor_list *list, const char *bytes, size_t count, const char *origin,
                        lf_error *error);
lf_status lf_spec_read(lf_descriptor_list *list, const char *path, lf_error *error);

void lf_descriptor_list_free(lf_descriptor_list *list);

#endif
