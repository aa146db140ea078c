/* The network on MPI-3. */
#include "runtime/comm/network.h"

#include "runtime/backend/library.h"

#include <dlfcn.h>
#include <latforge/mpi.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(MPI_Request) <= sizeof(void *), "a request fits an lf_request");
_Static_assert(sizeof(MPI_Aint) == sizeof(int64_t), "a part's offsets are displacements");

/* Counting in these lets a message pass 2 GB. */
enum { GRAIN_BYTES = 32 };

typedef struct {
    lf_network network;
    MPI_Comm ranks;
    MPI_Datatype tally, grain;
    MPI_Op merge;
    int key; /* of an attribute of MPI_COMM_SELF, which MPI_Finalize deletes before all else */
    bool has_ended;
} mpi_network;

#define MPI_TRY(call)                                                                                        \
    do {                                                                                                     \
        const int tried = (call);                                                                            \
        if (tried)                                                                                           \
            return tried;                                                                                    \
    } while (0)

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI's own type of function */
static void merge_tallies(void *from, void *into, int *count, MPI_Datatype *type)
{
    (void)type;
    for (size_t at = 0; at < (size_t)*count * sizeof(lf_tally); at += sizeof(lf_tally)) {
        /* MPI's buffers need not be aligned for 128-bit integers. */
        lf_tally a, b;
        memcpy(&a, (char *)into + at, sizeof a);
        memcpy(&b, (char *)from + at, sizeof b);
        lf_tally_merge(&a, &b);
        memcpy((char *)into + at, &a, sizeof a);
    }
}

static int combine(lf_network *network, lf_tally *tallies, size_t count)
{
    const mpi_network *m = (mpi_network *)network;
    return count > INT_MAX ? MPI_ERR_COUNT
                           : MPI_Allreduce(MPI_IN_PLACE, tallies, (int)count, m->tally, m->merge, m->ranks);
}

static int broadcast(lf_network *network, void *bytes, size_t count, int root)
{
    return count > INT_MAX ? MPI_ERR_COUNT
                           : MPI_Bcast(bytes, (int)count, MPI_BYTE, root, ((mpi_network *)network)->ranks);
}

static int gather(lf_network *network, const void *mine, void *all, size_t bytes)
{
    return bytes > INT_MAX ? MPI_ERR_COUNT
                           : MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE,
                                           ((mpi_network *)network)->ranks);
}

static int post(lf_network *network, bool sends, void *memory, size_t bytes, int peer, lf_request *request)
{
    const mpi_network *m = (mpi_network *)network;
    MPI_Request *handle = (MPI_Request *)&request->handle;
    const int count = (int)(bytes / GRAIN_BYTES);
    MPI_TRY(sends ? MPI_Isend(memory, count, m->grain, peer, 0, m->ranks, handle)
                  : MPI_Irecv(memory, count, m->grain, peer, 0, m->ranks, handle));
    request->is_open = true;
    return 0;
}

static int finish(lf_network *network, lf_request *request, bool blocks)
{
    MPI_Request *handle = (MPI_Request *)&request->handle;
    int is_done = 1, code = 0;
    if (request->is_open && !((mpi_network *)network)->has_ended)
        code = blocks ? MPI_Wait(handle, MPI_STATUS_IGNORE) : MPI_Test(handle, &is_done, MPI_STATUS_IGNORE);
    request->is_open = !is_done && !code;
    return code;
}

/* Each step is taken whatever the one before returned, since the other ranks may have fared better. */
static int transfer_spans(MPI_File file, const lf_file_part *part, MPI_Datatype spans, bool writes)
{
    const int count = (int)part->count;
    int moved = 0;
    MPI_Status outcome;
    const int viewing = MPI_File_set_view(file, 0, MPI_BYTE, spans, "native", MPI_INFO_NULL);
    const int moving = writes ? MPI_File_write_all(file, part->bytes, viewing ? 0 : count, MPI_BYTE, &outcome)
                              : MPI_File_read_all(file, part->bytes, viewing ? 0 : count, MPI_BYTE, &outcome);
    const int syncing = writes ? MPI_File_sync(file) : 0;
    MPI_TRY(viewing);
    MPI_TRY(moving);
    MPI_TRY(syncing);
    if (count)
        MPI_TRY(MPI_Get_count(&outcome, MPI_BYTE, &moved));
    return moved == count ? 0 : MPI_ERR_IO;
}

/* The file is open for one transfer only: closing is collective, and a rank may fail between two. */
static int transfer_file(lf_network *network, const char *path, const lf_file_part *part, bool writes)
{
    const mpi_network *m = (mpi_network *)network;
    MPI_Datatype spans;
    MPI_File file;
    MPI_TRY(MPI_File_open(m->ranks, path, writes ? MPI_MODE_WRONLY : MPI_MODE_RDONLY, MPI_INFO_NULL, &file));
    /* A view may not be empty. */
    if (part->spans)
        MPI_Type_create_hindexed(part->spans, part->lengths, (const MPI_Aint *)part->offsets, MPI_BYTE,
                                 &spans);
    else
        MPI_Type_contiguous(1, MPI_BYTE, &spans);
    MPI_Type_commit(&spans);
    const int code = transfer_spans(file, part, spans, writes), closing = MPI_File_close(&file);
    MPI_Type_free(&spans);
    return code ? code : closing;
}

