/* Telling the caller's log, and a profiler, what the library is doing. */
#ifndef LF_CORE_TRACE_H
#define LF_CORE_TRACE_H

#include "runtime/core/context.h"

lf_status lf_trace_open(lf_context *context);

void lf_log(const lf_context *context, lf_log_level level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* An NVTX range, if a profiler is listening. The second returns `status`. */
void lf_range_begin(const lf_context *context, const char *name);
lf_status lf_range_end(const lf_context *context, lf_status status);

/* Around a tuner's trials, which are neither logged nor profiled. */
void lf_tuning_begin(lf_context *context);
void lf_tuning_end(lf_context *context);

/* Around the outermost public call. */
void lf_trace_enter(lf_context *context, const char *call);
lf_status lf_trace_exit(lf_context *context, const char *call, lf_status status);

#endif
