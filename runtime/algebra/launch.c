#include "runtime/algebra/launch.h"

#include "runtime/algebra/sets.h"
#include "runtime/core/frame.h"
#include "runtime/core/stream.h"
#include "runtime/core/workspace.h"
#include "runtime/ghosts/overlap.h"
#include "runtime/kernel/args.h"
#include "runtime/kernel/arrays.h"
#include "runtime/kernel/bind.h"
#include "runtime/kernel/named.h"
#include "runtime/kernel/plan.h"
#include "runtime/kernel/results.h"
#include "runtime/kernel/tune.h"
#include "runtime/kernel/violation.h"

#include <string.h>

/* The halo's terms go to the results that nobody reads. */
static lf_status run_without_counting_halo(const lf_kernel *kernel, const lf_plan *plan, lf_call *call,
                                           void *stream)
{
    lf_site_list inner, outer;
    LF_TRY(lf_lattice_split(kernel->lattice, kernel->lattice->part.halo, &inner, &outer));
    lf_call uncounted = *call;
    uncounted.wants_results = false;
    uncounted.own_sums = NULL;
    uncounted.is_counted = true;
    uncounted.slices = 1;
    lf_call_select(&uncounted, outer);
    lf_call_select(call, inner);
    LF_TRY(lf_results_clear(kernel, &uncounted, stream));
    LF_TRY(lf_plan_run(kernel, plan, &uncounted, stream));
    return lf_plan_run(kernel, plan, call, stream);
}

static bool sums_over_halo(const lf_kernel *kernel)
{
    return lf_lattice_is_extended(kernel->lattice) && (kernel->asked.sum_count || kernel->asked.array_sums);
}

static lf_status run_whole(const lf_kernel *kernel, const lf_plan *plan, lf_call *call, void *stream)
{
    return (sums_over_halo(kernel) ? run_without_counting_halo : lf_plan_run)(kernel, plan, call, stream);
}

static lf_status run(const lf_kernel *kernel, const lf_plan *plan, lf_call *call, void *stream)
{
    if (!call->packed.geometry.results)
        LF_TRY(lf_results_clear(kernel, call, stream));
    if (kernel->compiled.variant.divided) {
        /* Lists that are already spoken for cannot also keep the interior apart. */
        const bool overlaps = !sums_over_halo(kernel) && !kernel->asked.variant.per_slice;
        LF_TRY(lf_ghosts_launch(kernel, overlaps ? plan : NULL, call, stream));
        if (!overlaps)
            LF_TRY(run_whole(kernel, plan, call, stream));
        return lf_ghosts_return(kernel, call, stream);
    }
    return run_whole(kernel, plan, call, stream);
}

/* What the ranks must give alike. They compare it in an agreement check that they make anyway. Device
 * scalars come from sums over all ranks, or were compared when they were loaded. */
static void note_arguments(const lf_kernel *kernel, const lf_call *call)
{
    lf_context *context = kernel->lattice->context;
    const lf_descriptor *d = &kernel->asked;
    if (!context->ranks.group)
        return;
    lf_ranks_note(&context->ranks, &d->identity, sizeof d->identity);
    lf_ranks_note(&context->ranks, &call->parity, sizeof call->parity);
    lf_ranks_note(&context->ranks, &kernel->lattice->shape, sizeof kernel->lattice->shape);
    for (int i = 0; i < d->variant.parameter_count; i++) {
        const lf_arg *arg = &call->by_slot[i];
        if (d->slots[i].is_per_rank)
            continue;
        if (arg->kind == LF_ARG_FIELD && lf_descriptor_has_axis(d))
            lf_ranks_note(&context->ranks, &arg->as.field->params.count, sizeof(int));
        else if (arg->kind == LF_ARG_INTEGER)
            lf_ranks_note(&context->ranks, &arg->as.integer, sizeof arg->as.integer);
        else if (arg->kind == LF_ARG_REAL)
            lf_note_reals(context, &arg->as.real, 1);
        else if (arg->kind == LF_ARG_COMPLEX)
            lf_note_reals(context, (const double[]){arg->as.number.re, arg->as.number.im}, 2);
        else if (arg->kind == LF_ARG_INTEGER_ARRAY)
            lf_ranks_note(&context->ranks, arg->as.array.values, arg->as.array.count * sizeof(int64_t));
        else if (lf_arg_is_host_array(arg))
            lf_note_reals(context, arg->as.array.values, arg->as.array.count * lf_arg_doubles(arg));
    }
}

static lf_status run_and_deliver(const lf_kernel *kernel, const lf_plan *plan, lf_call *call, void *stream)
{
    const lf_status status = run(kernel, plan, call, stream);
    lf_call_note_writes(call, kernel);
    return status ? status : lf_results_deliver(kernel, call, stream);
}

