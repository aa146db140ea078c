/* Packed records on their way between ranks. */
#ifndef LF_GHOSTS_TRANSIT_H
#define LF_GHOSTS_TRANSIT_H

#include "runtime/ghosts/channel.h"

/* The steps between, in their order. send() must follow an agreement check that came after ready() on all
 * ranks, and posts its messages whatever fails. */
lf_status lf_channel_gather(lf_channel *channel, int faces, void *stream);

lf_status lf_channel_ready(lf_channel *channel, int faces);

lf_status lf_channel_send(lf_channel *channel, int faces, void *stream);

/* Waits, or if `arrived` is given only looks. */
lf_status lf_channel_finish(lf_channel *channel, int faces, bool *arrived);

lf_status lf_channel_scatter(lf_channel *channel, int faces, void *stream);

/* ready(), the agreement check and send(); and all steps from packing to unpacking. Collective. */
lf_status lf_channel_start(lf_channel *channel, int faces, void *stream);

lf_status lf_channel_exchange(lf_channel *channel, int faces, lf_ends ends, void *stream);

/* Around a step's work on a stream, to order it between the faces' previous step and their next. */
lf_status lf_channel_follow(lf_channel *channel, int faces, void *stream);

lf_status lf_channel_mark(lf_channel *channel, int faces, void *stream);

#endif
