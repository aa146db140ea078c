/* The life of a job, whatever its kind. */
#include "qcd/jobs/job.h"

#include "qcd/jobs/record.h"
#include "qcd/jobs/rehearse.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"

#include <string.h>

static const lf_job_kind *const kinds[] = {&lf_solve_job,    &lf_gaugefix_job, &lf_generate_job,
                                           &lf_eigen_job,    &lf_smear_job,    &lf_flow_job,
                                           &lf_spectrum_job, &lf_hmc_job,      NULL};

static const lf_job_kind *find_kind(const char *name)
{
    for (int i = 0; name && kinds[i]; i++)
        if (strcmp(kinds[i]->name, name) == 0)
            return kinds[i];
    return NULL;
}

const lf_option *lf_job_option(const char *job, int index)
{
    const lf_job_kind *kind = find_kind(job);
    for (int table = 0; kind && index >= 0 && kind->tables[table]; table++)
        for (const lf_option *row = kind->tables[table]; row->name; row++)
            if (!index--)
                return row;
    return NULL;
}

lf_status lf_job_options(const char *job, lf_spelling spelling, lf_options **options)
{
    lf_status status = lf_options_create(find_kind(job) ? job : NULL, spelling, options);
    for (int i = 0; !status && lf_job_option(job, i); i++)
        status = lf_options_add(*options, lf_job_option(job, i));
    if (status && options) {
        lf_options_destroy(*options);
        *options = NULL;
    }
    return status;
}

lf_status lf_job_pass_on(lf_job *job, lf_status status)
{
    return status ? LF_FAIL(&job->owned.context->error, status, "%s", lf_options_error(job->options)) : LF_OK;
}

lf_status lf_job_note_default(lf_job *job, const char *name, double value)
{
    const lf_option *row;
    /* The options are those of the real job. */
    if (job->owned.context->rehearsal)
        return LF_OK;
    for (int i = 0; (row = lf_options_row(job->options, i)); i++)
        if (row->choices && strcmp(row->name, name) == 0)
            return lf_job_pass_on(job, lf_options_set_default(job->options, name, row->choices[(int)value]));
    lf_text text = {0};
    lf_value_print_real(&text, value);
    lf_status status = lf_text_check(&text, &job->owned.context->error);
    if (!status)
        status = lf_job_pass_on(job, lf_options_set_default(job->options, name, text.data));
    lf_text_free(&text);
    return status;
}

lf_status lf_job_make_record(lf_job *job)
{
    lf_context *context = job->owned.context;
    if (!context->info.rank)
        lf_options_print_command(&job->record, job->options, job->params.input);
    LF_TRY(lf_text_check(&job->record, &context->error));
    return lf_ranks_broadcast(&context->ranks, &job->record, 0);
}

lf_status lf_job_fall_short(lf_job *job, const lf_error *reason, bool has_output)
{
    return LF_FAIL(&job->owned.context->error, LF_ERR_CONVERGENCE, "%s%s", reason->message,
                   has_output ? "; nothing was written" : "");
}

static void finish_job(lf_owned *object)
{
    lf_job *job = (lf_job *)object;
    if (job->kind->finish)
        job->kind->finish(job);
    for (int i = 0; i <= LF_JOB_SOLUTIONS; i++)
        lf_field_destroy(job->fields[i]);
    lf_eigenvectors_destroy(job->eigenvectors);
    lf_text_free(&job->input);
    lf_text_free(&job->record);
}

static lf_status prepare(lf_job *job, const lf_job_params *params)
{
    lf_context *context = job->owned.context;
    LF_TRY(lf_params_import(context, &job->params, sizeof job->params, params, "lf_job_params"));
    if (job->params.input) {
        lf_text_print(&job->input, "%s", job->params.input);
        LF_TRY(lf_text_check(&job->input, &context->error));
        job->params.input = lf_text_string(&job->input);
    }
    LF_TRY(lf_job_pass_on(job, lf_options_check(job->options)));
    return lf_job_take_step(job, job->kind->prepare);
}

lf_status lf_job_create(lf_context *context, lf_options *options, const lf_job_params *params, lf_job **job)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, job));
    *job = NULL;
    LF_STEP(LF_NOT_NULL(context, options));
    const char *name = lf_text_string(&options->name);
    const lf_job_kind *kind = find_kind(name);
    if (!kind)
        return lf_leave(&frame, LF_REFUSE(context, "the options are those of %s, which is no job", name));
    lf_job *made = lf_owned_create(context, kind->bytes, finish_job);
    if (!made)
        return lf_leave(&frame, LF_ERR_MEMORY);
    made->kind = kind;
    made->options = options;
    LF_STEP(lf_owned_keep(context, prepare(made, params), made));
    *job = made;
    return lf_leave(&frame, LF_OK);
}

void lf_job_destroy(lf_job *job)
{
    lf_owned_destroy(job);
}

static lf_status rescue(lf_job *job, lf_status status)
{
    lf_frame frame = lf_enter_unstoppable(job->owned.context, "lf_job_run");
    return lf_leave(&frame, job->rescue(job, status));
}

lf_status lf_job_run(lf_job *job)
{
    LF_NEED_HANDLE(job);
    lf_context *context = job->owned.context;
    lf_frame frame = lf_enter(context, __func__);
    if (job->has_run)
        return lf_leave(&frame, LF_FAIL(&context->error, LF_ERR_STATE, "the job has been run already"));
    job->has_run = true;
    const lf_status status = lf_leave(&frame, lf_job_take_step(job, job->kind->run));
    job->info.has_results = !status || status == LF_ERR_CONVERGENCE;
    job->may_save = !status;
    /* After any other failure, the device and the ranks still work. */
    const bool is_sound = status && status != LF_ERR_DEVICE && status != LF_ERR_RANKS;
    return is_sound && job->rescue ? rescue(job, status) : status;
}

lf_status lf_job_save(lf_job *job)
{
    LF_NEED_HANDLE(job);
    lf_context *context = job->owned.context;
    lf_frame frame = lf_enter_unstoppable(context, __func__);
    if (!job->may_save)
        return lf_leave(&frame,
                        LF_FAIL(&context->error, LF_ERR_STATE,
                                "a job is saved after it has succeeded, and before its fields are taken"));
    return lf_leave(&frame, lf_job_take_step(job, job->kind->save));
}

const lf_job_info *lf_job_describe(const lf_job *job)
{
    return job ? &job->info : NULL;
}

lf_status lf_job_take_field(lf_job *job, lf_job_field which, lf_field **field)
{
    LF_NEED_HANDLE(job);
    lf_context *context = job->owned.context;
    LF_NEED(context, field);
    *field = job->info.has_results && (unsigned)which <= LF_JOB_SOLUTIONS ? job->fields[which] : NULL;
    if (!*field)
        return LF_FAIL(&context->error, LF_ERR_STATE,
                       "the job has not made that field, or it has been taken");
    job->fields[which] = NULL;
    job->may_save = false;
    return LF_OK;
}

const lf_eigenvectors *lf_job_eigenvectors(const lf_job *job)
{
    return job && job->info.has_results ? job->eigenvectors : NULL;
}

lf_status lf_job_take_eigenvectors(lf_job *job, lf_eigenvectors **set)
{
    LF_NEED_HANDLE(job);
    lf_context *context = job->owned.context;
    LF_NEED(context, set);
    *set = job->info.has_results ? job->eigenvectors : NULL;
    if (!*set)
        return LF_FAIL(&context->error, LF_ERR_STATE, "the job has no eigenvectors, or they have been taken");
    job->eigenvectors = NULL;
    job->may_save = false;
    return LF_OK;
}
