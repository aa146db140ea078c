/* Filling the disk cache for a GPU that this machine need not have. */
#include "generator/emit/emit.h"
#include "generator/spec/canonical.h"
#include "runtime/backend/nvrtc.h"
#include "runtime/compile/builds.h"
#include "runtime/compile/compilations.h"
#include "runtime/compile/kept_source.h"
#include "runtime/compile/program.h"
#include "runtime/core/params.h"

static lf_status compile_jobs(lf_context *context, const lf_nvrtc *nvrtc, const lf_descriptor *d,
                              lf_compilation *jobs)
{
    lf_build builds[LF_MAX_BUILDS];
    const int count = lf_tuning_builds(d, true, builds);
    for (int i = 0; i < count; i++) {
        LF_TRY(lf_program_key(lf_nvrtc_identity(nvrtc), d, builds[i], &jobs[i].key, &context->error));
        LF_TRY(lf_kept_source_write(context, d->variant.name, builds[i], jobs[i].key.data));
        jobs[i].name = d->variant.name;
        jobs[i].is_needed = !lf_cache_get(context->cache, "code", &jobs[i].key, &jobs[i].binary);
        LF_TRY(lf_text_check(&jobs[i].binary, &context->error));
    }
    const lf_status status = lf_nvrtc_compile(nvrtc, jobs, count, &context->error);
    lf_compilations_keep(context, jobs, count);
    LF_TRY(status);
    if (context->cache->folder < 0 || context->cache->write_failed)
        return LF_FAIL(&context->error, LF_ERR_OUTPUT, "the kernel cache %s cannot be written",
                       lf_text_string(&context->cache->path));
    return LF_OK;
}

static lf_status compile_builds(lf_context *context, const lf_nvrtc *nvrtc, const lf_descriptor *d)
{
    lf_compilation jobs[LF_MAX_BUILDS] = {0};
    const lf_status status = compile_jobs(context, nvrtc, d, jobs);
    lf_compilations_clear(jobs, LF_MAX_BUILDS);
    return status;
}

lf_status lf_variant_precompile(lf_context *context, const lf_variant *variant,
                                const lf_lattice_params *lattice, const char *arch)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, variant);
    LF_NEED(context, arch);
    lf_lattice_params params;
    lf_lattice outline;
    lf_descriptor d;
    lf_nvrtc *nvrtc;
    LF_TRY(lf_params_import(context, &params, sizeof params, lattice, "lf_lattice_params"));
    /* A spec's extents are a rank's own, so of the grid only the divided axes matter. */
    for (int mu = 0; variant->dims[0] && mu < 4; mu++) {
        params.dims[mu] = variant->dims[mu];
        params.division.self_exchange |= variant->divided | (params.division.grid[mu] > 1) << mu;
        params.division.grid[mu] = 1;
    }
    LF_TRY(lf_lattice_outline(context, &params, 0, &outline));
    LF_TRY(lf_descriptor_specialise(&d, lf_descriptor_of(variant), &outline, true));
    LF_TRY(lf_nvrtc_open(&context->device.children, arch, 0, &nvrtc, &context->error));
    lf_status status = compile_builds(context, nvrtc, &d);
    /* Such a stencil may instead run on an extended lattice, which is not divided. */
    if (!status && d.any_extents && d.variant.divided) {
        lf_descriptor_divide(&d, 0);
        status = lf_descriptor_name(&d, &context->error);
        status = status ? status : compile_builds(context, nvrtc, &d);
    }
    lf_nvrtc_close(nvrtc);
    return status;
}
