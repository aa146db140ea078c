/* The job "smear": smears links, and measures them. */
#include "qcd/gauge/paths.h"
#include "qcd/gauge/smear_links.h"
#include "qcd/io/job_record.h"
#include "qcd/jobs/gauge_files.h"

#include <limits.h>
#include <stdlib.h>

typedef struct {
    lf_job job;
    lf_smear_params params;
    lf_smear_result result;
    lf_observables observables;
    lf_complex *traces;
} smear_job;

/* In the order of lf_smear_method. */
static const char *const methods[] = {"ape", "stout", "hyp", NULL};

static const lf_option own_options[] = {
    {"method", LF_OPTION_CHOICE, .help = "of the smearing; needed unless there are no steps",
     .choices = methods},
    {"steps", LF_OPTION_INTEGER, "N", "with 0 the links are only measured", .most = INT_MAX,
     .is_required = true},
    {"alpha", LF_OPTION_REALS, "A[,A...]",
     "of APE, by default 0.5; or of HYP from its outermost level, by default 0.75,0.6,0.3, or 0.6,0.3 if "
     "spatial",
     .most = 1, .expected = "numbers from 0 to 1", .needs = "method"},
    {"rho", LF_OPTION_REAL, "R", "of stout smearing; by default 0.1", .most = 1, .expected = "0 to 1",
     .needs = "method"},
    {"spatial", LF_OPTION_SWITCH,
     .help = "smear within each time slice, and leave the time links as they are"},
    {"path", LF_OPTION_TEXT, "STEPS",
     "also give the trace of this closed path, such as xxyXXY; capitals go back", .repeats = true,
     .is_incidental = true},
    {"output", LF_OPTION_PATH, "FILE", "write the smeared links there", .is_incidental = true, .letter = 'o'},
    {0},
};

static lf_status read_weights(lf_job *job, lf_smear_params *p)
{
    static const char *const usual_alphas[] = {NULL, "0.5", "0.6,0.3", "0.75,0.6,0.3"};
    lf_context *context = job->owned.context;
    lf_options *o = job->options;
    const int count = lf_smear_alphas(p->method, p->spatial);
    const char *own = count ? "alpha" : "rho", *other = count ? "rho" : "alpha";
    if (lf_options_given(o, other))
        return LF_REFUSE(context, "%s smearing has no use for %s; it takes %s", methods[p->method],
                         lf_options_label(o, other), lf_options_label(o, own));
    LF_TRY(lf_job_pass_on(job, lf_options_set_default(o, own, count ? usual_alphas[count] : "0.1")));
    const lf_value *weights = lf_options_value(o, own, 0);
    if (count && weights->count != count)
        return LF_REFUSE(context, "%s is %s, but %s%s smearing takes %d number%s, such as %s",
                         lf_options_label(o, own), lf_text_string(&weights->text),
                         p->spatial ? "spatial " : "", methods[p->method], count, count > 1 ? "s" : "",
                         usual_alphas[count]);
    for (int i = 0; i < count; i++)
        p->alpha[i] = weights->numbers[i];
    p->rho = count ? 0 : weights->numbers[0];
    return LF_OK;
}

static void pass_on_progress(int64_t steps, void *data)
{
    const lf_job *job = data;
    job->params.progress(steps, 0, job->params.progress_data);
}

static lf_status read_options(smear_job *s)
{
    lf_job *job = &s->job;
    const lf_options *o = job->options;
    s->params = (lf_smear_params){.size = sizeof s->params,
                                  .method = (lf_smear_method)lf_options_integer(o, "method"),
                                  .steps = (int)lf_options_integer(o, "steps"),
                                  .spatial = lf_options_given(o, "spatial"),
                                  .progress = job->params.progress ? pass_on_progress : NULL,
                                  .progress_data = job};
    if (lf_options_given(o, "method"))
        return read_weights(job, &s->params);
    return s->params.steps ? LF_REFUSE(job->owned.context, "smear needs %s: %s",
                                       lf_options_label(o, "method"), lf_options_form(o, "method"))
                           : LF_OK;
}

static lf_status prepare(lf_job *job)
{
    smear_job *s = (smear_job *)job;
    LF_TRY(read_options(s));
    LF_TRY(lf_job_load_links(job));
    const int paths = lf_options_given(job->options, "path");
    for (int i = 0; i < paths; i++)
        LF_TRY(lf_path_check_closed(job->info.lattice, lf_options_text(job->options, "path", i)));
    s->result.path_traces = s->traces = calloc((size_t)paths + 1, sizeof *s->traces);
    if (!s->traces)
        return LF_NO_MEMORY(&job->owned.context->error);
    LF_TRY(lf_job_check_output(job));
    return lf_job_reunitarise(job);
}

static lf_status run(lf_job *job)
{
    smear_job *s = (smear_job *)job;
    lf_context *context = job->owned.context;
    lf_field *links = job->fields[LF_JOB_LINKS];
    LF_TRY(lf_context_wait(context));
    const double started = lf_context_working_seconds(context);
    LF_TRY(lf_job_blame_input(job, NULL, lf_links_smear(links, links, &s->params)));
    LF_TRY(lf_context_wait(context));
    s->result.seconds = lf_context_working_seconds(context) - started;
    s->observables.size = sizeof s->observables;
    s->result.observables = &s->observables;
    LF_TRY(lf_links_observe(links, &s->observables));
    for (int i = 0; i < lf_options_given(job->options, "path"); i++)
        LF_TRY(lf_links_path_trace(links, lf_options_text(job->options, "path", i), &s->traces[i]));
    job->info.plaquette = s->observables.plaquette;
    LF_TRY(lf_job_make_record(job));
    return lf_field_record_job(links, "SMEAR", &job->record);
}

static void finish(lf_job *job)
{
    free(((smear_job *)job)->traces);
}

static const lf_option *const tables[] = {own_options, lf_writing_options, lf_reading_options, NULL};

const lf_job_kind lf_smear_job = {"smear", tables, sizeof(smear_job), prepare, run, lf_job_write_links,
                                  finish};

const lf_smear_result *lf_job_smear_result(const lf_job *job)
{
    const bool has_one = job && job->kind == &lf_smear_job && job->info.has_results;
    return has_one ? &((const smear_job *)job)->result : NULL;
}