/* Makes the work that `second` gets from now on follow what `first` has. */
static lf_status order_streams(lf_context *context, void *first, void *second)
{
    void *event;
    if (first == second)
        return LF_OK;
    LF_TRY(LF_DEVICE(context, event_create, false, &event));
    lf_status status = LF_DEVICE(context, event_record, event, first);
    if (!status)
        status = LF_DEVICE(context, event_precede, event, second);
    LF_DEVICE(context, event_destroy, event);
    return status;
}

/* The workspace lends in the order of the context's stream, so a launch on another takes its turn there. */
static lf_status run_with_own_sums(const lf_kernel *kernel, const lf_plan *plan, lf_call *call, void *stream)
{
    lf_context *context = kernel->lattice->context;
    lf_frame frame = lf_enter_locally(context);
    lf_block *sums;
    LF_STEP(lf_borrow_block(context, lf_results_own_bytes(kernel, call), LF_DEVICE_MEMORY, &sums));
    call->own_sums = (unsigned long long *)sums->memory;
    LF_STEP(order_streams(context, context->stream, stream));
    const lf_status status = run_and_deliver(kernel, plan, call, stream);
    const lf_status ordered = order_streams(context, stream, context->stream);
    return lf_leave(&frame, status ? status : ordered);
}

static lf_status launch_bound(lf_kernel *kernel, lf_call *call, lf_launch_site where, void *queue)
{
    lf_context *context = kernel->lattice->context;
    if (kernel->compiled.variant.divided)
        LF_TRY(lf_ghosts_bind(kernel, call));
    const bool is_untried = kernel->asked.definition && !kernel->violation;
    LF_TRY(lf_violation_watch(kernel, call));
    lf_plan *plan = &kernel->plans[call->parity == LF_BOTH];
    if (!plan->module)
        LF_TRY(lf_plan_choose(kernel, call, plan));
    call->packed.geometry.skip = where.skip;
    call->packed.geometry.results = where.sums;
    const bool needs_own_sums = !where.sums && lf_results_own_bytes(kernel, call);
    LF_TRY((needs_own_sums ? run_with_own_sums : run_and_deliver)(kernel, plan, call, queue));
    if (is_untried)
        LF_TRY(LF_DEVICE(context, wait, queue));
    return lf_violation_report(kernel);
}

/* The copies are lent in the order of the context's stream, which must not go on to reuse them too soon. */
static lf_status launch_with_copies(lf_kernel *kernel, lf_call *call, lf_launch_site where, void *queue)
{
    lf_context *context = kernel->lattice->context;
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(lf_host_arrays_upload(call, kernel));
    const lf_status status = launch_bound(kernel, call, where, queue);
    const lf_status ordered = order_streams(context, queue, context->stream);
    return lf_leave(&frame, status ? status : ordered);
}

lf_status lf_launch(lf_kernel *kernel, const lf_arg *by_slot, lf_launch_site where)
{
    lf_context *context = kernel->lattice->context;
    lf_call call;
    void *queue;
    LF_TRY(lf_stream_handle(context, where.stream, &queue));
    LF_TRY(lf_kernel_for_call(&kernel, by_slot));
    LF_TRY(lf_call_bind(&call, kernel, where.parity, by_slot));
    note_arguments(kernel, &call);
    return (call.has_host_arrays ? launch_with_copies : launch_bound)(kernel, &call, where, queue);
}

lf_status lf_launch_typed(const lf_kernel_type *type, const void *args, lf_launch_site where)
{
    lf_kernel *kernel;
    lf_arg by_slot[LF_MAX_PARAMETERS];
    LF_TRY(lf_typed_resolve(type, args, NULL, &kernel, by_slot));
    return lf_launch_sets(kernel, by_slot, where);
}

lf_status lf_kernel_launch(lf_kernel *kernel, lf_parity parity, lf_stream *stream, const lf_arg *args)
{
    LF_NEED_HANDLE(kernel);
    lf_context *context = kernel->lattice->context;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, args));
    if (!kernel->asked.variant.parameter_count)
        return lf_leave(&frame, LF_REFUSE(context, "%s has no fields, and only a solver can launch it",
                                          kernel->asked.variant.kernel));
    lf_arg by_slot[LF_MAX_PARAMETERS];
    if (lf_args_sort(kernel, args, by_slot))
        return lf_leave(&frame, lf_kernel_refuse(kernel));
    return lf_leave(&frame, lf_launch(kernel, by_slot, (lf_launch_site){.parity = parity, .stream = stream}));
}

lf_status lf_kernel_run(const char *name, const char *options, lf_parity parity, const lf_arg *args)
{
    lf_frame frame = lf_enter(lf_field_context(lf_args_first_field(args)), __func__);
    lf_kernel *kernel;
    LF_STEP(lf_kernel_from_args(name, options, args, &kernel));
    return lf_leave(&frame, lf_kernel_launch(kernel, parity, NULL, args));
}
