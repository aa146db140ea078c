/* Compiled code: in memory, on disk, or made afresh. */
#include "runtime/core/kernel.h"

#include <stdlib.h>
#include <string.h>

typedef struct lf_program {
    struct lf_program *next;
    lf_build build;
    lf_module module;
    char name[];
} lf_program;

/* A build that is not in memory. */
typedef struct {
    lf_text key, binary;
    bool needs_compiling;
    lf_status status;
    lf_error error;
} job;

/* The first line of a key ends with a NUL, and the source follows. */
static const char *source_in(const lf_text *key)
{
    return key->data + strlen(key->data) + 1;
}

lf_status lf_program_key(lf_context *context, const lf_descriptor *d, lf_build build, lf_text *key)
{
    const char *toolchain;
    LF_TRY(LF_DEVICE(context, toolchain, &toolchain));
    lf_text_append(key, toolchain, strlen(toolchain) + 1);
    return lf_emit(key, d, build, &context->error);
}

static const lf_module *find_loaded(const lf_context *context, const char *name, lf_build build)
{
    for (const lf_program *p = context->programs; p; p = p->next)
        if (strcmp(p->name, name) == 0 && memcmp(&p->build, &build, sizeof build) == 0)
            return &p->module;
    return NULL;
}

static lf_status load(lf_context *context, const char *name, lf_build build, const lf_text *binary,
                      const lf_module **module)
{
    lf_program *program = calloc(1, sizeof *program + strlen(name) + 1);
    if (!program)
        return LF_NO_MEMORY(&context->error);
    const lf_status status = LF_DEVICE(context, load, binary, name, &program->module);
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

static lf_status get_all(lf_context *context, const lf_descriptor *d, const lf_build *builds, int count,
                         const lf_module **modules, job *jobs)
{
    const char *name = d->variant.name;
    int missing = 0;
    for (int i = 0; i < count; i++) {
        job *j = &jobs[i];
        modules[i] = find_loaded(context, name, builds[i]);
        if (modules[i])
            continue;
        LF_TRY(lf_program_key(context, d, builds[i], &j->key));
        j->needs_compiling = !lf_cache_get(&context->cache, "code", &j->key, &j->binary) ||
                             load(context, name, builds[i], &j->binary, &modules[i]);
        missing += j->needs_compiling;
        lf_text_free(&j->binary);
    }
#pragma omp parallel for schedule(dynamic) if (missing > 1)
    for (int i = 0; i < count; i++)
        if (jobs[i].needs_compiling)
            jobs[i].status =
                LF_DEVICE(context, compile, name, source_in(&jobs[i].key), &jobs[i].binary, &jobs[i].error);
    for (int i = 0; i < count; i++) {
        const job *j = &jobs[i];
        if (!j->needs_compiling)
            continue;
        if (j->status)
            return LF_FAIL(&context->error, j->status, "%s", j->error.message);
        context->info.kernels_compiled++;
        LF_TRY(load(context, name, builds[i], &j->binary, &modules[i]));
        lf_context_remember(context, "code", &j->key, &j->binary);
    }
    return LF_OK;
}

lf_status lf_programs_get(lf_context *context, const lf_descriptor *d, const lf_build *builds, int count,
                          const lf_module **modules)
{
    const double start = lf_context_working_seconds(context);
    job *jobs = calloc((size_t)count, sizeof *jobs);
    if (!jobs)
        return LF_NO_MEMORY(&context->error);
    const lf_status status = get_all(context, d, builds, count, modules, jobs);
    for (int i = 0; i < count; i++) {
        lf_text_free(&jobs[i].key);
        lf_text_free(&jobs[i].binary);
    }
    free(jobs);
    context->info.compile_seconds += lf_context_working_seconds(context) - start;
    return status;
}

void lf_programs_free(lf_context *context)
{
    for (lf_program *program = context->programs, *next; program; program = next) {
        next = program->next;
        LF_DEVICE(context, unload, &program->module);
        free(program);
    }
}
