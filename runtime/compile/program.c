#include "runtime/compile/program.h"

#include "runtime/compile/cache_entries.h"
#include "runtime/compile/compilations.h"
#include "runtime/compile/kept_source.h"
#include "runtime/compile/prebuilt.h"
#include "runtime/compile/rehearsal.h"
#include "runtime/core/stop.h"
#include "runtime/core/trace.h"

#include <latforge/latforge.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct lf_program {
    struct lf_program *next;
    lf_build build;
    lf_module module;
    char name[];
} lf_program;

lf_status lf_context_compiler(lf_context *context, const char **identity)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, identity);
    lf_error *why = &context->why_no_jit;
    if (context->device.arch && context->params.no_jit)
        lf_error_set(why, "compiling at run time is switched off");
    const lf_status status = *why->message ? LF_OK : LF_DEVICE(context, toolchain, identity);
    if (status == LF_ERR_UNAVAILABLE && context->device.arch && access(context->kernel_dir.data, R_OK) == 0) {
        lf_error warning;
        *why = context->error;
        lf_error_set(&warning, "kernels come from %s, and are not specialised or fully tuned, because %s",
                     context->kernel_dir.data, why->message);
        lf_context_warn(context, warning.message);
    }
    if (*why->message)
        *identity = "ahead of time";
    return *why->message ? LF_OK : status;
}

lf_status lf_program_key(const char *compiler, const lf_descriptor *d, lf_build build, lf_text *key,
                         lf_error *error)
{
    LF_TRY(lf_emit_unpruned(key, d, build, error));
    lf_text_append(key, "", 1);
    lf_text_print(key, "%s\nlatforge %s", compiler, LF_VERSION);
    return lf_text_check(key, error);
}

lf_status lf_program_source(lf_context *context, const lf_descriptor *d, lf_build build, lf_compilation *job)
{
    if (!job->is_needed && context->source_folder < 0)
        return LF_OK;
    LF_TRY(lf_emit(&job->source, d, build, &context->error));
    return lf_kept_source_write(context, d->variant.name, build, job->source.data);
}

static const lf_module *find_loaded(const lf_context *context, const char *name, lf_build build)
{
    for (const lf_program *p = context->programs; p; p = p->next)
        if (strcmp(p->name, name) == 0 && lf_build_equal(p->build, build))
            return &p->module;
    return NULL;
}

static lf_status load(lf_context *context, const char *name, lf_build build, const lf_text *binary,
                      const char *entry, const lf_module **module)
{
    lf_program *program = calloc(1, sizeof *program + strlen(name) + 1);
    if (!program)
        return LF_NO_MEMORY(&context->error);
    const lf_status status = LF_DEVICE(context, load, binary, entry, &program->module);
    if (status) {
        free(program);
        return status;
    }
    memcpy(program->name, name, strlen(name) + 1);
    program->build = build;
    program->next = context->programs;
    context->programs = program;
    *module = &program->module;
    return LF_OK;
}

static lf_status load_prebuilt(const lf_unit *unit, lf_build build, lf_text *binary, const lf_module **module)
{
    lf_context *context = unit->lattice->context;
    if (!lf_build_equal(build, lf_default_build))
        return LF_REFUSE(context,
                         "a kernel built ahead of time has only form 0 and the default launch bounds");
    lf_variant found;
    LF_TRY(lf_prebuilt_read(unit, binary, &found));
    return load(context, unit->compiled->variant.name, build, binary, found.name, module);
}

/* Loads a build from the disk cache or the kernel folder. If the cache lacks it, `job` is marked as
 * needed. */
static lf_status try_stored(const lf_unit *unit, lf_build build, const lf_module **module,
                            lf_compilation *job)
{
    lf_context *context = unit->lattice->context;
    const char *name = unit->compiled->variant.name, *compiler;
    LF_TRY(lf_context_compiler(context, &compiler));
    if (*context->why_no_jit.message)
        return load_prebuilt(unit, build, &job->binary, module);
    LF_TRY(lf_program_key(compiler, unit->compiled, build, &job->key, &context->error));
    const bool is_stored = lf_cache_get(context->cache, "code", &job->key, &job->binary);
    const lf_status status = is_stored ? load(context, name, build, &job->binary, name, module)
                                       : lf_text_check(&job->binary, &context->error);
    /* Compiling afresh mends a bad entry, but would only need more memory. */
    if (status == LF_ERR_MEMORY)
        return status;
    job->name = name;
    job->is_needed = !is_stored || status;
    if (job->is_needed)
        lf_text_free(&job->binary);
    return LF_OK;
}

