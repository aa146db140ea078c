/* MILC's ranks. mpi_ranks.c has these functions, or in a build without MPI no_mpi.c. */
#ifndef MILC_RANKS_H
#define MILC_RANKS_H

#include <latforge/context.h>

/* lf_context_create() on the ranks that qudaSetMPICommHandle() gave. Collective. */
lf_status milc_ranks_join(lf_context_params params, lf_context **context);

/* Ends the job on all ranks, with the exit status 1. */
_Noreturn void milc_ranks_abort(void);

#endif