static void explain(int code, lf_error *error)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, text, &length);
    lf_error_set(error, "MPI reports: %s", text);
}

static int end_network(MPI_Comm self, int key, void *attribute, void *unused)
{
    (void)self, (void)key, (void)unused;
    mpi_network *m = attribute;
    if (m->network.ending)
        m->network.ending(m->network.ending_data);
    MPI_Op_free(&m->merge);
    MPI_Type_free(&m->tally);
    MPI_Type_free(&m->grain);
    MPI_Comm_free(&m->ranks);
    m->has_ended = true;
    return MPI_SUCCESS;
}

static void close_network(lf_network *network)
{
    mpi_network *m = (mpi_network *)network;
    if (!m->has_ended) {
        MPI_Comm_delete_attr(MPI_COMM_SELF, m->key);
        MPI_Comm_free_keyval(&m->key);
    }
    free(network->nodes);
    free(m);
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

/* Whether MPI is up, after initialising it if it is `wanted`. */
static bool start(bool wanted)
{
    int is_up, provided;
    MPI_Initialized(&is_up);
    if (!is_up && wanted && MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided) == MPI_SUCCESS)
        is_up = atexit(finalise) == 0;
    return is_up && !has_finalised();
}

int lf_world_rank(void)
{
    int rank = 0;
    if (start(lf_launched_ranks() > 1))
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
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
    return code ? code : gather(n, &lowest, n->nodes, sizeof lowest);
}

static int set_up(mpi_network *m)
{
    MPI_Comm_set_errhandler(m->ranks, MPI_ERRORS_RETURN);
    MPI_Comm_rank(m->ranks, &m->network.rank);
    MPI_Type_contiguous(sizeof(lf_tally), MPI_BYTE, &m->tally);
    MPI_Type_contiguous(GRAIN_BYTES, MPI_BYTE, &m->grain);
    MPI_Type_commit(&m->tally);
    MPI_Type_commit(&m->grain);
    MPI_Op_create(merge_tallies, 1, &m->merge);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_network, &m->key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, m->key, m);
    /* Open MPI and MPICH have this query; the standard has none. */
    int (*query)(void);
    m->network.takes_gpu_pointers =
        lf_library_function(RTLD_DEFAULT, "MPIX_Query_cuda_support", &query) && query();
    return find_nodes(m);
}

lf_status lf_network_open(const void *communicator, bool can_join, lf_network **network, lf_error *error)
{
    const bool wanted = communicator || lf_launched_ranks() > 1;
    *network = NULL;
    if (!start(wanted))
        return wanted ? LF_FAIL(error, LF_ERR_RANKS, "MPI has been finalised, or cannot be initialised")
                      : LF_OK;
    MPI_Comm given = communicator ? *(const MPI_Comm *)communicator : MPI_COMM_WORLD;
    int ranks = 0, joins_groups = 0;
    if (given == MPI_COMM_NULL || MPI_Comm_test_inter(given, &joins_groups) || joins_groups)
        return LF_FAIL(error, LF_ERR_ARGUMENT, "the communicator is MPI_COMM_NULL or an intercommunicator");
    MPI_Comm_size(given, &ranks);
    if (ranks == 1 && !communicator && lf_launched_ranks() > 1)
        return LF_FAIL(error, LF_ERR_RANKS,
                       "%d ranks were started, but MPI sees one, so each would do the whole job; use the "
                       "launcher of the MPI that latforge was built with",
                       lf_launched_ranks());
    if (ranks == 1)
        return LF_OK;
    mpi_network *m = calloc(1, sizeof *m);
    int *nodes = calloc((size_t)ranks, sizeof *nodes), all_have_memory = can_join && m && nodes;
    int code = MPI_Allreduce(MPI_IN_PLACE, &all_have_memory, 1, MPI_INT, MPI_LAND, given);
    if (code || !all_have_memory || !m || MPI_Comm_dup(given, &m->ranks)) {
        free(m);
        free(nodes);
        return LF_FAIL(error, LF_ERR_RANKS, "cannot duplicate the communicator; memory may have run out");
    }
    m->network = (lf_network){.ranks = ranks,
                              .nodes = nodes,
                              .combine = combine,
                              .broadcast = broadcast,
                              .gather = gather,
                              .post = post,
                              .finish = finish,
                              .transfer_file = transfer_file,
                              .explain = explain,
                              .close = close_network};
    code = set_up(m);
    if (code) {
        explain(code, error);
        close_network(&m->network);
        return LF_ERR_RANKS;
    }
    *network = &m->network;
    return LF_OK;
}

lf_status lf_context_create_on(MPI_Comm communicator, const lf_context_params *params, lf_context **context)
{
    return lf_context_make(&communicator, params, context);
}
