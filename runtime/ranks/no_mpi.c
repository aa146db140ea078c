/* Takes the place of mpi*.c in a build with MPI=0. */
#include "runtime/ranks/launcher.h"
#include "runtime/ranks/network.h"

#include <latforge/context.h>

lf_status lf_network_open(const void *communicator, bool can_join, lf_network **network, lf_error *error)
{
    (void)communicator, (void)can_join;
    const int started = lf_launcher_find().least_ranks;
    *network = NULL;
    if (started == 1)
        return LF_OK;
    return LF_FAIL(error, LF_ERR_UNAVAILABLE,
                   "at least %d ranks were started, but this latforge was built with MPI=0 and each would do "
                   "the whole job",
                   started);
}

int lf_world_rank(void)
{
    return 0;
}

int lf_world_size(void)
{
    return 1;
}
