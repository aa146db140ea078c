/* Takes the place of mpi.c in a build with MPI=0. */
#include "runtime/comm/network.h"

lf_status lf_network_open(const void *communicator, bool can_join, lf_network **network, lf_error *error)
{
    (void)communicator, (void)can_join;
    *network = NULL;
    if (lf_launched_ranks() == 1)
        return LF_OK;
    return LF_FAIL(
        error, LF_ERR_UNAVAILABLE,
        "%d ranks were started, but this latforge was built with MPI=0 and each would do the whole job",
        lf_launched_ranks());
}

int lf_world_rank(void)
{
    return 0;
}
