#include "runtime/ghosts/policy.h"

#include "runtime/compile/cache_entries.h"
#include "runtime/core/trace.h"
#include "runtime/ghosts/channel.h"
#include "runtime/ghosts/pack.h"
#include "runtime/ghosts/transit.h"

#include <math.h>
#include <string.h>

enum { TIMED_EXCHANGES = 5 };

/* The likeliest to be fastest comes first, and is what an untuned run takes. */
static const lf_policy candidates[] = {LF_DIRECT, LF_IPC, LF_STAGED, LF_ZERO_COPY};

typedef struct {
    const lf_routes *routes;
    lf_ends ends;
    lf_wire wire;
} request;

/* What travels for one ghost site. */
static size_t slot_bytes(lf_ends ends)
{
    return (size_t)ends.owned->params.count * lf_record_bytes(&ends.owned->params);
}

/* Leaves NULL if the policy cannot work here, or is not safe to try. An MPI may say that it is CUDA-aware and
 * still crash on a GPU's pointer, which no trial would survive, so it gets those only if the caller asks. */
static lf_status try_open(const request *q, lf_policy policy, lf_channel **channel)
{
    lf_context *context = q->routes->lattice->context;
    *channel = NULL;
    if (policy == LF_DIRECT && context->device.has_own_memory && lf_ranks_network(&context->ranks))
        return LF_OK;
    const lf_status status = lf_channel_open(q->routes, &q->ends.owned->params, q->wire, policy, channel);
    if (status == LF_ERR_UNAVAILABLE && policy == LF_IPC && !context->info.rank)
        lf_context_warn(context, context->error.message);
    return status == LF_ERR_UNAVAILABLE ? LF_OK : status;
}

/* The slowest rank's best time. Positive numbers order as their bits do. */
static lf_status time_channel(const request *q, lf_channel *channel, double *seconds)
{
    lf_context *context = channel->context;
    *seconds = INFINITY;
    LF_TRY(lf_channel_load(channel, q->ends));
    for (int i = 0; i < TIMED_EXCHANGES; i++) {
        const double start = lf_seconds_now();
        LF_TRY(lf_channel_exchange(channel, LF_ALL_FACES, q->ends, context->stream));
        LF_TRY(LF_DEVICE(context, wait, context->stream));
        *seconds = fmin(*seconds, lf_seconds_now() - start);
    }
    lf_reduction slowest = {.kind = LF_REDUCE_MAXIMUM};
    memcpy(&slowest.top, seconds, sizeof *seconds);
    LF_TRY(lf_ranks_reduce(&context->ranks, (lf_agreement){"the policy that they time", channel->policy},
                           &slowest, 1));
    memcpy(seconds, &slowest.top, sizeof *seconds);
    return LF_OK;
}

static lf_status search(const request *q, bool times, lf_channel **best)
{
    double best_seconds = INFINITY;
    for (int i = 0; i < LF_COUNT(candidates) && (times || !*best); i++) {
        lf_channel *trial;
        double seconds = 0;
        LF_TRY(try_open(q, candidates[i], &trial));
        const lf_status status = trial && times ? time_channel(q, trial, &seconds) : LF_OK;
        const bool wins = trial && !status && seconds < 0.95 * best_seconds;
        lf_channel_close(wins ? *best : trial);
        LF_TRY(status);
        if (wins) {
            *best = trial;
            best_seconds = seconds;
        }
    }
    return LF_OK;
}

static lf_status recall_or_search(const request *q, lf_text *key, lf_text *name, lf_channel **channel)
{
    const lf_lattice *lattice = q->routes->lattice;
    lf_context *context = lattice->context;
    const int *e = lattice->part.extent, *g = lattice->part.grid;
    int place, sharers;
    lf_ranks_node(&context->ranks, &place, &sharers);
    lf_text_print(key,
                  "policy, %dx%dx%dx%d on %d,%d,%d,%d, axes %d, %d ranks a node, %u records of %zu bytes, "
                  "wire %d %d, on %s\n",
                  e[0], e[1], e[2], e[3], g[0], g[1], g[2], g[3], lattice->part.divided, sharers,
                  q->routes->slots, slot_bytes(q->ends), q->wire.precision, q->wire.project,
                  context->device.name);
    LF_TRY(lf_text_check(key, &context->error));
    if (!context->info.rank)
        lf_cache_get(context->cache, "tune", key, name);
    LF_TRY(lf_ranks_broadcast(&context->ranks, name, 0));
    for (int i = 0; i < LF_COUNT(candidates); i++)
        if (strcmp(lf_text_string(name), lf_policy_name(candidates[i])) == 0)
            LF_TRY(try_open(q, candidates[i], channel));
    if (*channel)
        return LF_OK;
    lf_tuning_begin(context);
    const lf_status status = search(q, true, channel);
    lf_tuning_end(context);
    LF_TRY(status);
    lf_text_free(name);
    lf_text_print(name, "%s", *channel ? lf_policy_name((*channel)->policy) : "");
    lf_log(context, LF_LOG_INFO, "tuned the policy for ghosts: %s", lf_text_string(name));
    if (!context->info.rank)
        lf_context_cache_put(context, "tune", key, name);
    return LF_OK;
}

static lf_status choose(const request *q, lf_channel **channel)
{
    lf_context *context = q->routes->lattice->context;
    /* On a CPU the other policies only add copies. Links are sent too seldom to repay a search, and timing
     * counts would add them. */
    if (context->params.tuning == LF_TUNING_OFF || !context->device.has_own_memory ||
        q->routes->key.kind == LF_LINKS || q->ends.owned->params.order == LF_COUNTS || !q->routes->slots)
        return search(q, false, channel);
    LF_TRY(lf_context_wait(context));
    const double start = lf_context_working_seconds(context);
    lf_text key = {0}, name = {0};
    const lf_status status = recall_or_search(q, &key, &name, channel);
    lf_text_free(&key);
    lf_text_free(&name);
    context->info.tune_seconds += lf_context_working_seconds(context) - start;
    return status;
}

lf_status lf_channel_open_best(const lf_routes *routes, lf_ends ends, lf_wire wire, lf_policy policy,
                               lf_channel **channel)
{
    lf_context *context = routes->lattice->context;
    *channel = NULL;
    policy = policy ? policy : routes->lattice->shape.division.policy;
    lf_status status = policy ? lf_channel_open(routes, &ends.owned->params, wire, policy, channel)
                              : choose(&(request){routes, ends, wire}, channel);
    if (!status)
        status = *channel ? lf_ranks_agree(&context->ranks,
                                           (lf_agreement){"their policy", (*channel)->policy}, NULL)
                          : LF_ERR_UNAVAILABLE;
    if (status) {
        lf_channel_close(*channel);
        *channel = NULL;
    }
    return status;
}

lf_status lf_channel_get(const lf_routes *routes, lf_ends ends, lf_wire wire, int use, lf_channel **channel)
{
    lf_exchanges *kept = routes->lattice->exchanges;
    const size_t bytes = LF_ROUTE_GRAIN * slot_bytes(ends);
    for (*channel = kept->channels; *channel; *channel = (*channel)->next)
        if ((*channel)->routes == routes && (*channel)->record_bytes == bytes && (*channel)->use == use &&
            lf_wires_equal((*channel)->wire, wire))
            return LF_OK;
    LF_TRY(lf_channel_open_best(routes, ends, wire, LF_POLICY_AUTO, channel));
    (*channel)->use = use;
    (*channel)->next = kept->channels;
    kept->channels = *channel;
    return LF_OK;
}
