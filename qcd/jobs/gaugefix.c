/* The job "gaugefix". */
#include "qcd/dirac/quark_options.h"
#include "qcd/gauge/gaugefix_params.h"
#include "qcd/io/job_record.h"
#include "qcd/jobs/gauge_files.h"
#include "runtime/field/field.h"

#include <latforge/links.h>
#include <string.h>

/* The first sweep of a method may differ from the rest. */
enum { REHEARSED_SWEEPS = 3 };

typedef struct {
    lf_job job;
    lf_gaugefix_params params;
    lf_gaugefix_report report;
} gaugefix_job;

/* A choice's place in its list is the value of its enumerator, or for the last two, one less. */
static const char *const gauges[] = {"landau", "coulomb", NULL};
static const char *const methods[] = {"auto", "overrelax", "fourier", NULL};
static const char *const forms[] = {"deferred", "reduce-4", "reduce-8", "turns-4",
                                    "turns-8",  "atomic-4", "atomic-8", NULL};
static const char *const parities[] = {"even", "odd", NULL};
static const char *const precisions[] = {"double", "single", NULL};

static const lf_option own_options[] = {
    {"gauge", LF_OPTION_CHOICE, .help = "the gauge condition", .choices = gauges, .is_required = true},
    {"output", LF_OPTION_PATH, "FILE", "write the fixed links there", .is_incidental = true, .letter = 'o'},
    {"method", LF_OPTION_CHOICE,
     .help = "auto is fourier, unless sweeps are counted or overrelaxation is set up", "auto", methods},
    {"theta", LF_OPTION_REAL, "T",
     "the tolerance, for every time slice in Coulomb gauge; by default 1e-14, or 1e-10 in single",
     LF_POSITIVE},
    {"functional-change", LF_OPTION_REAL, "T", "stop on the change in a sweep instead, or with theta as well",
     LF_POSITIVE},
    {"max-sweeps", LF_OPTION_INTEGER, "N", "fail after that many; by default 100000", .least = 1},
    {"sweeps", LF_OPTION_INTEGER, "N", .help = "run exactly that many, and ignore the tolerances"},
    {"boost", LF_OPTION_REAL, "B", "of overrelaxation, from 1 to below 2; the default grows with the lattice",
     .least = 1, .most = 2 - DBL_EPSILON, .expected = "at least 1 and below 2"},
    {"first-parity", LF_OPTION_CHOICE, .help = "of overrelaxation; by default odd", .choices = parities},
    {"form", LF_OPTION_CHOICE, .help = "of overrelaxation; all but its default, deferred, work in place",
     .choices = forms},
    {"precision", LF_OPTION_CHOICE, .help = "of the arithmetic", "double", precisions},
    {"reconstruct", LF_OPTION_INTEGER, "18|12|8",
     "reals for a link while iterating; by default as few as pay", .least = 8, .most = 18,
     .expected = "18, 12 or 8"},
    {"save-transform", LF_OPTION_PATH, "FILE", "write the transformation g(x) there", .is_incidental = true},
    {"transform", LF_OPTION_PATH, "FILE", "start from a saved one; with 0 sweeps, only apply it",
     .is_input = true},
    {0},
};

/* 0 unless it was given, since a default may be one that an earlier job chose for other links. */
static double given_real(const lf_options *options, const char *name)
{
    return lf_options_given(options, name) ? lf_options_real(options, name) : 0;
}

static int64_t given_integer(const lf_options *options, const char *name)
{
    return lf_options_given(options, name) ? (int64_t)lf_options_integer(options, name) : 0;
}

