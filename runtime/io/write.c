/* Writing a file of any format: choosing it, and filling in its header. */
#include "generator/storage.h"
#include "runtime/io/format.h"

#include <latforge/io.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const lf_format *const formats[] = {
    [LF_FORMAT_MILC] = &lf_milc_format, [LF_FORMAT_NERSC] = &lf_nersc_format};

typedef struct {
    const lf_format *format;
    lf_precision precision;
} choice;

static lf_status choose(lf_context *context, int nc, const lf_write_params *params, choice *chosen)
{
    lf_write_params p;
    LF_TRY(lf_params_import(context, &p, sizeof p, params, "lf_write_params"));
    if ((unsigned)p.format > LF_FORMAT_NERSC)
        return LF_REFUSE(context, "the format is %d, which is no lf_file_format", (int)p.format);
    if (p.precision && p.precision != LF_DOUBLE && p.precision != LF_SINGLE)
        return LF_REFUSE(context, "the precision is %s; allowed in a file: double, single",
                         lf_vocabulary_name(&lf_precisions, p.precision));
    if (nc < 2 || nc > LF_MAX_LINK_NC)
        return LF_REFUSE(context, "nc is %d; allowed in a file: 2 to %d", nc, LF_MAX_LINK_NC);
    if (!p.format)
        p.format = nc == 3 && p.precision != LF_DOUBLE ? LF_FORMAT_MILC : LF_FORMAT_NERSC;
    const lf_format *format = formats[p.format];
    if (format->only_nc && nc != format->only_nc)
        return LF_REFUSE(context, "the %s format holds nc %d, and the links have nc %d; use NERSC",
                         format->title, format->only_nc, nc);
    if (p.precision == LF_DOUBLE && format->widest != LF_DOUBLE)
        return LF_REFUSE(context, "the %s format holds single precision, not double; use NERSC",
                         format->title);
    *chosen = (choice){format, p.precision ? p.precision : format->widest};
    return LF_OK;
}

/* Of the links as a reader will find them, which rounding may have changed. */
static lf_status measure_means(lf_stored *stored, lf_header *header)
{
    lf_field *links = NULL;
    double means[LF_MEANS];
    lf_status status = lf_stored_make_field(stored, &links);
    if (!status)
        status = lf_means_measure(links, means);
    lf_field_destroy(links);
    LF_TRY(status);
    for (int i = 0; i < LF_MEANS; i++) {
        if (!isfinite(means[i]))
            return LF_FAIL(&stored->lattice->context->error, LF_ERR_NUMERIC,
                           "not written: the links are so large that their plaquette overflows");
        header->means[i].value = means[i];
    }
    return LF_OK;
}

static lf_status make_header(const lf_format *format, lf_stored *stored, lf_text *text)
{
    lf_header header = {0};
    memcpy(header.dims, stored->lattice->shape.dims, sizeof header.dims);
    if (format->writes_means && stored->encoding.kind == LF_LINKS)
        LF_TRY(measure_means(stored, &header));
    lf_stored_reorder(stored, format->writes_big_endian);
    header.encoding = stored->encoding;
    LF_TRY(format->checksum(stored, &header.checksum));
    format->print(&header, text);
    return lf_text_check(text, &stored->lattice->context->error);
}

/* The caller frees `stored` and `header`. */
static lf_status write_field(const lf_field *field, const char *path, const lf_write_params *params,
                             lf_stored *stored, lf_text *header)
{
    lf_context *context = field->owned.context;
    const int nc = field->params.nc;
    choice chosen;
    LF_TRY(choose(context, nc, params, &chosen));
    stored->encoding = (lf_encoding){field->params.kind, nc, nc, chosen.precision, LF_HOST_IS_BIG_ENDIAN};
    LF_TRY(lf_stored_allocate(stored));
    LF_TRY(lf_field_download(field, stored->numbers, chosen.precision));
    if (lf_stored_expect_finite(stored, LF_ERR_NUMERIC))
        return LF_FAIL(&context->error, LF_ERR_NUMERIC, "not written: %s", context->error.message);
    LF_TRY(make_header(chosen.format, stored, header));
    const lf_file_part part = lf_stored_part(stored, path, (int64_t)header->length);
    return lf_file_part_write(&part, header->data);
}

static lf_status write_file(const lf_field *field, lf_field_kind kind, const char *path,
                            const lf_write_params *params, const char *caller)
{
    LF_TRY(lf_field_expect(field, kind, caller));
    LF_TRY(lf_lattice_expect_plain(field->lattice, caller));
    if (!path)
        return LF_REFUSE(field->owned.context, "%s: path is NULL", caller);
    lf_stored stored = {.lattice = field->lattice};
    lf_text header = {0};
    const lf_status status = write_field(field, path, params, &stored, &header);
    lf_text_free(&header);
    free(stored.numbers);
    return lf_file_blame(field->owned.context, path, status);
}

lf_status lf_gauge_write(const lf_field *links, const char *path, const lf_write_params *params)
{
    LF_COLLECTIVE(lf_field_context(links), lf_gauge_write(links, path, params));
    return write_file(links, LF_LINKS, path, params, __func__);
}

lf_status lf_gauge_write_milc(const lf_field *links, const char *path)
{
    LF_COLLECTIVE(lf_field_context(links), lf_gauge_write_milc(links, path));
    const lf_write_params params = {.size = sizeof params, .format = LF_FORMAT_MILC};
    return write_file(links, LF_LINKS, path, &params, __func__);
}

lf_status lf_transform_write(const lf_field *g, const char *path)
{
    LF_COLLECTIVE(lf_field_context(g), lf_transform_write(g, path));
    const lf_write_params params = {sizeof params, LF_FORMAT_NERSC, LF_DOUBLE};
    return write_file(g, LF_MATRICES, path, &params, __func__);
}

lf_status lf_gauge_check_write(lf_context *context, const char *path, int nc, const lf_write_params *params)
{
    LF_TRY(lf_context_ready(context));
    LF_COLLECTIVE(context, lf_gauge_check_write(context, path, nc, params));
    LF_NEED(context, path);
    const lf_status status = choose(context, nc, params, &(choice){0});
    return lf_file_blame(context, path, status ? status : lf_file_check_write(context, path));
}
