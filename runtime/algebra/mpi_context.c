/* A context on the caller's communicator. */
#include "runtime/algebra/context_create.h"

#include <latforge/mpi.h>

lf_status lf_context_create_on(MPI_Comm communicator, const lf_context_params *params, lf_context **context)
{
    return lf_context_make(&communicator, params, context);
}
