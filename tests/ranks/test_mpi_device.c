/* The rules of CUDA and of CUDA-aware MPI, on a CPU that poses as a GPU and records what is done with it.
 * The program starts itself on two ranks. */
#include "runtime/core/context.h"

#include "runtime/compile/cache_entries.h"
#include "tests/support/support.h"

#include <latforge/mpi.h>
#include <unistd.h>

static const int shape[4] = {4, 2, 2, 2};
static int rank;
static const char *common_folder;

static struct {
    int queries, current, calls_without_device, early_frees, shared_frees;
    const void *shared[64];
    int shared_count;
} seen;

/* These take the place of MPI's own, and say that it is CUDA-aware. */
__attribute__((visibility("default"))) int MPIX_Query_cuda_support(void);
int MPIX_Query_cuda_support(void)
{
    seen.queries++;
    return 1;
}

#ifdef MPIX_GPU_SUPPORT_CUDA
__attribute__((visibility("default"))) int MPIX_GPU_query_support(int gpu_type, int *is_supported)
{
    *is_supported = gpu_type == MPIX_GPU_SUPPORT_CUDA && MPIX_Query_cuda_support();
    return MPI_SUCCESS;
}
#endif

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    seen.calls_without_device += !seen.current;
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    seen.calls_without_device += !seen.current;
    return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    seen.calls_without_device += !seen.current;
    return PMPI_Test(request, flag, status);
}

static void push_current(lf_device *device)
{
    (void)device;
    seen.current++;
}

static void pop_current(lf_device *device)
{
    (void)device;
    seen.current--;
}

/* A mapping is a file, which the memory's owner can see. Nothing is sent through it. */
static lf_status share(lf_device *device, void *memory, lf_shared_handle *handle)
{
    (void)device;
    snprintf(handle->bytes, sizeof handle->bytes, "%d-%p", rank, memory);
    seen.shared[seen.shared_count++] = memory;
    return LF_OK;
}

static lf_status map(lf_device *device, const lf_shared_handle *handle, void **memory)
{
    (void)device;
    *memory = write_file(text("%s/%s", common_folder, handle->bytes), "", 0);
    return LF_OK;
}

static void unmap(lf_device *device, void *memory)
{
    (void)device;
    unlink(memory);
}

static void release(lf_device *device, void *memory, bool pinned)
{
    seen.early_frees += access(text("%s/%d-%p", common_folder, rank, memory), F_OK) == 0;
    for (int i = 0; memory && i < seen.shared_count; i++)
        if (seen.shared[i] == memory) {
            seen.shared_frees++;
            seen.shared[i] = NULL;
        }
    lf_host_backend.release(device, memory, pinned);
}

static void pose_as_gpu(bool has_ipc)
{
    static lf_backend_table table;
    table = lf_host_backend;
    table.push_current = push_current;
    table.pop_current = pop_current;
    if (has_ipc) {
        table.share = share;
        table.map = map;
        table.unmap = unmap;
        table.release = release;
    }
    context->device.table = &table;
    context->device.has_own_memory = true;
    memset(&seen, 0, sizeof seen);
}

static lf_ghosts *ghosts_by(lf_policy policy)
{
    lf_ghosts *ghosts;
    expect_ok(lf_ghosts_create(spinor_field(divided_lattice(shape, 0, LF_POLICY_AUTO), .nc = 3),
                               &(lf_ghosts_params){sizeof(lf_ghosts_params), .policy = policy}, &ghosts));
    return ghosts;
}

DEFINE_TEST(mpi_is_not_asked_about_cuda_on_a_cpu)
{
    expect_ok(lf_ghosts_exchange(ghosts_by(LF_DIRECT), NULL));
    expect_true(seen.queries == 0);
}

