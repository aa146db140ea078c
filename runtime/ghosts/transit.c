#include "runtime/ghosts/transit.h"

#include "runtime/ghosts/channel.h"
#include "runtime/ghosts/pack.h"

#include <string.h>

/* Routes that take one way and follow each other share a copy. */
typedef enum {
    WITHIN_DEVICE, /* to this rank itself */
    TO_PEER,       /* by IPC, with an empty message to say that it is there */
    FROM_DEVICE,   /* MPI takes the device's pointers */
    BY_STAGING,
    IN_PINNED
} path;

static int peer_of(const lf_channel *c, const lf_route *route, bool inwards)
{
    return inwards != c->reversed ? route->from : route->to;
}

static path path_of(const lf_channel *c, const lf_route *route, bool inwards)
{
    const int peer = peer_of(c, route, inwards);
    if (c->policy == LF_STAGED || c->policy == LF_ZERO_COPY)
        return c->policy == LF_STAGED ? BY_STAGING : IN_PINNED;
    if (peer == c->context->info.rank)
        return WITHIN_DEVICE;
    return c->policy == LF_DIRECT ? FROM_DEVICE : c->mapped[peer] ? TO_PEER : BY_STAGING;
}

/* With no stream, the host waits. */
lf_status lf_channel_follow(lf_channel *c, int faces, void *stream)
{
    const void *seen = NULL;
    for (int face = 0; face < LF_FACES; face++) {
        void *event = faces >> face & 1 ? c->latest[face] : NULL;
        if (event && event != seen)
            LF_TRY(stream ? LF_DEVICE(c->context, event_precede, event, stream)
                          : LF_DEVICE(c->context, event_wait, event));
        seen = event ? event : seen;
    }
    return LF_OK;
}

/* Other faces may still refer to the event. It is only ever recorded after waiting for itself, so they wait
 * for more than they need, and never for less. */
lf_status lf_channel_mark(lf_channel *c, int faces, void *stream)
{
    if (!faces)
        return LF_OK;
    void *event = c->events[__builtin_ctz((unsigned)faces)];
    for (int face = 0; face < LF_FACES; face++)
        if (!(faces >> face & 1) && c->latest[face] == event)
            LF_TRY(lf_channel_follow(c, 1 << face, stream));
    for (int face = 0; face < LF_FACES; face++)
        c->latest[face] = faces >> face & 1 ? event : c->latest[face];
    return LF_DEVICE(c->context, event_record, event, stream);
}

static lf_status copy_routes(lf_channel *c, int faces, path way, bool inwards, void *stream)
{
    bool any = false;
    for (const lf_route *r = lf_channel_next(c, faces, NULL); r;) {
        lf_route run = *r;
        const bool is_taken = path_of(c, r, inwards) == way;
        while ((r = lf_channel_next(c, faces, r)) && is_taken && way != TO_PEER &&
               r->first == run.first + run.count && path_of(c, r, inwards) == way)
            run.count += r->count;
        if (!is_taken)
            continue;
        char *to = way == TO_PEER                    ? c->mapped[peer_of(c, &run, false)]
                   : inwards || way == WITHIN_DEVICE ? c->device[1]->memory
                                                     : c->pinned[0];
        const char *from = inwards ? c->pinned[1] : c->device[0]->memory;
        const size_t at = lf_wire_offset(c, run.first);
        if (!any)
            LF_TRY(lf_channel_follow(c, faces, stream));
        any = true;
        LF_TRY(LF_DEVICE(c->context, copy, to + at, from + at, lf_wire_offset(c, run.count), stream));
    }
    return any ? lf_channel_mark(c, faces, stream) : LF_OK;
}

lf_status lf_channel_gather(lf_channel *channel, int faces, void *stream)
{
    LF_TRY(copy_routes(channel, faces, BY_STAGING, false, stream));
    return copy_routes(channel, faces, WITHIN_DEVICE, false, stream);
}

