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

/* The number of values in an agreement check, and the number that carry a failure's status and message. */
enum { LF_CHECK_SLOTS = 7, LF_MESSAGE_VALUES = 45 };

/* A rank that leaves takes part in one more agreement check, and in the exchange of a message that follows
 * it. These are its values for both. */
typedef struct {
    bool is_due; /* false if another rank has left before */
    lf_reduction slots[LF_CHECK_SLOTS], message[LF_MESSAGE_VALUES];
} lf_exit_notice;

/* The ranks of one communicator. A function that returns an int gives 0, or a code for explain(). */
struct lf_network {
    int rank, ranks;
    int node_place, node_ranks;
    int *nodes; /* for each rank, the lowest rank of its node */
    /* Called once, by close() or when MPI is finalised, whichever comes first. */
    void (*ending)(void *data, lf_exit_notice *notice);
    void *ending_data;
    /* If set, this device is current during calls of MPI, any of which may move a message that is in it. */
    lf_device *device;

    /* Merges each value with those of all other ranks, in place. Collective. */
    int (*combine)(lf_network *network, lf_reduction *values, size_t count);
    /* Copies the bytes of `root` to all ranks. Collective. */
    int (*broadcast)(lf_network *network, void *bytes, size_t count, int root);
    /* `all` receives the `bytes` of each rank's `mine`, in order of rank. Collective. */
    int (*gather)(lf_network *network, const void *mine, void *all, size_t bytes);
    /* Starts a send or a receive. `bytes` is a multiple of 32. Messages between two ranks match in the order
     * of their posting. */
    int (*post)(lf_network *network, bool sends, void *memory, size_t bytes, int peer, lf_request *request);
    /* Waits for a request if it `blocks`, and otherwise only tests it. It is no longer open once it is
     * done. */
    int (*finish)(lf_network *network, lf_request *request, bool blocks);
    /* Opens the file, reads or writes each rank's part, and closes it. Collective. */
    int (*transfer_file)(lf_network *network, const char *path, const lf_file_part *part, bool writes);
    /* Sets the message for a code. */
    void (*explain)(int code, lf_error *error);
    /* Whether MPI says that it is CUDA-aware. Asking has aborted some builds, so ask only when it matters. */
    bool (*takes_gpu_pointers)(lf_network *network);
    /* Waits for the other ranks, unless they may be waiting in another network. `cleanup` runs when all have
     * closed this one, which may be during a later close() or as MPI is finalised. */
    void (*close)(lf_network *network, lf_cleanup cleanup);
};

/* Makes a network of `communicator`, which is as in lf_ranks_join(), initialising MPI if need be. It leaves
 * NULL where there is one rank. It fails on all ranks unless all `can_join`. Collective. */
lf_status lf_network_open(const void *communicator, bool can_join, lf_network **network, lf_error *error);

#endif
