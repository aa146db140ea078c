#include "runtime/compile/program.h"

#include "runtime/compile/cache_entries.h"
#include "runtime/compile/compilations.h"
#include "runtime/compile/kept_source.h"
#include "runtime/compile/prebuilt.h"
#include "runtime/core/stop.h"
#include "runtime/core/trace.h"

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
    LF_TRY(lf_emit(key, d, build, error));
    lf_text_append(key, "", 1);
    lf_text_print(key, "%s", compiler);
    return lf_text_check(key, error);
}

static const lf_module *find_loaded(const lf_context *context, const char *name, lf_build build)
{
    for (const lf_program *p = context->programs; p; p = p->next)
        if (strcmp(p->name, name) == 0 && memcmp(&p->build, &build, sizeof build) == 0)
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
    if (memcmp(&build, &lf_default_build, sizeof build) != 0)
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
    LF_TRY(lf_kept_source_write(context, name, build, job->key.data));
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

/* Each build has one rank that compiles it if need be, and sends it to those that lack it. */
static lf_status get_missing(const lf_unit *unit, const lf_build *builds, int count,
                             const lf_module **modules, lf_compilation *jobs)
{
    lf_context *context = unit->lattice->context;
    const char *name = unit->compiled->variant.name;
    lf_agreement agreement = {"the kernel that they need, or their compiler", 0};
    uint64_t lacking = 0;
    int own = 0;
    for (int i = 0; i < count; i++) {
        if (!modules[i])
            LF_TRY(try_stored(unit, builds[i], &modules[i], &jobs[i]));
        agreement.hash += lf_hash(&jobs[i].key);
        lacking |= (uint64_t)jobs[i].is_needed << i;
        jobs[i].is_needed &= i % context->info.ranks == context->info.rank;
        own += jobs[i].is_needed;
    }
    LF_TRY(lf_ranks_agree(&context->ranks, agreement, &lacking));
    /* A rank that only waits for the others may also want to stop. */
    if (lacking && !own)
        LF_TRY(lf_stop_check_while_preparing(context));
    const lf_status status = own ? LF_DEVICE(context, compile, jobs, count) : LF_OK;
    lf_compilations_keep(context, jobs, count);
    LF_TRY(status);
    for (int i = 0; i < count; i++) {
        if (lacking >> i & 1)
            LF_TRY(lf_ranks_broadcast(&context->ranks, &jobs[i].binary, i % context->info.ranks));
        /* The first rank is the one that compiles a single build, so later runs must find it in that rank's
         * cache. */
        if (!modules[i] && !jobs[i].is_needed && !context->info.rank)
            lf_context_cache_put(context, "code", &jobs[i].key, &jobs[i].binary);
        if (!modules[i])
            LF_TRY(load(context, name, builds[i], &jobs[i].binary, name, &modules[i]));
    }
    return lf_ranks_agree(&context->ranks, agreement, NULL);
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
    bool has_all = true;
    for (int i = 0; i < count; i++) {
        modules[i] = find_loaded(context, unit->compiled->variant.name, builds[i]);
        has_all &= modules[i] != NULL;
    }
    if (has_all)
        return LF_OK;
    const double start = lf_context_working_seconds(context);
    const int64_t compiled = context->info.kernels_compiled;
    const lf_program *before = context->programs;
    lf_range_begin(context, "compile and load");
    lf_compilation jobs[LF_MAX_BUILDS] = {0};
    const lf_status status = get_missing(unit, builds, count, modules, jobs);
    /* All ranks must have the same builds loaded. */
    if (status)
        unload_since(context, before);
    lf_compilations_clear(jobs, count);
    const double seconds = lf_context_working_seconds(context) - start;
    const bool has_compiled = context->info.kernels_compiled > compiled;
    context->info.compile_seconds += seconds;
    if (!status)
        lf_log(context, has_compiled ? LF_LOG_INFO : LF_LOG_DEBUG, "%s %s in %.3f s",
               has_compiled ? "compiled" : "loaded", unit->compiled->variant.name, seconds);
    return lf_range_end(context, status);
}

void lf_programs_free(lf_context *context)
{
    unload_since(context, NULL);
}
