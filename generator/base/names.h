/* Names as people type them: in any case, with any of "_- " between words, or by a usual alias. */
#ifndef LF_GENERATOR_BASE_NAMES_H
#define LF_GENERATOR_BASE_NAMES_H

#include "generator/base/storage.h"
#include "generator/base/text.h"

#include <latforge/spec.h>

enum { LF_MAX_NAMES = 128 };

/* The names that are allowed in some place. Starts as {0}. */
typedef struct {
    int count;
    char items[LF_MAX_NAMES][LF_NAME_SIZE];
} lf_names;

/* A name that is there already is not added again. */
void lf_names_add(lf_names *names, const char *name);
/* `words` has spaces between them. */
lf_names lf_names_from(const char *words);
lf_names lf_names_of_terms(const lf_vocabulary *vocabulary);

bool lf_name_means(const char *typed, const char *name);

/* The name that is `typed` exactly, or else the only one that it means, or NULL. */
const char *lf_names_find(const lf_names *names, const char *typed);

/* The name that is a few slips of the hand from `typed`, or NULL. */
const char *lf_names_nearest(const lf_names *names, const char *typed);

/* Appends them in quotes, with commas between. */
void lf_names_print(lf_text *text, const lf_names *names);

#endif
