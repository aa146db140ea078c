/* Getting and launching kernel handles. */
#include "runtime/core/kernel.h"

#include "generator/spec.h"

#include <stdlib.h>
#include <string.h>

/* Constant extents turn a stencil's divisions into shifts and multiplies. A CPU gains little from that, and
 * other kernels nothing, so those are compiled once for all lattices. */
lf_status lf_descriptor_specialise(lf_descriptor *d, const lf_descriptor *asked, const lf_lattice *lattice,
                                   bool on_gpu)
{
    *d = *asked;
    /* The parity is a launch's business, so one unit serves all. */
    d->stated_parity = d->usual_parity;
    const bool is_stencil = lf_descriptor_reach(d);
    if (d->variant.dims[0] || (on_gpu && is_stencil && !d->any_extents))
        memcpy(d->variant.dims, lattice->part.extent, sizeof d->variant.dims);
    /* A stencil with its extents built in would take an extended part for the whole lattice. */
    if (is_stencil && lf_lattice_is_extended(lattice))
        memset(d->variant.dims, 0, sizeof d->variant.dims);
    lf_descriptor_divide(d, lattice->part.divided);
    return lf_descriptor_name(d, &lattice->context->error);
}

lf_status lf_kernel_from_variant(lf_lattice *lattice, const lf_variant *variant, lf_kernel **kernel)
{
    LF_NEED_HANDLE(lattice);
    lf_context *context = lattice->context;
    LF_NEED(context, variant);
    LF_NEED(context, kernel);
    for (*kernel = lattice->kernels; *kernel; *kernel = (*kernel)->next)
        if (strcmp((*kernel)->asked.variant.name, variant->name) == 0)
            return LF_OK;
    const int *dims = lattice->shape.dims;
    if (variant->dims[0] && memcmp(variant->dims, dims, sizeof variant->dims) != 0 &&
        memcmp(variant->dims, lattice->part.extent, sizeof variant->dims) != 0)
        return LF_REFUSE(context, "%s has its extents fixed, and the lattice is %dx%dx%dx%d", variant->name,
                         dims[0], dims[1], dims[2], dims[3]);
    lf_kernel *made = calloc(1, sizeof *made);
    if (!made)
        return LF_NO_MEMORY(&context->error);
    made->lattice = lattice;
    made->asked = *lf_descriptor_of(variant);
    made->next = lattice->kernels;
    lf_status status = lf_definition_adopt(&context->definitions, &made->asked.definition, &context->error);
    if (!status)
        status = lf_descriptor_specialise(&made->compiled, &made->asked, lattice,
                                          context->info.backend == LF_BACKEND_CUDA);
    if (status)
        free(made);
    else
        *kernel = lattice->kernels = made;
    return status;
}

lf_status lf_kernel_from_json(lf_lattice *lattice, const char *json, lf_kernel **kernel)
{
    LF_NEED_HANDLE(lattice);
    lf_context *context = lattice->context;
    LF_NEED(context, json);
    LF_IN_DEFAULT_FLOAT_MODE(lf_kernel_from_json(lattice, json, kernel));
    lf_descriptor_list list = {.scope.known = &context->definitions};
    lf_status status = lf_spec_parse(&list, json, strlen(json), "spec", &context->error);
    if (!status && list.count != 1)
        status =
            LF_FAIL(&context->error, LF_ERR_SPEC,
                    "the spec has %zu variants and a kernel is one; lf_variants_add_json() expands lists",
                    list.count);
    if (!status)
        status = lf_kernel_from_variant(lattice, &list.items->variant, kernel);
    lf_descriptor_list_free(&list);
    return status;
}

