#include "runtime/compile/precompile.h"

#include "generator/spec/canonical.h"
#include "runtime/backend/nvrtc.h"
#include "runtime/compile/compilations.h"
#include "runtime/compile/program.h"
#include "runtime/core/params.h"

/* Enough to keep all cores busy, and few enough that their sources fit in memory. */
enum { QUEUE_LENGTH = 256 };

/* Builds that wait to be compiled side by side. */
typedef struct {
    lf_context *context;
    lf_nvrtc *nvrtc;
    lf_compilation jobs[QUEUE_LENGTH];
    char names[QUEUE_LENGTH][sizeof((lf_variant){0}).name];
    int count;
} queue;

static lf_status flush(queue *q)
{
    lf_context *context = q->context;
    const lf_status status = lf_nvrtc_compile(q->nvrtc, q->jobs, q->count, &context->error);
    lf_compilations_keep(context, q->jobs, q->count);
    lf_compilations_clear(q->jobs, q->count);
    q->count = 0;
    LF_TRY(status);
    if (context->cache->folder < 0 || context->cache->write_failed)
        return LF_FAIL(&context->error, LF_ERR_OUTPUT, "the kernel cache %s cannot be written",
                       lf_text_string(&context->cache->path));
    return LF_OK;
}

static lf_status enqueue_build(queue *q, const lf_descriptor *d, lf_build build)
{
    lf_context *context = q->context;
    if (q->count == QUEUE_LENGTH)
        LF_TRY(flush(q));
    char *name = q->names[q->count];
    lf_compilation *job = &q->jobs[q->count++];
    snprintf(name, sizeof *q->names, "%s", d->variant.name);
    *job = (lf_compilation){.name = name};
    LF_TRY(lf_program_key(lf_nvrtc_identity(q->nvrtc), d, build, &job->key, &context->error));
    job->is_needed = !lf_cache_get(context->cache, "code", &job->key, &job->binary);
    LF_TRY(lf_text_check(&job->binary, &context->error));
    return lf_program_source(context, d, build, job);
}

/* The default build comes too, for a job that is run without tuning. */
static lf_status enqueue(queue *q, const lf_descriptor *d, const lf_build *builds, int count)
{
    LF_TRY(enqueue_build(q, d, lf_default_build));
    for (int i = 0; i < count; i++)
        if (!lf_build_equal(builds[i], lf_default_build))
            LF_TRY(enqueue_build(q, d, builds[i]));
    return LF_OK;
}

static lf_status enqueue_for_tuning(queue *q, const lf_descriptor *d)
{
    lf_build builds[LF_MAX_BUILDS];
    return enqueue(q, d, builds, lf_tuning_builds(d, true, builds));
}

static lf_status enqueue_on_lattice(queue *q, const lf_variant *variant, const lf_lattice_params *lattice)
{
    lf_context *context = q->context;
    lf_lattice_params params;
    lf_lattice outline;
    lf_descriptor d;
    LF_TRY(lf_params_import(context, &params, sizeof params, lattice, "lf_lattice_params"));
    /* A spec's extents are a rank's own, so of the grid only the divided axes matter. */
    for (int mu = 0; variant->dims[0] && mu < 4; mu++) {
        params.dims[mu] = variant->dims[mu];
        params.division.self_exchange |= variant->divided | (params.division.grid[mu] > 1) << mu;
        params.division.grid[mu] = 1;
    }
    LF_TRY(lf_lattice_outline(context, &params, 0, &outline));
    LF_TRY(lf_descriptor_specialise(&d, lf_descriptor_of(variant), &outline, true));
    LF_TRY(enqueue_for_tuning(q, &d));
    if (!d.any_extents || !d.variant.divided)
        return LF_OK;
    /* Such a stencil may instead run on an extended lattice, which is not divided. */
    lf_descriptor_divide(&d, 0);
    LF_TRY(lf_descriptor_name_uniquely(&d, &context->error));
    return enqueue_for_tuning(q, &d);
}

static lf_status open_queue(queue *q, const char *arch)
{
    LF_TRY(lf_context_ready(q->context));
    LF_NEED(q->context, arch);
    return lf_nvrtc_open(&q->context->device.children, arch, 0, &q->nvrtc, &q->context->error);
}

/* Compiles what is left, unless `status` is a failure. */
static lf_status close_queue(queue *q, lf_status status)
{
    status = status ? status : flush(q);
    lf_compilations_clear(q->jobs, q->count);
    lf_nvrtc_close(q->nvrtc);
    return status;
}

lf_status lf_variant_precompile(lf_context *context, const lf_variant *variant,
                                const lf_lattice_params *lattice, const char *arch)
{
    queue q = {.context = context};
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, variant);
    LF_TRY(open_queue(&q, arch));
    return close_queue(&q, enqueue_on_lattice(&q, variant, lattice));
}

lf_status lf_variants_precompile(lf_context *context, const lf_variants *variants,
                                 const lf_lattice_params *lattice, const char *arch)
{
    queue q = {.context = context};
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, variants);
    lf_status status = open_queue(&q, arch);
    for (size_t i = (size_t)context->info.rank; !status && i < lf_variants_count(variants);
         i += (size_t)context->info.ranks)
        status = enqueue_on_lattice(&q, lf_variants_get(variants, i), lattice);
    return close_queue(&q, status);
}

lf_status lf_rehearsal_precompile(lf_context *context, const lf_rehearsal *rehearsal, const char *arch)
{
    queue q = {.context = context};
    lf_status status = open_queue(&q, arch);
    for (int i = context->info.rank; !status && i < rehearsal->count; i += context->info.ranks) {
        const lf_needed_variant *v = &rehearsal->variants[i];
        status = enqueue(&q, &v->descriptor, v->builds, v->build_count);
    }
    return close_queue(&q, status);
}
