/* Asking the caller's `stop` callback whether to go on. */
#ifndef LF_CORE_STOP_H
#define LF_CORE_STOP_H

#include "runtime/core/context.h"

/* lf_context_check_stop() for compiling and tuning, which any call may need. It lets a caller that has been
 * stopped save its work: nothing is stopped within LF_UNSTOPPABLE, nor by a yes that has already ended a
 * call, until the callback has said no again. The argument is an lf_context. */
lf_status lf_stop_check_while_preparing(void *context);

/* Opens a public function that writes a file, as LF_COLLECTIVE does. */
#define LF_UNSTOPPABLE(context, call)                                                                        \
    if (lf_stop_defer(context))                                                                              \
    return lf_stop_resume(context, call)

/* False for a NULL context, or if stopping is deferred already. */
bool lf_stop_defer(lf_context *context);
/* Passes `status` on. */
lf_status lf_stop_resume(lf_context *context, lf_status status);

#endif
