/* A channel's buffers, as its policy needs them. */
#include "runtime/ghosts/channel.h"

#include "runtime/ghosts/pack.h"
#include "runtime/ghosts/peers.h"
#include "runtime/ghosts/transit.h"

#include <stdlib.h>

const char *lf_policy_name(lf_policy policy)
{
    static const char *const names[] = {"auto", "staged", "zero-copy", "ipc", "direct"};
    return names[policy];
}

static lf_status allocate(lf_channel *c)
{
    lf_context *context = c->context;
    const lf_routes *routes = c->routes;
    const size_t bytes = lf_wire_offset(c, routes->slots) + 1;
    bool stages = c->policy == LF_STAGED || c->policy == LF_ZERO_COPY;
    for (const lf_route *r = NULL; c->policy == LF_IPC && (r = lf_channel_next(c, LF_ALL_FACES, r));)
        stages |= !lf_peers_share_node(context, r->from) || !lf_peers_share_node(context, r->to);
    for (int way = 0; way < 2; way++) {
        if (c->policy != LF_ZERO_COPY)
            LF_TRY(lf_block_acquire(context, bytes, LF_DEVICE_MEMORY, &c->device[way]));
        if (stages)
            LF_TRY(LF_DEVICE(context, allocate, bytes, true, &c->pinned[way]));
        /* Routes end in slots that are sent but never packed. */
        LF_TRY(LF_DEVICE(context, fill, c->device[way] ? c->device[way]->memory : c->pinned[way], 0, bytes,
                         context->stream));
    }
    if (c->wire.precision) {
        LF_TRY(lf_block_acquire(context, routes->slots / LF_ROUTE_GRAIN * c->record_bytes + 1,
                                LF_DEVICE_MEMORY, &c->plain));
        LF_TRY(LF_DEVICE(context, fill, c->plain->memory, 0, c->plain->bytes, context->stream));
    }
    for (int face = 0; face < LF_FACES; face++)
        LF_TRY(LF_DEVICE(context, event_create, false, &c->events[face]));
    c->requests = calloc(2 * (size_t)routes->of_face[LF_FACES] + 1, sizeof *c->requests);
    c->mapped = calloc((size_t)context->info.ranks, sizeof *c->mapped);
    if (!c->requests || !c->mapped)
        return LF_NO_MEMORY(&context->error);
    return LF_DEVICE(context, wait, context->stream);
}

static lf_status connect(lf_channel *c)
{
    lf_context *context = c->context;
    lf_network *network = lf_ranks_network(&context->ranks);
    const uint64_t terms[] = {c->policy, c->routes->slots, c->wire_bytes, c->wire.dagger};
    const bool posts_from_gpu = network && c->policy == LF_DIRECT && context->device.has_own_memory;
    uint64_t refused = posts_from_gpu && !network->takes_gpu_pointers(network);
    LF_TRY(lf_ranks_agree(&context->ranks,
                          lf_agreement_on("their ghosts' shape or policy", terms, sizeof terms), &refused));
    if (refused)
        return LF_FAIL(&context->error, LF_ERR_UNAVAILABLE,
                       "the policy \"direct\" needs an MPI that says it is CUDA-aware");
    if (network && c->policy == LF_IPC && !context->device.table->share)
        return LF_FAIL(&context->error, LF_ERR_UNAVAILABLE, "the policy \"ipc\" needs the CUDA backend");
    LF_TRY(allocate(c));
    if (posts_from_gpu)
        network->device = &context->device;
    if (network && c->policy == LF_IPC)
        LF_TRY(lf_peers_map(c));
    LF_TRY(lf_ranks_agree(&context->ranks, (lf_agreement){"the ghosts that they are making", 0}, NULL));
    c->serial = lf_ranks_next_serial(&context->ranks);
    return LF_OK;
}

lf_status lf_channel_open(const lf_routes *routes, const lf_field_params *format, lf_wire wire,
                          lf_policy policy, lf_channel **channel)
{
    lf_context *context = routes->lattice->context;
    lf_field_params sent = *format;
    sent.precision = wire.precision ? wire.precision : format->precision;
    const size_t vectors = (size_t)format->count;
    lf_channel *c = malloc(sizeof *c);
    *channel = NULL;
    if (!c)
        return LF_NO_MEMORY(&context->error);
    *c = (lf_channel){.context = context,
                      .routes = routes,
                      .wire = wire,
                      .policy = policy,
                      .record_bytes = LF_ROUTE_GRAIN * vectors * lf_record_bytes(format),
                      .wire_bytes =
                          (wire.project ? LF_TILE : LF_ROUTE_GRAIN) * vectors * lf_record_bytes(&sent)};
    const lf_status status = connect(c);
    if (status)
        lf_channel_close(c);
    else
        *channel = c;
    return status;
}

void lf_channel_close(lf_channel *c)
{
    if (!c)
        return;
    lf_context *context = c->context;
    const lf_error pending = context->error;
    bool has_arrived = true;
    if (c->requests && lf_channel_finish(c, LF_ALL_FACES, NULL))
        lf_channel_finish(c, LF_ALL_FACES, &has_arrived);
    context->error = pending;
    /* On a thread that may not call MPI. It may still write the buffers, so they must stay. */
    if (!has_arrived)
        return;
    lf_peers_unmap(c);
    for (int way = 0; way < 2; way++) {
        lf_block_release(context, c->device[way]);
        LF_DEVICE(context, release, c->pinned[way], true);
    }
    lf_block_release(context, c->plain);
    for (int face = 0; face < LF_FACES && c->events[face]; face++)
        LF_DEVICE(context, event_destroy, c->events[face]);
    free(c->mapped);
    free(c->requests);
    free(c);
    context->error = pending;
}
