#include "runtime/kernel/tune.h"

#include "generator/base/json.h"
#include "runtime/compile/cache_entries.h"
#include "runtime/compile/program.h"
#include "runtime/core/stop.h"
#include "runtime/core/timing.h"
#include "runtime/core/trace.h"
#include "runtime/field/transfer.h"
#include "runtime/kernel/axis.h"
#include "runtime/kernel/bind.h"
#include "runtime/kernel/kernel.h"
#include "runtime/kernel/plan.h"
#include "runtime/kernel/results.h"

#include <inttypes.h>
#include <math.h>

/* Candidates come simplest first, and a later one must win by more than noise. */
static const double winning_ratio = 0.997;
static const double hopeless_ratio = 1.03; /* one that is so much slower is not timed again */
static const double batch_seconds = 5e-4;

enum { MOST_TIMED_VECTORS = 16 };

static const int blocks_per_processor[] = {2, 3, 4, 6, 8, 16};

typedef struct {
    const lf_kernel *kernel;
    lf_context *context;
    lf_call call;
    lf_block *scratch[LF_MAX_FIELDS];
    lf_launch_config configs[LF_MAX_BUILDS]; /* one for each build */
    int count;
    lf_plan trial, best;
    double best_seconds;
} search;

static lf_status run_trial(void *data)
{
    search *s = data;
    LF_TRY(lf_results_clear(s->kernel, &s->call, s->context->stream));
    return lf_plan_run(s->kernel, &s->trial, &s->call, s->context->stream);
}

/* A candidate beyond the launch limits is passed over. */
static lf_status try_config(search *s, lf_launch_config config)
{
    const lf_status status = lf_plan_make(s->kernel, config, &s->trial);
    if (status)
        return status == LF_ERR_ARGUMENT ? LF_OK : status;
    LF_TRY(lf_stop_check_while_preparing(s->context));
    double seconds;
    LF_TRY(lf_time_job(s->context, run_trial, s, batch_seconds, hopeless_ratio * s->best_seconds, &seconds));
    const lf_launch_config *c = &s->trial.config;
    lf_log(s->context, LF_LOG_DEBUG,
           "tried %s: %.1f us in form %d, with bounds %dx%d, block %d, grid %d and %d shared bytes",
           s->kernel->compiled.variant.name, 1e6 * seconds, c->form, c->max_threads, c->min_blocks, c->block,
           c->grid, c->shared_bytes);
    if (seconds < winning_ratio * s->best_seconds) {
        s->best = s->trial;
        s->best_seconds = seconds;
    }
    return LF_OK;
}

static lf_status load_builds(search *s)
{
    lf_build builds[LF_MAX_BUILDS];
    const lf_module *modules[LF_MAX_BUILDS];
    builds[0] = lf_default_build;
    const int listed = *s->context->why_no_jit.message
                           ? 1
                           : lf_tuning_builds(&s->kernel->compiled, s->context->device.max_block, builds);
    for (int i = 0; i < listed; i++) {
        s->configs[s->count] = (lf_launch_config){
            .form = builds[i].form, .max_threads = builds[i].max_threads, .min_blocks = builds[i].min_blocks};
        if (!lf_config_complete(s->kernel, &s->configs[s->count]))
            builds[s->count++] = builds[i];
    }
    return lf_programs_get(&s->kernel->unit, builds, s->count, modules);
}

/* Every block publishes its sums, which with a block for each unit of work can cost more than builds differ
 * by. Twelve blocks for each multiprocessor make whole waves at most occupancies. */
static lf_status try_build(search *s, lf_launch_config config)
{
    const lf_descriptor *d = &s->kernel->compiled;
    LF_TRY(try_config(s, config));
    config.grid = 12 * s->context->device.processors;
    return config.block && d->sum_count && !d->one_pass ? try_config(s, config) : LF_OK;
}

static lf_status search_builds(search *s)
{
    for (int i = 0; i < s->count; i++) {
        lf_launch_config config = s->configs[i];
        LF_TRY(try_build(s, config));
        for (config.block = 2 * LF_TILE; s->configs[i].block && config.block <= config.max_threads;
             config.block *= 2)
            if (config.block != s->configs[i].block)
                LF_TRY(try_build(s, config));
    }
    return LF_OK;
}

static lf_status search_occupancy(search *s)
{
    const lf_device *device = &s->context->device;
    const lf_plan start = s->best;
    lf_launch_config config = start.config;
    if (!device->max_block) {
        config.grid = 1;
        return device->processors > 1 ? try_config(s, config) : LF_OK;
    }
    for (int i = 0; i < LF_COUNT(blocks_per_processor); i++) {
        config = start.config;
        config.grid = device->processors * blocks_per_processor[i];
        LF_TRY(try_config(s, config));
        /* Enough that one more block would not fit. */
        config = start.config;
        config.shared_bytes =
            device->unit_shared / (blocks_per_processor[i] + 1) + 1 - start.module->static_shared;
        LF_TRY(try_config(s, config));
    }
    return LF_OK;
}

static lf_status redirect_outputs(search *s)
{
    lf_context *context = s->context;
    const lf_descriptor *d = &s->kernel->asked;
    for (int i = 0; i < d->variant.parameter_count; i++) {
        if (!d->slots[i].parameter.writes)
            continue;
        const lf_field *field = s->call.by_slot[i].as.field;
        lf_field shadow;
        const lf_status status = lf_field_shadow(field, &shadow);
        if (status)
            return LF_FAIL(&context->error, status, "%s for tuning %s; LATFORGE_TUNE=0 needs no such copy",
                           context->error.message, d->variant.kernel);
        s->scratch[i] = shadow.block;
        LF_TRY(lf_field_transfer(&shadow, field, field->params.parity));
        lf_call_redirect(&s->call, s->kernel, field, &shadow);
    }
    return LF_OK;
}

