/* Counting and timing the work that a context queues. */
#ifndef LF_CORE_PROFILE_H
#define LF_CORE_PROFILE_H

#include "runtime/core/context.h"

/* One launch or transform. Its texts last as long as the context. */
typedef struct {
    const char *name, *expression;
    double flops, bytes;
    const int *skip; /* in the device's memory, or NULL; the work does nothing if it is not zero */
    bool continues;  /* it is a further part of a call that has been counted */
} lf_work;

/* Whether anybody wants to hear of each piece of work. Without that, the two calls below may be left out. */
static inline bool lf_work_is_watched(const lf_context *context)
{
    return context->profile || context->trace.is_on;
}

/* Around the queueing of the work on `stream`. The second follows if the first succeeds, and is given the
 * status of the queueing. */
lf_status lf_work_begin(lf_context *context, const lf_work *work, void *stream);
lf_status lf_work_end(lf_context *context, lf_status status, void *stream);

#endif
