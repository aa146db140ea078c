/* Launch configurations: their defaults, their limits, and running with one. */
#ifndef LF_KERNEL_PLAN_H
#define LF_KERNEL_PLAN_H

#include "runtime/kernel/kernel.h"

/* Members of `config` that are zero take their defaults. */
lf_status lf_config_complete(const lf_kernel *kernel, lf_launch_config *config);

lf_status lf_plan_make(const lf_kernel *kernel, lf_launch_config config, lf_plan *plan);

lf_status lf_plan_run(const lf_kernel *kernel, const lf_plan *plan, lf_call *call, void *stream);

#endif
