#include "generator/storage.h"
#include "runtime/core/context.h"

#include <stdlib.h>
#include <string.h>

lf_status lf_lattice_get(lf_context *context, const int dims[4], lf_lattice **lattice)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, dims);
    LF_NEED(context, lattice);
    for (*lattice = context->lattices; *lattice; *lattice = (*lattice)->next)
        if (memcmp((*lattice)->dims, dims, sizeof(int[4])) == 0)
            return LF_OK;
    LF_TRY(lf_dims_check(dims, &context->error));
    lf_lattice *made = malloc(sizeof *made);
    if (!made)
        return LF_NO_MEMORY(&context->error);
    *made = (lf_lattice){.context = context,
                         .next = context->lattices,
                         .dims = {dims[0], dims[1], dims[2], dims[3]},
                         .volume = (int64_t)dims[0] * dims[1] * dims[2] * dims[3]};
    *lattice = context->lattices = made;
    return LF_OK;
}

const int *lf_lattice_dims(const lf_lattice *lattice)
{
    return lattice ? lattice->dims : NULL;
}

int64_t lf_lattice_volume(const lf_lattice *lattice)
{
    return lattice ? lattice->volume : 0;
}
