/* Putting a context together. */
#ifndef LF_ALGEBRA_CONTEXT_CREATE_H
#define LF_ALGEBRA_CONTEXT_CREATE_H

#include "runtime/core/context.h"

/* lf_context_create(), on the communicator at that address, or with NULL on all ranks. */
lf_status lf_context_make(const void *communicator, const lf_context_params *params, lf_context **context);

/* The machine that a rehearsal stands in for. */
typedef struct {
    lf_backend backend;
    lf_tuning tuning;
    lf_division division;    /* a zero grid is one rank */
    const lf_device *device; /* NULL for a GPU that allows every build */
} lf_stage;

/* Makes a context for a dry run, as the first rank of the grid; see runtime/compile/rehearsal.h. After a
 * failure *context is as in lf_context_create(). Local. */
lf_status lf_context_for_rehearsal(struct lf_rehearsal *rehearsal, const lf_stage *stage,
                                   lf_context **context);

#endif
