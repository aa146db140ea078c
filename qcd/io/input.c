#include "qcd/io/input.h"

#include "qcd/io/checksum.h"
#include "qcd/io/formats/format.h"
#include "runtime/core/params.h"
#include "runtime/core/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* More than any signature or binary header. */
enum { ZEROS_AFTER_TEXT = 256 };

lf_status lf_file_prefix_error(lf_context *context, const char *path, lf_status status)
{
    return status ? LF_FAIL(&context->error, status, "%s: %s", path, context->error.message) : LF_OK;
}

lf_status lf_input_fetch(lf_input *in, int64_t offset, int64_t bytes)
{
    in->text_bytes = bytes < LF_TEXT_BYTES ? (size_t)bytes : LF_TEXT_BYTES;
    memset(in->text + in->text_bytes, 0, ZEROS_AFTER_TEXT);
    return lf_file_read_at(&in->file, offset, in->text, in->text_bytes);
}

static lf_status open_input(lf_input *in, struct stat *identity)
{
    lf_context *context = in->file.context;
    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    in->file.descriptor = open(in->file.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (in->file.descriptor < 0 || fstat(in->file.descriptor, identity))
        return LF_BAD_FILE(in, "cannot open: %s", strerror(errno));
    if (!S_ISREG(identity->st_mode))
        return LF_BAD_FILE(in, "is %s, not %s", lf_special_file_name(identity->st_mode),
                           lf_file_kind_name(in->kind));
    const int *d = in->params.dims, asked[] = {d[0], d[1], d[2], d[3], in->params.ignore_checksum};
    LF_TRY(lf_ranks_agree(&context->ranks, lf_agreement_on("the parameters of reading", asked, sizeof asked),
                          NULL));
    LF_TRY(lf_file_expect_same(&in->file, identity));
    in->bytes = identity->st_size;
    LF_TRY(LF_BORROW(context, in->text, LF_TEXT_BYTES + ZEROS_AFTER_TEXT));
    in->origin = lf_origin_share(calloc(1, sizeof *in->origin));
    return in->origin ? lf_input_fetch(in, 0, in->bytes) : LF_NO_MEMORY(&context->error);
}

static lf_status read_and_remember(lf_input *in, lf_input_reader *read, lf_field *fields[2])
{
    lf_context *context = in->file.context;
    struct stat identity;
    LF_TRY(open_input(in, &identity));
    LF_TRY(read(in, fields));
    LF_TRY(lf_text_check(&in->origin->metadata, &context->error));
    in->report.format = lf_formats[in->origin->format]->name;
    in->report.precision = in->origin->precision;
    if (fields[0])
        lf_field_set_origin(fields[0], in->origin);
    return lf_inputs_add(context, &(lf_known_input){identity, in->kind, in->origin, in->report.fields_left,
                                                    in->has_more_metadata});
}

static lf_status read_input(lf_input in, const lf_read_params *params, lf_input_reader *read,
                            lf_field *fields[2], lf_read_report *report)
{
    lf_context *context = in.file.context;
    LF_TRY(lf_params_import(context, &in.params, sizeof in.params, params, "lf_read_params"));
    LF_TRY(lf_params_start_report(context, &in.report, sizeof in.report, report, "lf_read_report"));
    in.report.checksum = "ok";
    lf_status status = read_and_remember(&in, read, fields);
    status = lf_file_prefix_error(context, in.file.path, status);
    status = lf_owned_keep(context, status, NULL);
    for (int i = 0; status && i < 2; i++) {
        lf_field_destroy(fields[i]);
        fields[i] = NULL;
    }
    if (!status)
        lf_params_export(report, &in.report);
    if (in.file.descriptor >= 0)
        close(in.file.descriptor);
    lf_origin_release(in.origin);
    return status;
}

lf_status lf_input_read(lf_context *context, const char *path, lf_file_kind kind,
                        const lf_read_params *params, lf_input_reader *read, lf_field *fields[2],
                        lf_read_report *report)
{
    return read_input((lf_input){.file = {context, path, .descriptor = -1}, .kind = kind}, params, read,
                      fields, report);
}

lf_status lf_input_read_object(lf_context *context, const char *path, lf_file_kind kind,
                               const lf_read_params *params, lf_input_reader *read, void *result)
{
    const lf_input in = {.file = {context, path, .descriptor = -1}, .kind = kind, .result = result};
    return read_input(in, params, read, (lf_field *[2]){0}, NULL);
}

void lf_input_warn(const lf_input *in, const char *format, ...)
{
    lf_error warning;
    va_list args;
    va_start(args, format);
    vsnprintf(warning.message, sizeof warning.message, format, args);
    va_end(args);
    lf_error_set(&warning, "%s: %s", in->file.path, warning.message);
    if (!in->file.context->info.rank)
        lf_context_warn(in->file.context, warning.message);
}

lf_status lf_input_mismatch(const lf_input *in, const lf_error *finding, const char *verdict)
{
    if (!in->params.ignore_checksum)
        return LF_BAD_FILE(in, "%s; %s", finding->message, verdict);
    lf_input_warn(in, "%s", finding->message);
    return LF_OK;
}

lf_status lf_input_check_dims(const lf_input *in, const int dims[4])
{
    const int *d = dims, *wanted = in->params.dims;
    if (lf_dims_check(d, &in->file.context->error))
        return LF_ERR_INPUT;
    if ((wanted[0] || wanted[1] || wanted[2] || wanted[3]) && memcmp(d, wanted, sizeof in->params.dims) != 0)
        return LF_BAD_FILE(in, "the extents are %dx%dx%dx%d, not the %dx%dx%dx%d asked for", d[0], d[1], d[2],
                           d[3], wanted[0], wanted[1], wanted[2], wanted[3]);
    return LF_OK;
}

lf_status lf_input_check_size(const lf_input *in, const lf_section *section, const int dims[4])
{
    const lf_encoding *e = &section->encoding;
    const int64_t given = section->bytes, needed = lf_section_bytes(section, dims);
    if (given == needed)
        return LF_OK;
    const int64_t of_one_element = needed / e->rows / e->nc / lf_real_bytes(e->precision) * 4;
    const char *hint = given && given % of_one_element == 0
                           ? "; the header may give the wrong group, rows or precision"
                       : given > needed && given - needed < 64 ? "; an editor may have added blank lines"
                                                               : "";
    lf_error record;
    if (e->kind == LF_SPINOR)
        lf_error_set(&record, "%d complex numbers a site", e->rows * e->nc);
    else
        lf_error_set(&record, "%d rows of SU(%d)", e->rows, e->nc);
    return LF_BAD_FILE(in,
                       "the file is %s: it has %" PRId64
                       " bytes of data, and the extents %dx%dx%dx%d need %" PRId64
                       " for %s in %s precision%s",
                       given < needed ? "cut short" : "too long", given, dims[0], dims[1], dims[2], dims[3],
                       needed, record.message, lf_vocabulary_name(&lf_precisions, e->precision), hint);
}

typedef struct {
    char text[sizeof "01234567 01234567"];
} checksum_text;

static checksum_text show_checksum(const lf_checksum *sum)
{
    checksum_text shown;
    snprintf(shown.text, sizeof shown.text, "%08" PRIx32 " %08" PRIx32, sum->words[0], sum->words[1]);
    if (sum->kind == LF_NERSC_SUM)
        shown.text[8] = 0;
    return shown;
}

/* Of several fields, the report has the worst. */
lf_status lf_input_verify(lf_input *in, const lf_section *section, const lf_field *field, const lf_scan *scan)
{
    const lf_field_kind kind = section->encoding.kind;
    if (!section->checksum.kind && strcmp(in->report.checksum, "ok") == 0) {
        in->report.checksum = "absent";
        lf_input_warn(in, "the file has no checksum, so its bytes were not verified");
    } else if (!lf_checksum_matches(section, &scan->checksum)) {
        lf_error finding;
        lf_error_set(&finding, "checksum mismatch: the header has %s, and the %s give %s",
                     show_checksum(&section->checksum).text,
                     kind == LF_LINKS    ? "links"
                     : kind == LF_SPINOR ? "spinors"
                                         : "matrices",
                     show_checksum(&scan->checksum).text);
        in->report.checksum = "mismatch";
        LF_TRY(lf_input_mismatch(in, &finding, "the file is corrupt"));
    }
    return lf_findings_expect_finite(field, &scan->own, LF_ERR_INPUT);
}
