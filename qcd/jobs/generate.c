/* The job "generate": quenched configurations of the Wilson action. */
#include "qcd/gauge/generate.h"
#include "qcd/io/job_record.h"
#include "qcd/jobs/chain.h"
#include "qcd/jobs/gauge_files.h"
#include "runtime/field/field.h"

#include <limits.h>
#include <stdlib.h>

typedef struct {
    lf_job job;
    lf_generate_params params;
    lf_generate_report report;
    lf_chain start; /* where the chain stood before this job */
    bool is_exact;  /* the links are that chain's, to the last bit */
    char **files;
    int file_count;
} generate_job;

/* In the order of lf_start, where a file comes next. */
static const char *const starts[] = {"cold", "hot", NULL};

static const lf_option own_options[] = {
    {"output", LF_OPTION_PATH, "OUT", "write the links there", .is_incidental = true, .is_operand = true},
    {"dims", LF_OPTION_EXTENTS, "X,Y,Z,T",
     .help = "the extents of the lattice; required without a file to start from"},
    {"beta", LF_OPTION_REAL, "B", "2 Nc / g^2; required unless a chain goes on", .most = 1e6,
     .expected = "0 to 1e6"},
    {"nc", LF_OPTION_INTEGER, "N", "the number of colours", "3", .least = 2, .most = INT_MAX},
    {"sweeps", LF_OPTION_INTEGER, "N", "each with overrelaxation and then one heatbath", "100",
     .most = INT_MAX},
    {"thermalise", LF_OPTION_INTEGER, "N",
     "the first sweeps, left out of the mean; by default half, up to 200. If given, they are not saved",
     .most = INT_MAX},
    {"overrelax", LF_OPTION_INTEGER, "N", "passes in a sweep", "4", .most = INT_MAX},
    {"start", LF_OPTION_PATH, "cold|hot|FILE",
     "unit links, random ones, or a file, whose chain goes on with its beta, seed and overrelaxation", "cold",
     starts, .expected = "cold, hot or the path of a file"},
    {"seed", LF_OPTION_SEED, "S", .help = "of the random numbers", "1"},
    {"save-every", LF_OPTION_INTEGER, "N", "also write every N-th sweep's links, as OUT.000100 and so on",
     .least = 1, .most = INT_MAX, .needs = "output", .is_incidental = true},
    {0},
};

static lf_status need(const lf_job *job, const char *name)
{
    return lf_options_given(job->options, name)
               ? LF_OK
               : LF_REFUSE(job->owned.context, "generate needs %s %s", lf_options_label(job->options, name),
                           lf_options_form(job->options, name));
}

static lf_status make_links(lf_job *job)
{
    LF_TRY(need(job, "dims"));
    LF_TRY(need(job, "beta"));
    return lf_job_create_links(job);
}

static lf_status resume_chain(generate_job *g)
{
    LF_TRY(lf_job_note_default(&g->job, "beta", g->start.beta));
    LF_TRY(lf_job_note_default(&g->job, "overrelax", g->start.overrelax));
    return lf_chain_resume(&g->job, g->start.seed, &g->is_exact);
}

static lf_status begin_chain(generate_job *g)
{
    lf_job *job = &g->job;
    if (!job->owned.context->rehearsal)
        LF_TRY(need(job, "beta"));
    lf_context_warn(job->owned.context,
                    "the start has no record of a chain, so a new one begins from its links");
    LF_TRY(lf_job_reunitarise(job));
    return lf_chain_choose_first(job->fields[LF_JOB_LINKS], &g->start.first);
}

/* The start is the job's input only while it is read, as the record names it among the options. */
static lf_status read_start(generate_job *g)
{
    lf_job *job = &g->job;
    const lf_options *o = job->options;
    const char *path = job->params.input = lf_options_text(o, "start", 0);
    LF_TRY(lf_job_load_links(job));
    if (lf_options_given(o, "nc") && (int)lf_options_integer(o, "nc") != job->info.nc)
        return LF_REFUSE(job->owned.context, "%s has nc %d, but %s is %s", path, job->info.nc,
                         lf_options_label(o, "nc"), lf_options_text(o, "nc", 0));
    LF_TRY(lf_job_note_default(job, "nc", job->info.nc));
    bool is_resumed = false;
    if (!job->owned.context->rehearsal)
        LF_TRY(lf_chain_find(job->fields[LF_JOB_LINKS], path, &g->start, &is_resumed));
    LF_TRY(is_resumed ? resume_chain(g) : begin_chain(g));
    /* The start's date, its label and the rest do not describe the links to come. */
    lf_field_set_origin(job->fields[LF_JOB_LINKS], NULL);
    job->params.input = NULL;
    return LF_OK;
}

static lf_status read_options(generate_job *g)
{
    const lf_options *o = g->job.options;
    lf_generate_params *p = &g->params;
    *p = (lf_generate_params){
        .size = sizeof *p,
        .beta = lf_options_real(o, "beta"),
        .seed = lf_options_integer(o, "seed"),
        .sweeps = (int)lf_options_integer(o, "sweeps"),
        .thermalise = lf_options_given(o, "thermalise") ? (int)lf_options_integer(o, "thermalise") : -1,
        .overrelax = (int)lf_options_integer(o, "overrelax"),
        .start = (lf_start)lf_options_integer(o, "start"),
        .progress = g->job.params.progress,
        .progress_data = g->job.params.progress_data,
        .first_sweep = g->start.first + g->start.sweeps};
    if (p->thermalise > p->sweeps)
        return LF_REFUSE(
            g->job.owned.context, "%s is %d; expected no more than the %d of %s, which includes them",
            lf_options_label(o, "thermalise"), p->thermalise, p->sweeps, lf_options_label(o, "sweeps"));
    return LF_OK;
}

