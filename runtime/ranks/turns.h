/* The threads of a process take turns to call MPI, which is what MPI_THREAD_SERIALIZED asks for. These locks
 * belong to the process, not to a context, because MPI does. */
#ifndef LF_RANKS_TURNS_H
#define LF_RANKS_TURNS_H

#include <stdbool.h>

/* Turns are given in the order of asking, so a thread that polls in a loop starves no other. */
void lf_turn_take(void);
void lf_turn_end(void);

/* A turn that waits for other ranks could deadlock with another thread's turn there. So one thread at a time
 * may reserve such a turn, and takes it only when all ranks have reserved theirs. False if it is taken. */
bool lf_long_turn_reserve(void);
void lf_long_turn_release(void);

#endif
