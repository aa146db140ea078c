/* The job "solve": build the operator, solve for all masses and sources together, and measure the pion. */
#include "qcd/dirac/quark_options.h"
#include "qcd/jobs/deflation.h"
#include "qcd/jobs/gauge_files.h"
#include "qcd/jobs/sources.h"
#include "qcd/jobs/spanning.h"
#include "qcd/multigrid/choice.h"

#include <latforge/links.h>
#include <latforge/propagator.h>
#include <stdlib.h>

typedef struct {
    lf_job job;
    lf_quark_params quark;
    lf_source_params source;
    lf_solve_params solver;
    lf_multigrid_choice multigrid;
    int masses; /* or a doublet's propagators. The Wilson family's mass is its kappa */
    int probe_count, (*probe_sites)[4];
    /* These have an entry, or a block of them, for each mass. */
    lf_solve_result *results;
    lf_solve_report *reports;
    double *correlators, *effective_masses;
    lf_complex *probes;
    lf_wall_measures walls; /* the residual masses follow its midpoint correlator */
} solve_job;

static const char *const flavours[] = {"up to up", "up to down", "down to up", "down to down"};
static const char *const orders[] = {"colour-fastest", "spin-fastest", NULL};

static const lf_option output_options[] = {
    {"probe", LF_OPTION_SITE, "X,Y,Z,T", "also give the solution for source spin and colour 0 here",
     .repeats = true, .is_incidental = true},
    {"save", LF_OPTION_PATH, "FILE", "write the sources and solutions there, in USQCD's SciDAC layout",
     .is_incidental = true},
    {"file-precision", LF_OPTION_CHOICE, .help = "of that file", "double", lf_file_precisions,
     .needs = "save", .is_incidental = true},
    {"file-order", LF_OPTION_CHOICE,
     .help = "of the saved solutions: the first for Chroma, the second for MILC", "colour-fastest", orders,
     .needs = "save", .is_incidental = true},
    {0},
};

static lf_status read_options(solve_job *s)
{
    lf_job *job = &s->job;
    s->quark.size = sizeof s->quark;
    s->source.size = sizeof s->source;
    s->solver.size = sizeof s->solver;
    LF_TRY(lf_job_pass_on(job, lf_options_quark_params(job->options, &s->quark)));
    LF_TRY(lf_job_pass_on(job, lf_options_source_params(job->options, &s->source)));
    LF_TRY(lf_job_pass_on(job, lf_options_solve_params(job->options, &s->solver)));
    s->multigrid = (lf_multigrid_choice){.params.size = sizeof s->multigrid.params,
                                         .has_given_way = &job->has_given_way};
    LF_TRY(lf_job_pass_on(job, lf_options_multigrid_params(job->options, &s->multigrid.params)));
    if (s->quark.epsilon != 0 &&
        (s->solver.method == LF_MULTIGRID || lf_options_given(job->options, "blocks") ||
         lf_options_given(job->options, "vectors")))
        return LF_REFUSE(job->owned.context, "multigrid is for one flavour, so it cannot go with %s",
                         lf_options_label(job->options, "epsilon"));
    s->solver.progress = job->params.progress;
    s->solver.progress_data = job->params.progress_data;
    s->masses = s->solver.mass_count    ? s->solver.mass_count
                : s->quark.epsilon != 0 ? LF_DOUBLET_PROPAGATORS
                                        : 1;
    job->info.ns = s->source.ns;
    s->probe_count = lf_options_given(job->options, "probe");
    return LF_OK;
}

static int source_count(const solve_job *s)
{
    return s->job.info.ns * s->job.info.nc;
}

/* calloc() may give NULL for no items, so the probes have one to spare. */
static lf_status allocate_results(solve_job *s)
{
    const size_t masses = (size_t)s->masses, nt = (size_t)lf_lattice_dims(s->job.info.lattice)[3];
    s->probe_sites = calloc((size_t)s->probe_count + 1, sizeof *s->probe_sites);
    s->probes = calloc(masses * (size_t)s->probe_count * (size_t)source_count(s) + 1, sizeof *s->probes);
    s->results = calloc(masses, sizeof *s->results);
    s->reports = calloc(masses, sizeof *s->reports);
    s->correlators = calloc(masses * nt, sizeof *s->correlators);
    s->effective_masses = calloc(masses * nt, sizeof *s->effective_masses);
    s->walls.midpoint = calloc(2 * nt, sizeof *s->walls.midpoint);
    if (!s->probe_sites || !s->walls.midpoint || !s->probes || !s->results || !s->reports ||
        !s->correlators || !s->effective_masses)
        return LF_NO_MEMORY(&s->job.owned.context->error);
    s->reports->size = sizeof *s->reports;
    return LF_OK;
}

