/* The inside of an array of device scalars. */
#ifndef LF_KERNEL_SCALARS_H
#define LF_KERNEL_SCALARS_H

#include "runtime/core/pool.h"

struct lf_scalars {
    lf_owned owned;
    lf_block *block;
    size_t count;
};

static inline double *lf_scalars_data(const lf_scalars *scalars)
{
    return (double *)scalars->block->memory;
}

#endif
