/* Asking the caller's `stop` callback whether to go on. */
#ifndef LF_CORE_STOP_H
#define LF_CORE_STOP_H

#include "runtime/core/context.h"

/* lf_context_check_stop() for compiling and tuning, which any call may need. It lets a caller that has been
 * stopped save its work: nothing is stopped while a file is written, nor by a yes that has already ended a
 * call, until the callback has said no again. The argument is an lf_context. */
lf_status lf_stop_check_while_preparing(void *context);

/* LF_ERR_STOPPED if the caller wants the job ended. That is this rank's failure alone, which the
 * others hear of at their next meeting, so asking costs no message. Not for use while a graph is being
 * recorded. */
lf_status lf_context_check_stop(lf_context *context);

/* The same whatever the interval, so that a `progress` callback can stop even a job's last step. */
lf_status lf_context_check_stop_now(lf_context *context);

#endif
