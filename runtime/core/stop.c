#include "runtime/core/stop.h"

static bool is_stop_wanted(lf_context *context)
{
    const lf_context_params *p = &context->params;
    if (!p->stop || lf_seconds_now() < context->next_stop_check)
        return false;
    if (p->stop(p->stop_data))
        return true;
    context->next_stop_check = lf_seconds_now() + p->stop_interval;
    context->has_stopped = false;
    return false;
}

static lf_status stop(lf_context *context)
{
    context->has_stopped = true;
    /* Iterations that were queued ahead still use what the job is about to free. */
    LF_TRY(LF_DEVICE(context, wait, context->stream));
    return LF_FAIL(&context->error, LF_ERR_STOPPED, "the job was stopped on request");
}

lf_status lf_context_check_stop(lf_context *context)
{
    return is_stop_wanted(context) ? stop(context) : LF_OK;
}

lf_status lf_context_check_stop_now(lf_context *context)
{
    context->next_stop_check = 0;
    return lf_context_check_stop(context);
}

lf_status lf_stop_check_while_preparing(void *context)
{
    lf_context *c = context;
    return !c->defers_stop && is_stop_wanted(c) && !c->has_stopped ? stop(c) : LF_OK;
}
