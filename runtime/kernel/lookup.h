/* Resolving a spec takes far longer than a launch, so each lattice remembers what its launches resolved to.
 */
#ifndef LF_KERNEL_LOOKUP_H
#define LF_KERNEL_LOOKUP_H

#include "generator/base/storage.h"
#include "runtime/field/field.h"

/* What of a field decides a variant, without padding, for use in a key. */
typedef struct {
    int shape[5], storage[LF_FORMAT_KEYS];
} lf_format_facts;

lf_format_facts lf_format_facts_of(const lf_field *field);

/* The value that was added under these bytes, or NULL. */
const void *lf_lookup_find(const lf_lattice *lattice, const void *key, size_t length);

/* Keeps copies of both. */
lf_status lf_lookup_add(lf_lattice *lattice, const void *key, size_t length, const void *value, size_t size);

void lf_lookups_free(lf_lattice *lattice);

#endif
