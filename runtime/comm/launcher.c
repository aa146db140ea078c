#include "runtime/comm/network.h"

#include <stdlib.h>

int lf_launched_ranks(void)
{
    /* Open MPI; MPICH and its relatives; Slurm. */
    static const char *const variables[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (int i = 0; i < LF_COUNT(variables); i++) {
        const char *value = getenv(variables[i]);
        const long count = value ? strtol(value, NULL, 10) : 0;
        if (count > 0 && count < 1L << 30)
            return (int)count;
    }
    return 1;
}
