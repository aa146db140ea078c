/* Meetings, and the collective operations that are built on them. See runtime/core/job.h. */
#include "runtime/comm/peers.h"
#include "runtime/core/trace.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    lf_status status;
    lf_error error;
} failure;

typedef struct lf_job {
    lf_network *network;
    lf_context *owner; /* a GPU's context lends its job to the CPU's beside it */
    lf_peers peers;
    const char *call; /* the collective call in progress, or NULL */
    failure shared;   /* what all ranks know to have failed in it */
    failure deferred;
    bool has_ended; /* a rank has left, so there are no more meetings; `shared` says so for good */
    int serial;
    uint64_t notes;
} lf_job;

/* A rank is sent as its complement, so that the maximum is the lowest. A few sums ride along, which spares a
 * solver a second round. */
enum { FAILED, LEFT, COMPARED, FLAGS, PAYLOAD, SEATS = LF_SEATS };
/* The digits of the seat COMPARED. */
enum { SUBJECT, NOTES, MAPPINGS };

static const lf_subject noted = {"its kernels or arguments", 0};

enum { TALLY_BYTES = sizeof((lf_tally){0}.digit) };
_Static_assert(sizeof(failure) <= (size_t)LF_MESSAGE_TALLIES * TALLY_BYTES, "a failure fits its tallies");

void lf_tally_merge(lf_tally *into, const lf_tally *other)
{
    if (into->kind == LF_TALLY_DIFFERENCES) {
        for (int k = 0; k < LF_COUNT(into->digit); k++)
            into->top |= other->top | (uint64_t)(into->digit[k] != other->digit[k]) << k;
        return;
    }
    const uint64_t top = into->kind == LF_TALLY_OR    ? into->top | other->top
                         : into->kind == LF_TALLY_XOR ? into->top ^ other->top
                         : into->top > other->top     ? into->top
                                                      : other->top;
    const uint64_t own_rise = top - into->top, other_rise = top - other->top;
    for (uint64_t k = LF_COUNT(into->digit); into->kind == LF_TALLY_SUM && k--;)
        into->digit[k] = (k >= own_rise ? into->digit[k - own_rise] : 0) +
                         (k >= other_rise ? other->digit[k - other_rise] : 0);
    if (into->kind == LF_TALLY_MAXIMUM && own_rise)
        memcpy(into->digit, other->digit, sizeof into->digit);
    into->top = top;
}

lf_subject lf_subject_of(const char *name, const void *bytes, size_t count)
{
    return (lf_subject){name, lf_hash_bytes(bytes, count)};
}

lf_network *lf_job_network(const lf_context *context)
{
    return context->job ? context->job->network : NULL;
}

lf_peers *lf_job_peers(const lf_context *context)
{
    return &context->job->peers;
}

void lf_job_node(const lf_context *context, int *place, int *sharers)
{
    const lf_network *network = lf_job_network(context);
    *place = network ? network->node_place : 0;
    *sharers = network ? network->node_ranks : 1;
}

lf_status lf_job_check(lf_context *context, int code)
{
    if (code)
        context->job->network->explain(code, &context->error);
    return code ? LF_ERR_RANKS : LF_OK;
}

void lf_job_note(lf_context *context, const void *bytes, size_t count)
{
    if (context->job)
        context->job->notes = 1000003 * context->job->notes + lf_hash_bytes(bytes, count);
}

int lf_job_next_serial(lf_context *context)
{
    return context->job ? context->job->serial++ : 0;
}

static lf_status hear_failure(lf_context *context, failure own, int rank)
{
    lf_network *network = context->job->network;
    const failure mine = own;
    LF_TRY(lf_job_check(context, network->broadcast(network, &own, sizeof own, rank)));
    /* The rank is worth naming only if some other did not fail alike. */
    lf_tally differs = {LF_TALLY_OR, .top = mine.status != own.status ||
                                            strcmp(mine.error.message, own.error.message) != 0};
    LF_TRY(lf_job_check(context, network->combine(network, &differs, 1)));
    if (differs.top)
        return LF_FAIL(&context->error, own.status, "rank %d: %s", rank, own.error.message);
    return LF_FAIL(&context->error, own.status, "%s", own.error.message);
}

static failure own_failure(const lf_context *context, lf_status status)
{
    return context->job->deferred.status ? context->job->deferred : (failure){status, context->error};
}

/* A rank that leaves cannot wait to learn who speaks, so the message is found as a maximum: that of the
 * lowest rank that has failed, or else of the lowest that is leaving. */
