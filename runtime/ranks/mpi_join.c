/* Starting MPI, and making a network of a communicator. */
#include "runtime/ranks/launcher.h"
#include "runtime/ranks/mpi_leave.h"
#include "runtime/ranks/mpi_messages.h"

#include <latforge/context.h>
#include <latforge/mpi.h>
#include <stdlib.h>

static int set_up_process(void)
{
    if (lf_mpi.is_set_up)
        return 0;
    lf_mpi.is_set_up = true;
    lf_mpi_make_types();
    return lf_mpi_leave_at_end();
}

/* Collective over MPI_COMM_WORLD, the first time. */
static int duplicate_world(void)
{
    MPI_Request request;
    if (lf_mpi.has_world)
        return 0;
    MPI_TRY(LOCKED(NULL, set_up_process()));
    MPI_TRY(LOCKED(NULL, MPI_Comm_idup(MPI_COMM_WORLD, &lf_mpi.world, &request)));
    MPI_TRY(lf_mpi_await(NULL, &request));
    lf_mpi.has_world = true;
    return 0;
}

static bool has_finalised(void)
{
    int finalised;
    MPI_Finalized(&finalised);
    return finalised;
}

/* MPI cannot be initialised twice, so it stays up for any later context. */
static void finalise(void)
{
    if (!has_finalised())
        MPI_Finalize();
}

/* Whether MPI is up, after initialising it if it is `wanted`. A higher thread level would be of no use, and
 * can rule out an MPI's fastest transport. */
static bool start(bool wanted)
{
    int is_up, provided;
    MPI_Initialized(&is_up);
    if (is_up || !wanted)
        return is_up && !has_finalised();
    /* Another thread may have got there first. */
    lf_mpi_lock();
    MPI_Initialized(&is_up);
    if (!is_up)
        lf_mpi.least_ranks = lf_launcher_find().least_ranks;
    const bool starts =
        !is_up && MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided) == MPI_SUCCESS;
    lf_mpi_unlock();
    return starts ? atexit(finalise) == 0 && !duplicate_world() : is_up;
}

static int query_world(int (*query)(MPI_Comm, int *), int value)
{
    if (!start(lf_launcher_find().needs_mpi))
        return value;
    lf_mpi_lock();
    lf_mpi_end_call(NULL, query(MPI_COMM_WORLD, &value));
    return value;
}

int lf_world_rank(void)
{
    return query_world(MPI_Comm_rank, 0);
}

int lf_world_size(void)
{
    return query_world(MPI_Comm_size, 1);
}

static int find_nodes(mpi_network *m)
{
    lf_network *n = &m->network;
    MPI_Comm node;
    int lowest = n->rank;
    MPI_TRY(MPI_Comm_split_type(m->ranks, MPI_COMM_TYPE_SHARED, n->rank, MPI_INFO_NULL, &node));
    MPI_Comm_rank(node, &n->node_place);
    MPI_Comm_size(node, &n->node_ranks);
    const int code = MPI_Bcast(&lowest, 1, MPI_INT, 0, node);
    MPI_Comm_free(&node);
    return code ? code : MPI_Allgather(&lowest, 1, MPI_INT, n->nodes, 1, MPI_INT, m->ranks);
}

/* Blocks until all ranks are here, so the caller has reserved a blocking call and holds the MPI lock. */
static int connect_network(mpi_network *m, MPI_Comm given)
{
    MPI_TRY(MPI_Comm_dup(given, &m->ranks));
    MPI_Comm_set_errhandler(m->ranks, MPI_ERRORS_RETURN);
    MPI_Comm_rank(m->ranks, &m->network.rank);
    int code = find_nodes(m);
    code = code ? code : MPI_Comm_dup(m->ranks, &m->releasing);
    if (code) {
        MPI_Comm_free(&m->ranks);
        return code;
    }
    for (int i = 0; i < LAST_REQUESTS; i++)
        m->last[i] = MPI_REQUEST_NULL;
    for (const mpi_network *other = lf_mpi.networks; other; other = other->next)
        if (!other->is_leaving)
            lf_mpi_release_leavers(m);
    m->next = lf_mpi.networks;
    lf_mpi.networks = m;
    return 0;
}