static bool is_chain(const generate_job *g)
{
    return g->params.start == LF_START_GIVEN || lf_options_given(g->job.options, "save-every");
}

/* The sweeps of a "thermalise" that was given have none. */
static lf_chain_files numbered_files(const generate_job *g)
{
    const lf_options *o = g->job.options;
    return (lf_chain_files){lf_options_text(o, "output", 0), (int64_t)lf_options_integer(o, "save-every"),
                            g->start.sweeps + (lf_options_given(o, "thermalise") ? g->params.thermalise : 0),
                            g->start.sweeps + g->params.sweeps};
}

static bool has_rule_of(const lf_generate_params *p, const lf_chain *chain)
{
    return p->seed == chain->seed && p->beta == chain->beta && p->overrelax == chain->overrelax;
}

/* Whether the file is one that this job made in an earlier run from its cold or hot start. Collective. */
static bool is_of_same_job(const void *data, const char *name)
{
    const generate_job *g = data;
    const lf_field *own = g->job.fields[LF_JOB_LINKS];
    lf_field *links;
    lf_chain chain;
    bool is_found;
    if (lf_gauge_read(own->owned.context, name, NULL, &links, NULL))
        return false;
    const bool is_same = !lf_chain_find(links, name, &chain, &is_found) && is_found && !chain.first &&
                         has_rule_of(&g->params, &chain) && links->lattice == own->lattice &&
                         links->params.nc == own->params.nc;
    lf_field_destroy(links);
    return is_same;
}

static lf_status protect_other_chain(generate_job *g)
{
    if ((g->is_exact && has_rule_of(&g->params, &g->start)) || g->job.owned.context->rehearsal)
        return LF_OK;
    return lf_chain_protect_files(&g->job, numbered_files(g),
                                  g->params.start == LF_START_GIVEN ? NULL : is_of_same_job, g);
}

static lf_status prepare(lf_job *job)
{
    generate_job *g = (generate_job *)job;
    const lf_options *o = job->options;
    if (job->params.input || job->params.links)
        return LF_REFUSE(job->owned.context, "generate takes no gauge file and no links, but see %s",
                         lf_options_label(o, "start"));
    LF_TRY(lf_options_integer(o, "start") == LF_START_GIVEN ? read_start(g) : make_links(job));
    LF_TRY(read_options(g));
    LF_TRY(protect_other_chain(g));
    if (is_chain(g) && lf_options_integer(o, "format") != LF_FORMAT_MILC)
        LF_TRY(lf_job_note_default(job, "file-precision", LF_DOUBLE));
    return lf_job_check_output(job);
}

static lf_status attach_records(generate_job *g, int sweeps)
{
    const lf_generate_params *p = &g->params;
    lf_field *links = g->job.fields[LF_JOB_LINKS];
    LF_TRY(lf_field_record_job(links, "GENERATE", &g->job.record));
    return lf_chain_attach(
        links, &(lf_chain){g->start.sweeps + sweeps, g->start.first, p->seed, p->beta, p->overrelax});
}

static lf_status save_if_due(int sweeps, void *data)
{
    generate_job *g = data;
    const lf_chain_files due = numbered_files(g);
    const int64_t count = g->start.sweeps + sweeps;
    if (!due.every || count % due.every || count <= due.after)
        return LF_OK;
    char **files = realloc(g->files, ((size_t)g->file_count + 1) * sizeof *files);
    g->files = files ? files : g->files;
    char *name = files ? lf_chain_file_name(due.stem, count) : NULL;
    if (!name)
        return LF_NO_MEMORY(&g->job.owned.context->error);
    files[g->file_count++] = name;
    LF_TRY(attach_records(g, sweeps));
    return lf_job_write_links_to(&g->job, name);
}

static lf_status run(lf_job *job)
{
    generate_job *g = (generate_job *)job;
    lf_generate_params *p = &g->params;
    g->report.size = sizeof g->report;
    if (p->thermalise < 0)
        p->thermalise = g->start.sweeps && p->beta == g->start.beta ? 0 : lf_usual_thermalising(p->sweeps);
    LF_TRY(lf_job_note_default(job, "thermalise", p->thermalise));
    LF_TRY(lf_job_make_record(job));
    if (job->owned.context->rehearsal && p->sweeps)
        p->sweeps = p->thermalise = 1;
    LF_TRY(lf_run_chain(job->fields[LF_JOB_LINKS], p, &g->report, save_if_due, g));
    job->info.plaquette = g->report.plaquette;
    return attach_records(g, g->report.sweeps);
}

static void finish(lf_job *job)
{
    generate_job *g = (generate_job *)job;
    for (int i = 0; i < g->file_count; i++)
        free(g->files[i]);
    free(g->files);
}

static const lf_option *const tables[] = {own_options, lf_writing_options, NULL};

const lf_job_kind lf_generate_job = {"generate",         tables, sizeof(generate_job), prepare, run,
                                     lf_job_write_links, finish};

const char *lf_job_generated_file(const lf_job *job, int index)
{
    if (!job || job->kind != &lf_generate_job || index < 0)
        return NULL;
    const generate_job *g = (const generate_job *)job;
    if (!lf_options_given(job->options, "save-every"))
        return lf_options_text(job->options, "output", index);
    return index < g->file_count ? g->files[index] : NULL;
}

const lf_generate_report *lf_job_generate_report(const lf_job *job)
{
    const bool has_one = job && job->kind == &lf_generate_job && job->info.has_results;
    return has_one ? &((const generate_job *)job)->report : NULL;
}