static void offer_message(lf_tally tallies[LF_MESSAGE_TALLIES], failure own, int rank, bool leaves)
{
    char bytes[LF_MESSAGE_TALLIES][TALLY_BYTES] = {{0}};
    memcpy(bytes, &own, sizeof own);
    const uint64_t claim = own.status ? 2 : leaves;
    for (int i = 0; i < LF_MESSAGE_TALLIES; i++) {
        tallies[i] = (lf_tally){LF_TALLY_MAXIMUM, .top = claim << 32 | (uint32_t)~rank};
        memcpy(tallies[i].digit, bytes[i], TALLY_BYTES);
    }
}

/* A rank usually leaves early because one of its local calls failed. */
static lf_status hear_farewell(lf_context *context, failure own)
{
    lf_network *network = context->job->network;
    lf_tally tallies[LF_MESSAGE_TALLIES];
    char bytes[LF_MESSAGE_TALLIES][TALLY_BYTES];
    offer_message(tallies, own, network->rank, false);
    LF_TRY(lf_job_check(context, network->combine(network, tallies, LF_MESSAGE_TALLIES)));
    for (int i = 0; i < LF_MESSAGE_TALLIES; i++)
        memcpy(bytes[i], tallies[i].digit, TALLY_BYTES);
    failure heard;
    memcpy(&heard, bytes, sizeof heard);
    const int rank = (int)~(uint32_t)tallies->top;
    if (heard.status)
        return LF_FAIL(&context->error, heard.status, "rank %d: %s", rank, heard.error.message);
    return LF_FAIL(&context->error, LF_ERR_RANKS, "rank %d has left the job%s%s", rank,
                   *heard.error.message ? "; its last error was: " : "", heard.error.message);
}

static void take_seats(const lf_job *job, lf_subject subject, lf_status status, lf_tally seats[SEATS])
{
    const uint64_t me = ~(uint64_t)job->network->rank;
    const char *call = job->call ? job->call : "";
    seats[FAILED] = (lf_tally){LF_TALLY_MAXIMUM, .top = status || job->deferred.status ? me : 0};
    seats[LEFT] = (lf_tally){LF_TALLY_MAXIMUM, .top = job->has_ended ? me : 0};
    seats[COMPARED] = (lf_tally){.kind = LF_TALLY_DIFFERENCES};
    seats[COMPARED].digit[SUBJECT] = subject.hash ^ lf_hash_bytes(call, strlen(call)) ^
                                     3 * lf_hash_bytes(subject.name, strlen(subject.name));
    seats[COMPARED].digit[NOTES] = job->call ? job->notes : 0;
    seats[COMPARED].digit[MAPPINGS] = lf_peers_hash(job->owner);
    seats[FLAGS].kind = LF_TALLY_OR;
}

static lf_status hold(lf_context *context, lf_subject subject, lf_status status, lf_tally seats[SEATS])
{
    lf_job *job = context->job;
    take_seats(job, subject, status, seats);
    LF_TRY(lf_job_check(context, job->network->combine(job->network, seats, SEATS)));
    job->has_ended = seats[LEFT].top;
    if (job->has_ended || seats[FAILED].top) {
        const failure own = own_failure(context, status);
        job->deferred.status = LF_OK;
        return job->has_ended ? hear_farewell(context, own)
                              : hear_failure(context, own, (int)~seats[FAILED].top);
    }
    const uint64_t differences = seats[COMPARED].top;
    if (differences & (1 << SUBJECT | 1 << NOTES))
        return LF_FAIL(&context->error, LF_ERR_RANKS, "the ranks are not all in %s, or they differ in %s",
                       job->call ? job->call : "", differences & 1 << SUBJECT ? subject.name : noted.name);
    if (!(differences & 1 << MAPPINGS))
        lf_peers_let_go(job->owner);
    return LF_OK;
}

/* After a failure that all have heard of, the ranks are unwinding from different places and must not meet. */
static lf_status meet(lf_context *context, lf_subject subject, lf_status status, lf_tally seats[SEATS])
{
    lf_job *job = context->job;
    if (!job->shared.status) {
        job->shared.status = hold(context, subject, status, seats);
        if (job->shared.status)
            job->shared.error = context->error;
    }
    if (job->shared.status)
        context->error = job->shared.error;
    return job->shared.status;
}

lf_status lf_job_meet(lf_context *context, lf_subject subject, uint64_t *flags)
{
    if (!context->job)
        return LF_OK;
    lf_tally seats[SEATS] = {[FLAGS].top = flags ? *flags : 0};
    LF_TRY(meet(context, subject, LF_OK, seats));
    if (flags)
        *flags = seats[FLAGS].top;
    return LF_OK;
}

