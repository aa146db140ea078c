#include "runtime/ranks/ranks.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    lf_status status;
    lf_error error;
} failure;

typedef struct lf_rank_group {
    lf_network *network;
    lf_mappings mappings;
    const char *call; /* the collective call in progress, or NULL */
    failure shared;   /* what all ranks know to have failed in it */
    failure deferred;
    bool has_ended; /* a rank has left: there are no more checks, and `shared` says why */
    int serial;
    uint64_t notes;
} lf_rank_group;

/* The slots of a check. A rank is sent as its complement, so that the maximum finds the lowest. A few sums
 * fit into the slots from PAYLOAD on, which spares a solver a second reduction. */
enum { FAILED, LEFT, COMPARED, FLAGS, PAYLOAD, SLOTS = LF_CHECK_SLOTS };
/* The digits of the slot COMPARED. */
enum { AGREEMENT, NOTES, MAPPINGS };

static const lf_agreement noted = {"its kernels or arguments", 0};

enum { VALUE_BYTES = sizeof((lf_reduction){0}.digit) };
_Static_assert(sizeof(failure) <= (size_t)LF_MESSAGE_VALUES * VALUE_BYTES, "a failure fits its values");

lf_agreement lf_agreement_on(const char *name, const void *bytes, size_t count)
{
    return (lf_agreement){name, lf_hash_bytes(bytes, count)};
}

lf_network *lf_ranks_network(const lf_ranks *ranks)
{
    return ranks->group ? ranks->group->network : NULL;
}

void lf_ranks_node(const lf_ranks *ranks, int *place, int *sharers)
{
    const lf_network *network = lf_ranks_network(ranks);
    *place = network ? network->node_place : 0;
    *sharers = network ? network->node_ranks : 1;
}

lf_status lf_ranks_status(lf_ranks *ranks, int code)
{
    if (code)
        ranks->group->network->explain(code, ranks->error);
    return code ? LF_ERR_RANKS : LF_OK;
}

void lf_ranks_note(lf_ranks *ranks, const void *bytes, size_t count)
{
    if (ranks->group)
        ranks->group->notes = 1000003 * ranks->group->notes + lf_hash_bytes(bytes, count);
}

int lf_ranks_next_serial(lf_ranks *ranks)
{
    return ranks->group ? ranks->group->serial++ : 0;
}

static lf_status receive_failure(lf_ranks *ranks, failure own, int rank)
{
    lf_network *network = ranks->group->network;
    const failure mine = own;
    LF_TRY(lf_ranks_status(ranks, network->broadcast(network, &own, sizeof own, rank)));
    /* The rank is worth naming only if some other did not fail alike. */
    lf_reduction differs = {LF_REDUCE_OR, .top = mine.status != own.status ||
                                                 strcmp(mine.error.message, own.error.message) != 0};
    LF_TRY(lf_ranks_status(ranks, network->combine(network, &differs, 1)));
    if (differs.top)
        return LF_FAIL(ranks->error, own.status, "rank %d: %s", rank, own.error.message);
    return LF_FAIL(ranks->error, own.status, "%s", own.error.message);
}

static failure own_failure(const lf_ranks *ranks, lf_status status)
{
    return ranks->group->deferred.status ? ranks->group->deferred : (failure){status, *ranks->error};
}

/* A rank that leaves cannot wait to learn whose message is wanted, so a maximum chooses it: that of the
 * lowest rank that has failed, or else of the lowest that is leaving. */
static void offer_message(lf_reduction values[LF_MESSAGE_VALUES], failure own, int rank, bool leaves)
{
    char bytes[LF_MESSAGE_VALUES][VALUE_BYTES] = {{0}};
    memcpy(bytes, &own, sizeof own);
    const uint64_t claim = own.status ? 2 : leaves;
    for (int i = 0; i < LF_MESSAGE_VALUES; i++) {
        values[i] = (lf_reduction){LF_REDUCE_MAXIMUM, .top = claim << 32 | (uint32_t)~rank};
        memcpy(values[i].digit, bytes[i], VALUE_BYTES);
    }
}

