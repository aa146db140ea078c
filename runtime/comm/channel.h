/* A channel has the buffers that carry one field's records along a set of routes, and takes the steps. */
#ifndef LF_COMM_CHANNEL_H
#define LF_COMM_CHANNEL_H

#include "runtime/comm/network.h"
#include "runtime/comm/routes.h"

/* What a spinor becomes on the way. All zero keeps its bits. */
typedef struct {
    lf_precision precision;
    bool project, dagger;
} lf_wire;

static inline bool lf_wires_equal(lf_wire a, lf_wire b)
{
    return a.precision == b.precision && a.project == b.project && a.dagger == b.dagger;
}

/* The two ends of an exchange. `ghosts` is flat, unless the routes fill an extended part. */
typedef struct {
    const lf_field *owned, *ghosts;
} lf_ends;

typedef struct lf_channel {
    struct lf_channel *next; /* among those that a lattice keeps */
    int use;                 /* which of a launch's fields it serves */
    lf_context *context;
    const lf_routes *routes;
    lf_wire wire;
    lf_policy policy;
    int serial;
    size_t record_bytes, wire_bytes; /* of LF_ROUTE_GRAIN slots */
    bool reversed;                   /* from the ghosts to their owners */
    lf_block *device[2];             /* out and in */
    void *pinned[2];
    lf_block *plain;                 /* records before and after the wire's format */
    void **mapped;                   /* for each rank of the job, its device[1] if IPC reaches it */
    struct lf_channel *next_mapping; /* among those of the job that map peers */
    lf_request *requests;            /* out and in, for each route */
    void *events[LF_FACES];
    void *latest[LF_FACES]; /* the event after each face's latest step, if any */
} lf_channel;

/* channel.c. Collective. LF_ERR_UNAVAILABLE, on all ranks, if the policy cannot work here. */
lf_status lf_channel_open(const lf_routes *routes, const lf_field_params *format, lf_wire wire,
                          lf_policy policy, lf_channel **channel);
/* Waits for open messages. NULL is allowed. */
void lf_channel_close(lf_channel *channel);
const char *lf_policy_name(lf_policy policy);

/* policy.c. Collective. With LF_POLICY_AUTO the tuner may exchange the ghosts of `ends`. */
lf_status lf_channel_open_best(const lf_routes *routes, lf_ends ends, lf_wire wire, lf_policy policy,
                               lf_channel **channel);
/* The lattice's own channel for such fields, opened on first use. */
lf_status lf_channel_get(const lf_routes *routes, lf_ends ends, lf_wire wire, int use, lf_channel **channel);

/* pack.c */
/* Native records, one after another, whatever their parity or direction. A borrowed field. */
lf_field lf_flat_field(lf_lattice *lattice, const lf_field_params *format, void *memory, size_t records);
size_t lf_record_bytes(const lf_field_params *format);
/* to = from, bit for bit. The listed sites are those of `to` if it `scatters`, and else those of `from`. */
lf_status lf_records_move(const lf_field *to, const lf_field *from, bool scatters, lf_parity parity,
                          lf_site_list sites, void *stream);
/* Loads the kernels of the next two, which are then local. Collective. */
lf_status lf_channel_load(lf_channel *channel, lf_ends ends);
lf_status lf_channel_pack(lf_channel *channel, int faces, lf_ends ends, void *stream);
lf_status lf_channel_unpack(lf_channel *channel, int faces, lf_ends ends, void *stream);

/* transit.c. The steps between, in their order. send() must follow a meeting that came after ready() on all
 * ranks, and posts its messages whatever fails. */
lf_status lf_channel_gather(lf_channel *channel, int faces, void *stream);
lf_status lf_channel_ready(lf_channel *channel, int faces);
lf_status lf_channel_send(lf_channel *channel, int faces, void *stream);
/* Waits, or if `arrived` is given only looks. */
lf_status lf_channel_finish(lf_channel *channel, int faces, bool *arrived);
lf_status lf_channel_scatter(lf_channel *channel, int faces, void *stream);
/* ready(), the meeting and send(); and all steps from packing to unpacking. Collective. */
lf_status lf_channel_start(lf_channel *channel, int faces, void *stream);
lf_status lf_channel_exchange(lf_channel *channel, int faces, lf_ends ends, void *stream);

/* Around a step's work on a stream, to order it between the faces' previous step and their next. */
lf_status lf_channel_follow(lf_channel *channel, int faces, void *stream);
lf_status lf_channel_mark(lf_channel *channel, int faces, void *stream);

/* The next route of `faces` after `route`, which is NULL at the start and at the end. */
static inline const lf_route *lf_channel_next(const lf_channel *channel, int faces, const lf_route *route)
{
    const lf_route *end = channel->routes->items + channel->routes->of_face[LF_FACES];
    for (route = route ? route + 1 : channel->routes->items; route < end; route++)
        if (faces >> route->face & 1)
            return route;
    return NULL;
}

static inline size_t lf_wire_offset(const lf_channel *channel, unsigned slots)
{
    return slots / LF_ROUTE_GRAIN * channel->wire_bytes;
}

/* The first failure of steps that must all be taken. */
static inline lf_status lf_first_failure(lf_status so_far, lf_status next)
{
    return so_far ? so_far : next;
}

#endif
