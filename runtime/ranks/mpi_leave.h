/* Leaving a network without stranding the other ranks, wherever they are waiting. */
#ifndef LF_RANKS_MPI_LEAVE_H
#define LF_RANKS_MPI_LEAVE_H

#include "runtime/ranks/mpi_network.h"

/* The close() of lf_network. It takes the MPI lock itself. */
void lf_mpi_close(lf_network *network, lf_cleanup cleanup);

/* Enters the barrier RELEASED, once, so that ranks which leave this network do not wait for this one. The
 * caller holds the MPI lock. */
void lf_mpi_release_leavers(mpi_network *m);

/* Takes the next step, without waiting, in each network that this rank is leaving, and frees those that all
 * ranks have left. The caller holds the MPI lock. */
void lf_mpi_progress_leaving(void);

/* Arranges that this rank leaves all networks when MPI is finalised. Returns an MPI code. The caller holds
 * the MPI lock. */
int lf_mpi_leave_at_end(void);

#endif
