/* The little of MPI that is used, behind a table so that one file alone needs its header. */
#ifndef LF_COMM_NETWORK_H
#define LF_COMM_NETWORK_H

#include "runtime/core/job.h"

typedef struct lf_network lf_network;

/* Room for an MPI_Request. All zero is none. */
typedef struct {
    void *handle;
    bool is_open;
} lf_request;

/* Spans of a file, in ascending order, whose bytes lie end to end in memory. Fewer than 2^31 in all. */
typedef struct {
    int spans;
    int64_t *offsets;
    int *lengths;
    void *bytes;
    size_t count;
} lf_file_part;

/* Each returns 0 or MPI's code. All but post() and finish() are collective. */
struct lf_network {
    int rank, ranks;
    int node_place, node_ranks;
    int *nodes; /* for each rank, the lowest rank of its node */
    bool takes_gpu_pointers;
    /* Called if MPI is finalised first, while it still works. */
    void (*ending)(void *data);
    void *ending_data;

    int (*combine)(lf_network *network, lf_tally *tallies, size_t count);
    int (*broadcast)(lf_network *network, void *bytes, size_t count, int root);
    int (*gather)(lf_network *network, const void *mine, void *all, size_t bytes);
    /* `bytes` is a multiple of 32. Messages between two ranks match in the order of their posting. */
    int (*post)(lf_network *network, bool sends, void *memory, size_t bytes, int peer, lf_request *request);
    int (*finish)(lf_network *network, lf_request *request, bool blocks);
    int (*transfer_file)(lf_network *network, const char *path, const lf_file_part *part, bool writes);
    void (*explain)(int code, lf_error *error);
    void (*close)(lf_network *network);
};

/* mpi.c, or no_mpi.c. Leaves NULL where there is one rank. `communicator` is as in lf_job_join(). It fails on
 * all ranks unless all `can_join`. */
lf_status lf_network_open(const void *communicator, bool can_join, lf_network **network, lf_error *error);

/* launcher.c. The number of processes that mpirun, srun or the like says it started; 1 if none did. */
int lf_launched_ranks(void);

/* job.c */
void lf_tally_merge(lf_tally *into, const lf_tally *other);
/* NULL with one rank. */
lf_network *lf_job_network(const lf_context *context);
/* Turns a code from the network into a status. */
lf_status lf_job_check(lf_context *context, int code);
/* Outside a collective call, keeps a failure for the next meeting. Returns `status`. */
lf_status lf_job_defer(lf_context *context, lf_status status);
/* The same number on all ranks, as long as they ask in step. */
int lf_job_next_serial(lf_context *context);

#endif
