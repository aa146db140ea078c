#include "runtime/kernel/lookup.h"

#include <stdlib.h>
#include <string.h>

typedef struct lf_lookup {
    struct lf_lookup *next;
    size_t length;
    const char *key; /* after the value */
    max_align_t value[];
} lf_lookup;

lf_format_facts lf_format_facts_of(const lf_field *field)
{
    const lf_field_params *p = &field->params;
    lf_format_facts facts = {{(int)p->kind, p->nc, p->ns, p->reconstruct, lf_is_anisotropic(p)}, {0}};
    for (int i = 0; i < LF_FORMAT_KEYS; i++)
        facts.storage[i] = lf_format_get(p, &lf_format_keys[i]);
    return facts;
}

const void *lf_lookup_find(const lf_lattice *lattice, const void *key, size_t length)
{
    for (const lf_lookup *entry = lattice->lookups; entry; entry = entry->next)
        if (entry->length == length && memcmp(entry->key, key, length) == 0)
            return entry->value;
    return NULL;
}

lf_status lf_lookup_add(lf_lattice *lattice, const void *key, size_t length, const void *value, size_t size)
{
    lf_lookup *entry = malloc(sizeof *entry + size + length);
    if (!entry)
        return LF_NO_MEMORY(&lattice->context->error);
    entry->next = lattice->lookups;
    entry->length = length;
    entry->key = memcpy(mempcpy(entry->value, value, size), key, length);
    lattice->lookups = entry;
    return LF_OK;
}

void lf_lookups_free(lf_lattice *lattice)
{
    for (lf_lookup *next; lattice->lookups; lattice->lookups = next) {
        next = lattice->lookups->next;
        free(lattice->lookups);
    }
}