/* Reads the position in an option, and refuses one that is not on the lattice. */
static lf_status read_site(const lf_job *job, const char *name, int index, int site[4])
{
    const int *dims = lf_lattice_dims(job->info.lattice);
    lf_options_coordinates(job->options, name, index, site);
    for (int mu = 0; mu < 4; mu++)
        if (site[mu] >= dims[mu])
            return LF_REFUSE(job->owned.context,
                             "%s %s: %c is %d, outside the %dx%dx%dx%d lattice, where %c runs from 0 to %d",
                             lf_options_label(job->options, name), lf_options_text(job->options, name, index),
                             "xyzt"[mu], site[mu], dims[0], dims[1], dims[2], dims[3], "xyzt"[mu],
                             dims[mu] - 1);
    return LF_OK;
}

static lf_write_params write_params(const lf_options *options)
{
    return (lf_write_params){
        .size = sizeof(lf_write_params),
        .format = LF_FORMAT_SCIDAC,
        .precision = (lf_precision)lf_options_integer(options, "file-precision"),
        .order = (lf_propagator_order)(LF_COLOUR_FASTEST + lf_options_integer(options, "file-order"))};
}

static lf_status check_saving(const solve_job *s)
{
    const lf_job *job = &s->job;
    const char *path = lf_options_text(job->options, "save", 0);
    const lf_write_params params = write_params(job->options);
    if (!path)
        return LF_OK;
    return lf_propagator_check_write(job->owned.context, path, job->info.nc, job->info.ns, source_count(s),
                                     (int64_t)source_count(s) * s->masses, &params);
}

static lf_status prepare(lf_job *job)
{
    solve_job *s = (solve_job *)job;
    const double start = lf_context_working_seconds(job->owned.context);
    LF_TRY(read_options(s));
    LF_TRY(lf_job_load_links(job));
    LF_TRY(allocate_results(s));
    LF_TRY(read_site(job, "source", 0, s->source.position));
    for (int i = 0; i < s->probe_count; i++)
        LF_TRY(read_site(job, "probe", i, s->probe_sites[i]));
    LF_TRY(lf_job_prepare_sources(job, &s->source));
    LF_TRY(lf_job_prepare_deflation(job));
    LF_TRY(check_saving(s));
    LF_TRY(lf_job_reunitarise(job));
    LF_TRY(lf_links_have_open_time(job->fields[LF_JOB_LINKS], &job->info.has_open_time));
    LF_TRY(lf_links_plaquette(job->fields[LF_JOB_LINKS], &job->info.plaquette, NULL, NULL));
    job->info.reading_seconds = lf_context_working_seconds(job->owned.context) - start;
    return lf_job_make_record(job);
}

/* The slice from which correlators count time. */
static int first_slice(const solve_job *s)
{
    return s->job.info.has_open_time ? 0 : s->source.position[3];
}

/* The links go before the solver takes its memory. */
static lf_status solve(solve_job *s, lf_quark *quark)
{
    lf_field **fields = s->job.fields;
    LF_TRY(lf_job_make_sources(&s->job, &s->source, &s->quark));
    lf_field_destroy(fields[LF_JOB_LINKS]);
    fields[LF_JOB_LINKS] = NULL;
    if (s->quark.epsilon != 0)
        return lf_job_solve_doublet(&s->job, quark, &s->solver, s->reports);
    if (s->source.ns == 4 && !lf_quark_mobius(quark))
        return lf_solve_choosing(quark, &s->solver, &s->multigrid, &fields[LF_JOB_SOLUTIONS],
                                 fields[LF_JOB_SOURCES], s->reports);
    LF_TRY(lf_job_deflate(&s->job, quark, &s->solver));
    s->walls.first_slice = first_slice(s);
    if (lf_quark_mobius(quark))
        return lf_job_solve_domain_wall(&s->job, lf_quark_mobius(quark), &s->solver, s->reports, &s->walls);
    LF_TRY(lf_quark_solve(quark, &s->solver, &fields[LF_JOB_SOLUTIONS], fields[LF_JOB_SOURCES], s->reports));
    return lf_job_suggest_deflation(&s->job, quark, &s->solver, s->reports);
}

