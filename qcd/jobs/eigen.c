/* The job "eigen": one end of the spectrum of a quark action's Hermitian operator, or of the Laplacian. */
#include "qcd/dirac/quark_options.h"
#include "qcd/jobs/gauge_files.h"
#include "qcd/solver/deflation.h"

#include <latforge/covariant.h>
#include <latforge/links.h>

typedef struct {
    lf_job job;
    lf_quark_params quark;
    /* Whichever of these the action needs, while the job runs. */
    lf_quark *dirac;
    lf_linop *factor, *A;
} eigen_job;

/* In the order of lf_fermion, and then one more. */
static const char *const actions[] = {LF_FERMION_NAMES, "laplace", NULL};
enum { LAPLACE = LF_COUNT(actions) - 2 };

static const char *const parities[] = {"even", "odd", NULL};
static const char *const precisions[] = {"auto", "double", "single", "half", NULL};

static const lf_option action_option[] = {
    {"action", LF_OPTION_CHOICE,
     .help = "-D D on one parity if staggered, M^+ M in the Wilson family, S^+ S on one parity for domain "
             "walls, or the spatial Laplacian of each "
             "time slice",
     .choices = actions, .is_required = true},
    {"mass", LF_OPTION_REAL, "M", "of domain-wall quarks", LF_POSITIVE, .actions = LF_MOBIUS_ACTIONS,
     .is_required = true},
    {0},
};

static const lf_option own_options[] = {
    {"count", LF_OPTION_INTEGER, "N", "the eigenvectors to find", .least = 1, .most = INT32_MAX,
     .is_required = true},
    {"tol", LF_OPTION_REAL, "T", "on |Av - lambda v|; 1e-6 is enough for deflation", "1e-10", LF_POSITIVE},
    {"highest", LF_OPTION_SWITCH, .help = "the top of the spectrum, rather than the bottom"},
    {"parity", LF_OPTION_CHOICE, .help = "the sites of staggered and domain-wall eigenvectors", "even",
     parities, .actions = LF_STAGGERED_ACTIONS | LF_MOBIUS_ACTIONS},
    {"precision", LF_OPTION_CHOICE, .help = "of the vectors; auto is the least that can hold the tolerance",
     "auto", precisions},
    {"output", LF_OPTION_PATH, "FILE", "write the eigenvectors there", .is_incidental = true, .letter = 'o'},
    {0},
};

static lf_status prepare(lf_job *job)
{
    eigen_job *e = (eigen_job *)job;
    lf_context *context = job->owned.context;
    const char *path = lf_options_text(job->options, "output", 0);
    const double start = lf_context_working_seconds(context);
    e->quark.size = sizeof e->quark;
    LF_TRY(lf_job_pass_on(job, lf_options_quark_params(job->options, &e->quark)));
    job->info.ns = (int)e->quark.action == LAPLACE ? 1 : lf_fermion_spins(e->quark.action);
    LF_TRY(lf_job_load_links(job));
    LF_TRY(path ? lf_eigenvectors_check_write(context, path) : LF_OK);
    LF_TRY(lf_job_reunitarise(job));
    LF_TRY(lf_links_plaquette(job->fields[LF_JOB_LINKS], &job->info.plaquette, NULL, NULL));
    job->info.reading_seconds = lf_context_working_seconds(context) - start;
    return lf_job_make_record(job);
}

/* A quark's operator has its own links, so the job's go before the vectors take their memory. */
static lf_status make_operator(eigen_job *e)
{
    lf_job *job = &e->job;
    if ((int)e->quark.action == LAPLACE)
        return lf_linop_laplace(job->fields[LF_JOB_LINKS], &e->A);
    LF_TRY(lf_job_blame_input(job, NULL, lf_quark_create(job->fields[LF_JOB_LINKS], &e->quark, &e->dirac)));
    lf_field_destroy(job->fields[LF_JOB_LINKS]);
    job->fields[LF_JOB_LINKS] = NULL;
    const lf_parity parity = lf_options_integer(job->options, "parity") ? LF_ODD : LF_EVEN;
    if (job->info.ns == 1)
        return lf_quark_linop(e->dirac, parity, LF_SYMMETRIC, &e->A);
    LF_TRY(lf_quark_linop(e->dirac, e->quark.action == LF_FERMION_MOBIUS ? parity : LF_BOTH, LF_SYMMETRIC,
                          &e->factor));
    return lf_linop_normal(e->factor, &e->A);
}

static lf_status run(lf_job *job)
{
    eigen_job *e = (eigen_job *)job;
    lf_context *context = job->owned.context;
    const lf_options *o = job->options;
    const lf_eigen_params params = {.size = sizeof params,
                                    .count = (int)lf_options_integer(o, "count"),
                                    .tolerance = lf_options_real(o, "tol"),
                                    .precision = (lf_precision)lf_options_integer(o, "precision"),
                                    .highest = lf_options_given(o, "highest"),
                                    .progress = job->params.eigen_progress,
                                    .progress_data = job->params.progress_data};
    const double start = lf_context_working_seconds(context);
    lf_status status = make_operator(e);
    job->info.link_seconds = lf_context_working_seconds(context) - start;
    if (!status)
        status = lf_eigenvectors_find(e->A, &params, &job->eigenvectors);
    const lf_error reason = context->error;
    lf_linop_destroy(e->A);
    lf_linop_destroy(e->factor);
    lf_quark_destroy(e->dirac);
    return status == LF_ERR_CONVERGENCE ? lf_job_fall_short(job, &reason, lf_options_given(o, "output"))
                                        : status;
}

static lf_status save(lf_job *job)
{
    const char *path = lf_options_text(job->options, "output", 0);
    return path ? lf_eigenvectors_write(job->eigenvectors, path, lf_text_string(&job->record)) : LF_OK;
}

static const lf_option *const tables[] = {action_option, lf_action_options + LF_FIRST_OPERATOR_OPTION,
                                          own_options, lf_reading_options, NULL};

const lf_job_kind lf_eigen_job = {"eigen", tables, sizeof(eigen_job), prepare, run, save, NULL};
