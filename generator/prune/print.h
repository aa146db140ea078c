/* The last step of pruning: the tokens that are left, as text. */
#ifndef LF_GENERATOR_PRUNE_PRINT_H
#define LF_GENERATOR_PRUNE_PRINT_H

#include "generator/prune/source.h"

/* Appends the tokens that are not cut, and the comments that are about any of them. */
void lf_source_print(lf_text *out, lf_source *s);

#endif
