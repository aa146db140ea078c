/* Telling the caller's log, and a profiler, what the library is doing. */
#ifndef LF_CORE_TRACE_H
#define LF_CORE_TRACE_H

#include "runtime/core/context.h"

/* Checks the context's log level, and loads NVTX if a profiler is listening. */
lf_status lf_trace_open(lf_context *context);

/* Passes a message to the `log` callback if its level is wanted, and a warning to `warn` as well. */
void lf_log(const lf_context *context, lf_log_level level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Opens an NVTX range, if a profiler is listening. */
void lf_range_begin(const lf_context *context, const char *name);

/* Closes the innermost range, and returns `status`. */
lf_status lf_range_end(const lf_context *context, lf_status status);

/* Starts a tuner's trials, whose launches are neither logged nor profiled. */
void lf_tuning_begin(lf_context *context);

/* Ends the trials. */
void lf_tuning_end(lf_context *context);

/* Logs the start of the outermost public call, and opens a range for it. */
void lf_trace_enter(lf_context *context, const char *call);

/* Logs the call's time or its failure, closes its range, and returns `status`. */
lf_status lf_trace_exit(lf_context *context, const char *call, lf_status status);

#endif
