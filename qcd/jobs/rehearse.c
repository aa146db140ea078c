#include "qcd/jobs/rehearse.h"

#include "generator/spec/canonical.h"
#include "runtime/algebra/context_create.h"
#include "runtime/compile/precompile.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"

#include <stdlib.h>
#include <string.h>

/* Runs a job in the context of a rehearsal, which frees it. One that falls short has still been through all
 * its kernels, and is saved too. */
static lf_status run_all_steps(lf_context *stage, lf_options *options, const char *input)
{
    lf_job *job;
    LF_TRY(
        lf_job_create(stage, options, &(lf_job_params){.size = sizeof(lf_job_params), .input = input}, &job));
    const lf_status status = lf_job_run(job);
    job->may_save = true;
    return status && status != LF_ERR_CONVERGENCE ? status : lf_job_save(job);
}

/* Without an `input`, the links are as the rehearsal describes them. */
static lf_status rehearse(lf_rehearsal *rehearsal, const lf_stage *where, lf_options *options,
                          const char *input, lf_error *error)
{
    lf_context *stage;
    lf_status status = lf_context_for_rehearsal(rehearsal, where, &stage);
    if (!status)
        status = run_all_steps(stage, options, input);
    if (status)
        lf_error_set(error, "%s", lf_context_error(stage));
    lf_context_destroy(stage);
    lf_rehearsal_sort(rehearsal);
    return status;
}

/* A job is rehearsed once, and again if its links turn out to have open boundaries or it changes its solver.
 * A rehearsal that fails still leaves the kernels up to that point, and the job itself will meet any real
 * fault. */
static lf_status foresee(void *data, const lf_unit *missing, lf_rehearsal *rehearsal)
{
    lf_job *job = data;
    const lf_context *context = job->owned.context;
    bool *is_rehearsed = &job->is_rehearsed[job->info.has_open_time][job->has_given_way];
    if (*is_rehearsed)
        return LF_OK;
    *is_rehearsed = true;
    rehearsal->gives_way = job->has_given_way;
    /* Reading the links may itself need a kernel. */
    const lf_lattice *lattice = job->info.lattice ? job->info.lattice : missing->lattice;
    rehearsal->nc = job->info.lattice ? job->info.nc : missing->asked->variant.nc;
    rehearsal->has_open_time = job->info.has_open_time;
    memcpy(rehearsal->dims, lattice->shape.dims, sizeof rehearsal->dims);
    const lf_stage where = {context->info.backend, context->params.tuning, lattice->shape.division,
                            &context->device};
    lf_error ignored;
    return rehearse(rehearsal, &where, job->options, NULL, &ignored);
}

lf_status lf_job_take_step(lf_job *job, lf_status (*step)(lf_job *job))
{
    lf_context *context = job->owned.context;
    const lf_foresight outer = context->foresight;
    context->foresight = (lf_foresight){foresee, job};
    const lf_status status = step(job);
    context->foresight = outer;
    return status;
}

static lf_status list_variants(const lf_rehearsal *rehearsal, lf_variants *variants, lf_error *error)
{
    lf_status status = LF_OK;
    for (int i = 0; !status && i < rehearsal->count; i++) {
        char *spec = lf_descriptor_json(&rehearsal->variants[i].descriptor);
        status = spec ? lf_variants_add_json(variants, spec) : LF_NO_MEMORY(error);
        free(spec);
    }
    return status;
}

static lf_status precompile(lf_context *context, lf_options *options, const lf_precompile_params *p,
                            lf_rehearsal *rehearsal, lf_variants *variants)
{
    const lf_stage where = {LF_BACKEND_CUDA, LF_TUNING_ON, p->division, NULL};
    if (lf_options_given(options, "dims"))
        lf_options_coordinates(options, "dims", 0, rehearsal->dims);
    const lf_status status = rehearse(rehearsal, &where, options, p->input, &context->error);
    if (status == LF_ERR_STOPPED)
        return LF_FAIL(&context->error, LF_ERR_UNAVAILABLE, "a dry run of this job does not come to an end");
    LF_TRY(status);
    if (variants)
        LF_TRY(list_variants(rehearsal, variants, &context->error));
    return p->arch ? lf_rehearsal_precompile(context, rehearsal, p->arch) : LF_OK;
}

lf_status lf_job_precompile(lf_context *context, lf_options *options, const lf_precompile_params *params,
                            lf_variants *variants)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    lf_precompile_params p;
    LF_STEP(LF_NOT_NULL(context, options));
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_precompile_params"));
    lf_rehearsal rehearsal = {.is_thorough = true, .nc = p.nc ? p.nc : 3, .has_open_time = p.has_open_time};
    const lf_status status = precompile(context, options, &p, &rehearsal, variants);
    lf_rehearsal_clear(&rehearsal);
    return lf_leave(&frame, status);
}
