#include "milc/ranks.h"
#include "milc/session.h"

#include <latforge/mpi.h>
#include <stdlib.h>

/* These are NULL unless MILC is linked with QMP, which may place the ranks on the grid in any order. */
extern int QMP_logical_topology_is_declared(void) __attribute__((weak, visibility("default")));
extern const int *QMP_get_logical_coordinates(void) __attribute__((weak, visibility("default")));

static MPI_Comm communicator = MPI_COMM_WORLD;

void qudaSetMPICommHandle(void *handle)
{
    communicator = handle ? *(MPI_Comm *)handle : MPI_COMM_NULL;
}

static bool mpi_is_running(void)
{
    int has_begun, has_ended;
    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    return has_begun && !has_ended;
}

/* The library's ranks fill the grid with x fastest, as MILC's own do. */
static lf_status join_in_order_of_qmp(const lf_context_params *params, lf_context **context)
{
    const int *at = QMP_get_logical_coordinates(), *grid = params->division.grid;
    MPI_Comm ordered;
    if (MPI_Comm_split(communicator, 0, at[0] + grid[0] * (at[1] + grid[1] * (at[2] + grid[2] * at[3])),
                       &ordered))
        milc_fail("MPI cannot put the ranks in the order of QMP's grid");
    const lf_status status = lf_context_create_on(ordered, params, context);
    MPI_Comm_free(&ordered);
    return status;
}

lf_status milc_ranks_join(lf_context_params params, lf_context **context)
{
    params.alone = communicator == MPI_COMM_NULL || !mpi_is_running();
    if (params.alone)
        return lf_context_create(&params, context);
    if (QMP_logical_topology_is_declared && QMP_get_logical_coordinates && QMP_logical_topology_is_declared())
        return join_in_order_of_qmp(&params, context);
    return lf_context_create_on(communicator, &params, context);
}

void milc_ranks_abort(void)
{
    if (mpi_is_running())
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}