/* A rank usually leaves early because one of its local calls failed. */
static lf_status receive_exit_notice(lf_ranks *ranks, failure own)
{
    lf_network *network = ranks->group->network;
    lf_reduction values[LF_MESSAGE_VALUES];
    char bytes[LF_MESSAGE_VALUES][VALUE_BYTES];
    offer_message(values, own, network->rank, false);
    LF_TRY(lf_ranks_status(ranks, network->combine(network, values, LF_MESSAGE_VALUES)));
    for (int i = 0; i < LF_MESSAGE_VALUES; i++)
        memcpy(bytes[i], values[i].digit, VALUE_BYTES);
    failure heard;
    memcpy(&heard, bytes, sizeof heard);
    const int rank = (int)~(uint32_t)values->top;
    if (heard.status)
        return LF_FAIL(ranks->error, heard.status, "rank %d: %s", rank, heard.error.message);
    return LF_FAIL(ranks->error, LF_ERR_RANKS, "rank %d has left the job%s%s", rank,
                   *heard.error.message ? "; its last error was: " : "", heard.error.message);
}

static void fill_slots(const lf_rank_group *group, lf_agreement agreement, lf_status status,
                       lf_reduction slots[SLOTS])
{
    const uint64_t me = ~(uint64_t)group->network->rank;
    const char *call = group->call ? group->call : "";
    slots[FAILED] = (lf_reduction){LF_REDUCE_MAXIMUM, .top = status || group->deferred.status ? me : 0};
    slots[LEFT] = (lf_reduction){LF_REDUCE_MAXIMUM, .top = group->has_ended ? me : 0};
    slots[COMPARED] = (lf_reduction){.kind = LF_REDUCE_DIFFERENCES};
    slots[COMPARED].digit[AGREEMENT] = agreement.hash ^ lf_hash_bytes(call, strlen(call)) ^
                                       3 * lf_hash_bytes(agreement.name, strlen(agreement.name));
    slots[COMPARED].digit[NOTES] = group->call ? group->notes : 0;
    slots[COMPARED].digit[MAPPINGS] = group->mappings.hash ? group->mappings.hash(group->mappings.data) : 0;
    slots[FLAGS].kind = LF_REDUCE_OR;
}

static lf_status run_check(lf_ranks *ranks, lf_agreement agreement, lf_status status,
                           lf_reduction slots[SLOTS])
{
    lf_rank_group *group = ranks->group;
    fill_slots(group, agreement, status, slots);
    LF_TRY(lf_ranks_status(ranks, group->network->combine(group->network, slots, SLOTS)));
    group->has_ended = slots[LEFT].top;
    if (group->has_ended || slots[FAILED].top) {
        const failure own = own_failure(ranks, status);
        group->deferred.status = LF_OK;
        return group->has_ended ? receive_exit_notice(ranks, own)
                                : receive_failure(ranks, own, (int)~slots[FAILED].top);
    }
    const uint64_t differences = slots[COMPARED].top;
    if (differences & (1 << AGREEMENT | 1 << NOTES))
        return LF_FAIL(ranks->error, LF_ERR_RANKS, "the ranks are not all in %s, or they differ in %s",
                       group->call ? group->call : "",
                       differences & 1 << AGREEMENT ? agreement.name : noted.name);
    if (group->mappings.agreed && !(differences & 1 << MAPPINGS))
        group->mappings.agreed(group->mappings.data);
    return LF_OK;
}

/* Once all ranks know of a failure they are unwinding from different places, so no further check is held. */
static lf_status check(lf_ranks *ranks, lf_agreement agreement, lf_status status, lf_reduction slots[SLOTS])
{
    lf_rank_group *group = ranks->group;
    if (!group->shared.status) {
        group->shared.status = run_check(ranks, agreement, status, slots);
        if (group->shared.status)
            group->shared.error = *ranks->error;
    }
    if (group->shared.status)
        *ranks->error = group->shared.error;
    return group->shared.status;
}

lf_status lf_ranks_agree(lf_ranks *ranks, lf_agreement agreement, uint64_t *flags)
{
    if (!ranks->group)
        return LF_OK;
    lf_reduction slots[SLOTS] = {[FLAGS].top = flags ? *flags : 0};
    LF_TRY(check(ranks, agreement, LF_OK, slots));
    if (flags)
        *flags = slots[FLAGS].top;
    return LF_OK;
}

