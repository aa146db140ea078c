/* Asking the caller's `stop` callback whether to go on. */
#ifndef LF_CORE_STOP_H
#define LF_CORE_STOP_H

#include "runtime/core/context.h"

/* lf_context_check_stop() for compiling and tuning, which any call may need. A caller that has been stopped
 * must still be able to save its work. So this stops nothing while a file is being written, nor after one
 * stop until the callback has returned false again. The argument is an lf_context. */
lf_status lf_stop_check_while_preparing(void *context);

/* Calls the callback, unless it was called within the last `stop_interval`, and gives LF_ERR_STOPPED if it
 * returns true. This is local: the other ranks learn of it at their next agreement check. Not for use while a
 * graph is being recorded. */
lf_status lf_context_check_stop(lf_context *context);

/* lf_context_check_stop() whatever the interval, so that a `progress` callback can stop even a job's last
 * step. */
lf_status lf_context_check_stop_now(lf_context *context);

#endif
