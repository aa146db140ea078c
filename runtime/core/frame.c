#include "runtime/core/frame.h"

#include "runtime/core/trace.h"
#include "runtime/core/workspace.h"

lf_frame lf_enter_locally(lf_context *context)
{
    lf_frame frame = {.context = context};
    if (context) {
        frame.oldest = context->loans;
        frame.defers_stop = context->defers_stop;
        frame.has_reset_mode = lf_float_mode_reset(&frame.callers_mode);
    }
    return frame;
}

lf_frame lf_enter(lf_context *context, const char *call)
{
    lf_frame frame = lf_enter_locally(context);
    if (context && !context->call) {
        frame.call = context->call = call;
        lf_trace_enter(context, call);
        lf_ranks_begin_call(&context->ranks, call);
    }
    return frame;
}

lf_frame lf_enter_unstoppable(lf_context *context, const char *call)
{
    const lf_frame frame = lf_enter(context, call);
    if (context)
        context->defers_stop = true;
    return frame;
}

lf_status lf_leave(const lf_frame *frame, lf_status status)
{
    lf_context *context = frame->context;
    if (!context)
        return status;
    lf_workspace_take_back(context, frame->oldest);
    context->defers_stop = frame->defers_stop;
    if (frame->call) {
        status = lf_trace_exit(context, frame->call, lf_ranks_end_call(&context->ranks, status));
        context->call = NULL;
    }
    if (frame->has_reset_mode)
        fesetmode(&frame->callers_mode);
    return status;
}
