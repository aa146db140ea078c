/* Measurements and projections of link fields. */
#include "generator/storage.h"
#include "runtime/core/field.h"

#include <latforge/links.h>

lf_status lf_links_plaquette(const lf_field *links, double *mean, double *spatial, double *temporal)
{
    LF_COLLECTIVE(lf_field_context(links), lf_links_plaquette(links, mean, spatial, temporal));
    LF_TRY(lf_field_expect(links, LF_LINKS, __func__));
    double sums[2] = {0};
    const lf_arg args[] = {lf_arg_field("u", links), lf_arg_result("spatial", &sums[0]),
                           lf_arg_result("temporal", &sums[1]), lf_arg_end()};
    LF_TRY(lf_kernel_run("plaquette", NULL, LF_BOTH, args));
    const double count = 3.0 * links->params.nc * (double)links->lattice->volume;
    if (mean)
        *mean = (sums[0] / count + sums[1] / count) / 2;
    if (spatial)
        *spatial = sums[0] / count;
    if (temporal)
        *temporal = sums[1] / count;
    return LF_OK;
}

lf_status lf_links_means(const lf_field *links, double *trace, double *norm, double *det2)
{
    LF_COLLECTIVE(lf_field_context(links), lf_links_means(links, trace, norm, det2));
    LF_TRY(lf_field_expect(links, LF_LINKS, __func__));
    lf_link_survey survey;
    LF_TRY(lf_links_survey(links, 1, &survey));
    if (trace)
        *trace = survey.trace;
    if (norm)
        *norm = survey.norm;
    if (det2)
        *det2 = survey.det2;
    return LF_OK;
}

static lf_status expect_matrices_or_links(const lf_field *field, const char *caller)
{
    return field && field->params.kind == LF_MATRICES ? LF_OK : lf_field_expect(field, LF_LINKS, caller);
}

lf_status lf_links_unit(lf_field *links)
{
    LF_COLLECTIVE(lf_field_context(links), lf_links_unit(links));
    LF_TRY(expect_matrices_or_links(links, __func__));
    lf_field out = *links;
    out.params.scale = 1;
    LF_TRY(lf_kernel_run("link_unit", lf_kind_option(out.params.kind), LF_BOTH,
                         (lf_arg[]){lf_arg_field("out", &out), lf_arg_end()}));
    links->params.scale = 1;
    lf_field_set_origin(links, NULL);
    return LF_OK;
}

lf_status lf_links_reunitarise(lf_field *links, double *change)
{
    LF_COLLECTIVE(lf_field_context(links), lf_links_reunitarise(links, change));
    LF_TRY(expect_matrices_or_links(links, __func__));
    double failed = 0, open = 0;
    const lf_arg args[] = {lf_arg_field("u", links), lf_arg_result("failed", &failed),
                           lf_arg_result("open", &open), lf_arg_result("change", change), lf_arg_end()};
    LF_TRY(lf_kernel_run("link_reunitarise", lf_kind_option(links->params.kind), LF_BOTH, args));
    const bool only_open_boundary =
        failed == open && open * links->lattice->shape.dims[3] == (double)links->lattice->volume;
    if (failed != 0 && !only_open_boundary)
        return LF_FAIL(
            &links->owned.context->error, LF_ERR_NUMERIC,
            "%.0f of the links cannot be reunitarised: their rows are zero, dependent or not finite", failed);
    return LF_OK;
}

/* Links in fixed point are rounded more coarsely than any file. */
static double most_rounding(lf_precision precision)
{
    return precision == LF_QUARTER ? 0.1 : precision == LF_HALF ? 1e-3 : LF_SUSPECT_CHANGE;
}

static lf_status reunitarise_within(lf_field *links, double allowed)
{
    lf_error *error = &links->owned.context->error;
    double change = 0;
    const lf_status status = lf_links_reunitarise(links, &change);
    if (status ? status != LF_ERR_NUMERIC : change <= allowed)
        return status;
    if (!status)
        lf_error_set(error,
                     "the links are not in SU(%d): reunitarising would move an element by %.2g, and rounding "
                     "explains at most %g",
                     links->params.nc, change, allowed);
    return LF_FAIL(error, LF_ERR_NUMERIC,
                   "%s; --no-reunitarise, or no_reunitarise=True in Python, uses them as they are",
                   error->message);
}

lf_status lf_links_remove_rounding(lf_field *out, const lf_field *in)
{
    LF_COLLECTIVE(lf_field_context(out), lf_links_remove_rounding(out, in));
    LF_TRY(lf_field_expect(out, LF_LINKS, __func__));
    LF_NEED(out->owned.context, in);
    LF_TRY(lf_field_expect(in, LF_LINKS, __func__));
    const lf_field_params whole = {.size = sizeof whole, .kind = LF_LINKS, .nc = in->params.nc};
    lf_field *trial;
    LF_TRY(lf_field_clone(in, &whole, &trial));
    lf_status status = reunitarise_within(trial, most_rounding(in->params.precision));
    if (!status)
        status = lf_field_copy(out, trial);
    lf_field_destroy(trial);
    return status;
}

lf_status lf_links_project(lf_field *out, const lf_field *in, int64_t *by_svd)
{
    LF_COLLECTIVE(lf_field_context(out), lf_links_project(out, in, by_svd));
    LF_TRY(lf_field_expect(out, LF_LINKS, __func__));
    LF_NEED(out->owned.context, in);
    double count = 0;
    const lf_arg args[] = {lf_arg_field("out", out), lf_arg_field("in", in), lf_arg_result("by_svd", &count),
                           lf_arg_end()};
    LF_TRY(lf_kernel_run("link_project", NULL, LF_BOTH, args));
    lf_field_inherit_origin(out, in);
    if (by_svd)
        *by_svd = (int64_t)count;
    return LF_OK;
}

lf_status lf_links_project_special(lf_field *links, double tolerance, int64_t *failed)
{
    LF_COLLECTIVE(lf_field_context(links), lf_links_project_special(links, tolerance, failed));
    LF_TRY(lf_field_expect(links, LF_LINKS, __func__));
    LF_TRY(lf_job_meet(links->owned.context, lf_subject_of("the tolerance", &tolerance, sizeof tolerance),
                       NULL));
    double count = 0;
    const lf_arg args[] = {lf_arg_field("u", links), lf_arg_real("tolerance", tolerance),
                           lf_arg_result("failed", &count), lf_arg_end()};
    LF_TRY(lf_kernel_run("link_project_special", NULL, LF_BOTH, args));
    if (failed)
        *failed = (int64_t)count;
    if (count != 0)
        return LF_FAIL(
            &links->owned.context->error, LF_ERR_NUMERIC,
            "%.0f of the links were not projected: they are singular or not finite, or miss the tolerance %g",
            count, tolerance);
    return LF_OK;
}
