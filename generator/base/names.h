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

/* Adds a name, unless the list has it already or is full. */
void lf_names_add(lf_names *names, const char *name);

/* The names in `words`, which has single spaces between them. */
lf_names lf_names_from(const char *words);

/* The names of an enumeration's values. */
lf_names lf_names_of_terms(const lf_vocabulary *vocabulary);

/* Whether `typed` is a spelling of `name`, or one of its aliases. */
bool lf_name_means(const char *typed, const char *name);

/* The name that is `typed` exactly, or else the only one that it means. NULL if there is none, if there are
 * several, or if `typed` is NULL. */
const char *lf_names_find(const lf_names *names, const char *typed);

/* The name that `typed` is most likely a misspelling of, or NULL if none is close. */
const char *lf_names_nearest(const lf_names *names, const char *typed);

/* Appends the names, each in quotes, with commas between. */
void lf_names_print(lf_text *text, const lf_names *names);

#endif
