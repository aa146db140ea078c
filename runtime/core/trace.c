#include "runtime/core/trace.h"

#include <stdarg.h>

static bool is_logged(const lf_context *context, lf_log_level level)
{
    return context->params.log && level <= context->params.log_level;
}

lf_status lf_trace_open(lf_context *context)
{
    lf_context_params *p = &context->params;
    if ((unsigned)p->log_level > LF_LOG_DEBUG)
        return LF_REFUSE(context, "log_level is %d, which is no lf_log_level", p->log_level);
    p->log_level = p->log_level ? p->log_level : LF_LOG_INFO;
    lf_error why;
    if (!lf_nvtx_open(&context->trace.nvtx, &why))
        lf_log(context, LF_LOG_WARNING, "running without NVTX ranges: %s", why.message);
    context->trace.is_on = context->trace.nvtx.library || is_logged(context, LF_LOG_DEBUG);
    return LF_OK;
}

void lf_log(const lf_context *context, lf_log_level level, const char *format, ...)
{
    const lf_context_params *p = &context->params;
    const bool warns = level == LF_LOG_WARNING && p->warn;
    if (!warns && !is_logged(context, level))
        return;
    char message[sizeof(lf_error) + 256];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (warns)
        p->warn(message, p->warn_data);
    if (is_logged(context, level))
        p->log(level, message, p->log_data);
}

void lf_range_begin(const lf_context *context, const char *name)
{
    if (context->trace.nvtx.library)
        context->trace.nvtx.push(name);
}

lf_status lf_range_end(const lf_context *context, lf_status status)
{
    if (context->trace.nvtx.library)
        context->trace.nvtx.pop();
    return status;
}

void lf_tuning_begin(lf_context *context)
{
    context->is_tuning = true;
    lf_range_begin(context, "tune");
}

void lf_tuning_end(lf_context *context)
{
    context->is_tuning = false;
    lf_range_end(context, LF_OK);
}

void lf_trace_enter(lf_context *context, const char *call)
{
    if (!context->trace.is_on)
        return;
    context->trace.start = lf_seconds_now();
    lf_log(context, LF_LOG_DEBUG, "%s starts", call);
    lf_range_begin(context, call);
}

lf_status lf_trace_exit(lf_context *context, const char *call, lf_status status)
{
    if (!context->trace.is_on)
        return status;
    if (status)
        lf_log(context, LF_LOG_DEBUG, "%s failed: %s", call, context->error.message);
    else
        lf_log(context, LF_LOG_DEBUG, "%s took %.3g s", call, lf_seconds_now() - context->trace.start);
    return lf_range_end(context, status);
}
