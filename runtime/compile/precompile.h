/* Filling the disk cache for a GPU that this machine need not have. */
#ifndef LF_COMPILE_PRECOMPILE_H
#define LF_COMPILE_PRECOMPILE_H

#include "runtime/compile/rehearsal.h"

/* Compiles the builds that a rehearsal noted, for `arch`, unless the cache has them. The ranks each take a
 * share. Local. */
lf_status lf_rehearsal_precompile(lf_context *context, const lf_rehearsal *rehearsal, const char *arch);

#endif
