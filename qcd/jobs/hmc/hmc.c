/* The job "hmc": a Markov chain of trajectories, with its checkpoints. */
#include "qcd/hmc/seeds.h"
#include "qcd/jobs/hmc/checkpoints.h"
#include "qcd/jobs/hmc/condensate.h"
#include "qcd/jobs/hmc/history.h"
#include "qcd/jobs/hmc/plan.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/stop.h"
#include "runtime/field/field.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    lf_job job;
    lf_hmc_plan plan;
    lf_hmc_action action;
    lf_checkpoints checkpoints;
    lf_hmc_history history;
    const char **names;
} hmc_job;

static lf_status load_plan(hmc_job *h)
{
    lf_context *context = h->job.owned.context;
    lf_text bytes = {0};
    const char *origin;
    lf_status status = lf_job_file_load(&h->job, &bytes, &origin);
    if (!status)
        status = lf_hmc_plan_parse(&h->plan, &bytes, origin, h->job.options, &context->error);
    lf_text_free(&bytes);
    LF_TRY(status);
    const lf_options *o = h->job.options;
    lf_ranks_note(&context->ranks,
                  LF_NUMBERS((double)lf_options_integer(o, "trajectories"),
                             (double)lf_options_integer(o, "save-every"), lf_options_given(o, "save")));
    return lf_ranks_agree(&context->ranks, (lf_agreement){"the job", lf_hash(&h->plan.record)}, NULL);
}

/* They stay the caller's to destroy. */
static lf_status add_callers_terms(hmc_job *h)
{
    const lf_job_params *p = &h->job.params;
    lf_context *context = h->job.owned.context;
    if (p->term_count < 0 || (p->term_count && !p->terms))
        return LF_REFUSE(context, "term_count is %d, but there are not that many terms", p->term_count);
    for (int i = 0; i < p->term_count; i++) {
        lf_action_term term;
        LF_TRY(lf_params_import(context, &term, sizeof term, p->terms[i].term, "lf_action_term"));
        if (!term.name)
            return LF_REFUSE(context, "term %d lacks its name", i);
        term.destroy = NULL;
        const lf_hmc_term scale = p->terms[i].steps ? p->terms[i] : lf_time_scale_of(h->job.options);
        LF_TRY(lf_hmc_action_add(&h->action, &term, scale));
    }
    return LF_OK;
}

static lf_status prepare(lf_job *job)
{
    hmc_job *h = (hmc_job *)job;
    lf_context *context = h->action.context = job->owned.context;
    h->checkpoints = (lf_checkpoints){.job = job, .record = &h->plan.record};
    LF_TRY(load_plan(h));
    LF_TRY(lf_checkpoints_start(&h->checkpoints));
    LF_TRY(lf_links_plaquette(job->fields[LF_JOB_LINKS], &job->info.plaquette, NULL, NULL));
    LF_TRY(lf_hmc_action_build(&h->action, &h->plan, job->fields[LF_JOB_LINKS]));
    LF_TRY(add_callers_terms(h));
    h->names = calloc((size_t)h->action.count, sizeof *h->names);
    if (!h->names)
        return LF_NO_MEMORY(&context->error);
    for (int i = 0; i < h->action.count; i++)
        h->names[i] = h->action.terms[i].name;
    h->history.result = (lf_hmc_result){
        .parameters = lf_text_string(&h->plan.record),
        .terms = h->names,
        .term_count = h->action.count,
        .condensate_count = lf_options_integer(job->options, "condensate") ? h->plan.quark_count : 0};
    return lf_hmc_history_average(context, &h->history, 0);
}

static lf_status note_files(hmc_job *h, lf_status status)
{
    h->history.result.files = (const char *const *)h->checkpoints.files;
    h->history.result.file_count = h->checkpoints.file_count;
    return status;
}

/* Moves `links` by one trajectory, and fills the history's next entry. */
static lf_status update_and_measure(hmc_job *h, lf_field *links)
{
    const lf_options *o = h->job.options;
    const lf_hmc_chain *chain = &h->checkpoints.chain;
    const lf_hmc_params params = {.size = sizeof params,
                                  .terms = h->action.scales,
                                  .count = h->action.count,
                                  .length = lf_options_real(o, "length"),
                                  .seed = chain->seed,
                                  .number = chain->first + chain->trajectories,
                                  .always_accepts =
                                      chain->trajectories < (int64_t)lf_options_integer(o, "thermalise")};
    lf_hmc_entry *entry;
    lf_force_size *forces;
    double *condensates;
    lf_hmc_report r = {.size = sizeof r};
    LF_TRY(lf_hmc_history_next(h->job.owned.context, &h->history, &entry, &forces, &condensates));
    LF_TRY(lf_hmc_trajectory(links, &params, &r, forces));
    *entry = (lf_hmc_entry){
        chain->trajectories + 1, r.delta_h, r.accepted, r.plaquette, r.seconds, forces, condensates};
    for (int i = 0; i < h->history.result.condensate_count; i++)
        LF_TRY(lf_estimate_condensate(h->plan.quarks[i].options, links,
                                      (int)lf_options_integer(o, "condensate"),
                                      lf_hmc_seed(&params, LF_FOR_CONDENSATE, i), &condensates[i]));
    return LF_OK;
}

