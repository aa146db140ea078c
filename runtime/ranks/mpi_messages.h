/* A network's messages, on MPI-3. */
#ifndef LF_RANKS_MPI_MESSAGES_H
#define LF_RANKS_MPI_MESSAGES_H

#include "runtime/ranks/mpi_network.h"

/* Evaluates to the code of a call of MPI, made in this thread's turn. `device` is as in lf_network. */
#define IN_TURN(device, call)                                                                                \
    (lf_mpi_may_call() ? (lf_mpi_begin_turn(device), lf_mpi_end_turn(device, call)) : WRONG_THREAD)

/* What the ranks take the maximum of before calls that block. EXITED is 1 + a rank that has. */
enum { EXITED, FAILED, BUSY, DELAY, TERMS };

/* Whether MPI's thread level lets this thread call it. */
bool lf_mpi_may_call(void);

/* Waits until no other thread is in MPI. */
void lf_mpi_begin_turn(lf_device *device);

/* Lets other threads into MPI, and returns `code`. */
int lf_mpi_end_turn(lf_device *device, int code);

/* Waits for a request, in many short turns. */
int lf_mpi_await(lf_device *device, MPI_Request *request);

/* Sleeps for less than a second. */
void lf_mpi_nap(long microseconds);

/* Makes the datatypes and the operation of reductions. Called in a turn. */
void lf_mpi_make_types(void);

/* Starts a reduction in place. Called in a turn. */
int lf_mpi_start_combining(const mpi_network *m, lf_reduction *values, int count, MPI_Request *request);

/* Fills in the network's functions. */
void lf_mpi_equip(lf_network *network);

/* Unless it fails or a rank has EXITED or FAILED, all ranks then have a long turn to release; see turns.h. */
int lf_mpi_reserve_long_turn(MPI_Comm ranks, lf_device *device, int terms[TERMS]);

#endif
