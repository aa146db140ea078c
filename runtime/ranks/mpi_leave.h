/* Leaving a network without stranding the other ranks, wherever they are waiting. */
#ifndef LF_RANKS_MPI_LEAVE_H
#define LF_RANKS_MPI_LEAVE_H

#include "runtime/ranks/mpi_network.h"

/* The network's close(). */
void lf_mpi_close(lf_network *network, lf_cleanup cleanup);

/* The rest are called in a turn. This one passes the barrier RELEASED. */
void lf_mpi_release_leavers(mpi_network *m);

/* Takes the next step for each network that this rank is leaving. */
void lf_mpi_tend_networks(void);

/* Arranges that this rank leaves all networks as MPI is finalised. */
int lf_mpi_leave_at_end(void);

#endif
