/* The job "generate": a quenched configuration of the Wilson action. */
#include "qcd/io/job_record.h"
#include "qcd/jobs/gauge_files.h"

#include <limits.h>

typedef struct {
    lf_job job;
    lf_generate_params params;
    lf_generate_report report;
} generate_job;

/* In the order of lf_start. */
static const char *const starts[] = {"cold", "hot", NULL};

static const lf_option own_options[] = {
    {"output", LF_OPTION_PATH, "OUT", "write the links there", .is_incidental = true, .is_operand = true},
    {"dims", LF_OPTION_EXTENTS, "X,Y,Z,T", "the extents of the lattice", .is_required = true},
    {"beta", LF_OPTION_REAL, "B", "2 Nc / g^2", .most = 1e6, .expected = "0 to 1e6", .is_required = true},
    {"nc", LF_OPTION_INTEGER, "N", "the number of colours", "3", .least = 2, .most = INT_MAX},
    {"sweeps", LF_OPTION_INTEGER, "N", "each with overrelaxation and then one heatbath", "100",
     .most = INT_MAX},
    {"thermalise", LF_OPTION_INTEGER, "N",
     "the first sweeps, left out of the mean; by default half, up to 200", .most = INT_MAX},
    {"overrelax", LF_OPTION_INTEGER, "N", "passes in a sweep", "4", .most = INT_MAX},
    {"start", LF_OPTION_CHOICE, .help = "unit links or random ones", "cold", starts},
    {"seed", LF_OPTION_SEED, "S", .help = "of the random numbers", "1"},
    {0},
};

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
        .progress_data = g->job.params.progress_data};
    if (p->thermalise > p->sweeps)
        return LF_REFUSE(
            g->job.owned.context, "%s is %d; expected no more than the %d of %s, which includes them",
            lf_options_label(o, "thermalise"), p->thermalise, p->sweeps, lf_options_label(o, "sweeps"));
    return LF_OK;
}

static lf_status prepare(lf_job *job)
{
    lf_context *context = job->owned.context;
    if (job->params.input || job->params.links)
        return LF_REFUSE(context, "generate takes no gauge file and no links");
    LF_TRY(read_options((generate_job *)job));
    int dims[4] = {0};
    lf_options_coordinates(job->options, "dims", 0, dims);
    lf_lattice *lattice;
    LF_TRY(lf_lattice_get(context, dims, &lattice));
    job->info.lattice = lattice;
    job->info.nc = (int)lf_options_integer(job->options, "nc");
    const lf_field_params links = {
        .size = sizeof links, .kind = LF_LINKS, .nc = job->info.nc, .contents = LF_UNINITIALISED};
    LF_TRY(lf_field_create(lattice, &links, &job->fields[LF_JOB_LINKS]));
    return lf_job_check_output(job);
}

static lf_status run(lf_job *job)
{
    generate_job *g = (generate_job *)job;
    g->report.size = sizeof g->report;
    if (job->owned.context->rehearsal && g->params.sweeps)
        g->params.sweeps = g->params.thermalise = 1;
    LF_TRY(lf_links_generate(job->fields[LF_JOB_LINKS], &g->params, &g->report));
    job->info.plaquette = g->report.plaquette;
    LF_TRY(lf_job_note_default(job, "thermalise", g->report.sweeps - g->report.measured_sweeps));
    LF_TRY(lf_job_make_record(job));
    return lf_field_record_job(job->fields[LF_JOB_LINKS], "GENERATE", &job->record);
}

static const lf_option *const tables[] = {own_options, lf_writing_options, NULL};

const lf_job_kind lf_generate_job = {"generate",         tables, sizeof(generate_job), prepare, run,
                                     lf_job_write_links, NULL};

const lf_generate_report *lf_job_generate_report(const lf_job *job)
{
    const bool has_one = job && job->kind == &lf_generate_job && job->info.has_results;
    return has_one ? &((const generate_job *)job)->report : NULL;
}
