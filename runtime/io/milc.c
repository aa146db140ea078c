/* MILC's version 5 gauge files: a header, then SU(3) links in single precision, sites in lexicographic order.
 * Everything is in the byte order of the machine that wrote it. */
#include "generator/storage.h"
#include "runtime/core/field.h"
#include "runtime/core/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <latforge/io.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAGIC = 20103, LINK_WORDS = 18, SITE_WORDS = 4 * LINK_WORDS };

typedef struct {
    uint32_t magic;
    int32_t dims[4];
    char date[64];
    int32_t site_order;
    uint32_t sum29, sum31;
} milc_header;
_Static_assert(sizeof(milc_header) == 96, "the header has no padding");

typedef struct {
    lf_context *context;
    lf_read_params params;
    lf_read_report report;
    const char *path;
    FILE *file;
    milc_header header;
    bool swapped;
    uint32_t *words;
    size_t word_count;
} reader;

#define BAD_FILE(r, ...) LF_FAIL(&(r)->context->error, LF_ERR_INPUT, __VA_ARGS__)

static void swap_words(void *words, size_t count)
{
    uint32_t *w = words;
    for (size_t i = 0; i < count; i++)
        w[i] = __builtin_bswap32(w[i]);
}

/* The XOR of word i rotated left by i mod `period`. Words that share a rotation are combined first. */
static uint32_t checksum(const uint32_t *words, size_t count, unsigned period)
{
    uint32_t lanes[32] = {0}, sum = 0;
    for (size_t start = 0; start < count; start += period) {
        const size_t length = count - start < period ? count - start : period;
        for (size_t i = 0; i < length; i++)
            lanes[i] ^= words[start + i];
    }
    for (unsigned i = 0; i < period; i++)
        sum ^= lanes[i] << i | lanes[i] >> (32 - i) % 32;
    return sum;
}

/* What a file that starts like this is instead, where that is known. */
static const char *other_format(const milc_header *start)
{
    const uint32_t magic = start->magic, swapped = __builtin_bswap32(magic);
    if (memcmp(start, "BEGIN_HEADER", 12) == 0)
        return "a NERSC file";
    if (magic == 0x456789ab || swapped == 0x456789ab)
        return "a LIME file (ILDG or SciDAC)";
    if (magic == 59354 || swapped == 59354 || magic == 53546 || swapped == 53546)
        return "a MILC file older than version 5";
    return NULL;
}

static lf_status read_header(reader *r, int64_t file_bytes)
{
    milc_header *h = &r->header;
    const size_t got = fread(h, 1, sizeof *h, r->file);
    if (ferror(r->file))
        return BAD_FILE(r, "cannot read: %s", strerror(errno));
    r->swapped = h->magic == __builtin_bswap32(MAGIC);
    if (other_format(h))
        return BAD_FILE(r, "this is %s; only MILC version 5 can be read", other_format(h));
    if (got >= sizeof h->magic && h->magic != MAGIC && !r->swapped)
        return BAD_FILE(r, "not a MILC gauge file: it starts with 0x%08" PRIx32 ", not the magic number %d",
                        h->magic, MAGIC);
    if (got < sizeof *h)
        return BAD_FILE(r, "the file is cut short: it has %zu bytes, and the header alone is %zu", got,
                        sizeof *h);
    if (r->swapped) {
        swap_words(h->dims, 4);
        h->site_order = (int32_t)__builtin_bswap32((uint32_t)h->site_order);
        swap_words(&h->sum29, 1);
        swap_words(&h->sum31, 1);
    }
    if (h->site_order)
        return BAD_FILE(r,
                        "the site order is %d, as in a checkpoint with its own list of sites; only 0, the "
                        "natural order, can be read",
                        h->site_order);
    if (lf_dims_check(h->dims, &r->context->error))
        return LF_ERR_INPUT;
    const int *d = h->dims, *wanted = r->params.dims;
    if ((wanted[0] || wanted[1] || wanted[2] || wanted[3]) && memcmp(d, wanted, sizeof h->dims) != 0)
        return BAD_FILE(r, "the extents are %dx%dx%dx%d, not the %dx%dx%dx%d asked for", d[0], d[1], d[2],
                        d[3], wanted[0], wanted[1], wanted[2], wanted[3]);
    r->word_count = (size_t)SITE_WORDS * (size_t)(d[0] * d[1] * d[2] * d[3]);
    const int64_t expected = (int64_t)(sizeof *h + r->word_count * sizeof *r->words);
    if (file_bytes != expected)
        return BAD_FILE(
            r, "the file is %s: it has %" PRId64 " bytes, and the extents %dx%dx%dx%d need %" PRId64,
            file_bytes < expected ? "cut short" : "too long", file_bytes, d[0], d[1], d[2], d[3], expected);
    return LF_OK;
}