static lf_gaugefix_params read_options(const lf_job *job)
{
    const lf_options *o = job->options;
    const bool counts_sweeps = lf_options_given(o, "sweeps");
    lf_gaugefix_params p = {.size = sizeof p,
                            .condition = (lf_gauge_condition)given_integer(o, "gauge"),
                            .method = (lf_gaugefix_method)given_integer(o, "method"),
                            .theta = given_real(o, "theta"),
                            .functional_change = given_real(o, "functional-change"),
                            .max_sweeps = given_integer(o, counts_sweeps ? "sweeps" : "max-sweeps"),
                            .counts_sweeps = counts_sweeps,
                            .has_guess = job->params.transform || lf_options_given(o, "transform"),
                            .reconstruct = (int)given_integer(o, "reconstruct"),
                            .boost = given_real(o, "boost"),
                            .form = (lf_hit_form)given_integer(o, "form"),
                            .progress = job->params.gaugefix_progress,
                            .progress_data = job->params.progress_data};
    if (lf_options_given(o, "first-parity"))
        p.first_parity = (lf_parity)(LF_EVEN + given_integer(o, "first-parity"));
    if (!p.method && lf_options_given(o, "form"))
        p.method = LF_OVERRELAX;
    return p;
}

static void warn_of_unused_tolerances(const lf_job *job)
{
    const lf_options *o = job->options;
    if (!lf_options_given(o, "sweeps") ||
        !(lf_options_given(o, "theta") || lf_options_given(o, "functional-change") ||
          lf_options_given(o, "max-sweeps")))
        return;
    char warning[128];
    snprintf(warning, sizeof warning, "%s runs exactly that many, whatever the tolerances; %s sets a limit",
             lf_options_label(o, "sweeps"), lf_options_label(o, "max-sweeps"));
    lf_context_warn(job->owned.context, warning);
}

static lf_status check_outputs(lf_job *job)
{
    lf_context *context = job->owned.context;
    const char *output = lf_options_text(job->options, "output", 0),
               *saved = lf_options_text(job->options, "save-transform", 0);
    LF_TRY(lf_file_check_apart(context, output, saved));
    LF_TRY(lf_file_check_apart(context, output, lf_options_text(job->options, "transform", 0)));
    LF_TRY(lf_job_check_output(job));
    return saved ? lf_transform_check_write(context, saved, job->info.nc) : LF_OK;
}

static lf_status round_to_single(lf_job *job)
{
    const lf_field_params single = {
        .size = sizeof single, .kind = LF_LINKS, .nc = job->info.nc, .precision = LF_SINGLE};
    lf_field *rounded;
    LF_TRY(lf_field_clone(job->fields[LF_JOB_LINKS], &single, &rounded));
    lf_field_destroy(job->fields[LF_JOB_LINKS]);
    job->fields[LF_JOB_LINKS] = rounded;
    return LF_OK;
}

static lf_status read_transform(lf_job *job, const char *path)
{
    lf_context *context = job->owned.context;
    lf_read_params params = {.size = sizeof params,
                             .ignore_checksum = lf_options_given(job->options, "ignore-checksum")};
    memcpy(params.dims, lf_lattice_dims(job->info.lattice), sizeof params.dims);
    LF_TRY(lf_transform_read(context, path, &params, &job->fields[LF_JOB_TRANSFORM], NULL));
    const int nc = job->fields[LF_JOB_TRANSFORM]->params.nc;
    if (nc != job->info.nc)
        return LF_REFUSE(context, "%s: the transformation has nc %d, and the links nc %d", path, nc,
                         job->info.nc);
    return LF_OK;
}

static lf_status make_transform(lf_job *job)
{
    const lf_field *given = job->params.transform;
    lf_field **g = &job->fields[LF_JOB_TRANSFORM];
    const lf_field_params native = {
        .size = sizeof native, .kind = LF_MATRICES, .nc = given ? given->params.nc : job->info.nc};
    if (given && given->owned.context != job->owned.context)
        return LF_REFUSE(job->owned.context, "the transformation belongs to another context");
    if (given) {
        LF_TRY(lf_field_expect(given, LF_MATRICES, "the transformation"));
        LF_TRY(lf_job_pass_on(job, lf_options_set_default(job->options, "transform", "(a field in memory)")));
        return lf_field_clone(given, &native, g);
    }
    if (lf_options_given(job->options, "transform"))
        return read_transform(job, lf_options_text(job->options, "transform", 0));
    const bool is_wanted = job->params.keeps_transform || lf_options_given(job->options, "save-transform");
    return is_wanted ? lf_field_create(job->fields[LF_JOB_LINKS]->lattice, &native, g) : LF_OK;
}

