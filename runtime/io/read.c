/* Reading a file of any format: recognising it, and checking it against its own header. */
#include "generator/storage.h"
#include "runtime/io/format.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <latforge/io.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const lf_format *const formats[] = {&lf_milc_format, &lf_nersc_format, NULL};

static const struct {
    const char *signature, *name;
} unreadable[] = {{"\x45\x67\x89\xab", "a LIME file (ILDG or SciDAC)"},
                  {"\x1f\x8b\x08", "compressed by gzip"}};

typedef struct {
    lf_context *context;
    const char *path;
    lf_field_kind kind;
    lf_read_params params;
    lf_read_report report;
    int descriptor;
    int64_t file_bytes;
    const lf_format *format;
    lf_header header;
    lf_stored stored;
} reader;

#define BAD_FILE(r, ...) LF_BAD_FILE(&(r)->context->error, __VA_ARGS__)

/* For what all ranks have found alike. */
static void warn(const reader *r, const char *message)
{
    lf_error warning;
    lf_error_set(&warning, "%s: %s", r->path, message);
    if (!r->context->info.rank)
        lf_context_warn(r->context, warning.message);
}

static lf_status refuse_unless_ignored(const reader *r, const lf_error *mismatch)
{
    if (!r->params.ignore_checksum)
        return BAD_FILE(r, "%s; the file is corrupt", mismatch->message);
    warn(r, mismatch->message);
    return LF_OK;
}

static const char *content_name(lf_field_kind kind)
{
    return kind == LF_LINKS ? "a gauge configuration" : "a gauge transformation";
}

