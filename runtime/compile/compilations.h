/* Compiling on behalf of a context. */
#ifndef LF_COMPILE_COMPILATIONS_H
#define LF_COMPILE_COMPILATIONS_H

#include "runtime/core/context.h"

/* Counts and logs the compilations that are done, and puts them in the disk cache. That is worth doing even
 * if others failed. */
void lf_compilations_keep(lf_context *context, const lf_compilation *compilations, int count);

/* Frees the texts of each. */
void lf_compilations_clear(lf_compilation *compilations, int count);

#endif
