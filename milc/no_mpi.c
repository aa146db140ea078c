/* A build without MPI serves one process. */
#include "milc/ranks.h"
#include "milc/session.h"

#include <stdlib.h>

void qudaSetMPICommHandle(void *handle)
{
    (void)handle;
}

lf_status milc_ranks_join(lf_context_params params, lf_context **context)
{
    for (int mu = 0; mu < 4; mu++)
        if (params.division.grid[mu] > 1)
            milc_fail("MILC runs on several ranks, but latforge was built with MPI=0");
    params.alone = true;
    return lf_context_create(&params, context);
}

void milc_ranks_abort(void)
{
    exit(EXIT_FAILURE);
}
