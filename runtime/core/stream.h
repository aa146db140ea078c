/* Streams and events. */
#ifndef LF_CORE_STREAM_H
#define LF_CORE_STREAM_H

#include <latforge/context.h>
#include <latforge/stream.h>

/* The backend's handle for a stream of this context, NULL being the one in use. */
lf_status lf_stream_handle(lf_context *context, const lf_stream *stream, void **handle);

#endif
