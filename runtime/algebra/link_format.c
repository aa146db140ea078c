#include "runtime/algebra/link_format.h"

#include "generator/base/storage.h"
#include "launchers.h"
#include "runtime/compile/rehearsal.h"
#include "runtime/field/field.h"
#include "runtime/field/layout.h"

#include <math.h>

lf_status lf_links_survey(const lf_field *links, double scale, lf_link_survey *s)
{
    const lf_link_survey_args args = {.u = links,
                                      .scale = scale,
                                      .trace = &s->trace,
                                      .norm = &s->norm,
                                      .det = &s->det,
                                      .det2 = &s->det2,
                                      .largest = &s->largest,
                                      .largest_across_time = &s->largest_across_time,
                                      .off_unitary = &s->off_unitary,
                                      .off_special = &s->off_special,
                                      .stretch2 = &s->stretch2,
                                      .with.matrices = links->params.kind == LF_MATRICES};
    *s = (lf_link_survey){0};
    LF_TRY(lf_launch_link_survey(&args, lf_on(LF_BOTH)));
    const double count = lf_site_matrices(links->params.kind) * (double)links->lattice->volume;
    s->trace /= count * links->params.nc;
    s->norm /= count * links->params.nc;
    s->det /= count;
    s->det2 /= count;
    const lf_rehearsal *rehearsal = links->owned.context->rehearsal;
    if (rehearsal) {
        s->largest = 1;
        s->largest_across_time = !rehearsal->has_open_time;
        s->off_unitary = rehearsal->has_open_time ? 1 : rehearsal->off_unitary;
    }
    return LF_OK;
}

/* How far from unitary rounding to this precision may leave a link. */
static double storage_error(lf_precision precision)
{
    static const double bounds[] = {
        [LF_DOUBLE] = 1e-13, [LF_SINGLE] = 1e-5, [LF_HALF] = 1e-3, [LF_QUARTER] = 0.03};
    return bounds[precision];
}

lf_status lf_links_are_special(const lf_field *links, lf_precision precision, bool *are)
{
    lf_link_survey survey;
    LF_TRY(lf_links_survey(links, 1, &survey));
    const double allowed = storage_error(precision);
    *are = survey.off_unitary <= allowed && survey.off_special <= 2 * allowed;
    return isfinite(survey.norm) ? LF_OK
                                 : LF_FAIL(&links->owned.context->error, LF_ERR_NUMERIC,
                                           "the %s are not all finite", lf_kind_name(links->params.kind));
}

lf_status lf_links_find_scale(const lf_field_params *to, const lf_field *links, double *scale)
{
    lf_error *error = &links->owned.context->error;
    lf_link_survey survey;
    LF_TRY(lf_links_survey(links, 1, &survey));
    if (!isfinite(survey.norm))
        return LF_FAIL(error, LF_ERR_NUMERIC, "the links are not all finite, so %s cannot hold them",
                       lf_storage_describe(to).text);
    *scale = survey.largest == 0 ? 1
             : to->reconstruct   ? sqrt(survey.norm)
                                 : survey.largest * lf_links_largest_weight(to);
    if (!to->reconstruct)
        return LF_OK;

    /* Links that are already compressed were checked then, perhaps at a lower precision. */
    const int held_as = links->params.reconstruct;
    const bool needs_det_one = to->reconstruct % 2 == 0;
    if (held_as)
        *scale = links->params.scale;
    if (held_as && (!needs_det_one || held_as % 2 == 0))
        return LF_OK;
    *scale = needs_det_one ? copysign(*scale, survey.det) : *scale;
    LF_TRY(lf_links_survey(links, *scale, &survey));
    const double allowed = fmax(storage_error(to->precision), storage_error(links->params.precision));
    if (!held_as && !(survey.off_unitary <= allowed))
        return LF_FAIL(
            error, LF_ERR_NUMERIC,
            "%d reals hold one number times unitary links, but these miss that by %.1e where %.0e is "
            "allowed; reunitarise them, or store them whole",
            to->reconstruct, survey.off_unitary, allowed);
    if (needs_det_one && !(survey.off_special <= 2 * allowed))
        return LF_FAIL(
            error, LF_ERR_NUMERIC,
            "%d reals hold links of determinant 1, but these miss that by %.1e where %.0e is allowed; "
            "use %d reals",
            to->reconstruct, survey.off_special, 2 * allowed, to->reconstruct + 1);
    return LF_OK;
}
