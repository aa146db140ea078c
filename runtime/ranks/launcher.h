/* What mpirun, srun and their like tell a process through its environment. */
#ifndef LF_RANKS_LAUNCHER_H
#define LF_RANKS_LAUNCHER_H

#include <stdbool.h>

typedef struct {
    bool needs_mpi;  /* there are other ranks, or only MPI can tell */
    int least_ranks; /* that the launcher is known to have started; 1 without one */
} lf_launcher;

/* Reads the variables of Open MPI, MPICH, PALS, PMIx and Slurm. It does not call MPI. */
lf_launcher lf_launcher_find(void);

#endif
