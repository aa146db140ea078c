/* Putting a context together, and taking it apart. That needs every part of the runtime, so it is at the top.
 */
#include "runtime/algebra/context_create.h"

#include "runtime/backend/environment.h"
#include "runtime/compile/kept_source.h"
#include "runtime/compile/prebuilt.h"
#include "runtime/compile/program.h"
#include "runtime/compile/rehearsal.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/pool.h"
#include "runtime/core/stop.h"
#include "runtime/core/trace.h"
#include "runtime/field/split.h"
#include "runtime/field/transfer.h"
#include "runtime/ghosts/buffer.h"
#include "runtime/ghosts/peers.h"
#include "runtime/kernel/lookup.h"
#include "runtime/kernel/results.h"
#include "runtime/kernel/violation.h"

#include <latforge/latforge.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One allocation, so that a context is never half there. */
typedef struct {
    lf_context context;
    lf_cache cache;
    lf_backend_table idle; /* of a rehearsal */
} assembly;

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
    lf_ranks_node(&c->ranks, &place, &sharers);
    c->info.threads = c->device.host_threads = lf_host_threads(sharers);
    c->device.children.most = c->device.host_threads;
    c->device.children.check_stop = lf_stop_check_while_preparing;
    c->device.children.data = c;
    c->device.children.progress = c->params.compile_progress;
    c->device.children.progress_data = c->params.compile_progress_data;
    const lf_status opening = LF_DEVICE(c, open, c->params.device, c->params.exact_device ? 0 : place);
    if (opening)
        return LF_FAIL(&c->error, opening == LF_ERR_MEMORY ? opening : LF_ERR_UNAVAILABLE,
                       "%s; the host backend runs the same kernels on the CPU", c->error.message);
    LF_TRY(LF_DEVICE(c, stream_create, false, &c->own_stream));
    c->stream = c->own_stream;
    c->is_open = true;
    lf_error why;
    if (!lf_cache_open(c->cache, c->params.cache_dir, &why)) {
        LF_TRY(lf_text_check(&c->cache->path, &c->error));
        lf_context_warn(c, why.message);
    }
    c->info.cache_dir = c->cache->folder < 0 ? NULL : c->cache->path.data;
    LF_TRY(lf_kept_source_open(c));
    lf_log(c, LF_LOG_INFO, "latforge %s, rank %d of %d, on %s; the cache is %s", lf_version(), c->info.rank,
           c->info.ranks, c->device.name, c->info.cache_dir ? c->info.cache_dir : "off");
    const int kind[] = {(int)c->info.backend, c->device.arch, (int)c->params.tuning, c->params.no_jit};
    return lf_ranks_agree(
        &c->ranks,
        lf_agreement_on("their backend, GPU architecture, tuning or use of the JIT", kind, sizeof kind),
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
    if (c->params.alone)
        return communicator ? LF_REFUSE(c, "a context that is alone takes no communicator") : LF_OK;
    LF_TRY(lf_ranks_join(&c->ranks, communicator));
    const lf_network *network = lf_ranks_network(&c->ranks);
    if (network) {
        rank_process = getpid();
        c->info.rank = network->rank;
        c->info.ranks = network->ranks;
    }
    return LF_OK;
}

lf_status lf_context_create(const lf_context_params *params, lf_context **context)
{
    return lf_context_make(NULL, params, context);
}

/* A context without a device, or NULL. */
static lf_context *allocate_context(void)
{
    assembly *all = calloc(1, sizeof *all);
    if (!all)
        return NULL;
    lf_context *c = &all->context;
    c->cache = &all->cache;
    c->objects.older = c->objects.newer = &c->objects;
    c->ranks.error = &c->error;
    c->check_finished_kernels = lf_violations_report;
    c->cache->folder = c->source_folder = -1;
    c->info = (lf_context_info){
        .backend_name = "", .device_name = c->device.name, .ranks = 1, .division = &c->params.division};
    return c;
}