static lf_status verify_checksums(reader *r)
{
    const uint32_t sum29 = checksum(r->words, r->word_count, 29),
                   sum31 = checksum(r->words, r->word_count, 31);
    const bool matches = sum29 == r->header.sum29 && sum31 == r->header.sum31;
    r->report.checksum = matches ? "ok" : "mismatch";
    if (matches)
        return LF_OK;
    lf_error mismatch;
    lf_error_set(&mismatch,
                 "checksum mismatch: the header has %08" PRIx32 " %08" PRIx32
                 ", and the links give %08" PRIx32 " %08" PRIx32,
                 r->header.sum29, r->header.sum31, sum29, sum31);
    if (!r->params.ignore_checksum)
        return BAD_FILE(r, "%s; the file is corrupt", mismatch.message);
    lf_error_set(&mismatch, "%s: %s", r->path, mismatch.message);
    lf_context_warn(r->context, mismatch.message);
    return LF_OK;
}

static lf_status verify_finite(const uint32_t *words, size_t count, const int d[4], lf_status failure,
                               lf_error *error)
{
    const uint32_t exponent = 0x7f800000;
    size_t i = 0;
    while (i < count && (words[i] & exponent) != exponent)
        i++;
    if (i == count)
        return LF_OK;
    const int site = (int)(i / SITE_WORDS);
    return LF_FAIL(error, failure, "the %c link at site %d,%d,%d,%d holds NaN or infinity",
                   "xyzt"[i / LINK_WORDS % 4], site % d[0], site / d[0] % d[1], site / d[0] / d[1] % d[2],
                   site / d[0] / d[1] / d[2]);
}

static lf_status read_links(reader *r)
{
    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    const int descriptor = open(r->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    r->file = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
    struct stat info;
    if (!r->file || fstat(descriptor, &info))
        return BAD_FILE(r, "cannot open: %s", strerror(errno));
    if (!S_ISREG(info.st_mode))
        return BAD_FILE(r, "is %s, not a gauge file",
                        S_ISDIR(info.st_mode) ? "a directory" : "a pipe or a device");
    LF_TRY(read_header(r, info.st_size));
    r->words = malloc(r->word_count * sizeof *r->words);
    if (!r->words)
        return LF_NO_MEMORY(&r->context->error);
    if (fread(r->words, sizeof *r->words, r->word_count, r->file) != r->word_count)
        return BAD_FILE(r, "cannot read the links: %s",
                        ferror(r->file) ? strerror(errno) : "the file shrank");
    if (r->swapped)
        swap_words(r->words, r->word_count);
    LF_TRY(verify_checksums(r));
    return verify_finite(r->words, r->word_count, r->header.dims, LF_ERR_INPUT, &r->context->error);
}

static lf_status make_field(reader *r, lf_field **links)
{
    const lf_field_params params = {.size = sizeof params, .kind = LF_LINKS};
    lf_lattice *lattice;
    LF_TRY(lf_lattice_get(r->context, r->header.dims, &lattice));
    LF_TRY(lf_field_create(lattice, &params, links));
    const lf_status status = lf_field_upload(*links, r->words, LF_SINGLE);
    if (status) {
        lf_field_destroy(*links);
        *links = NULL;
    }
    return status;
}

lf_status lf_gauge_read(lf_context *context, const char *path, const lf_read_params *params, lf_field **links,
                        lf_read_report *report)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, path);
    LF_NEED(context, links);
    *links = NULL;
    reader r = {.context = context, .path = path};
    LF_TRY(lf_params_import(context, &r.params, sizeof r.params, params, "lf_read_params"));
    LF_TRY(lf_params_start_report(context, &r.report, sizeof r.report, report, "lf_read_report"));
    r.report.format = "milc";
    lf_status status = read_links(&r);
    if (status)
        lf_error_set(&context->error, "%s: %s", path, context->error.message);
    else
        status = make_field(&r, links);
    if (!status)
        lf_params_export(report, &r.report);
    if (r.file)
        fclose(r.file);
    free(r.words);
    return status;
}

lf_status lf_gauge_write_milc(const lf_field *links, const char *path)
{
    LF_TRY(lf_field_expect(links, LF_LINKS, __func__));
    lf_context *context = links->owned.context;
    LF_NEED(context, path);
    if (links->params.nc != 3)
        return LF_REFUSE(context, "%s: the MILC format holds nc 3, and the links have nc %d", path,
                         links->params.nc);
    const size_t count = lf_field_reals(links);
    uint32_t *words = malloc(count * sizeof *words);
    if (!words)
        return LF_NO_MEMORY(&context->error);
    lf_status status = lf_field_download(links, words, LF_SINGLE);
    if (!status && verify_finite(words, count, links->lattice->dims, LF_ERR_NUMERIC, &context->error))
        status =
            LF_FAIL(&context->error, LF_ERR_NUMERIC, "%s: not written: %s", path, context->error.message);
    if (!status) {
        /* No date, so that equal links give equal files. */
        milc_header header = {
            MAGIC, {0}, "written by latforge", 0, checksum(words, count, 29), checksum(words, count, 31)};
        memcpy(header.dims, links->lattice->dims, sizeof header.dims);
        const lf_piece pieces[] = {{&header, sizeof header}, {words, count * sizeof *words}};
        if (!lf_file_replace(AT_FDCWD, path, pieces, LF_COUNT(pieces), LF_FILE_DURABLE))
            status = LF_FAIL(&context->error, LF_ERR_OUTPUT, "%s: cannot write: %s", path, strerror(errno));
    }
    free(words);
    return status;
}
