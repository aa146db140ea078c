/* The ranks of a job, before there is a context. lf_world_rank() is in <latforge/context.h>. */
#ifndef LATFORGE_WORLD_H
#define LATFORGE_WORLD_H

#include <latforge/context.h>

LF_BEGIN_DECLS

/* The number of ranks that lf_context_create() would join, initialising MPI as that does. It is 1 without a
 * launcher, after MPI has been finalised, and in a build with MPI=0. */
LF_API int lf_world_size(void);

LF_END_DECLS
#endif
