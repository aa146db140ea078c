#include "runtime/comm/peers.h"

#include "runtime/comm/channel.h"

#include <stdlib.h>

bool lf_peers_share_node(const lf_context *context, int rank)
{
    const lf_network *network = lf_job_network(context);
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
    LF_TRY(lf_context_gather(context, &own, handles, sizeof own));
    for (const lf_route *r = NULL; !failed && (r = lf_channel_next(c, LF_ALL_FACES, r));)
        failed = map_peer(c, r->to, handles) || map_peer(c, r->from, handles);
    LF_TRY(lf_job_meet(context, (lf_subject){"their use of IPC", 0}, &failed));
    return failed ? LF_FAIL(&context->error, LF_ERR_UNAVAILABLE,
                            "the GPUs of a node cannot share memory by CUDA IPC")
                  : LF_OK;
}

lf_status lf_peers_map(lf_channel *channel)
{
    lf_context *context = channel->context;
    lf_peers *peers = lf_job_peers(context);
    channel->next_mapping = peers->channels;
    peers->channels = channel;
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
    lf_peers *peers = lf_job_peers(context);
    for (lf_channel **link = &peers->channels; *link; link = &(*link)->next_mapping)
        if (*link == channel) {
            *link = channel->next_mapping;
            break;
        }
    for (int rank = 0; rank < context->info.ranks; rank++) {
        if (channel->mapped[rank])
            LF_DEVICE(context, unmap, channel->mapped[rank]);
        channel->mapped[rank] = NULL;
    }
    peers->holds_buffers = true;
}

uint64_t lf_peers_hash(const lf_context *context)
{
    uint64_t hash = 0;
    for (const lf_channel *c = lf_job_peers(context)->channels; c; c = c->next_mapping)
        hash = 1000003 * hash + lf_hash_bytes(&c->serial, sizeof c->serial);
    return hash;
}

void lf_peers_let_go(lf_context *context)
{
    lf_peers *peers = lf_job_peers(context);
    for (lf_block *block = context->pool; peers->holds_buffers && block; block = block->next)
        block->is_exported = false;
    peers->holds_buffers = false;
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
    orphans *o = lf_job_peers(context)->holds_buffers ? calloc(1, sizeof *o) : NULL;
    if (!o)
        return (lf_cleanup){0};
    o->device = (lf_device){.table = context->device.table, .error = &o->ignored};
    const int turn = context->params.exact_device ? 0 : lf_job_network(context)->node_place;
    if (!o->device.table->open(&o->device, context->params.device, turn))
        o->blocks = lf_pool_take_exported(context);
    return (lf_cleanup){free_orphans, o};
}
