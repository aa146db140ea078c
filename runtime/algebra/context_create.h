/* Putting a context together. */
#ifndef LF_ALGEBRA_CONTEXT_CREATE_H
#define LF_ALGEBRA_CONTEXT_CREATE_H

#include "runtime/core/context.h"

/* lf_context_create(), on the communicator at that address, or with NULL on all ranks. */
lf_status lf_context_make(const void *communicator, const lf_context_params *params, lf_context **context);

#endif
