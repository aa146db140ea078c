#include "tests/milc/caller.h"

#include <mpi.h>

void *communicator_handle(bool is_reversed)
{
    static MPI_Comm communicator;
    const int rank = lf_context_describe(context)->rank;
    expect_true(MPI_Comm_split(MPI_COMM_WORLD, 0, is_reversed ? -rank : rank, &communicator) == MPI_SUCCESS);
    return &communicator;
}