/* The links, the chain and the history advance together or not at all, and on all ranks or none, so that a
 * run that fails anywhere still has a checkpoint. */
static lf_status advance(hmc_job *h)
{
    lf_context *context = h->job.owned.context;
    lf_frame frame = lf_enter_locally(context);
    lf_field *links = h->job.fields[LF_JOB_LINKS], *next;
    LF_STEP(lf_borrow_like(links, LF_DOUBLE, LF_BOTH, &next));
    LF_STEP(lf_field_copy(next, links));
    const lf_status status = update_and_measure(h, next);
    if (status && status != LF_ERR_STOPPED)
        lf_error_set(&context->error, "trajectory %" PRId64 ": %s", h->checkpoints.chain.trajectories + 1,
                     context->error.message);
    LF_STEP(status);
    LF_STEP(lf_ranks_agree(&context->ranks, (lf_agreement){"the trajectory", 0}, NULL));
    LF_STEP(lf_field_copy(links, next));
    h->job.info.plaquette = h->history.entries[h->history.result.count++].plaquette;
    h->checkpoints.chain.trajectories++;
    return lf_leave(&frame, LF_OK);
}

static lf_status sum_up(hmc_job *h)
{
    LF_TRY(lf_checkpoints_label(&h->checkpoints));
    return lf_hmc_history_average(h->job.owned.context, &h->history,
                                  (int64_t)lf_options_integer(h->job.options, "thermalise"));
}

static lf_status save(lf_job *job)
{
    hmc_job *h = (hmc_job *)job;
    return job->owned.context->rehearsal ? LF_OK : note_files(h, lf_checkpoints_write_last(&h->checkpoints));
}

/* A run that fails in its first trajectory has nothing to keep. One that is stopped is always left at a
 * checkpoint, so that a script can go on from there. */
static lf_status rescue(lf_job *job, lf_status status)
{
    hmc_job *h = (hmc_job *)job;
    lf_error *error = &job->owned.context->error;
    const lf_error cause = *error;
    const char *path = lf_options_text(job->options, "save", 0);
    const bool is_worth_saving = path && (status == LF_ERR_STOPPED || h->history.result.count);
    lf_status saving = sum_up(h);
    if (!saving && is_worth_saving)
        saving = save(job);
    if (saving)
        return LF_FAIL(error, saving, "%s; and then: %s", cause.message, error->message);
    if (!is_worth_saving)
        return LF_FAIL(error, status, "%s%s", cause.message, path ? "; nothing was written" : "");
    return LF_FAIL(error, status, "%s; %s has the chain up to trajectory %" PRId64, cause.message, path,
                   h->checkpoints.chain.trajectories);
}

static lf_status run(lf_job *job)
{
    hmc_job *h = (hmc_job *)job;
    lf_context *context = job->owned.context;
    if (context->rehearsal)
        return advance(h);
    job->rescue = rescue;
    for (uint64_t left = lf_options_integer(job->options, "trajectories"); left; left--) {
        LF_TRY(advance(h));
        LF_TRY(note_files(h, lf_checkpoints_write_numbered(&h->checkpoints)));
        if (!job->params.progress)
            continue;
        job->params.progress(h->checkpoints.chain.trajectories, job->info.plaquette,
                             job->params.progress_data);
        LF_TRY(lf_context_check_stop_now(context));
    }
    return sum_up(h);
}

static void finish(lf_job *job)
{
    hmc_job *h = (hmc_job *)job;
    lf_hmc_action_free(&h->action);
    lf_hmc_plan_free(&h->plan);
    lf_checkpoints_free(&h->checkpoints);
    lf_hmc_history_free(&h->history);
    free(h->names);
}

static const lf_option *const tables[] = {lf_hmc_options, NULL};

const lf_job_kind lf_hmc_job = {"hmc", tables, sizeof(hmc_job), prepare, run, save, finish};

const lf_hmc_result *lf_job_hmc_result(const lf_job *job)
{
    return job && job->kind == &lf_hmc_job ? &((const hmc_job *)job)->history.result : NULL;
}
