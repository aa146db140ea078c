/* Conversions between fields, and to and from host arrays. */
#include "generator/storage.h"
#include "runtime/core/field.h"

#include <math.h>

lf_status lf_links_survey(const lf_field *links, double scale, lf_link_survey *s)
{
    const lf_arg args[] = {lf_arg_field("u", links),
                           lf_arg_real("scale", scale),
                           lf_arg_result("trace", &s->trace),
                           lf_arg_result("norm", &s->norm),
                           lf_arg_result("det", &s->det),
                           lf_arg_result("det2", &s->det2),
                           lf_arg_result("largest", &s->largest),
                           lf_arg_result("off_unitary", &s->off_unitary),
                           lf_arg_result("off_special", &s->off_special),
                           lf_arg_end()};
    *s = (lf_link_survey){0};
    LF_TRY(lf_kernel_run("link_survey", NULL, LF_BOTH, args));
    const double count = 4 * (double)links->lattice->volume;
    s->trace /= count * links->params.nc;
    s->norm /= count * links->params.nc;
    s->det /= count;
    s->det2 /= count;
    return LF_OK;
}

/* The error that storing a unitary link in this precision may make. */
static double storage_error(lf_precision precision)
{
    static const double bounds[] = {
        [LF_DOUBLE] = 1e-13, [LF_SINGLE] = 1e-5, [LF_HALF] = 1e-3, [LF_QUARTER] = 0.2};
    return bounds[precision];
}

/* The scale at which the format `to` holds these links, if any does. */
static lf_status find_scale(const lf_field_params *to, const lf_field *links, double *scale)
{
    lf_error *error = &links->owned.context->error;
    lf_link_survey survey;
    LF_TRY(lf_links_survey(links, 1, &survey));
    if (!isfinite(survey.norm))
        return LF_FAIL(error, LF_ERR_NUMERIC, "the links are not all finite, so %s cannot hold them",
                       lf_storage_describe(to).text);
    *scale = survey.largest == 0 ? 1 : to->reconstruct ? sqrt(survey.norm) : survey.largest;
    if (!to->reconstruct)
        return LF_OK;

    const bool needs_det_one = to->reconstruct % 2 == 0;
    *scale = needs_det_one ? copysign(*scale, survey.det) : *scale;
    LF_TRY(lf_links_survey(links, *scale, &survey));
    const double allowed = fmax(storage_error(to->precision), storage_error(links->params.precision));
    if (!(survey.off_unitary <= allowed))
        return LF_FAIL(
            error, LF_ERR_NUMERIC,
            "%d reals hold one number times unitary links, but these miss that by %.1e where %.0e is "
            "allowed; reunitarise them, or store them whole",
            to->reconstruct, survey.off_unitary, allowed);
    if (needs_det_one && !(survey.off_special <= allowed))
        return LF_FAIL(
            error, LF_ERR_NUMERIC,
            "%d reals hold links of determinant 1, but these miss that by %.1e where %.0e is allowed; "
            "use %d reals",
            to->reconstruct, survey.off_special, allowed, to->reconstruct + 1);
    return LF_OK;
}

lf_status lf_field_copy(lf_field *to, const lf_field *from)
{
    LF_NEED_HANDLE(to);
    lf_context *context = to->owned.context;
    LF_NEED(context, from);
    const lf_field_params *t = &to->params, *f = &from->params;
    const lf_parity parity = (lf_parity)(t->parity & f->parity);
    if (to->lattice != from->lattice)
        return LF_REFUSE(context, "cannot copy between fields of different lattices");
    if (t->kind != f->kind || t->nc != f->nc || t->ns != f->ns)
        return LF_REFUSE(context, "cannot copy %s to %s", lf_storage_describe(f).text,
                         lf_storage_describe(t).text);
    if (!parity)
        return LF_REFUSE(context, "cannot copy between an even field and an odd one");
    if (to == from)
        return LF_OK;
    double scale = t->scale;
    if (t->kind == LF_LINKS && (t->reconstruct || t->precision >= LF_HALF))
        LF_TRY(find_scale(t, from, &scale));
    const double earlier_scale = t->scale;
    to->params.scale = scale;
    const lf_arg args[] = {lf_arg_field("out", to), lf_arg_field("in", from), lf_arg_end()};
    const lf_status status =
        lf_kernel_run(t->kind == LF_LINKS ? "copy_links" : "copy_spinor", NULL, parity, args);
    if (status)
        to->params.scale = earlier_scale;
    return status;
}

/* A field in the device's memory that is laid out like the caller's host array. */
static lf_status create_staging(const lf_field *field, lf_precision precision, lf_field **staging)
{
    lf_field_params params = field->params;
    params.precision = precision;
    params.order = params.kind == LF_LINKS ? LF_MILC : LF_SPACE_SPIN_COLOR;
    params.site_order = params.parity == LF_BOTH ? LF_LEXICOGRAPHIC : LF_EVEN_ODD;
    params.reconstruct = 0;
    LF_TRY(lf_context_wait(field->owned.context));
    return lf_field_create(field->lattice, &params, staging);
}

lf_status lf_field_upload(lf_field *field, const void *values, lf_precision precision)
{
    lf_context *context = field->owned.context;
    lf_field *staging;
    LF_TRY(create_staging(field, precision, &staging));
    lf_status status = LF_DEVICE(context, copy, staging->memory, values, staging->bytes, context->stream);
    if (!status)
        status = lf_field_copy(field, staging);
    if (!status)
        status = lf_context_wait(context);
    lf_field_destroy(staging);
    return status;
}

lf_status lf_field_download(const lf_field *field, void *values, lf_precision precision)
{
    lf_context *context = field->owned.context;
    lf_field *staging;
    LF_TRY(create_staging(field, precision, &staging));
    lf_status status = lf_field_copy(staging, field);
    if (!status)
        status = LF_DEVICE(context, copy, values, staging->memory, staging->bytes, context->stream);
    if (!status)
        status = lf_context_wait(context);
    lf_field_destroy(staging);
    return status;
}

static lf_status check_array(const lf_field *field, const double *values, size_t count)
{
    LF_NEED_HANDLE(field);
    if (values && count == lf_field_reals(field))
        return LF_OK;
    return LF_REFUSE(field->owned.context, "the host array holds %zu reals, but the field has %zu",
                     values ? count : 0, lf_field_reals(field));
}

lf_status lf_field_load(lf_field *field, const double *values, size_t count)
{
    LF_TRY(check_array(field, values, count));
    return lf_field_upload(field, values, LF_DOUBLE);
}

lf_status lf_field_save(const lf_field *field, double *values, size_t count)
{
    LF_TRY(check_array(field, values, count));
    return lf_field_download(field, values, LF_DOUBLE);
}