static lf_policy policy_after_tuning(const char *cached)
{
    lf_text key = {0}, value = {0};
    lf_text_print(
        &key,
        "policy, 4x2x2x2 on 1,1,1,2, axes 8, 2 ranks a node, 128 records of 48 bytes, wire 0 0, on %s\n",
        context->device.name);
    lf_text_print(&value, "%s", cached);
    lf_context_cache_put(context, "tune", &key, &value);
    lf_text_free(&key);
    lf_text_free(&value);
    return lf_ghosts_policy(ghosts_by(LF_POLICY_AUTO));
}

DEFINE_TEST(mpi_gets_no_gpu_pointers_unasked_whatever_the_cache_says)
{
    pose_as_gpu(false);
    expect_true(lf_ghosts_policy(ghosts_by(LF_POLICY_AUTO)) == LF_STAGED);
    reopen_context(LF_TUNING_ON, temporary("cache"));
    pose_as_gpu(false);
    /* These show that the key is the right one. */
    expect_true(policy_after_tuning("zero-copy") == LF_ZERO_COPY &&
                policy_after_tuning("staged") == LF_STAGED);
    expect_true(policy_after_tuning("direct") != LF_DIRECT && seen.queries == 0);
}

DEFINE_TEST(the_gpu_is_current_while_mpi_has_its_pointers)
{
    pose_as_gpu(false);
    lf_ghosts *ghosts = ghosts_by(LF_DIRECT);
    seen.calls_without_device = 0;
    expect_ok(lf_ghosts_exchange(ghosts, NULL));
    expect_true(seen.queries == 1 && seen.calls_without_device == 0 && seen.current == 0);
}

static void meet(void)
{
    lf_lattice *lattice;
    expect_ok(lf_lattice_get(context, (int[]){2, 2, 2, 4}, &lattice));
}

DEFINE_TEST(a_buffer_is_freed_only_when_its_peer_has_unmapped_it)
{
    pose_as_gpu(true);
    lf_ghosts *ghosts[] = {ghosts_by(LF_IPC), ghosts_by(LF_IPC)};
    lf_ghosts_destroy(ghosts[rank]);
    meet();
    expect_ok(lf_context_trim(context));
    meet();
    expect_true(seen.shared_count == 2 && seen.shared_frees == 0);
    lf_ghosts_destroy(ghosts[1 - rank]);
    meet();
    expect_ok(lf_context_trim(context));
    expect_true(seen.shared_frees == 2 && seen.early_frees == 0 &&
                !lf_context_describe(context)->pooled_bytes);
}

/* The last test, for it ends MPI. */
DEFINE_TEST(a_buffer_outlives_its_context_while_a_peer_maps_it)
{
    lf_lattice *lattice;
    pose_as_gpu(true);
    ghosts_by(LF_IPC);
    if (rank == 0) {
        lf_context_destroy(context);
        context = NULL;
    } else {
        expect_error(lf_lattice_get(context, (int[]){2, 2, 2, 4}, &lattice), LF_ERR_RANKS, "rank 0 has left");
    }
    expect_true(seen.shared_frees == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    lf_context_destroy(context);
    context = NULL;
    expect_true(seen.shared_frees == 1 && seen.early_frees == 0);
}

DEFINE_TEST(ranks_keep_the_rules_of_a_gpu)
{
    expect_exit(mpirun(2, "env", "TEST_BACKEND=host", built("tests/test_mpi_device"), temporary("")), 0, "");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest launch[] = {TEST(ranks_keep_the_rules_of_a_gpu)};
    if (argc < 2)
        return cmocka_run_group_tests(launch, NULL, NULL);
    common_folder = argv[1];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const struct CMUnitTest tests[] = {TEST(mpi_is_not_asked_about_cuda_on_a_cpu),
                                       TEST(mpi_gets_no_gpu_pointers_unasked_whatever_the_cache_says),
                                       TEST(the_gpu_is_current_while_mpi_has_its_pointers),
                                       TEST(a_buffer_is_freed_only_when_its_peer_has_unmapped_it),
                                       TEST(a_buffer_outlives_its_context_while_a_peer_maps_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