lf_status lf_job_combine(lf_context *context, lf_subject subject, lf_tally *tallies, size_t count)
{
    if (!context->job)
        return LF_OK;
    lf_tally seats[SEATS] = {0};
    const size_t seated = count <= SEATS - PAYLOAD ? count : 0;
    memcpy(seats + PAYLOAD, tallies, seated * sizeof *tallies);
    subject.hash += count;
    LF_TRY(meet(context, subject, LF_OK, seats));
    memcpy(tallies, seats + PAYLOAD, seated * sizeof *tallies);
    return seated
               ? LF_OK
               : lf_job_check(context, context->job->network->combine(context->job->network, tallies, count));
}

lf_status lf_job_broadcast(lf_context *context, lf_text *text, int root)
{
    lf_network *network = lf_job_network(context);
    if (!network)
        return LF_OK;
    const lf_subject subject = {"the rank that they hear from", (uint64_t)root};
    uint64_t length = network->rank == root ? text->length : 0;
    LF_TRY(lf_job_meet(context, subject, &length));
    if (network->rank != root) {
        lf_text_free(text);
        *text = (lf_text){.data = calloc(length + 1, 1), .length = length, .capacity = length + 1};
        if (!text->data)
            return LF_NO_MEMORY(&context->error);
    }
    LF_TRY(lf_job_meet(context, subject, NULL));
    return lf_job_check(context, network->broadcast(network, text->data, length, root));
}

lf_status lf_context_gather(lf_context *context, const void *mine, void *all, size_t bytes)
{
    LF_TRY(lf_context_ready(context));
    LF_COLLECTIVE(context, lf_context_gather(context, mine, all, bytes));
    LF_NEED(context, mine);
    LF_NEED(context, all);
    lf_network *network = lf_job_network(context);
    if (!network) {
        memmove(all, mine, bytes);
        return LF_OK;
    }
    LF_TRY(lf_job_meet(context, (lf_subject){"the bytes to gather", bytes}, NULL));
    return lf_job_check(context, network->gather(network, mine, all, bytes));
}

bool lf_job_enter(lf_context *context, const char *call)
{
    if (!context ||
        (context->job ? context->job->call != NULL : !context->trace.is_on || context->trace.call))
        return false;
    lf_trace_enter(context, call);
    if (!context->job)
        return true;
    context->job->call = call;
    context->job->notes = 0;
    return true;
}

lf_status lf_job_exit(lf_context *context, lf_status status)
{
    lf_job *job = context->job;
    if (!job)
        return lf_trace_exit(context, status);
    status = meet(context, noted, status, (lf_tally[SEATS]){0});
    job->call = NULL;
    if (!job->has_ended)
        job->shared.status = LF_OK;
    return lf_trace_exit(context, status);
}

lf_status lf_job_defer(lf_context *context, lf_status status)
{
    if (status && context->job && !context->job->call && !context->job->deferred.status)
        context->job->deferred = (failure){status, context->error};
    return status;
}

/* The network takes this to the others' next meeting. From here on, this rank's calls fail without one. */
static void say_goodbye(void *data, lf_farewell *farewell)
{
    lf_context *context = data;
    lf_job *job = context->job;
    while (job->peers.channels)
        lf_peers_unmap(job->peers.channels);
    farewell->is_due = !job->has_ended;
    if (job->has_ended)
        return;
    job->has_ended = true;
    take_seats(job, noted, LF_OK, farewell->seats);
    offer_message(farewell->message, own_failure(context, LF_OK), job->network->rank, true);
    job->shared.status = LF_FAIL(&job->shared.error, LF_ERR_RANKS,
                                 "rank %d has left the job, since MPI was finalised", job->network->rank);
}

lf_status lf_job_join(lf_context *context, const void *communicator)
{
    lf_network *network = NULL;
    if (context->params.alone)
        return communicator ? LF_REFUSE(context, "a context that is alone takes no communicator") : LF_OK;
    lf_job *job = calloc(1, sizeof *job);
    const lf_status status = lf_network_open(communicator, job != NULL, &network, &context->error);
    if (!network || !job) {
        free(job);
        return status;
    }
    context->job = job;
    job->network = network;
    job->owner = context;
    context->info.rank = network->rank;
    context->info.ranks = network->ranks;
    network->ending = say_goodbye;
    network->ending_data = context;
    return LF_OK;
}

void lf_job_leave(lf_context *context)
{
    if (context->job)
        context->job->network->close(context->job->network, lf_peers_hand_over(context));
    free(context->job);
    context->job = NULL;
}