/* A build that is to be loaded. */
typedef struct {
    lf_unit unit;
    lf_build build;
    const lf_module *module; /* NULL until this rank has it */
    bool is_lacking;         /* on any rank */
} order;

/* Orders that are filled together. Each has one rank that compiles it if need be, and sends it to those that
 * lack it. */
typedef struct {
    lf_context *context;
    order *orders;
    lf_compilation *jobs; /* one for each order */
    int count;
    bool needs_compiler; /* on any rank */
    lf_agreement agreement;
} batch;

static int rank_for(const batch *b, int order_number)
{
    return order_number % b->context->info.ranks;
}

static lf_status add_orders(batch *b, lf_unit unit, const lf_build *builds, int count)
{
    const size_t room = (size_t)b->count + (size_t)count;
    order *orders = realloc(b->orders, room * sizeof *orders);
    b->orders = orders ? orders : b->orders;
    lf_compilation *jobs = realloc(b->jobs, room * sizeof *jobs);
    b->jobs = jobs ? jobs : b->jobs;
    if (!orders || !jobs)
        return LF_NO_MEMORY(&b->context->error);
    for (int i = 0; i < count; i++) {
        jobs[b->count] = (lf_compilation){0};
        orders[b->count++] =
            (order){unit, builds[i], find_loaded(b->context, unit.compiled->variant.name, builds[i]), false};
    }
    return LF_OK;
}

/* Loads what the caches have of the orders from `first` on, and agrees with the other ranks on the rest. */
static lf_status look_up(batch *b, int first)
{
    enum { AT_ONCE = 63 }; /* a flag for each order, and one for the compiler */
    for (; first < b->count; first += AT_ONCE) {
        const int count = b->count - first;
        uint64_t flags = 0;
        for (int k = 0; k < AT_ONCE && k < count; k++) {
            order *o = &b->orders[first + k];
            lf_compilation *job = &b->jobs[first + k];
            if (!o->module)
                LF_TRY(try_stored(&o->unit, o->build, &o->module, job));
            b->agreement.hash += lf_hash(&job->key);
            flags |= job->is_needed ? UINT64_C(1) << k : 0;
            job->is_needed &= rank_for(b, first + k) == b->context->info.rank;
            flags |= job->is_needed ? UINT64_C(1) << AT_ONCE : 0;
            if (job->key.length)
                LF_TRY(lf_program_source(b->context, o->unit.compiled, o->build, job));
        }
        LF_TRY(lf_ranks_agree(&b->context->ranks, b->agreement, &flags));
        for (int k = 0; k < AT_ONCE && k < count; k++)
            b->orders[first + k].is_lacking = flags >> k & 1;
        b->needs_compiler |= flags >> AT_ONCE;
    }
    return LF_OK;
}

static bool is_ordered(const batch *b, const lf_descriptor *d, lf_build build)
{
    for (const order *o = b->orders; o < b->orders + b->count; o++)
        if (strcmp(o->unit.compiled->variant.name, d->variant.name) == 0 && lf_build_equal(o->build, build))
            return true;
    return false;
}

/* Adds the builds that the work in progress will need later. They point into `rehearsal`. */
static lf_status order_ahead(batch *b, lf_rehearsal *rehearsal)
{
    lf_context *context = b->context;
    const lf_unit missing = b->orders->unit;
    const int first = b->count;
    /* Any other failure of a rehearsal is the same on all ranks. */
    uint64_t is_short =
        context->foresight.rehearse(context->foresight.data, &missing, rehearsal) == LF_ERR_MEMORY;
    LF_TRY(lf_ranks_agree(&context->ranks, b->agreement, &is_short));
    for (int i = 0; !is_short && i < rehearsal->count; i++) {
        const lf_needed_variant *v = &rehearsal->variants[i];
        const lf_unit unit = {missing.lattice, &v->descriptor, &v->descriptor};
        for (const lf_build *build = v->builds; build < v->builds + v->build_count; build++)
            if (!is_ordered(b, unit.compiled, *build))
                LF_TRY(add_orders(b, unit, build, 1));
    }
    return look_up(b, first);
}

