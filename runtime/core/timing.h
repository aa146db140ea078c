/* Timing work that is queued on the context's stream. */
#ifndef LF_CORE_TIMING_H
#define LF_CORE_TIMING_H

#include "runtime/core/context.h"

/* The seconds that one `job` takes: the least of a few batches, each about `batch_seconds` long. It gives up
 * after a batch in which the job took longer than `hopeless`. */
lf_status lf_time_job(lf_context *context, lf_status (*job)(void *), void *data, double batch_seconds,
                      double hopeless, double *seconds);

#endif