static int prepare_to_join(void)
{
    for (mpi_network *m = lf_mpi.networks; m; m = m->next)
        lf_mpi_release_leavers(m);
    lf_mpi_progress_leaving();
    return set_up_process();
}

/* `m` is NULL on a rank that cannot join. The `votes` then tell whether any rank failed or had exited. */
static int join(mpi_network *m, MPI_Comm given, int votes[VOTES])
{
    const bool is_world = given == MPI_COMM_WORLD;
    votes[EXITED] = is_world ? lf_mpi.exited : 0;
    votes[FAILED] = !m;
    if (votes[EXITED])
        return 0;
    MPI_TRY(LOCKED(NULL, prepare_to_join()));
    if (is_world)
        MPI_TRY(duplicate_world());
    MPI_TRY(lf_mpi_reserve_blocking_call(is_world ? lf_mpi.world : given, NULL, votes));
    if (is_world)
        lf_mpi.exited = votes[EXITED];
    if (!m || votes[EXITED] || votes[FAILED])
        return 0;
    const int code = LOCKED(NULL, connect_network(m, given));
    lf_blocking_call_release();
    return code;
}

static lf_status make_network(MPI_Comm given, int ranks, bool can_join, lf_network **network, lf_error *error)
{
    mpi_network *m = calloc(1, sizeof *m);
    int *nodes = calloc((size_t)ranks, sizeof *nodes), votes[VOTES] = {0};
    lf_network fresh = {.ranks = ranks, .nodes = nodes};
    lf_mpi_set_functions(&fresh);
    if (m)
        m->network = fresh;
    const int code = join(can_join && nodes ? m : NULL, given, votes);
    if (m && !code && !votes[EXITED] && !votes[FAILED]) {
        *network = &m->network;
        return LF_OK;
    }
    free(m);
    free(nodes);
    if (code)
        fresh.explain(code, error);
    else if (votes[EXITED])
        lf_error_set(error, "rank %d has left the job", votes[EXITED] - 1);
    else
        lf_error_set(error, "cannot duplicate the communicator; memory may have run out");
    return LF_ERR_RANKS;
}

/* 0 unless it is a communicator within one group. */
static int count_ranks(MPI_Comm given)
{
    int ranks = 0, joins_groups = 0;
    lf_mpi_lock();
    if (given != MPI_COMM_NULL && !MPI_Comm_test_inter(given, &joins_groups) && !joins_groups)
        MPI_Comm_size(given, &ranks);
    lf_mpi_unlock();
    return ranks;
}

lf_status lf_network_open(const void *communicator, bool can_join, lf_network **network, lf_error *error)
{
    const lf_launcher launcher = lf_launcher_find();
    *network = NULL;
    if (!start(communicator || launcher.needs_mpi))
        return communicator || launcher.needs_mpi
                   ? LF_FAIL(error, LF_ERR_RANKS, "MPI has been finalised, or cannot be initialised")
                   : LF_OK;
    MPI_Comm given = communicator ? *(const MPI_Comm *)communicator : MPI_COMM_WORLD;
    const int ranks = count_ranks(given);
    if (!ranks)
        return LF_FAIL(error, LF_ERR_ARGUMENT, "the communicator is MPI_COMM_NULL or an intercommunicator");
    const int started = lf_mpi.least_ranks ? lf_mpi.least_ranks : launcher.least_ranks;
    if (ranks == 1 && !communicator && started > 1)
        return LF_FAIL(
            error, LF_ERR_RANKS,
            "at least %d ranks were started, but MPI sees one, so each would do the whole job; use "
            "the launcher of the MPI that latforge was built with",
            started);
    return ranks == 1 ? LF_OK : make_network(given, ranks, can_join, network, error);
}
