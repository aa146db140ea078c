/* Pruning the parameters of a function. */
#ifndef LF_GENERATOR_PRUNE_PARAMETERS_H
#define LF_GENERATOR_PRUNE_PARAMETERS_H

#include "generator/prune/source.h"

/* Cuts the parameters that the body no longer names, and their arguments in every call, if all calls have
 * been seen. `name` is the place of the function's name in its definition. */
void lf_prune_parameters(lf_source *s, int name);

#endif
