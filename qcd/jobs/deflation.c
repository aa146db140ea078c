#include "qcd/jobs/deflation.h"

#include "qcd/dirac/quark_options.h"
#include "qcd/eigen/survey.h"
#include "qcd/solver/deflation.h"

#include <inttypes.h>
#include <math.h>

/* A solve of fewer iterations is not worth a survey of the spectrum. */
enum { LONG_SOLVE = 400, SUGGESTED_COUNT = 256 };

const lf_option lf_deflation_options[] = {
    {"deflate", LF_OPTION_INTEGER, "N", "first find the N lowest eigenvectors, which speeds up light quarks",
     .least = 1, .most = LF_MOST_EIGENVECTORS, .actions = LF_STAGGERED_ACTIONS | LF_MOBIUS_ACTIONS},
    {"deflate-tol", LF_OPTION_REAL, "T", "on |Av - lambda v| of the eigenvectors that deflate", "1e-6",
     LF_POSITIVE, .needs = "deflate", .actions = LF_STAGGERED_ACTIONS | LF_MOBIUS_ACTIONS},
    {"eigenvectors", LF_OPTION_PATH, "FILE", "deflate with those of a file that the job eigen wrote",
     .actions = LF_STAGGERED_ACTIONS | LF_MOBIUS_ACTIONS, .is_input = true},
    {0},
};

lf_status lf_job_prepare_deflation(lf_job *job)
{
    lf_context *context = job->owned.context;
    const lf_options *o = job->options;
    const char *path = lf_options_text(o, "eigenvectors", 0);
    const lf_read_params params = {.size = sizeof params,
                                   .ignore_checksum = lf_options_given(o, "ignore-checksum")};
    if (lf_options_given(o, "deflate") && (path || job->params.eigenvectors))
        return LF_REFUSE(context, "give either %s or %s, not both", lf_options_label(o, "deflate"),
                         lf_options_label(o, "eigenvectors"));
    return path && !job->params.eigenvectors
               ? lf_eigenvectors_read(context, path, &params, &job->eigenvectors)
               : LF_OK;
}

/* Eigenvectors that fall short of their tolerance still deflate. */
static lf_status find(lf_job *job, lf_quark *quark)
{
    lf_context *context = job->owned.context;
    const lf_eigen_params params = {.size = sizeof params,
                                    .count = (int)lf_options_integer(job->options, "deflate"),
                                    .tolerance = lf_options_real(job->options, "deflate-tol"),
                                    .progress = job->params.eigen_progress,
                                    .progress_data = job->params.progress_data};
    lf_linop *A;
    LF_TRY(lf_quark_linop(quark, LF_EVEN, LF_SYMMETRIC, &A));
    const lf_linop normal = lf_linop_normal_of(A);
    const lf_status status = lf_eigenvectors_find(A->is_positive ? A : &normal, &params, &job->eigenvectors);
    lf_linop_destroy(A);
    if (status != LF_ERR_CONVERGENCE)
        return status;
    lf_context_warn(context, context->error.message);
    return LF_OK;
}

lf_status lf_job_deflate(lf_job *job, lf_quark *quark, lf_solve_params *params)
{
    if (lf_options_given(job->options, "deflate"))
        LF_TRY(find(job, quark));
    params->eigenvectors = job->eigenvectors ? job->eigenvectors : job->params.eigenvectors;
    return LF_OK;
}

static lf_status suggest(lf_job *job, const lf_linop *A, double mass, double tolerance, int64_t iterations)
{
    lf_context *context = job->owned.context;
    /* One probe is accurate enough, and needs less memory than the solve has just given back. */
    lf_linop single = *A;
    single.width = 1;
    lf_search search = lf_search_of(&single, &(lf_eigen_params){0});
    search.width = 1;
    const int count = (int)fmin(SUGGESTED_COUNT, ceil((double)search.dimension / 16));
    lf_survey survey;
    LF_TRY(lf_spectrum_survey(&search, LF_DOUBLE, count, &survey));
    const double expected =
        log(1 / tolerance) * lf_cg_iterations_per_e(survey.cut + 4 * mass * mass, survey.top);
    if (!(expected <= 0.5 * (double)iterations))
        return LF_OK;
    lf_error note;
    lf_error_set(&note,
                 "mass %g took %" PRId64
                 " iterations for each source. Deflation with %d eigenvectors (%s) would take "
                 "about %.0f, and so be %.0f times as fast once they are found",
                 mass, iterations, count, lf_options_label(job->options, "deflate"), expected,
                 (double)iterations / expected);
    context->has_suggested_deflation = true;
    if (!context->info.rank)
        lf_context_warn(context, note.message);
    return LF_OK;
}

lf_status lf_job_suggest_deflation(lf_job *job, lf_quark *quark, const lf_solve_params *params,
                                   const lf_solve_report *reports)
{
    const lf_context *context = job->owned.context;
    int lightest = 0;
    for (int i = 1; i < params->mass_count; i++)
        lightest = params->masses[i] < params->masses[lightest] ? i : lightest;
    const int64_t iterations = reports[lightest].iterations / job->info.nc;
    /* The survey's kernels are in no rehearsal, so they are not among those that were built ahead. */
    if (!params->masses || params->eigenvectors || iterations < LONG_SOLVE ||
        context->has_suggested_deflation || *context->why_no_jit.message)
        return LF_OK;
    lf_linop *A;
    LF_TRY(lf_quark_linop(quark, LF_EVEN, LF_SYMMETRIC, &A));
    const lf_status status = suggest(job, A, params->masses[lightest], params->tolerance, iterations);
    lf_linop_destroy(A);
    return status;
}
