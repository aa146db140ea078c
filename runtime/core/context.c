#include "runtime/core/context.h"

#include "runtime/backend/environment.h"
#include "runtime/core/kernel.h"
#include "runtime/core/stop.h"
#include "runtime/core/trace.h"

#include <latforge/latforge.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *lf_version(void)
{
    return LF_VERSION;
}

const char *lf_status_text(lf_status status)
{
    static const char *const texts[] = {
        [LF_OK] = "success",
        [LF_ERR_ARGUMENT] = "bad argument",
        [LF_ERR_SPEC] = "bad spec",
        [LF_ERR_INPUT] = "bad input file",
        [LF_ERR_OUTPUT] = "cannot write",
        [LF_ERR_MEMORY] = "out of memory",
        [LF_ERR_UNAVAILABLE] = "device or compiler missing",
        [LF_ERR_COMPILE] = "compilation failed",
        [LF_ERR_DEVICE] = "device fault",
        [LF_ERR_NUMERIC] = "unsuitable values",
        [LF_ERR_CONVERGENCE] = "no convergence",
        [LF_ERR_STATE] = "step out of order",
        [LF_ERR_RANKS] = "fault between ranks",
        [LF_ERR_STOPPED] = "stopped on request",
    };
    return (unsigned)status < LF_COUNT(texts) ? texts[status] : "unknown status";
}

static size_t stated_size(const void *params)
{
    size_t size;
    memcpy(&size, params, sizeof size);
    return size;
}

lf_status lf_params_import(lf_context *context, void *to, size_t size, const void *from, const char *type)
{
    const size_t given = from ? stated_size(from) : sizeof(size_t);
    if (given < sizeof(size_t) || given > size)
        return LF_REFUSE(context,
                         "the size member of %s is %zu; set it to the struct's sizeof, at most %zu in "
                         "this version",
                         type, given, size);
    memset(to, 0, size);
    if (from)
        memcpy(to, from, given);
    memcpy(to, &size, sizeof size);
    return LF_OK;
}

lf_status lf_params_start_report(lf_context *context, void *ours, size_t size, const void *theirs,
                                 const char *type)
{
    LF_TRY(lf_params_import(context, ours, size, theirs, type));
    memset(ours, 0, size);
    return LF_OK;
}

void lf_params_export(void *theirs, const void *ours)
{
    if (theirs)
        memcpy((size_t *)theirs + 1, (const size_t *)ours + 1, stated_size(theirs) - sizeof(size_t));
}

void lf_context_warn(const lf_context *context, const char *message)
{
    lf_log(context, LF_LOG_WARNING, "%s", message);
}

void lf_context_remember(lf_context *context, const char *kind, const lf_text *key, const lf_text *value)
{
    lf_error why;
    if (!lf_cache_put(&context->cache, kind, key, value, &why))
        lf_context_warn(context, why.message);
}

/* Whether the variable is 0. It may also be 1, or unset. */
static lf_status read_switch(lf_context *c, const char *variable, bool *is_off)
{
    const char *setting = lf_environment(variable, "1");
    *is_off = strcmp(setting, "0") == 0;
    if (!*is_off && strcmp(setting, "1") != 0)
        return LF_REFUSE(c, "%s is \"%s\"; allowed: 0, 1", variable, setting);
    return LF_OK;
}

static lf_status read_environment(lf_context *c)
{
    bool untuned, no_jit;
    LF_TRY(read_switch(c, "LATFORGE_TUNE", &untuned));
    LF_TRY(read_switch(c, "LATFORGE_JIT", &no_jit));
    if ((unsigned)c->params.tuning > LF_TUNING_OFF)
        return LF_REFUSE(c, "tuning is %d, which is no lf_tuning", c->params.tuning);
    if (!c->params.tuning)
        c->params.tuning = untuned ? LF_TUNING_OFF : LF_TUNING_ON;
    c->params.no_jit |= no_jit;
    lf_prebuilt_choose_folder(c);
    c->params.kernel_dir = c->kernel_dir.data;
    return lf_text_check(&c->kernel_dir, &c->error);
}

static lf_status open_context(lf_context *c)
{
    LF_TRY(read_environment(c));
    const lf_backend wanted = c->params.backend;
    if ((unsigned)wanted > LF_BACKEND_HOST)
        return LF_REFUSE(c, "backend is %d, which is no lf_backend", wanted);
    if (!(c->params.stop_interval >= 0 && isfinite(c->params.stop_interval)))
        return LF_REFUSE(c, "stop_interval is %g; it must be 0 or more seconds", c->params.stop_interval);
    const bool on_gpu = wanted == LF_BACKEND_CUDA || (wanted == LF_BACKEND_AUTO && lf_cuda_present());
    c->device = (lf_device){.table = on_gpu ? &lf_cuda_backend : &lf_host_backend, .error = &c->error};
    c->info.backend = c->device.table->kind;
    c->info.backend_name = c->device.table->name;
    int place, sharers;
    lf_job_node(c, &place, &sharers);
    c->device.host_threads = lf_host_threads(sharers);
    c->device.children.most = c->device.host_threads;
    c->device.children.check_stop = lf_stop_check_while_preparing;
    c->device.children.data = c;
    const lf_status opening = LF_DEVICE(c, open, c->params.device, c->params.exact_device ? 0 : place);
    if (opening)
        return LF_FAIL(&c->error, opening == LF_ERR_MEMORY ? opening : LF_ERR_UNAVAILABLE,
                       "%s; the host backend runs the same kernels on the CPU", c->error.message);
    LF_TRY(LF_DEVICE(c, stream_create, false, &c->own_stream));
    c->stream = c->own_stream;
    c->is_open = true;
    lf_error why;
    if (!lf_cache_open(&c->cache, c->params.cache_dir, &why)) {
        LF_TRY(lf_text_check(&c->cache.path, &c->error));
        lf_context_warn(c, why.message);
    }
    c->info.cache_dir = c->cache.folder < 0 ? NULL : c->cache.path.data;
    LF_TRY(lf_kept_source_open(c));
    lf_log(c, LF_LOG_INFO, "latforge %s, rank %d of %d, on %s; the cache is %s", lf_version(), c->info.rank,
           c->info.ranks, c->device.name, c->info.cache_dir ? c->info.cache_dir : "off");
    const int kind[] = {(int)c->info.backend, c->device.arch, (int)c->params.tuning, c->params.no_jit};
    return lf_job_meet(
        c, lf_subject_of("their backend, GPU architecture, tuning or use of the JIT", kind, sizeof kind),
        NULL);
}

