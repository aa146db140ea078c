#include "runtime/ranks/mpi_messages.h"

#include "runtime/backend/library.h"
#include "runtime/ranks/mpi_leave.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>
#include <time.h>

_Static_assert(sizeof(MPI_Request) <= sizeof(void *), "a request fits an lf_request");
_Static_assert(sizeof(MPI_Aint) == sizeof(int64_t), "a part's offsets are displacements");

/* MPI's counts are ints, so counting in this unit lets a message exceed 2 GB. */
enum { MESSAGE_UNIT_BYTES = 32 };

mpi_process lf_mpi;

/* MPI lets any thread ask this. */
bool lf_mpi_may_call(void)
{
    int level, is_main = 1;
    MPI_Query_thread(&level);
    if (level < MPI_THREAD_SERIALIZED)
        MPI_Is_thread_main(&is_main);
    return is_main;
}

void lf_mpi_begin_call(lf_device *device)
{
    lf_mpi_lock();
    if (device)
        device->table->push_current(device);
}

int lf_mpi_end_call(lf_device *device, int code)
{
    if (device)
        device->table->pop_current(device);
    lf_mpi_unlock();
    return code;
}

int lf_mpi_await(lf_device *device, MPI_Request *request)
{
    for (int is_done = 0; !is_done;)
        MPI_TRY(LOCKED(device, MPI_Test(request, &is_done, MPI_STATUS_IGNORE)));
    return 0;
}

void lf_mpi_sleep(long microseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000 * microseconds}, NULL);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI's own type of function */
static void merge_reductions(void *from, void *into, int *count, MPI_Datatype *type)
{
    (void)type;
    for (size_t at = 0; at < (size_t)*count * sizeof(lf_reduction); at += sizeof(lf_reduction)) {
        /* MPI's buffers need not be aligned for 128-bit integers. */
        lf_reduction a, b;
        memcpy(&a, (char *)into + at, sizeof a);
        memcpy(&b, (char *)from + at, sizeof b);
        lf_reduction_merge(&a, &b);
        memcpy((char *)into + at, &a, sizeof a);
    }
}

void lf_mpi_make_types(void)
{
    MPI_Type_contiguous(sizeof(lf_reduction), MPI_BYTE, &lf_mpi.reduction);
    MPI_Type_contiguous(MESSAGE_UNIT_BYTES, MPI_BYTE, &lf_mpi.message_unit);
    MPI_Type_commit(&lf_mpi.reduction);
    MPI_Type_commit(&lf_mpi.message_unit);
    MPI_Op_create(merge_reductions, 1, &lf_mpi.merge);
}

int lf_mpi_start_combining(const mpi_network *m, lf_reduction *values, int count, MPI_Request *request)
{
    return MPI_Iallreduce(MPI_IN_PLACE, values, count, lf_mpi.reduction, lf_mpi.merge, m->ranks, request);
}

static int combine(lf_network *network, lf_reduction *values, size_t count)
{
    MPI_Request request;
    if (count > INT_MAX)
        return MPI_ERR_COUNT;
    MPI_TRY(LOCKED(network->device,
                   lf_mpi_start_combining((mpi_network *)network, values, (int)count, &request)));
    return lf_mpi_await(network->device, &request);
}

static int broadcast(lf_network *network, void *bytes, size_t count, int root)
{
    const mpi_network *m = (mpi_network *)network;
    MPI_Request request;
    if (count > INT_MAX)
        return MPI_ERR_COUNT;
    MPI_TRY(LOCKED(network->device, MPI_Ibcast(bytes, (int)count, MPI_BYTE, root, m->ranks, &request)));
    return lf_mpi_await(network->device, &request);
}

static int gather(lf_network *network, const void *mine, void *all, size_t bytes)
{
    const mpi_network *m = (mpi_network *)network;
    MPI_Request request;
    if (bytes > INT_MAX)
        return MPI_ERR_COUNT;
    MPI_TRY(LOCKED(network->device, MPI_Iallgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE,
                                                   m->ranks, &request)));
    return lf_mpi_await(network->device, &request);
}

