/* A descriptor's name and canonical spec, and the JSON that a spec given as a struct stands for. */
#ifndef LF_GENERATOR_SPEC_CANONICAL_H
#define LF_GENERATOR_SPEC_CANONICAL_H

#include "generator/base/error.h"
#include "generator/spec/definition.h"
#include "generator/spec/descriptor.h"

lf_status lf_descriptor_from_struct(lf_descriptor *d, lf_scope scope, const lf_spec *spec, lf_error *error);

enum { LF_MAX_CHOSEN_NAME = 64 };

/* Sets the variant's name and its identity from the rest. The name does not follow the text of a user's
 * kernel. */
lf_status lf_descriptor_name(lf_descriptor *d, lf_error *error);

/* The same, but with a name that does, so that loaded code can be found by it. */
lf_status lf_descriptor_name_uniquely(lf_descriptor *d, lf_error *error);

/* Replaces the name that lf_descriptor_name() gave by the spec's "name". */
lf_status lf_descriptor_choose_name(lf_descriptor *d, const json_t *given, lf_error *error);

/* A string that can be returned by value. */
typedef struct {
    char text[sizeof((lf_variant){0}.name) + 8];
} lf_entry_name;

/* The kernel's symbol: its name, which gets an ending if it was chosen, as it could be that of any function.
 */
lf_entry_name lf_descriptor_entry(const lf_descriptor *d);

/* The spec that resolves to `d`, on one line, or NULL without memory. The caller frees it. */
char *lf_descriptor_json(const lf_descriptor *d);

#endif