/* Chooses the defaults that depend on the links and on each other, and puts them on record. */
static lf_status choose_defaults(gaugefix_job *g)
{
    lf_job *job = &g->job;
    lf_gaugefix_params *p = &g->params;
    const lf_gaugefix_params given = read_options(job);
    LF_TRY(lf_gaugefix_params_complete(p, &given, job->fields[LF_JOB_LINKS], job->fields[LF_JOB_TRANSFORM]));
    LF_TRY(lf_job_note_default(job, "method", p->method));
    if (p->theta != 0)
        LF_TRY(lf_job_note_default(job, "theta", p->theta));
    if (!p->counts_sweeps && !given.max_sweeps)
        LF_TRY(lf_job_note_default(job, "max-sweeps", (double)p->max_sweeps));
    if (p->method == LF_FOURIER) {
        /* Or lf_links_fix_gauge() would warn that it has no use for one. */
        p->first_parity = LF_PARITY_DEFAULT;
        return LF_OK;
    }
    LF_TRY(lf_job_note_default(job, "boost", p->boost));
    LF_TRY(lf_job_note_default(job, "first-parity", p->first_parity - LF_EVEN));
    return lf_job_note_default(job, "form", p->form);
}

static lf_status prepare(lf_job *job)
{
    warn_of_unused_tolerances(job);
    LF_TRY(lf_job_load_links(job));
    LF_TRY(check_outputs(job));
    LF_TRY(lf_job_reunitarise(job));
    if (LF_DOUBLE + lf_options_integer(job->options, "precision") == LF_SINGLE)
        LF_TRY(round_to_single(job));
    LF_TRY(make_transform(job));
    return choose_defaults((gaugefix_job *)job);
}

static lf_status attach_record(lf_job *job)
{
    LF_TRY(lf_job_make_record(job));
    LF_TRY(lf_field_record_job(job->fields[LF_JOB_LINKS], "GAUGEFIX", &job->record));
    lf_field *transform = job->fields[LF_JOB_TRANSFORM];
    return transform ? lf_field_record_job(transform, "GAUGEFIX", &job->record) : LF_OK;
}

static lf_status run(lf_job *job)
{
    gaugefix_job *g = (gaugefix_job *)job;
    const lf_options *o = job->options;
    lf_field *links = job->fields[LF_JOB_LINKS];
    g->report.size = sizeof g->report;
    if (job->owned.context->rehearsal && g->params.max_sweeps > REHEARSED_SWEEPS)
        g->params.max_sweeps = REHEARSED_SWEEPS;
    const lf_status status = lf_links_fix_gauge(links, &g->params, job->fields[LF_JOB_TRANSFORM], &g->report);
    if (status && status != LF_ERR_CONVERGENCE)
        return lf_job_blame_input(job, lf_options_text(o, "transform", 0), status);
    const lf_error reason = job->owned.context->error;
    LF_TRY(lf_links_plaquette(links, &job->info.plaquette, NULL, NULL));
    if (job->info.nc == 3)
        LF_TRY(lf_job_note_default(job, "reconstruct", g->report.reconstruct ? g->report.reconstruct : 18));
    if (status)
        return lf_job_fall_short(job, &reason,
                                 lf_options_given(o, "output") || lf_options_given(o, "save-transform"));
    return attach_record(job);
}

/* The transformation is written first, as the links may replace the input that it was made from. */
static lf_status save(lf_job *job)
{
    const char *path = lf_options_text(job->options, "save-transform", 0);
    if (path)
        LF_TRY(lf_transform_write(job->fields[LF_JOB_TRANSFORM], path));
    return lf_job_write_links(job);
}

static const lf_option *const tables[] = {own_options, lf_writing_options, lf_reading_options, NULL};

const lf_job_kind lf_gaugefix_job = {"gaugefix", tables, sizeof(gaugefix_job), prepare, run, save, NULL};

const lf_gaugefix_report *lf_job_gaugefix_report(const lf_job *job)
{
    const bool has_one = job && job->kind == &lf_gaugefix_job && job->info.has_results;
    return has_one ? &((const gaugefix_job *)job)->report : NULL;
}