/* Leaves the first rank's `choice` as the cache stores it. */
static lf_status run_search(const lf_kernel *kernel, const lf_call *call, lf_text *choice)
{
    lf_context *context = kernel->lattice->context;
    search s = {.kernel = kernel, .context = context, .call = *call, .best_seconds = INFINITY};
    s.call.wants_results = false;
    lf_axis_shorten(&s.call, MOST_TIMED_VECTORS);
    LF_TRY(load_builds(&s));
    if (context->info.rank)
        return LF_OK;
    context->info.kernels_tuned++;
    lf_tuning_begin(context);
    lf_status status = redirect_outputs(&s);
    if (!status)
        status = search_builds(&s);
    if (!status)
        status = s.best.module ? search_occupancy(&s) : LF_ERR_ARGUMENT;
    for (int i = 0; i < LF_MAX_FIELDS; i++)
        lf_block_release(context, s.scratch[i]);
    lf_tuning_end(context);
    const lf_launch_config *c = &s.best.config;
    if (!status)
        lf_log(context, LF_LOG_INFO, "tuned %s: %.1f us in form %d, with block %d and grid %d",
               kernel->compiled.variant.name, 1e6 * s.best_seconds, c->form, c->block, c->grid);
    lf_text_print(choice,
                  "{\"form\": %d, \"block\": %d, \"grid\": %d, \"shared_bytes\": %d, \"max_threads\": %d, "
                  "\"min_blocks\": %d}\n",
                  c->form, c->block, c->grid, c->shared_bytes, c->max_threads, c->min_blocks);
    return status ? status : lf_text_check(choice, &context->error);
}

static lf_status make_key(const lf_kernel *kernel, const lf_call *call, lf_text *key)
{
    lf_context *context = kernel->lattice->context;
    const int *dims = kernel->lattice->part.extent;
    lf_text code = {0};
    const char *compiler;
    LF_TRY(lf_context_compiler(context, &compiler));
    const lf_status status =
        lf_program_key(compiler, &kernel->compiled, lf_default_build, &code, &context->error);
    lf_text_print(key, "%s, code %016" PRIx64 ", %dx%dx%dx%d, parities %d, on %s with %d processors\n",
                  kernel->compiled.variant.name, lf_hash(&code), dims[0], dims[1], dims[2], dims[3],
                  call->packed.geometry.parities, context->device.name, context->device.processors);
    lf_text_free(&code);
    return status ? status : lf_text_check(key, &context->error);
}

/* LF_ERR_ARGUMENT if the first rank's `choice` is none, or does not suit. */
static lf_status adopt(const lf_kernel *kernel, lf_text *choice, lf_plan *plan)
{
    LF_TRY(lf_ranks_broadcast(&kernel->lattice->context->ranks, choice, 0));
    lf_launch_config c = {0};
    const struct {
        const char *key;
        int *value;
    } settings[] = {{"form", &c.form},
                    {"block", &c.block},
                    {"grid", &c.grid},
                    {"shared_bytes", &c.shared_bytes},
                    {"max_threads", &c.max_threads},
                    {"min_blocks", &c.min_blocks}};
    json_t *entry;
    LF_TRY(
        lf_json_load(lf_text_string(choice), choice->length, &entry, NULL, &kernel->lattice->context->error));
    bool is_whole = true;
    for (int i = 0; i < LF_COUNT(settings); i++) {
        const json_t *value = json_object_get(entry, settings[i].key);
        *settings[i].value = (int)json_integer_value(value);
        is_whole &= json_is_integer(value);
    }
    json_decref(entry);
    return is_whole ? lf_plan_make(kernel, c, plan) : LF_ERR_ARGUMENT;
}

static lf_status recall_or_search(const lf_kernel *kernel, const lf_call *call, const lf_text *key,
                                  lf_text *choice, lf_plan *plan)
{
    lf_context *context = kernel->lattice->context;
    if (!context->info.rank)
        lf_cache_get(context->cache, "tune", key, choice);
    LF_TRY(lf_text_check(choice, &context->error));
    const lf_status status = adopt(kernel, choice, plan);
    if (status != LF_ERR_ARGUMENT)
        return status;
    lf_text_free(choice);
    LF_TRY(run_search(kernel, call, choice));
    if (!context->info.rank)
        lf_context_cache_put(context, "tune", key, choice);
    return adopt(kernel, choice, plan);
}

lf_status lf_plan_choose(const lf_kernel *kernel, const lf_call *call, lf_plan *plan)
{
    lf_context *context = kernel->lattice->context;
    /* Work that is still queued must neither change what is copied nor count as time spent here. */
    LF_TRY(lf_context_wait(context));
    /* One plan serves blocks of every shape, so the shape of the first must not choose it. And trials
     * would write through addresses, as only fields can be given a stand-in. */
    if (context->params.tuning == LF_TUNING_OFF || lf_descriptor_has_sides(&kernel->asked) ||
        lf_descriptor_has_addresses(&kernel->asked))
        return lf_plan_make(kernel, (lf_launch_config){0}, plan);
    if (context->rehearsal) {
        search s = {.kernel = kernel, .context = context};
        LF_TRY(load_builds(&s));
        return lf_plan_make(kernel, s.configs[0], plan);
    }
    const double start = lf_context_working_seconds(context);
    lf_text key = {0}, choice = {0};
    lf_status status = make_key(kernel, call, &key);
    if (!status)
        status = recall_or_search(kernel, call, &key, &choice, plan);
    lf_text_free(&choice);
    lf_text_free(&key);
    context->info.tune_seconds += lf_context_working_seconds(context) - start;
    return status;
}