static lf_status measure(solve_job *s, int index)
{
    const lf_field *x = s->job.fields[LF_JOB_SOLUTIONS];
    const int nt = lf_lattice_dims(s->job.info.lattice)[3], source_time = s->source.position[3];
    const bool is_open = s->job.info.has_open_time;
    double *correlator = s->correlators + (size_t)index * nt,
           *effective_mass = s->effective_masses + (size_t)index * nt;
    lf_complex *probes = s->probes + (size_t)index * s->probe_count * source_count(s);
    LF_TRY(lf_propagator_correlator(x, index, first_slice(s), correlator));
    LF_TRY(lf_propagator_probe(x, index, *s->probe_sites, s->probe_count, probes));
    for (int t = 0; t < nt; t++)
        effective_mass[t] = is_open ? lf_correlator_log_mass(correlator, t, nt, source_time)
                                    : lf_correlator_effective_mass(correlator, t, nt);
    const bool is_domain_wall = s->quark.action == LF_FERMION_MOBIUS;
    for (int t = 0; is_domain_wall && t < nt; t++)
        s->walls.midpoint[nt + t] = s->walls.midpoint[t] / correlator[t];
    const lf_multigrid_info *multigrid = s->multigrid.setup.level_count ? &s->multigrid.setup : NULL;
    s->results[index] = (lf_solve_result){
        .mass = s->solver.masses ? s->solver.masses[index]
                : is_domain_wall ? s->quark.mass
                                 : s->quark.kappa,
        .report = &s->reports[index],
        .correlator = correlator,
        .effective_mass = effective_mass,
        .probes = probes,
        .setup_seconds = s->job.eigenvectors ? lf_eigenvectors_describe(s->job.eigenvectors)->seconds
                                             : s->multigrid.setup.seconds,
        .multigrid = multigrid,
        .midpoint = is_domain_wall ? s->walls.midpoint : NULL,
        .residual_mass = is_domain_wall ? s->walls.midpoint + nt : NULL,
        .condensate = s->walls.condensate,
        .flavours = s->quark.epsilon != 0 ? flavours[index] : NULL};
    return LF_OK;
}

/* A solve that falls short is still measured. */
static lf_status run(lf_job *job)
{
    solve_job *s = (solve_job *)job;
    lf_context *context = job->owned.context;
    const double start = lf_context_working_seconds(context);
    lf_quark *quark;
    LF_TRY(lf_job_blame_input(job, NULL, lf_smear_operator_links(job->fields[LF_JOB_LINKS], job->options)));
    LF_TRY(lf_job_blame_input(job, NULL, lf_quark_create(job->fields[LF_JOB_LINKS], &s->quark, &quark)));
    job->info.link_seconds = lf_context_working_seconds(context) - start;
    const lf_status status = solve(s, quark);
    const lf_error reason = context->error;
    lf_quark_destroy(quark);
    if (status && status != LF_ERR_CONVERGENCE)
        return status;
    job->info.link_seconds += s->reports->link_seconds;
    for (int i = 0; i < s->masses; i++)
        LF_TRY(measure(s, i));
    return status ? lf_job_fall_short(job, &reason, lf_options_given(job->options, "save")) : LF_OK;
}

static lf_status save(lf_job *job)
{
    const char *path = lf_options_text(job->options, "save", 0);
    const lf_write_params params = write_params(job->options);
    if (!path)
        return LF_OK;
    return lf_propagator_write(job->fields[LF_JOB_SOLUTIONS], job->fields[LF_JOB_SOURCES], path,
                               lf_text_string(&job->record), &params);
}

static void finish(lf_job *job)
{
    solve_job *s = (solve_job *)job;
    free(s->probe_sites);
    free(s->probes);
    free(s->results);
    free(s->reports);
    free(s->correlators);
    free(s->effective_masses);
    free(s->walls.midpoint);
}

static const lf_option *const tables[] = {
    lf_action_options,    lf_source_options, lf_solver_options,  lf_multigrid_options,
    lf_deflation_options, output_options,    lf_reading_options, NULL};

const lf_job_kind lf_solve_job = {"solve", tables, sizeof(solve_job), prepare, run, save, finish};

const lf_solve_result *lf_job_solve_result(const lf_job *job, int index)
{
    if (!job || job->kind != &lf_solve_job || !job->info.has_results)
        return NULL;
    const solve_job *s = (const solve_job *)job;
    return index >= 0 && index < s->masses ? &s->results[index] : NULL;
}
