/* Compiled code: in memory, in the disk cache, made afresh, or built ahead of time. */
#include "runtime/core/kernel.h"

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
        lf_error_set(&warning,
                     "NVRTC is missing, so kernels come from %s; they are not specialised or fully tuned",
                     context->kernel_dir.data);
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

lf_status lf_compile_job_keep(lf_context *context, const lf_compile_job *job)
{
    if (job->status)
        return LF_FAIL(&context->error, job->status, "%s", job->error.message);
    context->info.kernels_compiled += job->is_needed;
    if (job->is_needed)
        lf_context_remember(context, "code", &job->key, &job->binary);
    return LF_OK;
}

void lf_compile_jobs_free(lf_compile_job *jobs, int count)
{
    for (int i = 0; jobs && i < count; i++) {
        lf_text_free(&jobs[i].key);
        lf_text_free(&jobs[i].binary);
    }
    free(jobs);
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

static lf_status load_prebuilt(const lf_kernel *kernel, lf_build build, lf_text *binary,
                               const lf_module **module)
{
    lf_context *context = kernel->lattice->context;
    if (memcmp(&build, &lf_default_build, sizeof build) != 0)
        return LF_REFUSE(context,
                         "a kernel built ahead of time has only form 0 and the default launch bounds");
    lf_variant found;
    LF_TRY(lf_prebuilt_read(kernel, binary, &found));
    return load(context, kernel->compiled.variant.name, build, binary, found.name, module);
}

static lf_status get_all(const lf_kernel *kernel, const lf_build *builds, int count,
                         const lf_module **modules, lf_compile_job *jobs)
{
    lf_context *context = kernel->lattice->context;
    const char *name = kernel->compiled.variant.name, *compiler;
    int missing = 0;
    LF_TRY(lf_context_compiler(context, &compiler));
    for (int i = 0; i < count; i++) {
        lf_compile_job *j = &jobs[i];
        modules[i] = find_loaded(context, name, builds[i]);
        if (!modules[i] && *context->why_no_jit.message)
            LF_TRY(load_prebuilt(kernel, builds[i], &j->binary, &modules[i]));
        if (modules[i])
            continue;
        LF_TRY(lf_program_key(compiler, &kernel->compiled, builds[i], &j->key, &context->error));
        j->is_needed = !lf_cache_get(&context->cache, "code", &j->key, &j->binary) ||
                       load(context, name, builds[i], &j->binary, name, &modules[i]);
        missing += j->is_needed;
        lf_text_free(&j->binary);
    }
#pragma omp parallel for schedule(dynamic) if (missing > 1)
    for (int i = 0; i < count; i++)
        if (jobs[i].is_needed)
            jobs[i].status =
                LF_DEVICE(context, compile, name, jobs[i].key.data, &jobs[i].binary, &jobs[i].error);
    for (int i = 0; i < count; i++) {
        LF_TRY(lf_compile_job_keep(context, &jobs[i]));
        if (jobs[i].is_needed)
            LF_TRY(load(context, name, builds[i], &jobs[i].binary, name, &modules[i]));
    }
    return LF_OK;
}

lf_status lf_programs_get(const lf_kernel *kernel, const lf_build *builds, int count,
                          const lf_module **modules)
{
    lf_context *context = kernel->lattice->context;
    const double start = lf_context_working_seconds(context);
    lf_compile_job *jobs = calloc((size_t)count, sizeof *jobs);
    const lf_status status =
        jobs ? get_all(kernel, builds, count, modules, jobs) : LF_NO_MEMORY(&context->error);
    lf_compile_jobs_free(jobs, count);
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
