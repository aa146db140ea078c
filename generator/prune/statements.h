/* Pruning within a function. */
#ifndef LF_GENERATOR_PRUNE_STATEMENTS_H
#define LF_GENERATOR_PRUNE_STATEMENTS_H

#include "generator/prune/source.h"

/* Cuts the statements that no call can reach, and the variables that only those used. `open` is the ( of the
 * function's parameters. Its symbol must have the arguments of all calls by now. */
void lf_prune_function(lf_source *s, int open);

#endif
