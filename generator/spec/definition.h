/* Kernels that users define, each by a header and a signature. */
#ifndef LF_GENERATOR_SPEC_DEFINITION_H
#define LF_GENERATOR_SPEC_DEFINITION_H

#include "generator/spec/header.h"

#include <jansson.h>
#include <latforge/spec.h>

/* A list of them starts as NULL. None goes, or changes its text, until the list is freed. */
typedef struct lf_definition {
    struct lf_definition *next;
    char name[LF_NAME_SIZE];
    uint64_t hash;       /* of its text, but not its paths */
    int rank, kept_rank; /* a name means its highest, and none of rank 0 */
    lf_text path;        /* the header's real one */
    lf_text signature;   /* JSON, in the standard spelling */
    lf_text
        reference; /* JSON: a spec with "kernel", and any of "options", "header" and "signature". Or empty */
    lf_kernel_header header;
    json_t *defaults, *offered; /* see defaults.h; either may be NULL */
    int revision;               /* of the defaults */
} lf_definition;

/* Where a spec finds users' kernels. Without a list there are none. */
typedef struct {
    lf_definition **known;
    const char *file; /* its paths start from this file's folder, or if NULL from the working directory */
    bool keeps_keys;  /* the keys beside a header become the defaults of its kernel's name */
    bool has_formats; /* the spec says how all its fields are stored, so it takes no default for that */
} lf_scope;

/* Reads the spec's "kernel", "header", "signature" and "reference". The name means that definition from then
 * on, unless lf_definitions_settle() takes it back. */
lf_status lf_definition_read(lf_scope scope, json_t *choice, lf_definition **definition, lf_error *error);

/* Gives `spec` the "header" and the "signature" of a definition. */
lf_status lf_definition_describe(json_t *spec, const lf_definition *definition, lf_error *error);

/* Keeps, or takes back, what has been read since the last call. */
void lf_definitions_settle(lf_definition *list, bool keep);

/* The latest of that name, or NULL. */
const lf_definition *lf_definition_find(const lf_definition *list, const char *name);

/* The signature of the kernel of that name, in the list or built in, to be released. NULL if there is none.
 */
lf_status lf_signature_find(const lf_definition *list, const char *name, json_t **signature, lf_error *error);

/* Replaces `definition`, which may be another list's or NULL, by this list's own equal one. */
lf_status lf_definition_adopt(lf_definition **list, const lf_definition **definition, lf_error *error);

void lf_definitions_free(lf_definition *list);

#endif
