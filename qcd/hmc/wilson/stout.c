#include "qcd/hmc/wilson/stout.h"

#include "launchers.h"
#include "runtime/core/workspace.h"

lf_status lf_stout_forward(lf_stout *stout, const lf_field *links, int count, double rho)
{
    *stout = (lf_stout){.count = count, .rho = rho, .smeared = links};
    if (count)
        LF_TRY(LF_BORROW(links->owned.context, stout->steps, count));
    for (int i = 0; i < count; i++) {
        lf_stout_step *step = &stout->steps[i];
        lf_field *next;
        step->u = stout->smeared;
        LF_TRY(lf_borrow_kind(links, LF_ALGEBRA, &step->z));
        LF_TRY(lf_borrow_kind(links, LF_LINKS, &next));
        const lf_link_flow_args args = {
            .out = next, .u = step->u, .x = step->z, .weight = rho, .with.staged = true};
        LF_TRY(lf_launch_link_flow(&args, lf_on(LF_BOTH)));
        stout->smeared = next;
    }
    return LF_OK;
}

lf_status lf_stout_reverse(const lf_stout *stout, lf_field *force)
{
    for (int i = stout->count - 1; i >= 0; i--) {
        const lf_stout_step *step = &stout->steps[i];
        LF_TRY(lf_launch_stout_insertions(&(lf_stout_insertions_args){.force = force, .z = step->z},
                                          lf_on(LF_BOTH)));
        const lf_insertion_force_args args = {
            .force = force, .u = step->u, .insertions = step->z, .weight = stout->rho, .with.stout = true};
        LF_TRY(lf_launch_insertion_force(&args, lf_on(LF_BOTH)));
    }
    return LF_OK;
}
