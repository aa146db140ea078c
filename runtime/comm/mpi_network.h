/* What the three files that call MPI share: mpi.c sends messages, mpi_join.c makes networks, and mpi_leave.c
 * ends them. Collectives are of the non-blocking kind, for two reasons: a rank that exits can leave all of
 * its networks at once, and a thread that waits does not keep the others out of MPI. */
#ifndef LF_COMM_MPI_NETWORK_H
#define LF_COMM_MPI_NETWORK_H

#include "runtime/comm/network.h"
#include "runtime/comm/turns.h"

#include <mpi.h>

/* A code of our own. MPI's are not negative. */
enum { WRONG_THREAD = -1 };

/* What a rank posts when it leaves. The first two are its farewell. RELEASED is a barrier that a rank also
 * passes once it has another network, since it may then be waiting there for a rank that is leaving this. */
enum { SEATS, MESSAGE, RELEASED, CLOSED, LAST_REQUESTS };

typedef struct mpi_network {
    lf_network network;
    struct mpi_network *next;
    MPI_Comm ranks, releasing;
    lf_farewell farewell;
    MPI_Request last[LAST_REQUESTS];
    lf_cleanup cleanup;
    bool has_released, is_leaving, has_posted;
    bool has_ended; /* all ranks have left */
    bool is_closed; /* its context has gone, so it is freed when it ends */
} mpi_network;

/* MPI belongs to the process, and so does this. Threads change it in their turn. */
typedef struct {
    int least_ranks; /* by the launcher's variables as they were before MPI_Init, which may change them */
    bool is_set_up;
    MPI_Datatype tally, grain;
    MPI_Op merge;
    mpi_network *networks;
    /* A duplicate of MPI_COMM_WORLD on which ranks agree to make a network, or hear that one has exited. */
    MPI_Comm lobby;
    bool has_lobby;
    int exited; /* 1 + such a rank, or 0 */
} mpi_process;
extern mpi_process lf_mpi;

#define MPI_TRY(call)                                                                                        \
    do {                                                                                                     \
        const int tried = (call);                                                                            \
        if (tried)                                                                                           \
            return tried;                                                                                    \
    } while (0)

/* Evaluates to the code of a call of MPI, made in this thread's turn. `device` is as in lf_network. */
#define IN_TURN(device, call)                                                                                \
    (lf_mpi_may_call() ? (lf_mpi_begin_turn(device), lf_mpi_end_turn(device, call)) : WRONG_THREAD)

/* mpi.c */
/* Whether MPI's thread level lets this thread call it. */
bool lf_mpi_may_call(void);
void lf_mpi_begin_turn(lf_device *device);
/* Returns `code`. */
int lf_mpi_end_turn(lf_device *device, int code);
/* Waits for a request, in many short turns. */
int lf_mpi_await(lf_device *device, MPI_Request *request);
/* Sleeps for less than a second. */
void lf_mpi_nap(long microseconds);
/* The next two are called in a turn. */
void lf_mpi_make_types(void);
int lf_mpi_start_combining(const mpi_network *m, lf_tally *tallies, int count, MPI_Request *request);
/* Fills in the network's functions. */
void lf_mpi_equip(lf_network *network);

/* What the ranks take the maximum of before calls that block. EXITED is 1 + a rank that has. */
enum { EXITED, FAILED, BUSY, DELAY, TERMS };
/* Unless it fails or a rank has EXITED or FAILED, all ranks then have a long turn to release; see turns.h. */
int lf_mpi_reserve_long_turn(MPI_Comm ranks, lf_device *device, int terms[TERMS]);

/* mpi_leave.c */
/* The network's close(). */
void lf_mpi_close(lf_network *network, lf_cleanup cleanup);
/* The rest are called in a turn. This one passes the barrier RELEASED. */
void lf_mpi_release_leavers(mpi_network *m);
/* Takes the next step for each network that this rank is leaving. */
void lf_mpi_tend_networks(void);
/* Arranges that this rank leaves all networks as MPI is finalised. */
int lf_mpi_leave_at_end(void);

#endif
