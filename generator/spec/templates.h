/* The files of templates/, built into the library by scripts/embed.sh. */
#ifndef LF_GENERATOR_SPEC_TEMPLATES_H
#define LF_GENERATOR_SPEC_TEMPLATES_H

#include "generator/base/json.h"
#include "generator/base/names.h"

typedef struct {
    const char *path; /* relative to templates/ */
    const char *text;
} lf_template;

/* Kernels are sorted by name. Ends with a NULL path. */
extern const lf_template lf_templates[];

/* NULL if there is none. */
const lf_template *lf_template_find(const char *path);

/* The header of a built-in kernel, in whichever folder of kernels/ it is. */
const lf_template *lf_template_of_kernel(const char *name);

/* The index-th kernel signature, or NULL past the end. */
const lf_template *lf_template_signature(size_t index);

/* The kernels' names, in that order, and the parsed signature of one. The caller releases it. */
lf_names lf_kernel_names(void);
lf_status lf_signature_load(int index, json_t **signature, lf_error *error);

#endif
