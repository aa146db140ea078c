/* A network's messages, on MPI-3. */
#ifndef LF_RANKS_MPI_MESSAGES_H
#define LF_RANKS_MPI_MESSAGES_H

#include "runtime/ranks/mpi_network.h"

/* Makes a call of MPI under the lock, and evaluates to its code. `device` is as in lf_network. */
#define LOCKED(device, call)                                                                                 \
    (lf_mpi_may_call() ? (lf_mpi_begin_call(device), lf_mpi_end_call(device, call)) : WRONG_THREAD)

/* Before a blocking call the ranks take the maximum of these. EXITED is 1 + a rank that has exited, FAILED
 * says that one cannot go on, BUSY that one could not reserve the call, and DELAY how long to wait before
 * trying again. */
enum { EXITED, FAILED, BUSY, DELAY, VOTES };

/* Whether MPI's thread level lets this thread call it. */
bool lf_mpi_may_call(void);

/* Takes the MPI lock, and makes `device` current unless it is NULL. */
void lf_mpi_begin_call(lf_device *device);

/* Undoes lf_mpi_begin_call(), and returns `code`. */
int lf_mpi_end_call(lf_device *device, int code);

/* Waits for a request by polling, so that other threads can call MPI meanwhile. Returns an MPI code. */
int lf_mpi_await(lf_device *device, MPI_Request *request);

/* Sleeps for less than a second. */
void lf_mpi_sleep(long microseconds);

/* Makes the datatypes and the reduction operation of lf_mpi. The caller holds the MPI lock. */
void lf_mpi_make_types(void);

/* Starts an all-reduce of `values`, in place. Returns an MPI code. The caller holds the MPI lock. */
int lf_mpi_start_combining(const mpi_network *m, lf_reduction *values, int count, MPI_Request *request);

/* Fills in the network's functions. */
void lf_mpi_set_functions(lf_network *network);

/* Waits until every rank has reserved a blocking call, as lock.h describes, and leaves the maxima in `votes`.
 * The caller must then call lf_blocking_call_release(), unless this fails or the votes say EXITED or FAILED.
 * Collective. */
int lf_mpi_reserve_blocking_call(MPI_Comm ranks, lf_device *device, int votes[VOTES]);

#endif
