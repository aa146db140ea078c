/* The job "flow": the gradient flow of one configuration or of an ensemble, with t0 and w0. */
#include "qcd/dirac/quark_options.h"
#include "qcd/io/job_record.h"
#include "qcd/jobs/gauge_files.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"

#include <latforge/links.h>
#include <latforge/statistics.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The jackknife takes a point as that many numbers. */
enum { PER_POINT = sizeof(lf_flow_point) / sizeof(double), MOST_STEPS = 10000000 };

typedef struct {
    lf_job job;
    lf_flow_params params;
    lf_flow_result result;
    lf_flow_history *each;
    lf_flow_point *points; /* those of each configuration, then their means, then the errors */
    int finished;          /* configurations */
} flow_job;

/* In the order of lf_flow_action. */
static const char *const actions[] = {"wilson", "symanzik", NULL};

static const lf_option own_options[] = {
    {"more-files", LF_OPTION_PATH, "FILE", "the rest of the ensemble", .repeats = true, .is_incidental = true,
     .is_operand = true, .is_input = true},
    {"action", LF_OPTION_CHOICE, .help = "whose gradient the links follow", "wilson", actions},
    {"step", LF_OPTION_REAL, "E", "in flow time, such as 0.02", .least = DBL_TRUE_MIN, .most = 1,
     .expected = "above 0 and up to 1", .is_required = true},
    {"steps", LF_OPTION_INTEGER, "N", "how many to take", .most = MOST_STEPS, .is_required = true},
    {"every", LF_OPTION_INTEGER, "K",
     "measure at step 0 and each K-th; t0 and w0 are interpolated between those", "1", .least = 1,
     .most = INT_MAX, .is_incidental = true},
    {"level", LF_OPTION_REAL, "C",
     "that t^2 E reaches at t0; by default 0.1125 (Nc^2 - 1) / Nc, so 0.3 for Nc 3", LF_POSITIVE,
     .is_incidental = true},
    {"bin", LF_OPTION_INTEGER, "N", "successive files that the jackknife leaves out together", "1",
     .least = 1, .most = INT_MAX, .is_incidental = true},
    {"output", LF_OPTION_PATH, "FILE", "write the flowed links there", .is_incidental = true, .letter = 'o'},
    {0},
};

static lf_flow_point *points_of(const flow_job *f, int row)
{
    return f->points + (size_t)row * (size_t)f->result.points;
}

static void pass_on_progress(int64_t steps, double flow_time, void *data)
{
    const flow_job *f = data;
    f->job.params.progress((int64_t)f->finished * f->params.steps + steps, flow_time,
                           f->job.params.progress_data);
}

static lf_status check_ensemble(const lf_job *job)
{
    lf_context *context = job->owned.context;
    const lf_options *o = job->options;
    const int more = lf_options_given(o, "more-files");
    if (more && lf_options_given(o, "output"))
        return LF_REFUSE(context, "%s takes the links of one file, but there are %d",
                         lf_options_label(o, "output"), more + 1);
    if (more && job->params.links)
        return LF_REFUSE(context, "flow takes either links or files, but not both");
    return LF_OK;
}

static lf_status prepare(lf_job *job)
{
    flow_job *f = (flow_job *)job;
    lf_flow_result *r = &f->result;
    const lf_options *o = job->options;
    f->params = (lf_flow_params){.size = sizeof f->params,
                                 .action = (lf_flow_action)lf_options_integer(o, "action"),
                                 .step = lf_options_real(o, "step"),
                                 .steps = (int)lf_options_integer(o, "steps"),
                                 .every = (int)lf_options_integer(o, "every"),
                                 .progress = job->params.progress ? pass_on_progress : NULL,
                                 .progress_data = f};
    LF_TRY(check_ensemble(job));
    r->configurations = 1 + (job->owned.context->rehearsal ? 0 : lf_options_given(o, "more-files"));
    r->points = 1 + f->params.steps / f->params.every;
    r->each = f->each = calloc((size_t)r->configurations, sizeof *f->each);
    f->points = calloc(((size_t)r->configurations + 2) * (size_t)r->points, sizeof *f->points);
    if (!f->each || !f->points)
        return LF_NO_MEMORY(&job->owned.context->error);
    LF_TRY(lf_job_load_links(job));
    for (int i = 0; i < r->configurations - 1; i++)
        LF_TRY(lf_job_check_alike(job, lf_options_text(o, "more-files", i)));
    r->level = lf_options_given(o, "level") ? lf_options_real(o, "level") : lf_flow_level(job->info.nc);
    LF_TRY(lf_job_note_default(job, "level", r->level));
    LF_TRY(lf_job_check_output(job));
    return lf_job_reunitarise(job);
}

