#include "runtime/kernel/local.h"

#include "runtime/kernel/bind.h"
#include "runtime/kernel/plan.h"

lf_status lf_launch_on_sums(const lf_kernel_type *type, const void *args, lf_local_site where,
                            unsigned long long *sums)
{
    lf_kernel *kernel;
    lf_arg by_slot[LF_MAX_PARAMETERS];
    lf_call call;
    LF_TRY(lf_typed_resolve(type, args, where.lattice, &kernel, by_slot));
    LF_TRY(lf_kernel_for_call(&kernel, by_slot));
    LF_TRY(lf_call_bind(&call, kernel, where.parity, by_slot));
    if (!kernel->brief.module)
        LF_TRY(lf_plan_make(kernel, (lf_launch_config){0}, &kernel->brief));
    call.packed.geometry.skip = where.skip;
    call.packed.geometry.state = where.state;
    call.packed.geometry.results = sums;
    lf_call_select(&call, where.sites);
    if (where.sites.count)
        lf_call_note_writes(&call, kernel);
    return lf_plan_run(kernel, &kernel->brief, &call, where.stream);
}

lf_status lf_launch_locally(const lf_kernel_type *type, const void *args, lf_local_site where)
{
    return lf_launch_on_sums(type, args, where, NULL);
}
