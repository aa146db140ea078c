/* Writing a gauge file of any format: choosing it, and filling in its header. */
#include "qcd/io/formats/format.h"
#include "qcd/io/formats/metadata.h"
#include "qcd/io/output.h"
#include "runtime/algebra/link_format.h"
#include "runtime/core/frame.h"
#include "runtime/core/stop.h"

#include <latforge/links.h>
#include <math.h>
#include <string.h>

typedef struct {
    lf_write_params params;
    const lf_format *format;
    const lf_field *field;
    lf_text inherited; /* the metadata of the file that links from no file replace */
    lf_header header;  /* with the encoding that was chosen */
} writer;

static bool holds(const lf_format *format, int nc, lf_precision precision)
{
    return (!format->only_nc || nc == format->only_nc) &&
           (!format->only_precision || !precision || precision == format->only_precision);
}

/* Completes the parameters. `earlier` is the format that the links came in, if any. */
static lf_status choose(lf_context *context, int nc, lf_file_format earlier, lf_write_params *p)
{
    if (nc < 2 || nc > LF_MAX_LINK_NC)
        return LF_REFUSE(context, "nc is %d; allowed in a file: 2 to %d", nc, LF_MAX_LINK_NC);
    if (!p->format && earlier && holds(lf_formats[earlier], nc, p->precision))
        p->format = earlier;
    if (!p->format)
        p->format = holds(&lf_milc_format, nc, p->precision) ? LF_FORMAT_MILC : LF_FORMAT_NERSC;
    const lf_format *format = lf_formats[p->format];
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

static lf_status agree(lf_context *context, const char *path, int nc, const lf_write_params *p)
{
    const int64_t facts[] = {nc, p->format, p->precision};
    return lf_output_agree(context, path, facts, LF_COUNT(facts));
}

/* NULL unless the field came from a file. One that a job made has an origin only to hold the job's record. */
static const lf_origin *file_origin(const lf_field *field)
{
    return field->origin && field->origin->format ? field->origin : NULL;
}

/* Links that went through the caller's arrays know of no file. If they replace one that was read, they take
 * its format and metadata, but keep any record of their own. Only the first rank looks at the path. */
static lf_status find_earlier_format(writer *w, const char *path, lf_file_format *earlier)
{
    lf_context *context = w->field->owned.context;
    const lf_origin *own = w->field->origin, *origin = file_origin(w->field);
    const lf_known_input *replaced = context->info.rank || origin ? NULL : lf_inputs_find(context, path);
    const lf_origin *before = replaced ? replaced->origin : NULL;
    uint64_t of_replaced = before ? before->format : LF_FORMAT_DEFAULT;
    if (before)
        lf_metadata_print(&before->metadata, (const char *[]){own ? LF_KEY_RECORD : NULL, NULL},
                          &w->inherited);
    if (before && own)
        lf_metadata_print(&own->metadata, (const char *[]){NULL}, &w->inherited);
    LF_TRY(lf_text_check(&w->inherited, &context->error));
    LF_TRY(lf_ranks_agree(&context->ranks, (lf_agreement){"the file that they replace", 0}, &of_replaced));
    /* A precision that was asked for chooses the format as it would for a new file. */
    *earlier = origin                ? origin->format
               : w->params.precision ? LF_FORMAT_DEFAULT
                                     : (lf_file_format)of_replaced;
    w->header.metadata = own && !of_replaced ? &own->metadata : &w->inherited;
    return of_replaced ? lf_ranks_broadcast(&context->ranks, &w->inherited, 0) : LF_OK;
}

/* With nothing asked for, MILC's single precision is taken only where it loses nothing. Generated links are
 * the exception: a rounded sample of the ensemble is as good as the sample. */
static lf_status keep_double_if_needed(writer *w)
{
    const lf_field_params *p = &w->field->params;
    const lf_origin *origin = w->field->origin;
    if (w->params.format || w->params.precision || !holds(&lf_milc_format, p->nc, LF_SINGLE) ||
        (origin && origin->is_generated))
        return LF_OK;
    const lf_encoding single = {p->kind, p->nc, p->nc, LF_SINGLE, .order = lf_milc_format.order};
    lf_scan scan;
    LF_TRY(lf_section_dry_run(w->field, &single, w->params.buffer_bytes, &scan));
    w->params.precision = scan.is_exact ? LF_SINGLE : LF_DOUBLE;
    return LF_OK;
}

/* Links go back as compactly as they came, unless they have changed so that this would lose something. */
static lf_status keep_encoding_if_exact(writer *w)
{
    const lf_origin *origin = w->field->origin;
    lf_encoding *chosen = &w->header.section.encoding, old = *chosen;
    old.precision = origin->precision;
    old.rows = w->format->may_omit_last_row ? origin->rows : old.nc;
    if (old.precision == chosen->precision && old.rows == chosen->rows)
        return LF_OK;
    lf_scan scan;
    LF_TRY(lf_section_dry_run(w->field, &old, w->params.buffer_bytes, &scan));
    *chosen = scan.is_exact ? old : *chosen;
    return LF_OK;
}

static lf_status measure_means(const lf_field *links, lf_header *header, double *stretch2)
{
    double plaquette;
    lf_link_survey survey;
    LF_TRY(lf_links_plaquette(links, &plaquette, NULL, NULL));
    LF_TRY(lf_links_survey(links, 1, &survey));
    header->means[LF_MEAN_PLAQUETTE] = lf_print_mean(plaquette);
    header->means[LF_MEAN_LINK_TRACE] = lf_print_mean(survey.trace);
    *stretch2 = survey.stretch2;
    return LF_OK;
}

static lf_status measure_rounded_means(const lf_field *links, lf_header *header)
{
    lf_field_params params = {
        .size = sizeof params, .kind = LF_LINKS, .nc = links->params.nc, .precision = LF_SINGLE};
    lf_field *single, *rounded = NULL;
    LF_TRY(lf_field_clone(links, &params, &single));
    params.precision = LF_DOUBLE;
    lf_status status = lf_field_clone(single, &params, &rounded);
    if (!status)
        status = measure_means(rounded, header, &(double){0});
    lf_field_destroy(rounded);
    lf_field_destroy(single);
    return status;
}

/* Rounding moves the means by less than readers allow, unless the links are far larger than unitary ones. */
static lf_status measure_links(writer *w)
{
    const lf_encoding *e = &w->header.section.encoding;
    double stretch2 = 0;
    lf_scan scan = {0};
    if (w->format->has_means)
        LF_TRY(measure_means(w->field, &w->header, &stretch2));
    if (e->precision == LF_SINGLE && stretch2 > 2)
        LF_TRY(measure_rounded_means(w->field, &w->header));
    if (w->format->states_boundary)
        LF_TRY(lf_section_dry_run(w->field, e, w->params.buffer_bytes, &scan));
    w->header.has_open_time = scan.has_open_time;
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
    if (w->field->params.kind == LF_LINKS)
        LF_TRY(measure_links(w));
    LF_TRY(
        lf_output_write(draft, &(int64_t){0}, w->header.section, w->params.buffer_bytes, w->field, frame, w));
    /* Only now, so that a link that is not finite is named instead. */
    if (!isfinite(w->header.means[LF_MEAN_PLAQUETTE].value))
        return LF_FAIL(&draft->context->error, LF_ERR_NUMERIC,
                       "not written: the links are so large that their plaquette overflows");
    return LF_OK;
}

static lf_status choose_and_write(writer *w, const char *path, const lf_write_params *asked)
{
    const lf_field *field = w->field;
    lf_context *context = field->owned.context;
    const lf_field_params *p = &field->params;
    const lf_origin *origin = file_origin(field);
    lf_file_format earlier;
    LF_TRY(find_earlier_format(w, path, &earlier));
    if (!earlier)
        LF_TRY(keep_double_if_needed(w));
    LF_TRY(choose(context, p->nc, earlier, &w->params));
    LF_TRY(agree(context, path, p->nc, &w->params));
    w->format = lf_formats[w->params.format];
    w->header.section = (lf_section){.encoding = {p->kind, p->nc, p->nc, w->params.precision,
                                                  w->format->is_big_endian, .order = w->format->order},
                                     .checksum.kind = w->format->checksum};
    memcpy(w->header.dims, field->lattice->shape.dims, sizeof w->header.dims);
    if (origin && !asked->format && !asked->precision)
        LF_TRY(keep_encoding_if_exact(w));
    LF_TRY(lf_output_create(context, path, p->kind == LF_LINKS ? LF_GAUGE_FILE : LF_TRANSFORM_FILE, fill, w));
    if (origin && origin->precision == LF_DOUBLE && w->params.precision == LF_SINGLE && !asked->precision &&
        !context->info.rank)
        lf_context_warn(context,
                        "the links are rounded to single precision, which is all that the MILC format holds");
    return LF_OK;
}

/* The field is in the format that lf_section_write() takes. */
static lf_status write_plain(const lf_field *field, const char *path, const lf_write_params *asked)
{
    writer w = {.params = *asked, .field = field};
    const lf_status status = choose_and_write(&w, path, asked);
    lf_text_free(&w.inherited);
    return status;
}

static lf_status write_file(const lf_field *field, lf_field_kind kind, const char *path,
                            const lf_write_params *params, const char *caller)
{
    LF_TRY(lf_output_expect(field, kind, path, caller));
    lf_context *context = field->owned.context;
    lf_write_params asked;
    lf_field *copy = NULL;
    lf_status status = lf_output_params(context, params, &asked);
    if (!status)
        status = lf_section_plain_copy(field, &copy);
    if (!status)
        status = write_plain(copy ? copy : field, path, &asked);
    lf_field_destroy(copy);
    return lf_file_prefix_error(context, path, status);
}

/* The format that links came in is taken only where it holds them, so it needs no check. */
static lf_status check_file(lf_context *context, const char *path, lf_file_kind kind, int nc,
                            const lf_write_params *params)
{
    lf_write_params p;
    LF_TRY(lf_output_params(context, params, &p));
    LF_TRY(choose(context, nc, LF_FORMAT_DEFAULT, &p));
    LF_TRY(agree(context, path, nc, &p));
    return lf_output_create(context, path, kind, NULL, NULL);
}

static const lf_write_params of_transforms = {.size = sizeof of_transforms, .format = LF_FORMAT_NERSC};

lf_status lf_gauge_write(const lf_field *links, const char *path, const lf_write_params *params)
{
    lf_frame frame = lf_enter_unstoppable(lf_field_context(links), __func__);
    return lf_leave(&frame, write_file(links, LF_LINKS, path, params, __func__));
}

lf_status lf_transform_write(const lf_field *g, const char *path)
{
    lf_frame frame = lf_enter_unstoppable(lf_field_context(g), __func__);
    return lf_leave(&frame, write_file(g, LF_MATRICES, path, &of_transforms, __func__));
}

lf_status lf_gauge_check_write(lf_context *context, const char *path, int nc, const lf_write_params *params)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, path));
    return lf_leave(
        &frame, lf_file_prefix_error(context, path, check_file(context, path, LF_GAUGE_FILE, nc, params)));
}

lf_status lf_transform_check_write(lf_context *context, const char *path, int nc)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, path));
    return lf_leave(&frame,
                    lf_file_prefix_error(context, path,
                                         check_file(context, path, LF_TRANSFORM_FILE, nc, &of_transforms)));
}