static int post(lf_network *network, bool sends, void *memory, size_t bytes, int peer, lf_request *request)
{
    const mpi_network *m = (mpi_network *)network;
    MPI_Request *handle = (MPI_Request *)&request->handle;
    const int count = (int)(bytes / MESSAGE_UNIT_BYTES);
    MPI_TRY(LOCKED(network->device,
                   sends ? MPI_Isend(memory, count, lf_mpi.message_unit, peer, 0, m->ranks, handle)
                         : MPI_Irecv(memory, count, lf_mpi.message_unit, peer, 0, m->ranks, handle)));
    request->is_open = true;
    return 0;
}

static int finish(lf_network *network, lf_request *request, bool blocks)
{
    MPI_Request *handle = (MPI_Request *)&request->handle;
    int is_done = 1, code = 0;
    if (request->is_open && !((mpi_network *)network)->has_ended)
        code = blocks ? lf_mpi_await(network->device, handle)
                      : LOCKED(network->device, MPI_Test(handle, &is_done, MPI_STATUS_IGNORE));
    request->is_open = code ? code == WRONG_THREAD : !is_done;
    return code;
}

int lf_mpi_reserve_blocking_call(MPI_Comm ranks, lf_device *device, int votes[VOTES])
{
    for (;; lf_mpi_sleep(votes[DELAY])) {
        MPI_Request request;
        const bool is_reserved = lf_blocking_call_reserve();
        votes[BUSY] = !is_reserved;
        /* Threads that clashed try again after different delays, each chosen by its communicator's first
         * rank. */
        int rank = 0, code = LOCKED(device, MPI_Comm_rank(ranks, &rank));
        votes[DELAY] = rank ? 0 : (int)((int64_t)(1e9 * lf_seconds_now()) % 19997);
        if (!code)
            code =
                LOCKED(device, MPI_Iallreduce(MPI_IN_PLACE, votes, VOTES, MPI_INT, MPI_MAX, ranks, &request));
        code = code ? code : lf_mpi_await(device, &request);
        const bool is_off = code || votes[EXITED] || votes[FAILED];
        if (is_reserved && (is_off || votes[BUSY]))
            lf_blocking_call_release();
        if (is_off || !votes[BUSY])
            return code;
    }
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
static int transfer_part(const mpi_network *m, const char *path, const lf_file_part *part, bool writes)
{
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

static int transfer_file(lf_network *network, const char *path, const lf_file_part *part, bool writes)
{
    const mpi_network *m = (mpi_network *)network;
    MPI_TRY(lf_mpi_reserve_blocking_call(m->ranks, network->device, (int[VOTES]){0}));
    const int code = LOCKED(network->device, transfer_part(m, path, part, writes));
    lf_blocking_call_release();
    return code;
}

static void explain(int code, lf_error *error)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    if (code != WRONG_THREAD && !LOCKED(NULL, MPI_Error_string(code, text, &length)))
        lf_error_set(error, "MPI reports: %s", text);
    else
        lf_error_set(error,
                     "MPI lets only the thread that initialised it make this call; use that thread, or "
                     "ask MPI_Init_thread for MPI_THREAD_SERIALIZED or more");
}

/* The standard has no query. MPICH's own comes first, because in MPICH 3.4 the other may fail an assertion.
 */
static bool takes_gpu_pointers(lf_network *network)
{
    (void)network;
    enum { MPICH_CUDA = 0 };
    int (*ask_mpich)(int, int *), (*ask)(void), value = 0;
    if (lf_library_function(RTLD_DEFAULT, "MPIX_GPU_query_support", &ask_mpich))
        return !LOCKED(NULL, ask_mpich(MPICH_CUDA, &value)) && value;
    return lf_library_function(RTLD_DEFAULT, "MPIX_Query_cuda_support", &ask) && LOCKED(NULL, ask()) > 0;
}

void lf_mpi_set_functions(lf_network *network)
{
    network->combine = combine;
    network->broadcast = broadcast;
    network->gather = gather;
    network->post = post;
    network->finish = finish;
    network->transfer_file = transfer_file;
    network->explain = explain;
    network->takes_gpu_pointers = takes_gpu_pointers;
    network->close = lf_mpi_close;
}
