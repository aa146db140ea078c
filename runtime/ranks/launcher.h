/* What mpirun, srun and their like tell a process through its environment. */
#ifndef LF_RANKS_LAUNCHER_H
#define LF_RANKS_LAUNCHER_H

#include "runtime/ranks/network.h"

lf_launcher lf_launcher_find(void);

#endif