static lf_status open_file(reader *r)
{
    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    r->descriptor = open(r->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat info;
    if (r->descriptor < 0 || fstat(r->descriptor, &info))
        return BAD_FILE(r, "cannot open: %s", strerror(errno));
    if (!S_ISREG(info.st_mode))
        return BAD_FILE(r, "is %s, not %s", lf_special_file_name(info.st_mode), content_name(r->kind));
    r->file_bytes = info.st_size;
    return LF_OK;
}

static lf_status refuse_unknown(const reader *r, const lf_file_start *start)
{
    const unsigned char *b = (const unsigned char *)start->bytes;
    for (int i = 0; i < LF_COUNT(unreadable); i++)
        if (memcmp(b, unreadable[i].signature, strlen(unreadable[i].signature)) == 0)
            return BAD_FILE(r, "this is %s; only MILC version 5 and NERSC can be read", unreadable[i].name);
    if (start->count < 16)
        return BAD_FILE(r, "the file is cut short: it has %zu bytes, too few for any header", start->count);
    return BAD_FILE(r,
                    "not a MILC or NERSC file: it starts with the bytes %02x %02x %02x %02x, not with MILC's "
                    "magic number or BEGIN_HEADER",
                    b[0], b[1], b[2], b[3]);
}

static lf_status parse_start(reader *r, lf_file_start *start)
{
    start->count = r->file_bytes < LF_START_BYTES ? (size_t)r->file_bytes : LF_START_BYTES;
    LF_TRY(lf_file_read_at(r->descriptor, 0, start->bytes, start->count, &r->context->error));
    for (int i = 0; formats[i]; i++)
        if (formats[i]->recognises(start)) {
            r->format = formats[i];
            r->report.format = r->format->name;
            return r->format->parse(start, &r->header, &r->context->error);
        }
    return refuse_unknown(r, start);
}

static lf_status read_header(reader *r)
{
    lf_file_start *start = calloc(1, sizeof *start);
    const lf_status status = start ? parse_start(r, start) : LF_NO_MEMORY(&r->context->error);
    free(start);
    return status;
}

static lf_status check_request(const reader *r)
{
    const int *d = r->header.dims, *wanted = r->params.dims;
    if (r->header.encoding.kind != r->kind)
        return BAD_FILE(r, "this is %s, not %s", content_name(r->header.encoding.kind),
                        content_name(r->kind));
    if (lf_dims_check(d, &r->context->error))
        return LF_ERR_INPUT;
    if ((wanted[0] || wanted[1] || wanted[2] || wanted[3]) && memcmp(d, wanted, sizeof r->header.dims) != 0)
        return BAD_FILE(r, "the extents are %dx%dx%dx%d, not the %dx%dx%dx%d asked for", d[0], d[1], d[2],
                        d[3], wanted[0], wanted[1], wanted[2], wanted[3]);
    return LF_OK;
}

static lf_status check_size(const reader *r)
{
    const lf_encoding *e = &r->header.encoding;
    const int *d = r->header.dims;
    const int64_t volume = (int64_t)d[0] * d[1] * d[2] * d[3], given = r->file_bytes - r->header.bytes,
                  needed = volume * (int64_t)lf_encoding_site_bytes(e);
    if (given == needed)
        return LF_OK;
    const bool fits_other_matrices = given && given % (volume * lf_encoding_matrices(e) * 8) == 0;
    return BAD_FILE(r,
                    "the file is %s: it has %" PRId64 " bytes, and the extents %dx%dx%dx%d need %" PRId64
                    " for %d rows of SU(%d) in %s precision%s",
                    given < needed ? "cut short" : "too long", r->file_bytes, d[0], d[1], d[2], d[3],
                    r->header.bytes + needed, e->rows, e->nc,
                    lf_vocabulary_name(&lf_precisions, e->precision),
                    fits_other_matrices ? "; the header may give the wrong group, rows or precision" : "");
}

static lf_status read_sites(reader *r)
{
    r->stored.encoding = r->header.encoding;
    LF_TRY(lf_lattice_get(r->context, r->header.dims, &r->stored.lattice));
    LF_TRY(lf_stored_allocate(&r->stored));
    const lf_file_part part = lf_stored_part(&r->stored, r->path, r->header.bytes);
    return lf_file_part_read(&part, r->descriptor);
}

static bool same_checksum(const lf_checksum *a, const lf_checksum *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* Takes the order in which most rows have unit length. Matrices that are not unitary have only their label or
 * their checksum to go by. */
static lf_status settle_byte_order(reader *r, double *unit_share)
{
    LF_TRY(lf_stored_unit_share(&r->stored, unit_share));
    if (*unit_share > 0.5 || r->header.byte_order == LF_BYTES_SHOWN)
        return LF_OK;
    lf_stored other = r->stored;
    double other_share;
    other.encoding.is_big_endian = !other.encoding.is_big_endian;
    LF_TRY(lf_stored_unit_share(&other, &other_share));
    bool is_other = other_share > 0.5;
    if (is_other && r->header.byte_order == LF_BYTES_CLAIMED)
        warn(r, other.encoding.is_big_endian ? "read as big-endian, against its header"
                                             : "read as little-endian, against its header");
    if (!is_other && r->header.byte_order == LF_BYTES_GUESSED) {
        if (!r->header.checksum.count)
            return BAD_FILE(r, "the byte order is unknown: the header has neither that nor a checksum, and "
                               "neither order gives rows of unit length");
        lf_checksum sum;
        LF_TRY(r->format->checksum(&other, &sum));
        is_other = same_checksum(&sum, &r->header.checksum);
    }
    if (is_other) {
        r->stored = other;
        *unit_share = other_share;
    }
    return LF_OK;
}

typedef struct {
    char text[sizeof "01234567 01234567"];
} checksum_text;

static checksum_text show_checksum(const lf_checksum *sum)
{
    checksum_text shown;
    snprintf(shown.text, sizeof shown.text, "%08" PRIx32 " %08" PRIx32, sum->words[0], sum->words[1]);
    shown.text[9 * sum->count - 1] = 0;
    return shown;
}

static lf_status verify_checksum(reader *r)
{
    if (!r->header.checksum.count) {
        r->report.checksum = "absent";
        warn(r, "the file has no checksum, so it was not verified");
        return LF_OK;
    }
    lf_checksum sum;
    LF_TRY(r->format->checksum(&r->stored, &sum));
    const bool matches = same_checksum(&sum, &r->header.checksum);
    r->report.checksum = matches ? "ok" : "mismatch";
    if (matches)
        return LF_OK;
    lf_error mismatch;
    lf_error_set(&mismatch, "checksum mismatch: the header has %s, and the %s give %s",
                 show_checksum(&r->header.checksum).text, r->kind == LF_LINKS ? "links" : "matrices",
                 show_checksum(&sum).text);
    return refuse_unless_ignored(r, &mismatch);
}

static lf_status verify_means(const reader *r, const lf_field *links)
{
    static const char *const names[LF_MEANS] = {"plaquette", "link trace"};
    const lf_printed_mean *printed = r->header.means;
    if (!*printed[LF_MEAN_PLAQUETTE].text && !*printed[LF_MEAN_LINK_TRACE].text)
        return LF_OK;
    /* Even in double, a header may print more digits than its writer's sum had right. */
    const double rounding = r->header.encoding.precision == LF_SINGLE ? 1e-6 : 1e-12;
    double means[LF_MEANS];
    LF_TRY(lf_means_measure(links, means));
    for (int i = 0; i < LF_MEANS; i++) {
        const double allowed = printed[i].last_digit + rounding * fmax(1, fabs(printed[i].value));
        if (!*printed[i].text || fabs(means[i] - printed[i].value) <= allowed)
            continue;
        lf_error mismatch;
        lf_error_set(&mismatch, "%s mismatch: the header has %s, and the links give %.15g", names[i],
                     printed[i].text, means[i]);
        LF_TRY(refuse_unless_ignored(r, &mismatch));
    }
    return LF_OK;
}

static lf_status read_field(reader *r, lf_field **field)
{
    double unit_share;
    LF_TRY(open_file(r));
    LF_TRY(read_header(r));
    LF_TRY(check_request(r));
    LF_TRY(check_size(r));
    LF_TRY(read_sites(r));
    LF_TRY(settle_byte_order(r, &unit_share));
    LF_TRY(verify_checksum(r));
    LF_TRY(lf_stored_complete(&r->stored));
    LF_TRY(lf_stored_expect_finite(&r->stored, LF_ERR_INPUT));
    LF_TRY(lf_stored_make_field(&r->stored, field));
    LF_TRY(verify_means(r, *field));
    if (unit_share < 1) {
        lf_error finding;
        lf_error_set(&finding, "not unitary: %.3g%% of the rows are not of unit length",
                     100 * (1 - unit_share));
        warn(r, finding.message);
    }
    return LF_OK;
}

static lf_status read_file(lf_context *context, const char *path, lf_field_kind kind,
                           const lf_read_params *params, lf_field **field, lf_read_report *report)
{
    *field = NULL;
    reader r = {.context = context, .path = path, .kind = kind};
    LF_TRY(lf_params_import(context, &r.params, sizeof r.params, params, "lf_read_params"));
    LF_TRY(lf_params_start_report(context, &r.report, sizeof r.report, report, "lf_read_report"));
    lf_status status = lf_file_blame(context, path, read_field(&r, field));
    status = lf_owned_keep(context, status, *field);
    *field = status ? NULL : *field;
    if (!status)
        lf_params_export(report, &r.report);
    if (r.descriptor >= 0)
        close(r.descriptor);
    free(r.stored.numbers);
    return status;
}

lf_status lf_gauge_read(lf_context *context, const char *path, const lf_read_params *params, lf_field **links,
                        lf_read_report *report)
{
    LF_TRY(lf_context_ready(context));
    LF_COLLECTIVE(context, lf_gauge_read(context, path, params, links, report));
    LF_NEED(context, path);
    LF_NEED(context, links);
    return read_file(context, path, LF_LINKS, params, links, report);
}

lf_status lf_transform_read(lf_context *context, const char *path, const lf_read_params *params, lf_field **g,
                            lf_read_report *report)
{
    LF_TRY(lf_context_ready(context));
    LF_COLLECTIVE(context, lf_transform_read(context, path, params, g, report));
    LF_NEED(context, path);
    LF_NEED(context, g);
    return read_file(context, path, LF_MATRICES, params, g, report);
}