/* A forked process shares its parent's connections to the other ranks, and would hang or spoil them. */
static lf_status join_unless_forked(lf_context *c, const void *communicator)
{
    static _Atomic pid_t rank_process;
    if (rank_process && rank_process != getpid() && !c->params.alone)
        return LF_FAIL(&c->error, LF_ERR_RANKS,
                       "a process that was forked from a rank cannot use MPI; make its context \"alone\", "
                       "and for a GPU also start it with \"spawn\"");
    LF_TRY(lf_job_join(c, communicator));
    if (c->job)
        rank_process = getpid();
    return LF_OK;
}

lf_status lf_context_create(const lf_context_params *params, lf_context **context)
{
    return lf_context_make(NULL, params, context);
}

lf_status lf_context_make(const void *communicator, const lf_context_params *params, lf_context **context)
{
    LF_NEED_HANDLE(context);
    lf_context *c = *context = calloc(1, sizeof *c);
    if (!c)
        return LF_ERR_MEMORY;
    c->objects.older = c->objects.newer = &c->objects;
    c->cache.folder = c->source_folder = -1;
    c->info = (lf_context_info){
        .backend_name = "", .device_name = c->device.name, .ranks = 1, .division = &c->params.division};
    /* Even a rank whose parameters are bad joins, to tell the others. */
    lf_status status = lf_params_import(c, &c->params, sizeof c->params, params, "lf_context_params");
    LF_TRY(join_unless_forked(c, communicator));
    if (!status)
        status = lf_trace_open(c);
    const bool has_entered = lf_job_enter(c, "lf_context_create");
    if (!status)
        status = open_context(c);
    if (has_entered)
        status = lf_job_exit(c, status);
    c->is_ready = !status;
    return status;
}

void lf_context_destroy(lf_context *context)
{
    if (!context)
        return;
    if (context->is_open)
        LF_DEVICE(context, wait, NULL);
    while (context->objects.newer != &context->objects)
        lf_owned_destroy(context->objects.newer); /* NOLINT(clang-analyzer-unix.Malloc): it leaves the ring */
    lf_lattices_free(context);
    lf_job_leave(context);
    if (context->is_open) {
        lf_programs_free(context);
        lf_results_free(context);
        lf_staging_free(context);
        LF_DEVICE(context, release, context->spare_solver_memory, true);
        lf_pool_empty(context);
        LF_DEVICE(context, stream_destroy, context->own_stream);
    }
    if (context->device.table)
        context->device.table->close(&context->device);
    if (context->cpu)
        context->cpu->job = NULL; /* it was borrowed */
    lf_context_destroy(context->cpu);
    lf_definitions_free(context->definitions);
    lf_text_free(&context->kernel_dir);
    lf_kept_source_close(context);
    lf_nvtx_close(&context->trace.nvtx);
    lf_cache_close(&context->cache);
    free(context);
}

const char *lf_context_error(const lf_context *context)
{
    return context ? context->error.message : "there is no context; memory may have run out";
}

const lf_context_info *lf_context_describe(const lf_context *context)
{
    return context ? &context->info : NULL;
}

/* The message of the failed creation stays. */
lf_status lf_context_ready(lf_context *context)
{
    return context && context->is_ready ? LF_OK : LF_ERR_ARGUMENT;
}

lf_status lf_context_wait(lf_context *context)
{
    LF_TRY(lf_context_ready(context));
    LF_TRY(LF_DEVICE(context, wait, NULL));
    return lf_trespasses_report(context);
}

double lf_context_working_seconds(const lf_context *context)
{
    return lf_seconds_now() - context->info.compile_seconds - context->info.tune_seconds;
}

void *lf_owned_create(lf_context *context, size_t size, void (*finish)(lf_owned *))
{
    lf_owned *object = calloc(1, size), *ring = &context->objects;
    if (!object)
        return (void)LF_NO_MEMORY(&context->error), NULL;
    *object = (lf_owned){context, ring->older, ring, finish};
    ring->older->newer = object;
    ring->older = object;
    return object;
}

void lf_owned_destroy(void *object)
{
    lf_owned *owned = object;
    if (!owned || !owned->finish)
        return;
    owned->finish(owned);
    owned->older->newer = owned->newer;
    owned->newer->older = owned->older;
    free(owned);
}

lf_status lf_owned_keep(lf_context *context, lf_status status, void *object)
{
    if (!status)
        status = lf_job_meet(context, (lf_subject){"what they are making", 0}, NULL);
    if (status)
        lf_owned_destroy(object);
    return status;
}