lf_status lf_ranks_reduce(lf_ranks *ranks, lf_agreement agreement, lf_reduction *values, size_t count)
{
    if (!ranks->group)
        return LF_OK;
    lf_reduction slots[SLOTS] = {0};
    const size_t carried = count <= SLOTS - PAYLOAD ? count : 0;
    memcpy(slots + PAYLOAD, values, carried * sizeof *values);
    agreement.hash += count;
    LF_TRY(check(ranks, agreement, LF_OK, slots));
    memcpy(values, slots + PAYLOAD, carried * sizeof *values);
    return carried
               ? LF_OK
               : lf_ranks_status(ranks, ranks->group->network->combine(ranks->group->network, values, count));
}

lf_status lf_ranks_broadcast(lf_ranks *ranks, lf_text *text, int root)
{
    lf_network *network = lf_ranks_network(ranks);
    if (!network)
        return LF_OK;
    const lf_agreement agreement = {"the rank that they hear from", (uint64_t)root};
    uint64_t length = network->rank == root ? text->length : 0;
    LF_TRY(lf_ranks_agree(ranks, agreement, &length));
    if (network->rank != root) {
        lf_text_free(text);
        *text = (lf_text){.data = calloc(length + 1, 1), .length = length, .capacity = length + 1};
        if (!text->data)
            return LF_NO_MEMORY(ranks->error);
    }
    LF_TRY(lf_ranks_agree(ranks, agreement, NULL));
    return lf_ranks_status(ranks, network->broadcast(network, text->data, length, root));
}

lf_status lf_ranks_defer(lf_ranks *ranks, lf_status status)
{
    if (status && ranks->group && !ranks->group->call && !ranks->group->deferred.status)
        ranks->group->deferred = (failure){status, *ranks->error};
    return status;
}

lf_status lf_ranks_gather(lf_ranks *ranks, const void *mine, void *all, size_t bytes)
{
    lf_network *network = lf_ranks_network(ranks);
    if (!network) {
        memmove(all, mine, bytes);
        return LF_OK;
    }
    LF_TRY(lf_ranks_agree(ranks, (lf_agreement){"the bytes to gather", bytes}, NULL));
    return lf_ranks_status(ranks, network->gather(network, mine, all, bytes));
}

void lf_ranks_watch_mappings(lf_ranks *ranks, lf_mappings mappings)
{
    ranks->group->mappings = mappings;
}

void lf_ranks_begin_call(lf_ranks *ranks, const char *call)
{
    if (!ranks->group)
        return;
    ranks->group->call = call;
    ranks->group->notes = 0;
}

lf_status lf_ranks_end_call(lf_ranks *ranks, lf_status status)
{
    lf_rank_group *group = ranks->group;
    if (!group)
        return status;
    status = check(ranks, noted, status, (lf_reduction[SLOTS]){0});
    group->call = NULL;
    if (!group->has_ended)
        group->shared.status = LF_OK;
    return status;
}

/* The network delivers this to the others' next check. From here on, this rank's calls fail without a
 * check. */
static void write_exit_notice(void *data, lf_exit_notice *notice)
{
    lf_ranks *ranks = data;
    lf_rank_group *group = ranks->group;
    if (group->mappings.unmap_all)
        group->mappings.unmap_all(group->mappings.data);
    notice->is_due = !group->has_ended;
    if (group->has_ended)
        return;
    group->has_ended = true;
    fill_slots(group, noted, LF_OK, notice->slots);
    offer_message(notice->message, own_failure(ranks, LF_OK), group->network->rank, true);
    group->shared.status = LF_FAIL(&group->shared.error, LF_ERR_RANKS,
                                   "rank %d has left the job, since MPI was finalised", group->network->rank);
}

lf_status lf_ranks_join(lf_ranks *ranks, const void *communicator)
{
    lf_network *network = NULL;
    lf_rank_group *group = calloc(1, sizeof *group);
    const lf_status status = lf_network_open(communicator, group != NULL, &network, ranks->error);
    if (!network || !group) {
        free(group);
        return status;
    }
    ranks->group = group;
    group->network = network;
    network->ending = write_exit_notice;
    network->ending_data = ranks;
    return LF_OK;
}

void lf_ranks_leave(lf_ranks *ranks, lf_cleanup cleanup)
{
    if (ranks->group)
        ranks->group->network->close(ranks->group->network, cleanup);
    free(ranks->group);
    ranks->group = NULL;
}
