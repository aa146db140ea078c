/* What the two files of the supervisor share. */
#ifndef LF_BACKEND_EMBEDDED_SUPERVISOR_H
#define LF_BACKEND_EMBEDDED_SUPERVISOR_H

#include "runtime/backend/embedded/protocol.h"

/* Ends the worker process, and makes this the reply. What the worker has printed follows the message. */
_Noreturn void fail_task(lf_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Writes an lf_nvrtc_facts of `library` to the descriptor `result`. */
void describe_nvrtc(const char *library, int result);

/* Writes the code of `source` to the descriptor `result`. `words` are those of LF_TASK_NVRTC_COMPILE. */
void compile_with_nvrtc(char **words, const char *source, int result);

#endif