lf_status lf_context_make(const void *communicator, const lf_context_params *params, lf_context **context)
{
    LF_NEED_HANDLE(context);
    lf_context *c = *context = allocate_context();
    if (!c)
        return LF_ERR_MEMORY;
    /* Even a rank whose parameters are bad joins, to tell the others. */
    lf_status status = lf_params_import(c, &c->params, sizeof c->params, params, "lf_context_params");
    LF_TRY(join_unless_forked(c, communicator));
    if (!status)
        status = lf_trace_open(c);
    lf_frame frame = lf_enter(c, "lf_context_create");
    status = lf_leave(&frame, status ? status : open_context(c));
    c->is_ready = !status;
    return status;
}

lf_status lf_context_for_rehearsal(lf_rehearsal *rehearsal, const lf_stage *stage, lf_context **context)
{
    static const lf_device any_gpu = {
        .processors = 1, .max_block = 1024, .unit_threads = 2048, .has_own_memory = true};
    const lf_device *model = stage->device ? stage->device : &any_gpu;
    lf_context *c = *context = allocate_context();
    if (!c)
        return LF_ERR_MEMORY;
    c->rehearsal = rehearsal;
    c->params = (lf_context_params){.size = sizeof c->params,
                                    .backend = stage->backend,
                                    .tuning = stage->tuning,
                                    .division = stage->division,
                                    .stop = lf_rehearsal_is_stuck,
                                    .stop_data = rehearsal};
    /* The policy decides no kernel, and this one needs no network. */
    c->params.division.policy = LF_DIRECT;
    double ranks = 1;
    for (int mu = 0; mu < 4; mu++)
        ranks *= fmax(stage->division.grid[mu], 1);
    c->info.ranks = (int)fmin(ranks, INT32_MAX);
    c->info.backend = stage->backend;
    ((assembly *)c)->idle = lf_idle_backend();
    c->device = (lf_device){.table = &((assembly *)c)->idle,
                            .processors = model->processors,
                            .host_threads = 1,
                            .max_block = model->max_block,
                            .unit_threads = model->unit_threads,
                            .has_own_memory = model->has_own_memory,
                            .has_packs = model->has_packs,
                            .error = &c->error};
    LF_TRY(LF_DEVICE(c, stream_create, false, &c->own_stream));
    c->stream = c->own_stream;
    c->is_open = c->is_ready = true;
    return LF_OK;
}

static void free_lattices(lf_context *context)
{
    for (lf_lattice *lattice = context->lattices, *next; lattice; lattice = next) {
        next = lattice->next;
        lf_exchanges_free(lattice);
        lf_splits_free(lattice);
        lf_kernels_free(lattice);
        lf_lookups_free(lattice);
        free(lattice);
    }
}

void lf_context_destroy(lf_context *context)
{
    if (!context)
        return;
    if (context->is_open)
        LF_DEVICE(context, wait, NULL);
    while (context->objects.newer != &context->objects)
        lf_owned_destroy(context->objects.newer); /* NOLINT(clang-analyzer-unix.Malloc): it leaves the ring */
    free_lattices(context);
    lf_ranks_leave(&context->ranks, lf_peers_hand_over(context));
    if (context->is_open) {
        lf_programs_free(context);
        lf_results_free(context);
        lf_staging_free(context);
        lf_pool_empty(context);
        LF_DEVICE(context, stream_destroy, context->own_stream);
    }
    if (context->device.table)
        context->device.table->close(&context->device);
    if (context->cpu)
        context->cpu->ranks.group = NULL; /* it was borrowed */
    lf_context_destroy(context->cpu);
    lf_definitions_free(context->definitions);
    lf_text_free(&context->kernel_dir);
    lf_kept_source_close(context);
    lf_nvtx_close(&context->trace.nvtx);
    lf_cache_close(context->cache);
    free(context);
}