static lf_status load_next(lf_job *job, const char *path)
{
    lf_field_destroy(job->fields[LF_JOB_LINKS]);
    job->fields[LF_JOB_LINKS] = NULL;
    job->params.input = path;
    LF_TRY(lf_job_load_links(job));
    return lf_job_reunitarise(job);
}

static lf_flow_history history_of(const flow_job *f, const lf_flow_point *points)
{
    const lf_flow_result *r = &f->result;
    return (lf_flow_history){points, lf_flow_t0(points, r->points, r->level),
                             lf_flow_w0(points, r->points, r->level)};
}

static lf_status flow_one(flow_job *f)
{
    lf_context *context = f->job.owned.context;
    lf_field *links = f->job.fields[LF_JOB_LINKS];
    lf_flow_point *points = points_of(f, f->finished);
    LF_TRY(lf_context_wait(context));
    const double started = lf_context_working_seconds(context);
    LF_TRY(lf_job_blame_input(&f->job, NULL, lf_links_flow(links, links, &f->params, points)));
    LF_TRY(lf_context_wait(context));
    f->result.seconds += lf_context_working_seconds(context) - started;
    f->each[f->finished++] = history_of(f, points);
    return LF_OK;
}

static const char *path_of(const flow_job *f, int row)
{
    return row ? lf_options_text(f->job.options, "more-files", row - 1) : f->job.input.data;
}

/* Copies each configuration's points, unless an earlier file had the same, and gives the number copied. A
 * repeat would make the errors too small. Two different configurations never share all their measurements. */
static int copy_distinct(const flow_job *f, lf_flow_point *to)
{
    const size_t points = (size_t)f->result.points, bytes = points * sizeof *to;
    int count = 0;
    for (int row = 0; row < f->result.configurations; row++) {
        int first = 0;
        while (first < row && memcmp(points_of(f, first), points_of(f, row), bytes) != 0)
            first++;
        if (first < row)
            lf_job_warn_of_repeat(&f->job, path_of(f, row), path_of(f, first));
        else
            memcpy(to + points * (size_t)count++, points_of(f, row), bytes);
    }
    return count;
}

static void derive_scales(const double *means, double *scales, void *data)
{
    const lf_flow_history history = history_of(data, (const lf_flow_point *)means);
    scales[0] = history.t0;
    scales[1] = history.w0;
}

static lf_status average(flow_job *f)
{
    lf_context *context = f->job.owned.context;
    lf_flow_result *r = &f->result;
    lf_flow_point *means = points_of(f, r->configurations), *errors = points_of(f, r->configurations + 1);
    lf_frame frame = lf_enter_locally(context);
    lf_flow_point *samples;
    LF_STEP(LF_BORROW(context, samples, (size_t)r->configurations * (size_t)r->points));
    lf_jackknife_params params = {.size = sizeof params,
                                  .samples = copy_distinct(f, samples),
                                  .width = r->points * PER_POINT,
                                  .bin = (int)lf_options_integer(f->job.options, "bin")};
    LF_STEP(lf_jackknife(context, (const double *)samples, &params, (double *)means, (double *)errors));
    /* A mean of equal numbers may round to another. */
    for (int k = 0; k < r->points; k++)
        means[k].flow_time = errors[k].flow_time = f->points[k].flow_time;
    double scales[2], scale_errors[2];
    params.derive = derive_scales;
    params.derived = 2;
    params.data = f;
    LF_STEP(lf_jackknife(context, (const double *)samples, &params, scales, scale_errors));
    r->mean = (lf_flow_history){means, scales[0], scales[1]};
    r->error = (lf_flow_history){errors, scale_errors[0], scale_errors[1]};
    return lf_leave(&frame, LF_OK);
}

static lf_status run(lf_job *job)
{
    flow_job *f = (flow_job *)job;
    LF_TRY(lf_job_make_record(job));
    LF_TRY(flow_one(f));
    while (f->finished < f->result.configurations) {
        LF_TRY(load_next(job, path_of(f, f->finished)));
        LF_TRY(flow_one(f));
    }
    LF_TRY(average(f));
    LF_TRY(lf_links_plaquette(job->fields[LF_JOB_LINKS], &job->info.plaquette, NULL, NULL));
    return f->finished == 1 ? lf_field_record_job(job->fields[LF_JOB_LINKS], "FLOW", &job->record) : LF_OK;
}

static void finish(lf_job *job)
{
    free(((flow_job *)job)->each);
    free(((flow_job *)job)->points);
}

static const lf_option *const tables[] = {own_options, lf_writing_options, lf_reading_options, NULL};

const lf_job_kind lf_flow_job = {"flow", tables, sizeof(flow_job), prepare, run, lf_job_write_links, finish};

const lf_flow_result *lf_job_flow_result(const lf_job *job)
{
    const bool has_one = job && job->kind == &lf_flow_job && job->info.has_results;
    return has_one ? &((const flow_job *)job)->result : NULL;
}