static lf_status compile_and_share(batch *b)
{
    lf_context *context = b->context;
    bool compiles = false;
    for (int i = 0; i < b->count; i++)
        compiles |= b->jobs[i].is_needed;
    /* A rank that only waits for the others may also want to stop. */
    if (b->needs_compiler && !compiles)
        LF_TRY(lf_stop_check_while_preparing(context));
    const lf_status status = compiles ? LF_DEVICE(context, compile, b->jobs, b->count) : LF_OK;
    lf_compilations_keep(context, b->jobs, b->count);
    LF_TRY(status);
    for (int i = 0; i < b->count; i++) {
        order *o = &b->orders[i];
        lf_compilation *job = &b->jobs[i];
        const char *name = o->unit.compiled->variant.name;
        if (o->is_lacking)
            LF_TRY(lf_ranks_broadcast(&context->ranks, &job->binary, rank_for(b, i)));
        /* The first rank is the one that compiles a single build, so later runs must find it in that rank's
         * cache. */
        if (!o->module && !job->is_needed && !context->info.rank)
            lf_context_cache_put(context, "code", &job->key, &job->binary);
        if (!o->module)
            LF_TRY(load(context, name, o->build, &job->binary, name, &o->module));
    }
    return lf_ranks_agree(&context->ranks, b->agreement, NULL);
}

static lf_status get_missing(const lf_unit *unit, const lf_build *builds, int count,
                             const lf_module **modules)
{
    lf_context *context = unit->lattice->context;
    batch b = {.context = context, .agreement = {"the kernel that they need, or their compiler", 0}};
    lf_rehearsal rehearsal = {0};
    lf_status status = add_orders(&b, *unit, builds, count);
    if (!status)
        status = look_up(&b, 0);
    if (!status && b.needs_compiler && context->foresight.rehearse)
        status = order_ahead(&b, &rehearsal);
    if (!status)
        status = compile_and_share(&b);
    for (int i = 0; !status && i < count; i++)
        modules[i] = b.orders[i].module;
    lf_compilations_clear(b.jobs, b.count);
    lf_rehearsal_clear(&rehearsal);
    free(b.orders);
    free(b.jobs);
    return status;
}

static void unload_since(lf_context *context, const lf_program *oldest_kept)
{
    for (lf_program *next; context->programs != oldest_kept; context->programs = next) {
        next = context->programs->next;
        LF_DEVICE(context, unload, &context->programs->module);
        free(context->programs);
    }
}

lf_status lf_programs_get(const lf_unit *unit, const lf_build *builds, int count, const lf_module **modules)
{
    lf_context *context = unit->lattice->context;
    static const lf_module no_code;
    bool has_all = true;
    for (int i = 0; i < count; i++) {
        modules[i] =
            context->rehearsal ? &no_code : find_loaded(context, unit->compiled->variant.name, builds[i]);
        has_all &= modules[i] != NULL;
    }
    if (context->rehearsal)
        return lf_rehearsal_note(context->rehearsal, unit->compiled, builds, count, &context->error);
    if (has_all)
        return LF_OK;
    const double start = lf_context_working_seconds(context);
    const int64_t compiled = context->info.kernels_compiled;
    const lf_program *before = context->programs;
    lf_range_begin(context, "compile and load");
    const lf_status status = get_missing(unit, builds, count, modules);
    /* All ranks must have the same builds loaded. */
    if (status)
        unload_since(context, before);
    const double seconds = lf_context_working_seconds(context) - start;
    context->info.compile_seconds += seconds;
    if (!status && context->info.kernels_compiled == compiled)
        lf_log(context, LF_LOG_DEBUG, "loaded %s in %.3f s", unit->compiled->variant.name, seconds);
    return lf_range_end(context, status);
}

void lf_programs_free(lf_context *context)
{
    unload_since(context, NULL);
}