lf_status lf_kernel_from_spec(lf_lattice *lattice, const lf_spec *spec, lf_kernel **kernel)
{
    LF_NEED_HANDLE(lattice);
    lf_context *context = lattice->context;
    LF_IN_DEFAULT_FLOAT_MODE(lf_kernel_from_spec(lattice, spec, kernel));
    lf_spec complete;
    LF_TRY(lf_params_import(context, &complete, sizeof complete, spec, "lf_spec"));
    lf_spec_field fields[LF_MAX_FIELDS + 1] = {{0}};
    lf_field_params storage[LF_MAX_FIELDS];
    for (int i = 0; complete.fields && complete.fields[i].name; i++) {
        if (i == LF_MAX_FIELDS)
            return LF_REFUSE(context, "a spec names at most %d fields", LF_MAX_FIELDS);
        LF_TRY(lf_params_import(context, &storage[i], sizeof *storage, complete.fields[i].storage,
                                "lf_field_params"));
        fields[i] = (lf_spec_field){complete.fields[i].name, &storage[i]};
    }
    complete.fields = fields;
    lf_descriptor d;
    LF_TRY(lf_descriptor_from_struct(&d, (lf_scope){.known = &context->definitions}, &complete,
                                     &context->error));
    return lf_kernel_from_variant(lattice, &d.variant, kernel);
}

void lf_kernels_free(lf_lattice *lattice)
{
    for (lf_kernel *kernel = lattice->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        if (kernel->trespass)
            LF_DEVICE(lattice->context, release, kernel->trespass, true);
        free(kernel);
    }
}

const lf_variant *lf_kernel_variant(const lf_kernel *kernel)
{
    return kernel ? &kernel->asked.variant : NULL;
}

static lf_status bind(lf_call *call, const lf_kernel *kernel, lf_parity parity, const lf_arg *args)
{
    lf_context *context = kernel->lattice->context;
    if (lf_call_bind(call, kernel, parity ? parity : kernel->asked.stated_parity, args))
        return LF_REFUSE(context, "%s: %s", kernel->asked.variant.kernel, context->error.message);
    return LF_OK;
}

static void note_writes(const lf_kernel *kernel, const lf_call *call)
{
    for (int i = 0; i < kernel->asked.variant.parameter_count; i++)
        if (kernel->asked.slots[i].parameter.writes)
            lf_field_touch(call->by_slot[i].as.field);
}

