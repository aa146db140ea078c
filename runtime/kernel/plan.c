#include "runtime/kernel/plan.h"

#include "runtime/compile/program.h"
#include "runtime/core/profile.h"
#include "runtime/kernel/kernel.h"

enum { USUAL_BLOCK = 128, MAX_HOST_THREADS = 1024, SUMMING_BLOCKS_PER_PROCESSOR = 12 };

static lf_status complete_for_gpu(lf_context *context, const lf_descriptor *d, lf_launch_config *c)
{
    const lf_device *device = &context->device;
    const int threads = d->forms[c->form].lanes * d->forms[c->form].roles;
    /* The more tiles a block holds, the more often each vector that it reads is used. */
    const int usual = lf_descriptor_has_sides(d) ? LF_DEFAULT_MAX_THREADS : USUAL_BLOCK;
    if (!c->block)
        c->block = threads > usual ? threads : usual / threads * threads;
    if (!c->max_threads)
        c->max_threads = c->block > LF_DEFAULT_MAX_THREADS ? c->block : LF_DEFAULT_MAX_THREADS;
    if (c->block < 0 || c->block % threads || c->block > device->max_block)
        return LF_REFUSE(context, "block is %d; allowed: multiples of %d up to %d", c->block, threads,
                         device->max_block);
    if (c->max_threads < c->block || c->max_threads > device->max_block)
        return LF_REFUSE(context, "max_threads is %d; allowed: the block's %d up to %d", c->max_threads,
                         c->block, device->max_block);
    if (c->min_blocks < 0 || c->min_blocks > device->unit_threads / c->max_threads)
        return LF_REFUSE(context, "min_blocks is %d; allowed: up to %d", c->min_blocks,
                         device->unit_threads / c->max_threads);
    return LF_OK;
}

lf_status lf_config_complete(const lf_kernel *kernel, lf_launch_config *c)
{
    lf_context *context = kernel->lattice->context;
    const lf_descriptor *d = &kernel->compiled;
    c->size = sizeof *c;
    if (c->form < 0 || c->form >= d->variant.form_count)
        return LF_REFUSE(context, "form is %d; allowed: 0 to %d", c->form, d->variant.form_count - 1);
    if (c->grid < 0)
        return LF_REFUSE(context, "grid is %d; it cannot be negative", c->grid);
    if (context->device.max_block)
        return complete_for_gpu(context, d, c);
    if (c->grid > MAX_HOST_THREADS)
        return LF_REFUSE(context, "grid is %d; allowed on a CPU: up to %d threads", c->grid,
                         MAX_HOST_THREADS);
    c->block = c->shared_bytes = c->min_blocks = 0;
    c->max_threads = LF_DEFAULT_MAX_THREADS;
    return LF_OK;
}

lf_status lf_plan_make(const lf_kernel *kernel, lf_launch_config config, lf_plan *plan)
{
    lf_context *context = kernel->lattice->context;
    LF_TRY(lf_config_complete(kernel, &config));
    const lf_build build = {config.form, config.max_threads, config.min_blocks};
    const lf_module *module;
    LF_TRY(lf_programs_get(&kernel->unit, &build, 1, &module));
    const int room = context->device.max_shared - module->static_shared;
    if (config.shared_bytes < 0 || config.shared_bytes > room)
        return LF_REFUSE(context, "shared_bytes is %d; allowed: up to %d", config.shared_bytes, room);
    *plan = (lf_plan){config, module};
    return LF_OK;
}

/* A list of ghosts to pack has gaps, and may name one link of a site's four, so its bytes are not known. */
static lf_work work_of(const lf_kernel *kernel, const lf_plan *plan, const lf_call *call)
{
    const lf_geometry *g = &call->packed.geometry;
    const lf_variant *variant = &kernel->asked.variant;
    int counts[LF_MAX_FIELDS] = {0};
    for (int i = 0; i < lf_descriptor_count(&kernel->asked, LF_ARG_FIELD); i++)
        counts[i] = call->by_slot[i].as.field->params.count;
    const double sites = plan == &kernel->brief && g->list ? 0 : (double)g->span * g->parities * call->slices;
    return (lf_work){variant->name,
                     kernel->asked.expression,
                     sites * lf_descriptor_flops(&kernel->asked, counts),
                     sites * lf_descriptor_bytes(&kernel->asked, counts, call->parity),
                     g->skip,
                     call->is_counted};
}

/* A CPU's threads, or a GPU's blocks. A block holds several teams, each of which works on one unit at a time.
 */
static unsigned grid_for(const lf_kernel *kernel, const lf_launch_config *c, unsigned units, unsigned places)
{
    const lf_descriptor *d = &kernel->compiled;
    const uint64_t processors = (uint64_t)kernel->lattice->context->device.processors;
    if (!c->block) {
        const uint64_t threads = c->grid ? (uint64_t)c->grid : processors;
        return (unsigned)(units < threads ? units : threads);
    }
    const uint64_t teams = (uint64_t)(c->block / (d->forms[c->form].lanes * d->forms[c->form].roles));
    const uint64_t work = ((uint64_t)units * places + teams - 1) / teams;
    /* Along the vector axis every warp publishes its sums, so it should first add up many sites. */
    uint64_t most = d->one_pass                                 ? work
                    : c->grid                                   ? (uint64_t)c->grid
                    : lf_descriptor_has_axis(d) && d->sum_count ? SUMMING_BLOCKS_PER_PROCESSOR * processors
                                                                : INT32_MAX / teams;
    /* Every place on the axis has as many teams, and at least one. */
    most = ((most * teams + places - 1) / places * places + teams - 1) / teams;
    return (unsigned)(work < most ? work : most);
}

lf_status lf_plan_run(const lf_kernel *kernel, const lf_plan *plan, lf_call *call, void *stream)
{
    lf_context *context = kernel->lattice->context;
    const lf_launch_config *c = &plan->config;
    const int *skip = call->packed.geometry.skip;
    const lf_form form = kernel->compiled.forms[c->form];
    const unsigned units = call->packed.geometry.tiles * (unsigned)(LF_TILE / form.lanes);
    const lf_launch_shape shape = {.units = units,
                                   .slices = call->slices,
                                   .grid = grid_for(kernel, c, units, call->places),
                                   .block = (unsigned)c->block,
                                   .shared_bytes = (unsigned)c->shared_bytes,
                                   .stack_bytes = lf_descriptor_stack_bytes(&kernel->compiled, form),
                                   .reversed = c->reversed,
                                   .is_chained =
                                       skip && !kernel->compiled.variant.divided && !context->profile};
    /* A CPU's skip flag is final by the time of the launch. */
    if (!units || (skip && !context->device.has_own_memory && *skip))
        return LF_OK;
    const bool is_watched = lf_work_is_watched(context);
    if (is_watched) {
        const lf_work noted = work_of(kernel, plan, call);
        call->is_counted = true;
        LF_TRY(lf_work_begin(context, &noted, stream));
    }
    const lf_status status = LF_DEVICE(context, launch, plan->module, &call->packed, shape, stream);
    return is_watched ? lf_work_end(context, status, stream) : status;
}
