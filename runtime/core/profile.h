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

/* Whether a profile, a log or a profiler wants each piece of work. If not, lf_work_begin() and lf_work_end()
 * may be left out. */
static inline bool lf_work_is_watched(const lf_context *context)
{
    return context->profile || context->trace.is_on;
}

/* Comes just before the work is queued on `stream`. It logs the work and starts its clock. */
lf_status lf_work_begin(lf_context *context, const lf_work *work, void *stream);

/* Comes just after, if lf_work_begin() succeeded. It stops the clock, and returns `status`, which is that of
 * the queueing, or its own failure. */
lf_status lf_work_end(lf_context *context, lf_status status, void *stream);

#endif
