/* The little of MPI that is used, behind a table so that only the files mpi*.c need its header. */
#ifndef LF_RANKS_NETWORK_H
#define LF_RANKS_NETWORK_H

#include "runtime/backend/backend.h"
#include "runtime/ranks/reduction.h"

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

typedef struct {
    void (*run)(void *data); /* NULL for none */
    void *data;
} lf_cleanup;

/* The values of a meeting, and those that carry a status and its message. */
enum { LF_CHECK_SLOTS = 7, LF_MESSAGE_VALUES = 43 };

/* What a rank that leaves gives to its last two combine()s. */
typedef struct {
    bool is_due; /* false if another rank has left before */
    lf_reduction slots[LF_CHECK_SLOTS], message[LF_MESSAGE_VALUES];
} lf_farewell;

/* Each returns 0, or a code for explain(). All but post(), finish() and takes_gpu_pointers() are collective.
 */
struct lf_network {
    int rank, ranks;
    int node_place, node_ranks;
    int *nodes; /* for each rank, the lowest rank of its node */
    /* Called once, by close() or when MPI is finalised, whichever comes first. */
    void (*ending)(void *data, lf_farewell *farewell);
    void *ending_data;
    /* If set, this device is current during calls of MPI, any of which may move a message that is in it. */
    lf_device *device;

    int (*combine)(lf_network *network, lf_reduction *values, size_t count);
    int (*broadcast)(lf_network *network, void *bytes, size_t count, int root);
    int (*gather)(lf_network *network, const void *mine, void *all, size_t bytes);
    /* `bytes` is a multiple of 32. Messages between two ranks match in the order of their posting. */
    int (*post)(lf_network *network, bool sends, void *memory, size_t bytes, int peer, lf_request *request);
    int (*finish)(lf_network *network, lf_request *request, bool blocks);
    int (*transfer_file)(lf_network *network, const char *path, const lf_file_part *part, bool writes);
    void (*explain)(int code, lf_error *error);
    /* What MPI says of itself. Asking has aborted some builds, so ask only if the answer is needed. */
    bool (*takes_gpu_pointers)(lf_network *network);
    /* Waits for the other ranks, unless they may be waiting in another network. `cleanup` runs when all have
     * closed this one, which may be during a later close() or as MPI is finalised. */
    void (*close)(lf_network *network, lf_cleanup cleanup);
};

/* Leaves NULL where there is one rank. `communicator` is as in lf_job_join(). It
 * fails on all ranks unless all `can_join`. */
lf_status lf_network_open(const void *communicator, bool can_join, lf_network **network, lf_error *error);

/* launcher.c */
typedef struct {
    bool needs_mpi;  /* there are other ranks, or only MPI can tell */
    int least_ranks; /* that the launcher is known to have started; 1 without one */
} lf_launcher;

#endif
