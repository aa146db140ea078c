/* Measurements and projections of link fields. */
#include "generator/base/storage.h"
#include "launchers.h"
#include "runtime/algebra/link_format.h"
#include "runtime/core/frame.h"
#include "runtime/field/field.h"

#include <latforge/links.h>

lf_status lf_links_plaquette(const lf_field *links, double *mean, double *spatial, double *temporal)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    double sums[2] = {0};
    const lf_plaquette_args args = {.u = links, .spatial = &sums[0], .temporal = &sums[1]};
    LF_STEP(lf_launch_plaquette(&args, lf_on(LF_BOTH)));
    const double count = 3.0 * links->params.nc * (double)links->lattice->volume;
    if (mean)
        *mean = (sums[0] / count + sums[1] / count) / 2;
    if (spatial)
        *spatial = sums[0] / count;
    if (temporal)
        *temporal = sums[1] / count;
    return lf_leave(&frame, LF_OK);
}

lf_status lf_links_means(const lf_field *links, double *trace, double *norm, double *det2)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    lf_link_survey survey;
    LF_STEP(lf_links_survey(links, 1, &survey));
    if (trace)
        *trace = survey.trace;
    if (norm)
        *norm = survey.norm;
    if (det2)
        *det2 = survey.det2;
    return lf_leave(&frame, LF_OK);
}

static lf_status expect_matrices_or_links(const lf_field *field, const char *caller)
{
    return field && field->params.kind == LF_MATRICES ? LF_OK : lf_field_expect(field, LF_LINKS, caller);
}

lf_status lf_links_unit(lf_field *links)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(expect_matrices_or_links(links, __func__));
    lf_field out = *links;
    out.params.scale = 1;
    LF_STEP(lf_launch_link_unit(
        &(lf_link_unit_args){.out = &out, .with.matrices = out.params.kind == LF_MATRICES}, lf_on(LF_BOTH)));
    links->params.scale = 1;
    lf_field_set_origin(links, NULL);
    return lf_leave(&frame, LF_OK);
}

lf_status lf_links_reunitarise(lf_field *links, double *change)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(expect_matrices_or_links(links, __func__));
    double failed = 0, open = 0;
    const lf_link_reunitarise_args args = {.u = links,
                                           .failed = &failed,
                                           .open = &open,
                                           .change = change,
                                           .with.matrices = links->params.kind == LF_MATRICES};
    LF_STEP(lf_launch_link_reunitarise(&args, lf_on(LF_BOTH)));
    const bool only_open_boundary =
        failed == open && open * links->lattice->shape.dims[3] == (double)links->lattice->volume;
    if (failed != 0 && !only_open_boundary && !links->owned.context->rehearsal)
        return lf_leave(
            &frame,
            LF_FAIL(&links->owned.context->error, LF_ERR_NUMERIC,
                    "%.0f of the links cannot be reunitarised: their rows are zero, dependent or not finite",
                    failed));
    return lf_leave(&frame, LF_OK);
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
    lf_frame frame = lf_enter(lf_field_context(out), __func__);
    LF_STEP(lf_field_expect(out, LF_LINKS, __func__));
    LF_STEP(LF_NOT_NULL(out->owned.context, in));
    LF_STEP(lf_field_expect(in, LF_LINKS, __func__));
    lf_field *trial;
    LF_STEP(lf_borrow_like(in, LF_DOUBLE, LF_BOTH, &trial));
    LF_STEP(lf_field_copy(trial, in));
    LF_STEP(reunitarise_within(trial, most_rounding(in->params.precision)));
    LF_STEP(lf_field_copy(out, trial));
    lf_field_inherit_origin(out, in);
    return lf_leave(&frame, LF_OK);
}

lf_status lf_links_project(lf_field *out, const lf_field *in, int64_t *by_svd)
{
    lf_frame frame = lf_enter(lf_field_context(out), __func__);
    LF_STEP(lf_field_expect(out, LF_LINKS, __func__));
    LF_STEP(LF_NOT_NULL(out->owned.context, in));
    double count = 0;
    const lf_link_project_args args = {.out = out, .in = in, .by_svd = &count};
    LF_STEP(lf_launch_link_project(&args, lf_on(LF_BOTH)));
    lf_field_inherit_origin(out, in);
    if (by_svd)
        *by_svd = (int64_t)count;
    return lf_leave(&frame, LF_OK);
}

lf_status lf_links_project_special(lf_field *links, double tolerance, int64_t *failed)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    LF_STEP(lf_ranks_agree(&links->owned.context->ranks,
                           lf_agreement_on("the tolerance", &tolerance, sizeof tolerance), NULL));
    double count = 0;
    const lf_link_project_special_args args = {.u = links, .tolerance = tolerance, .failed = &count};
    LF_STEP(lf_launch_link_project_special(&args, lf_on(LF_BOTH)));
    if (failed)
        *failed = (int64_t)count;
    if (count != 0)
        return lf_leave(&frame, LF_FAIL(&links->owned.context->error, LF_ERR_NUMERIC,
                                        "%.0f of the links were not projected: they are singular or not "
                                        "finite, or miss the tolerance %g",
                                        count, tolerance));
    return lf_leave(&frame, LF_OK);
}
