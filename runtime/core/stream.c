#include "runtime/core/stream.h"

#include "runtime/core/context.h"

struct lf_event {
    lf_owned owned;
    void *handle;
    bool recorded;
};

static void finish_stream(lf_owned *object)
{
    const lf_stream *stream = (lf_stream *)object;
    lf_context *context = object->context;
    if (context->chosen_stream == stream) {
        context->chosen_stream = NULL;
        context->stream = context->own_stream;
    }
    if (stream->handle)
        LF_DEVICE(context, stream_destroy, stream->handle);
}

/* `theirs` points to the caller's stream, or is NULL for a new one. */
static lf_status make_stream(lf_context *context, void *const *theirs, lf_stream **stream)
{
    lf_stream *made = lf_owned_create(context, sizeof *made, finish_stream);
    const lf_status status = !made    ? LF_ERR_MEMORY
                             : theirs ? LF_DEVICE(context, stream_borrow, *theirs, &made->handle)
                                      : LF_DEVICE(context, stream_create, false, &made->handle);
    if (status)
        lf_owned_destroy(made);
    *stream = status ? NULL : made;
    return status;
}

lf_status lf_stream_create(lf_context *context, lf_stream **stream)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, stream);
    return make_stream(context, NULL, stream);
}

lf_status lf_stream_wrap(lf_context *context, void *cuda_stream, lf_stream **stream)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, stream);
    return make_stream(context, &cuda_stream, stream);
}

void lf_stream_destroy(lf_stream *stream)
{
    lf_owned_destroy(stream);
}

lf_status lf_stream_wait(lf_stream *stream)
{
    LF_NEED_HANDLE(stream);
    return LF_DEVICE(stream->owned.context, wait, stream->handle);
}

lf_status lf_stream_handle(lf_context *context, const lf_stream *stream, void **handle)
{
    if (stream && stream->owned.context != context)
        return LF_REFUSE(context, "the stream belongs to another context");
    *handle = stream ? stream->handle : context->stream;
    return LF_OK;
}

lf_status lf_context_set_stream(lf_context *context, lf_stream *stream)
{
    LF_TRY(lf_context_ready(context));
    void *next = context->own_stream, *queued;
    if (stream)
        LF_TRY(lf_stream_handle(context, stream, &next));
    LF_TRY(LF_DEVICE(context, event_create, false, &queued));
    lf_status status = LF_DEVICE(context, event_record, queued, context->stream);
    if (!status)
        status = LF_DEVICE(context, event_precede, queued, next);
    LF_DEVICE(context, event_destroy, queued);
    LF_TRY(status);
    context->stream = next;
    context->chosen_stream = stream;
    return LF_OK;
}

void *lf_context_cuda_stream(const lf_context *context)
{
    return context && context->info.backend == LF_BACKEND_CUDA ? context->stream : NULL;
}

static void finish_event(lf_owned *object)
{
    const lf_event *event = (lf_event *)object;
    if (event->handle)
        LF_DEVICE(object->context, event_destroy, event->handle);
}

lf_status lf_event_create(lf_context *context, lf_event **event)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, event);
    lf_event *made = lf_owned_create(context, sizeof *made, finish_event);
    const lf_status status = made ? LF_DEVICE(context, event_create, true, &made->handle) : LF_ERR_MEMORY;
    if (status)
        lf_owned_destroy(made);
    *event = status ? NULL : made;
    return status;
}

void lf_event_destroy(lf_event *event)
{
    lf_owned_destroy(event);
}

lf_status lf_event_record(lf_event *event, lf_stream *stream)
{
    LF_NEED_HANDLE(event);
    void *queue;
    LF_TRY(lf_stream_handle(event->owned.context, stream, &queue));
    LF_TRY(LF_DEVICE(event->owned.context, event_record, event->handle, queue));
    event->recorded = true;
    return LF_OK;
}

static lf_status check_event(lf_context *context, const lf_event *event)
{
    if (event->owned.context != context)
        return LF_REFUSE(context, "the event belongs to another context");
    return event->recorded ? LF_OK : LF_REFUSE(context, "the event has not been recorded");
}

lf_status lf_event_precede(lf_event *event, lf_stream *stream)
{
    LF_NEED_HANDLE(event);
    lf_context *context = event->owned.context;
    void *queue;
    LF_TRY(check_event(context, event));
    LF_TRY(lf_stream_handle(context, stream, &queue));
    return LF_DEVICE(context, event_precede, event->handle, queue);
}

lf_status lf_event_seconds(lf_event *start, lf_event *stop, double *seconds)
{
    LF_NEED_HANDLE(start);
    lf_context *context = start->owned.context;
    LF_NEED(context, stop);
    LF_NEED(context, seconds);
    LF_TRY(check_event(context, start));
    LF_TRY(check_event(context, stop));
    return LF_DEVICE(context, event_seconds, start->handle, stop->handle, seconds);
}
