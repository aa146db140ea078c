#include "runtime/ghosts/peers.h"

#include "runtime/ghosts/channel.h"

#include <stdlib.h>

bool lf_peers_share_node(const lf_context *context, int rank)
{
    const lf_network *network = lf_ranks_network(&context->ranks);
    return !network || network->nodes[rank] == network->nodes[network->rank];
}

static lf_status map_peer(lf_channel *c, int rank, const lf_shared_handle *handles)
{
    if (rank == c->context->info.rank || !lf_peers_share_node(c->context, rank) || c->mapped[rank])
        return LF_OK;
    return LF_DEVICE(c->context, map, &handles[rank], &c->mapped[rank]);
}

/* GPUs without peer access cannot map each other's memory. That rules the policy out, and is no fault. */
static lf_status map_all(lf_channel *c, lf_shared_handle *handles)
{
    lf_context *context = c->context;
    lf_shared_handle own = {0};
    uint64_t failed = LF_DEVICE(context, share, c->device[1]->memory, &own) != LF_OK;
    LF_TRY(lf_ranks_gather(&context->ranks, &own, handles, sizeof own));
    for (const lf_route *r = NULL; !failed && (r = lf_channel_next(c, LF_ALL_FACES, r));)
        failed = map_peer(c, r->to, handles) || map_peer(c, r->from, handles);
    LF_TRY(lf_ranks_agree(&context->ranks, (lf_agreement){"their use of IPC", 0}, &failed));
    return failed ? LF_FAIL(&context->error, LF_ERR_UNAVAILABLE,
                            "the GPUs of a node cannot share memory by CUDA IPC")
                  : LF_OK;
}

/* If it is the same on all ranks, a channel that one has closed is closed on all. */
static uint64_t hash_channels(void *data)
{
    uint64_t hash = 0;
    for (const lf_channel *c = ((const lf_context *)data)->peers.channels; c; c = c->next_mapping)
        hash = 1000003 * hash + lf_hash_bytes(&c->serial, sizeof c->serial);
    return hash;
}

static void let_go(void *data)
{
    lf_context *context = data;
    for (lf_block *block = context->pool; context->peers.holds_buffers && block; block = block->next)
        block->is_exported = false;
    context->peers.holds_buffers = false;
}

static void unmap_all(void *data)
{
    const lf_context *context = data;
    while (context->peers.channels)
        lf_peers_unmap(context->peers.channels);
}

lf_status lf_peers_map(lf_channel *channel)
{
    lf_context *context = channel->context;
    lf_ranks_watch_mappings(&context->ranks, (lf_mappings){hash_channels, let_go, unmap_all, context});
    channel->next_mapping = context->peers.channels;
    context->peers.channels = channel;
    channel->device[1]->is_exported = true;
    lf_shared_handle *handles = calloc((size_t)context->info.ranks, sizeof *handles);
    const lf_status status = handles ? map_all(channel, handles) : LF_NO_MEMORY(&context->error);
    free(handles);
    return status;
}

void lf_peers_unmap(lf_channel *channel)
{
    lf_context *context = channel->context;
    if (!channel->device[1] || !channel->device[1]->is_exported)
        return;
    for (lf_channel **link = &context->peers.channels; *link; link = &(*link)->next_mapping)
        if (*link == channel) {
            *link = channel->next_mapping;
            break;
        }
    for (int rank = 0; rank < context->info.ranks; rank++) {
        if (channel->mapped[rank])
            LF_DEVICE(context, unmap, channel->mapped[rank]);
        channel->mapped[rank] = NULL;
    }
    context->peers.holds_buffers = true;
}

/* The buffers may outlive their context, so they get a hold of their own on the GPU. */
typedef struct {
    lf_device device;
    lf_error ignored;
    lf_block *blocks;
} orphans;

static void free_orphans(void *data)
{
    orphans *o = data;
    for (lf_block *next; o->blocks; o->blocks = next) {
        next = o->blocks->next;
        o->device.table->release(&o->device, o->blocks->memory, false);
        free(o->blocks);
    }
    o->device.table->close(&o->device);
    free(o);
}

/* If that hold cannot be had, the buffers stay in the pool, which never frees them. */
lf_cleanup lf_peers_hand_over(lf_context *context)
{
    orphans *o = context->peers.holds_buffers ? calloc(1, sizeof *o) : NULL;
    if (!o)
        return (lf_cleanup){0};
    o->device = (lf_device){.table = context->device.table, .error = &o->ignored};
    const int turn = context->params.exact_device ? 0 : lf_ranks_network(&context->ranks)->node_place;
    if (!o->device.table->open(&o->device, context->params.device, turn))
        o->blocks = lf_pool_take_exported(context);
    return (lf_cleanup){free_orphans, o};
}
