/* A channel has the buffers that carry one field's records along a set of routes, and takes the steps. */
#ifndef LF_GHOSTS_CHANNEL_H
#define LF_GHOSTS_CHANNEL_H

#include "runtime/ghosts/routes.h"
#include "runtime/ranks/network.h"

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
    size_t record_bytes, wire_bytes; /* of LF_ROUTE_GRAIN slots, for all vectors of a set */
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

/* Collective. LF_ERR_UNAVAILABLE, on all ranks, if the policy cannot work here. */
lf_status lf_channel_open(const lf_routes *routes, const lf_field_params *format, lf_wire wire,
                          lf_policy policy, lf_channel **channel);
/* Waits for open messages. NULL is allowed. */
void lf_channel_close(lf_channel *channel);
const char *lf_policy_name(lf_policy policy);

/* pack.c */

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
