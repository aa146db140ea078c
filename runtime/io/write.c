/* Writing a gauge file of any format: choosing it, and filling in its header. */
#include "runtime/core/stop.h"
#include "runtime/io/format.h"
#include "runtime/io/output.h"

#include <latforge/links.h>
#include <math.h>
#include <string.h>

typedef struct {
    lf_write_params params;
    const lf_format *format;
    const lf_field *field;
    lf_header header;
} writer;

static lf_status choose(lf_context *context, int nc, const lf_write_params *params, writer *w)
{
    lf_write_params *p = &w->params;
    LF_TRY(lf_output_params(context, params, p));
    if (nc < 2 || nc > LF_MAX_LINK_NC)
        return LF_REFUSE(context, "nc is %d; allowed in a file: 2 to %d", nc, LF_MAX_LINK_NC);
    if (!p->format)
        p->format = nc == 3 && p->precision != LF_DOUBLE ? LF_FORMAT_MILC : LF_FORMAT_NERSC;
    const lf_format *format = w->format = lf_formats[p->format];
    if (format->only_nc && nc != format->only_nc)
        return LF_REFUSE(context,
                         "the %s format holds nc %d, and the links have nc %d; use NERSC, ILDG or SciDAC",
                         format->title, format->only_nc, nc);
    if (!p->precision)
        p->precision = format->only_precision ? format->only_precision : LF_DOUBLE;
    if (format->only_precision && p->precision != format->only_precision)
        return LF_REFUSE(context, "the %s format holds %s precision, not %s; use NERSC, ILDG or SciDAC",
                         format->title, lf_vocabulary_name(&lf_precisions, format->only_precision),
                         lf_vocabulary_name(&lf_precisions, p->precision));
    return LF_OK;
}

/* The means are of the links before rounding. That moves them by less than readers allow, unless links far
 * larger than unitary ones go into single precision; the header then has none. */
static lf_status measure_means(writer *w)
{
    double plaquette;
    lf_link_survey survey;
    LF_TRY(lf_links_plaquette(w->field, &plaquette, NULL, NULL));
    LF_TRY(lf_links_survey(w->field, 1, &survey));
    if (w->params.precision == LF_SINGLE && survey.stretch2 > 2)
        return LF_OK;
    w->header.means[LF_MEAN_PLAQUETTE] = lf_print_mean(plaquette);
    w->header.means[LF_MEAN_LINK_TRACE] = lf_print_mean(survey.trace);
    return LF_OK;
}

static void frame(const lf_section *section, const void *data, lf_text *before, lf_text *after)
{
    const writer *w = data;
    lf_header header = w->header;
    header.section = *section;
    w->format->print(&header, before, after);
}

static lf_status fill(const lf_file *draft, void *data)
{
    writer *w = data;
    const lf_format *format = w->format;
    const lf_field_params *p = &w->field->params;
    const lf_section section = {.encoding = {p->kind, p->nc, p->nc, w->params.precision,
                                             format->is_big_endian, .order = format->order},
                                .checksum.kind = format->checksum};
    memcpy(w->header.dims, w->field->lattice->shape.dims, sizeof w->header.dims);
    if (format->has_means && p->kind == LF_LINKS)
        LF_TRY(measure_means(w));
    LF_TRY(lf_output_write(draft, &(int64_t){0}, section, w->params.buffer_bytes, w->field, frame, w));
    /* Only now, so that a link that is not finite is named instead. */
    if (!isfinite(w->header.means[LF_MEAN_PLAQUETTE].value))
        return LF_FAIL(&draft->context->error, LF_ERR_NUMERIC,
                       "not written: the links are so large that their plaquette overflows");
    return LF_OK;
}

static lf_status write_file(const lf_field *field, lf_field_kind kind, const char *path,
                            const lf_write_params *params, const char *caller)
{
    LF_TRY(lf_output_expect(field, kind, path, caller));
    lf_context *context = field->owned.context;
    writer w = {0};
    lf_field *copy = NULL;
    lf_status status = choose(context, field->params.nc, params, &w);
    if (!status)
        status = lf_flow_prepare(field, &copy);
    w.field = copy ? copy : field;
    if (!status)
        status = lf_file_create(context, path, fill, &w);
    lf_field_destroy(copy);
    return lf_file_blame(context, path, status);
}

lf_status lf_gauge_write(const lf_field *links, const char *path, const lf_write_params *params)
{
    LF_COLLECTIVE(lf_field_context(links), lf_gauge_write(links, path, params));
    LF_UNSTOPPABLE(lf_field_context(links), lf_gauge_write(links, path, params));
    return write_file(links, LF_LINKS, path, params, __func__);
}

lf_status lf_transform_write(const lf_field *g, const char *path)
{
    LF_COLLECTIVE(lf_field_context(g), lf_transform_write(g, path));
    LF_UNSTOPPABLE(lf_field_context(g), lf_transform_write(g, path));
    const lf_write_params params = {.size = sizeof params, .format = LF_FORMAT_NERSC};
    return write_file(g, LF_MATRICES, path, &params, __func__);
}

lf_status lf_gauge_check_write(lf_context *context, const char *path, int nc, const lf_write_params *params)
{
    LF_TRY(lf_context_ready(context));
    LF_COLLECTIVE(context, lf_gauge_check_write(context, path, nc, params));
    LF_NEED(context, path);
    const lf_status status = choose(context, nc, params, &(writer){0});
    return lf_file_blame(context, path, status ? status : lf_file_create(context, path, NULL, NULL));
}
