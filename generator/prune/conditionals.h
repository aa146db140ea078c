/* The first step of pruning: #if and its kin, where the unit's own macros decide them. */
#ifndef LF_GENERATOR_PRUNE_CONDITIONALS_H
#define LF_GENERATOR_PRUNE_CONDITIONALS_H

#include "generator/prune/source.h"

/* Cuts the groups that no compiler would take, fills the source's `code` with the rest, and notes the macros.
 * False if the brackets or the conditionals that are left do not nest, so that no more can be done. */
bool lf_prune_conditionals(lf_source *s);

/* Whether the token is the # of a directive with one of those names, which have spaces between them. */
bool lf_is_directive(const lf_source *s, int at, const char *names);

#endif
