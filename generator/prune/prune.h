/* Cuts from a unit all that its variant cannot reach. It only ever deletes, so what is left is still the
 * templates' own text, with their comments, and computes the same bits. What it does not understand, it
 * keeps.
 *
 * It relies on three habits of the templates, which make lint enforces or which any reader would assume:
 * no name shadows another, a macro that is an expression has parentheses around it, and the two sides of a
 * ?: do not differ in sign. Macros whose names start with LF_ come from the unit alone, not from flags. */
#ifndef LF_GENERATOR_PRUNE_PRUNE_H
#define LF_GENERATOR_PRUNE_PRUNE_H

#include "generator/base/text.h"

/* A comment that starts with this opens a section of a unit, such as one template, and stays if any of that
 * does. */
#define LF_SECTION_MARK "/* ---- "

/* Appends what is needed of `unit`. `foreign` is a user's text, or "", that will be put into the result as it
 * is: whatever that names is kept, and nothing is assumed about its calls or the macros that it defines. */
void lf_prune(lf_text *out, const char *unit, const char *foreign);

/* The same, but it also cuts unused parameters, and the unread members of `private_types`. That names, with
 * spaces between them, the structs and unions whose layout nothing depends on. It takes longer, and only
 * helps a reader. */
void lf_prune_thoroughly(lf_text *out, const char *unit, const char *foreign, const char *private_types);

#endif
