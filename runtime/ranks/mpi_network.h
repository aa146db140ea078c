/* What the three files that call MPI share: mpi_messages.c sends messages, mpi_join.c makes networks, and
 * mpi_leave.c ends them. Collectives are of the non-blocking kind, for two reasons: a rank that exits can
 * leave all of its networks at once, and a thread that waits does not keep the others out of MPI. */
#ifndef LF_RANKS_MPI_NETWORK_H
#define LF_RANKS_MPI_NETWORK_H

#include "runtime/ranks/lock.h"
#include "runtime/ranks/network.h"

#include <mpi.h>

/* A code of our own. MPI's are not negative. */
enum { WRONG_THREAD = -1 };

/* The requests that a rank posts when it leaves. CHECK and MESSAGE carry its exit notice. CLOSED is a barrier
 * that ends when all have left. RELEASED is a barrier that a rank also enters once it has another network,
 * since it may then be waiting there for a rank that is leaving this one. */
enum { CHECK, MESSAGE, RELEASED, CLOSED, LAST_REQUESTS };

typedef struct mpi_network {
    lf_network network;
    struct mpi_network *next;
    MPI_Comm ranks, releasing;
    lf_exit_notice notice;
    MPI_Request last[LAST_REQUESTS];
    lf_cleanup cleanup;
    bool has_released, is_leaving, has_posted;
    bool has_ended; /* all ranks have left */
    bool is_closed; /* its context has gone, so it is freed when it ends */
} mpi_network;

/* MPI belongs to the process, and so does this. The MPI lock guards its list of networks. */
typedef struct {
    int least_ranks; /* by the launcher's variables as they were before MPI_Init, which may change them */
    bool is_set_up;
    MPI_Datatype reduction, message_unit;
    MPI_Op merge;
    mpi_network *networks;
    /* A duplicate of MPI_COMM_WORLD on which ranks agree to make a network, or hear that one has exited. */
    MPI_Comm world;
    bool has_world;
    int exited; /* 1 + such a rank, or 0 */
} mpi_process;
extern mpi_process lf_mpi;

#define MPI_TRY(call)                                                                                        \
    do {                                                                                                     \
        const int tried = (call);                                                                            \
        if (tried)                                                                                           \
            return tried;                                                                                    \
    } while (0)

#endif
