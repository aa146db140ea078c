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

/* Adds a descriptor for every combination of values in the spec, or on failure none. The text is UTF-8, or
 * what its byte-order mark says. The message of an LF_ERR_SPEC starts with `origin` and the line. */
lf_status lf_spec_parse(lf_descriptor_list *list, const char *bytes, size_t count, const char *origin,
                        lf_error *error);

/* lf_spec_parse() of a file, against whose folder the spec's own paths are resolved. A file that cannot be
 * read gives LF_ERR_INPUT. */
lf_status lf_spec_read(lf_descriptor_list *list, const char *path, lf_error *error);

/* Frees the descriptors and zeroes the list. Definitions stay where its scope keeps them. */
void lf_descriptor_list_free(lf_descriptor_list *list);

#endif
