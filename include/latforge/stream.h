/* Streams order work, and events mark points in it. A NULL stream is the context's. All calls are local. On
 * the host backend, work is done before the call that queues it returns. */
#ifndef LATFORGE_STREAM_H
#define LATFORGE_STREAM_H

#include <latforge/context.h>

LF_BEGIN_DECLS

typedef struct lf_stream lf_stream;
typedef struct lf_event lf_event;

/* Makes a stream whose work is not ordered with that of any other, except through events. */
LF_API lf_status lf_stream_create(lf_context *context, lf_stream **stream);

/* Wraps the caller's cudaStream_t or CUstream, which must be on the context's GPU and outlive the result. As
 * in CUDA, NULL is the legacy default stream. The host backend takes only that. See docs/embedding.md. */
LF_API lf_status lf_stream_wrap(lf_context *context, void *cuda_stream, lf_stream **stream);

/* Waits for the stream's work, and frees it. A wrapped CUDA stream stays the caller's. If it was the
 * context's stream, the context goes back to its own. NULL is allowed. */
LF_API void lf_stream_destroy(lf_stream *stream);

/* Waits until the work queued on the stream is done. Here NULL gives LF_ERR_ARGUMENT; see
 * lf_context_wait(). */
LF_API lf_status lf_stream_wait(lf_stream *stream);

/* Makes `stream` the context's, or with NULL the one that it started with. Every later call is ordered on it,
 * after what the context has queued so far. It does not wait. */
LF_API lf_status lf_context_set_stream(lf_context *context, lf_stream *stream);

/* The context's stream as a cudaStream_t, for the caller's own work. NULL on the host backend. */
LF_API void *lf_context_cuda_stream(const lf_context *context);

/* Makes an event, which must be recorded before it is waited for or timed. */
LF_API lf_status lf_event_create(lf_context *context, lf_event **event);

/* Frees the event. NULL is allowed. */
LF_API void lf_event_destroy(lf_event *event);

/* Marks the end of the work that is queued on `stream` so far, in place of any earlier mark. It does not
 * wait. */
LF_API lf_status lf_event_record(lf_event *event, lf_stream *stream);

/* Holds back later work on `stream` until the event has happened. The host does not wait. An event that was
 * never recorded gives LF_ERR_ARGUMENT. */
LF_API lf_status lf_event_precede(lf_event *event, lf_stream *stream);

/* Waits for both events, and gives the time from `start` to `stop`. An event that was never recorded gives
 * LF_ERR_ARGUMENT. */
LF_API lf_status lf_event_seconds(lf_event *start, lf_event *stop, double *seconds);

LF_END_DECLS
#endif
