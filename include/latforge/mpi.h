/* A context on the caller's communicator. Only this header needs MPI's, so latforge.h leaves it out. */
#ifndef LATFORGE_MPI_H
#define LATFORGE_MPI_H

#include <latforge/context.h>
#include <mpi.h>

LF_BEGIN_DECLS

/* As lf_context_create(), for the ranks of `communicator`. The context works on a duplicate of it.
 * MPI_COMM_NULL or an intercommunicator gives LF_ERR_ARGUMENT. Collective over the communicator. */
LF_API lf_status lf_context_create_on(MPI_Comm communicator, const lf_context_params *params,
                                      lf_context **context);

LF_END_DECLS
#endif
