/* Streams order work and events mark points in it. A NULL stream is the context's own.
 * On the host backend work is done before the call that queues it returns. */
#ifndef LATFORGE_STREAM_H
#define LATFORGE_STREAM_H

#include <latforge/context.h>

LF_BEGIN_DECLS

typedef struct lf_stream lf_stream;
typedef struct lf_event lf_event;

LF_API lf_status lf_stream_create(lf_context *context, lf_stream **stream);
LF_API void lf_stream_destroy(lf_stream *stream);
LF_API lf_status lf_stream_wait(lf_stream *stream);

LF_API lf_status lf_event_create(lf_context *context, lf_event **event);
LF_API void lf_event_destroy(lf_event *event);
LF_API lf_status lf_event_record(lf_event *event, lf_stream *stream);

/* Holds back later work on `stream` until the recorded event has happened. */
LF_API lf_status lf_event_precede(lf_event *event, lf_stream *stream);

/* Waits for both recorded events and gives the time between them. */
LF_API lf_status lf_event_seconds(lf_event *start, lf_event *stop, double *seconds);

LF_END_DECLS
#endif
