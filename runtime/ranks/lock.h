/* The lock that lets one thread at a time call MPI, which is what MPI_THREAD_SERIALIZED asks for. It belongs
 * to the process, not to a context, because MPI does. */
#ifndef LF_RANKS_LOCK_H
#define LF_RANKS_LOCK_H

#include <stdbool.h>

/* Waits for the lock. Threads get it in the order of asking, so one that polls in a loop starves no other. */
void lf_mpi_lock(void);

/* Passes the lock to the next thread. */
void lf_mpi_unlock(void);

/* A blocking collective holds the lock while it waits for other ranks, and deadlocks if another thread holds
 * the lock there for the same reason. So one thread at a time may reserve the right to make such a call, and
 * makes it only when all ranks have reserved theirs. False if another thread has the reservation. */
bool lf_blocking_call_reserve(void);

/* Gives up the reservation. */
void lf_blocking_call_release(void);

#endif
