/* How a task of the supervisor reports that it has failed. */
#ifndef LF_BACKEND_EMBEDDED_SUPERVISOR_H
#define LF_BACKEND_EMBEDDED_SUPERVISOR_H

#include "runtime/backend/embedded/protocol.h"

/* Ends the worker process, and makes this the reply. What the worker has printed follows the message. */
_Noreturn void fail_task(lf_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