/* That also frees the buffer for what comes in, as the last unpacking came before this packing. */
lf_status lf_channel_ready(lf_channel *c, int faces)
{
    for (const lf_route *r = NULL; (r = lf_channel_next(c, faces, r));)
        if (path_of(c, r, false) != WITHIN_DEVICE)
            return lf_channel_follow(c, faces, NULL);
    return LF_OK;
}

static lf_status post(lf_channel *c, const lf_route *route, bool inwards)
{
    lf_network *network = lf_ranks_network(&c->context->ranks);
    const path way = path_of(c, route, inwards);
    const int peer = peer_of(c, route, inwards);
    const size_t at = lf_wire_offset(c, route->first), bytes = lf_wire_offset(c, route->count);
    if (way == WITHIN_DEVICE || c->context->rehearsal)
        return LF_OK;
    char *buffer = way == FROM_DEVICE ? c->device[inwards]->memory : c->pinned[inwards];
    if (peer != c->context->info.rank)
        return lf_ranks_status(&c->context->ranks,
                               network->post(network, !inwards, way == TO_PEER ? NULL : buffer + at,
                                             way == TO_PEER ? 0 : bytes, peer,
                                             &c->requests[2 * (route - c->routes->items) + inwards]));
    if (inwards)
        memcpy(buffer + at, (char *)c->pinned[0] + at, bytes);
    return LF_OK;
}

lf_status lf_channel_send(lf_channel *c, int faces, void *stream)
{
    lf_status status = LF_OK;
    c->context->info.exchanges++;
    for (const lf_route *r = NULL; (r = lf_channel_next(c, faces, r));)
        status = lf_first_failure(status, post(c, r, true));
    if (c->policy == LF_IPC) {
        status = lf_first_failure(status, copy_routes(c, faces, TO_PEER, false, stream));
        status = lf_first_failure(status, lf_channel_ready(c, faces));
    }
    for (const lf_route *r = NULL; (r = lf_channel_next(c, faces, r));)
        status = lf_first_failure(status, post(c, r, false));
    return status;
}

lf_status lf_channel_finish(lf_channel *c, int faces, bool *arrived)
{
    lf_network *network = lf_ranks_network(&c->context->ranks);
    lf_status status = LF_OK;
    bool is_open = false;
    for (const lf_route *r = NULL; network && (r = lf_channel_next(c, faces, r));)
        for (int inwards = 0; inwards < 2; inwards++) {
            lf_request *request = &c->requests[2 * (r - c->routes->items) + inwards];
            status = lf_first_failure(
                status, lf_ranks_status(&c->context->ranks, network->finish(network, request, !arrived)));
            is_open |= request->is_open;
        }
    if (arrived)
        *arrived = !is_open;
    return status;
}

lf_status lf_channel_scatter(lf_channel *channel, int faces, void *stream)
{
    return copy_routes(channel, faces, BY_STAGING, true, stream);
}

lf_status lf_channel_start(lf_channel *c, int faces, void *stream)
{
    const int which[] = {c->serial, faces, c->reversed};
    LF_TRY(lf_channel_ready(c, faces));
    LF_TRY(lf_ranks_agree(&c->context->ranks,
                          lf_agreement_on("the ghosts or faces that they send", which, sizeof which), NULL));
    return lf_channel_send(c, faces, stream);
}

lf_status lf_channel_exchange(lf_channel *c, int faces, lf_ends ends, void *stream)
{
    LF_TRY(lf_channel_pack(c, faces, ends, stream));
    LF_TRY(lf_channel_gather(c, faces, stream));
    const lf_status status = lf_channel_start(c, faces, stream);
    LF_TRY(lf_first_failure(status, lf_channel_finish(c, faces, NULL)));
    LF_TRY(lf_channel_scatter(c, faces, stream));
    return lf_channel_unpack(c, faces, ends, stream);
}