/* The halo's terms go to the results that nobody reads. */
static lf_status run_without_counting_halo(const lf_kernel *kernel, const lf_plan *plan, lf_call *call,
                                           void *stream)
{
    lf_site_list inner, outer;
    LF_TRY(lf_lattice_split(kernel->lattice, kernel->lattice->part.halo, &inner, &outer));
    lf_call uncounted = *call;
    uncounted.wants_results = false;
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
    return lf_lattice_is_extended(kernel->lattice) && kernel->asked.sum_count;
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

/* What the ranks must give alike. They compare it at a meeting that they hold anyway. Scalars in the device's
 * memory are the library's own, and come from sums over all ranks. */
static void note_arguments(const lf_kernel *kernel, const lf_call *call)
{
    lf_context *context = kernel->lattice->context;
    const lf_descriptor *d = &kernel->asked;
    if (!context->job)
        return;
    lf_job_note(context, d->variant.name, strlen(d->variant.name));
    lf_job_note(context, &call->parity, sizeof call->parity);
    lf_job_note(context, &kernel->lattice->shape, sizeof kernel->lattice->shape);
    for (int i = 0; i < d->variant.parameter_count; i++) {
        const lf_arg *arg = &call->by_slot[i];
        if (d->slots[i].is_per_rank)
            continue;
        /* Adding 0 makes -0 agree with 0. */
        if (arg->kind == LF_ARG_INTEGER)
            lf_job_note(context, &arg->as.integer, sizeof arg->as.integer);
        else if (arg->kind == LF_ARG_REAL)
            lf_job_note(context, &(double){arg->as.real + 0}, sizeof(double));
        else if (arg->kind == LF_ARG_COMPLEX)
            lf_job_note(context, &(lf_complex){arg->as.number.re + 0, arg->as.number.im + 0},
                        sizeof(lf_complex));
    }
}

static lf_status launch(lf_kernel *kernel, lf_parity parity, void *queue, lf_steering steering,
                        const lf_arg *args)
{
    lf_call call;
    lf_context *context = kernel->lattice->context;
    LF_TRY(bind(&call, kernel, parity, args));
    note_arguments(kernel, &call);
    if (kernel->compiled.variant.divided)
        LF_TRY(lf_ghosts_bind(kernel, &call));
    const bool is_untried = kernel->asked.definition && !kernel->trespass;
    LF_TRY(lf_trespass_watch(kernel, &call));
    lf_plan *plan = &kernel->plans[call.parity == LF_BOTH];
    if (!plan->module)
        LF_TRY(lf_plan_choose(kernel, &call, plan));
    call.packed.geometry.gate = steering.gate;
    call.packed.geometry.results = steering.sums;
    const lf_status status = run(kernel, plan, &call, queue);
    note_writes(kernel, &call);
    LF_TRY(status ? status : lf_results_deliver(kernel, &call, queue));
    if (is_untried)
        LF_TRY(LF_DEVICE(context, wait, queue));
    return lf_trespass_report(kernel);
}

lf_status lf_kernel_launch(lf_kernel *kernel, lf_parity parity, lf_stream *stream, const lf_arg *args)
{
    LF_NEED_HANDLE(kernel);
    lf_context *context = kernel->lattice->context;
    LF_COLLECTIVE(context, lf_kernel_launch(kernel, parity, stream, args));
    LF_NEED(context, args);
    void *queue;
    LF_TRY(lf_stream_handle(context, stream, &queue));
    if (!lf_descriptor_count(&kernel->asked, LF_ARG_FIELD))
        return LF_REFUSE(context, "%s has no fields, and only a solver can launch it",
                         kernel->asked.variant.kernel);
    return launch(kernel, parity, queue, (lf_steering){0}, args);
}

lf_status lf_kernel_steer(lf_kernel *kernel, lf_parity parity, lf_steering steering, const lf_arg *args)
{
    return launch(kernel, parity, kernel->lattice->context->stream, steering, args);
}

static lf_status run_briefly(lf_kernel *kernel, lf_call *call, lf_site_list sites, void *stream)
{
    if (!kernel->brief.module)
        LF_TRY(lf_plan_make(kernel, (lf_launch_config){0}, &kernel->brief));
    lf_call_select(call, sites);
    if (sites.count)
        note_writes(kernel, call);
    return lf_plan_run(kernel, &kernel->brief, call, stream);
}

lf_status lf_kernel_run_on_state(lf_kernel *kernel, const int *gate, void *state, unsigned count)
{
    lf_call call;
    LF_TRY(bind(&call, kernel, LF_EVEN, (lf_arg[]){lf_arg_end()}));
    call.packed.geometry.gate = gate;
    call.packed.geometry.state = state;
    return run_briefly(kernel, &call, (lf_site_list){NULL, count}, kernel->lattice->context->stream);
}

lf_status lf_kernel_run_listed(const char *name, const char *options, lf_parity parity, const lf_arg *args,
                               lf_site_list sites, void *stream)
{
    lf_kernel *kernel;
    lf_call call;
    LF_TRY(lf_kernel_from_args(name, options, args, &kernel));
    LF_TRY(bind(&call, kernel, parity, args));
    return run_briefly(kernel, &call, sites, stream);
}

lf_status lf_kernel_run(const char *name, const char *options, lf_parity parity, const lf_arg *args)
{
    LF_COLLECTIVE(lf_field_context(lf_args_first_field(args)), lf_kernel_run(name, options, parity, args));
    lf_kernel *kernel;
    LF_TRY(lf_kernel_from_args(name, options, args, &kernel));
    return lf_kernel_launch(kernel, parity, NULL, args);
}

lf_status lf_kernel_configure(lf_kernel *kernel, const lf_launch_config *config)
{
    LF_NEED_HANDLE(kernel);
    LF_COLLECTIVE(kernel->lattice->context, lf_kernel_configure(kernel, config));
    lf_launch_config given;
    LF_TRY(lf_params_import(kernel->lattice->context, &given, sizeof given, config, "lf_launch_config"));
    lf_plan plan;
    LF_TRY(lf_plan_make(kernel, given, &plan));
    LF_TRY(lf_job_meet(kernel->lattice->context, (lf_subject){"the kernel that they configure", 0}, NULL));
    kernel->plans[0] = kernel->plans[1] = plan;
    return LF_OK;
}

const lf_launch_config *lf_kernel_config(const lf_kernel *kernel, lf_parity parity)
{
    if (!kernel)
        return NULL;
    parity = parity ? parity : kernel->asked.stated_parity;
    /* A kernel that follows its fields has the plan of those that it was given. */
    const lf_plan *plan = &kernel->plans[parity ? parity == LF_BOTH : kernel->plans[1].module != NULL];
    return plan->module ? &plan->config : NULL;
}
