/* The autotuner. It times candidates on copies of the fields that the kernel writes: first each form, launch
 * bound and block size, then, from the best of those, grid sizes and shared memory. The first rank tunes for
 * all, so ranks that share a device do not disturb its timings. */
#ifndef LF_KERNEL_TUNE_H
#define LF_KERNEL_TUNE_H

#include "runtime/kernel/kernel.h"

/* From the cache, by a search, or the default if tuning is off. */
lf_status lf_plan_choose(const lf_kernel *kernel, const lf_call *call, lf_plan *plan);

#endif
