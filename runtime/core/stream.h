/* Streams and events. */
#ifndef LF_CORE_STREAM_H
#define LF_CORE_STREAM_H

#include <latforge/context.h>
#include <latforge/stream.h>

/* The backend's handle for a stream, or with NULL for the context's. Refuses a stream of another context. */
lf_status lf_stream_handle(lf_context *context, const lf_stream *stream, void **handle);

#endif
