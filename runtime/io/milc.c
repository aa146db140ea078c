/* MILC's version 5 gauge files: a header, then SU(3) links in single precision, sites in lexicographic order.
 * Everything is in the byte order of the machine that wrote it. */
#include "generator/storage.h"
#include "runtime/comm/file_part.h"
#include "runtime/core/field.h"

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
    lf_lattice *lattice;
    uint32_t *words; /* of this rank's sites */
} reader;

#define BAD_FILE(r, ...) LF_FAIL(&(r)->context->error, LF_ERR_INPUT, __VA_ARGS__)

static void swap_words(void *words, size_t count)
{
    uint32_t *w = words;
    for (size_t i = 0; i < count; i++)
        w[i] = __builtin_bswap32(w[i]);
}

static size_t word_count(const lf_lattice *lattice)
{
    return SITE_WORDS * (size_t)lattice->part.sites;
}

/* The XOR of the file's word i rotated left by i mod `period`. Words that share a rotation are combined
 * first. */
static uint32_t checksum(const lf_lattice *lattice, const uint32_t *words, size_t period)
{
    uint32_t lanes[32] = {0}, sum = 0;
    const int row = lattice->part.extent[0];
    for (int64_t site = 0; site < lattice->part.sites; site += row) {
        size_t lane = (size_t)lf_lattice_locate(lattice, site, (int[4]){0}) * SITE_WORDS % period;
        for (size_t left = (size_t)row * SITE_WORDS; left; lane = 0) {
            const size_t length = left < period - lane ? left : period - lane;
            for (size_t i = 0; i < length; i++)
                lanes[lane + i] ^= words[i];
            words += length;
            left -= length;
        }
    }
    for (unsigned i = 0; i < period; i++)
        sum ^= lanes[i] << i | lanes[i] >> (32 - i) % 32;
    return sum;
}

static lf_status checksums(const lf_lattice *lattice, const uint32_t *words, uint32_t *sum29, uint32_t *sum31)
{
    lf_tally both = {LF_TALLY_XOR,
                     .top = (uint64_t)checksum(lattice, words, 29) << 32 | checksum(lattice, words, 31)};
    LF_TRY(lf_job_combine(lattice->context, (lf_subject){"the file", 0}, &both, 1));
    *sum29 = (uint32_t)(both.top >> 32);
    *sum31 = (uint32_t)both.top;
    return LF_OK;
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
    const int64_t expected =
        (int64_t)sizeof *h + (int64_t)sizeof(uint32_t[SITE_WORDS]) * d[0] * d[1] * d[2] * d[3];
    if (file_bytes != expected)
        return BAD_FILE(
            r, "the file is %s: it has %" PRId64 " bytes, and the extents %dx%dx%dx%d need %" PRId64,
            file_bytes < expected ? "cut short" : "too long", file_bytes, d[0], d[1], d[2], d[3], expected);
    return LF_OK;
}

static lf_status verify_checksums(reader *r)
{
    uint32_t sum29, sum31;
    LF_TRY(checksums(r->lattice, r->words, &sum29, &sum31));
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
    if (!r->context->info.rank)
        lf_context_warn(r->context, mismatch.message);
    return LF_OK;
}

static lf_status verify_finite(const lf_lattice *lattice, const uint32_t *words, lf_status failure)
{
    const uint32_t exponent = 0x7f800000;
    const size_t count = word_count(lattice);
    size_t i = 0;
    while (i < count && (words[i] & exponent) != exponent)
        i++;
    if (i == count)
        return LF_OK;
    int at[4];
    lf_lattice_locate(lattice, (int64_t)(i / SITE_WORDS), at);
    return LF_FAIL(&lattice->context->error, failure, "the %c link at site %d,%d,%d,%d holds NaN or infinity",
                   "xyzt"[i / LINK_WORDS % 4], at[0], at[1], at[2], at[3]);
}

static lf_file_part part_of(const char *path, const lf_lattice *lattice, void *words)
{
    return (lf_file_part){path, sizeof(milc_header), sizeof(uint32_t[SITE_WORDS]), lattice, words};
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
    LF_TRY(lf_lattice_get(r->context, r->header.dims, &r->lattice));
    r->words = malloc(word_count(r->lattice) * sizeof *r->words);
    if (!r->words)
        return LF_NO_MEMORY(&r->context->error);
    const lf_file_part part = part_of(r->path, r->lattice, r->words);
    LF_TRY(lf_file_part_read(&part, descriptor));
    if (r->swapped)
        swap_words(r->words, word_count(r->lattice));
    LF_TRY(verify_checksums(r));
    return verify_finite(r->lattice, r->words, LF_ERR_INPUT);
}

static lf_status make_field(reader *r, lf_field **links)
{
    const lf_field_params params = {.size = sizeof params, .kind = LF_LINKS};
    LF_TRY(lf_field_create(r->lattice, &params, links));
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
    LF_COLLECTIVE(context, lf_gauge_read(context, path, params, links, report));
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
    status = lf_owned_keep(context, status, *links);
    *links = status ? NULL : *links;
    if (!status)
        lf_params_export(report, &r.report);
    if (r.file)
        fclose(r.file);
    free(r.words);
    return status;
}

static lf_status write_links(const lf_field *links, const char *path, uint32_t *words)
{
    const lf_lattice *lattice = links->lattice;
    /* No date, so that equal links give equal files. */
    milc_header header = {.magic = MAGIC, .date = "written by latforge"};
    memcpy(header.dims, lattice->shape.dims, sizeof header.dims);
    LF_TRY(lf_field_download(links, words, LF_SINGLE));
    if (verify_finite(lattice, words, LF_ERR_NUMERIC))
        return LF_FAIL(&lattice->context->error, LF_ERR_NUMERIC, "not written: %s",
                       lattice->context->error.message);
    LF_TRY(checksums(lattice, words, &header.sum29, &header.sum31));
    const lf_file_part part = part_of(path, lattice, words);
    return lf_file_part_write(&part, &header);
}

lf_status lf_gauge_write_milc(const lf_field *links, const char *path)
{
    LF_COLLECTIVE(lf_field_context(links), lf_gauge_write_milc(links, path));
    LF_TRY(lf_field_expect(links, LF_LINKS, __func__));
    lf_context *context = links->owned.context;
    LF_NEED(context, path);
    if (links->params.nc != 3)
        return LF_REFUSE(context, "%s: the MILC format holds nc 3, and the links have nc %d", path,
                         links->params.nc);
    LF_TRY(lf_lattice_expect_plain(links->lattice, __func__));
    uint32_t *words = malloc(word_count(links->lattice) * sizeof *words);
    const lf_status status = words ? write_links(links, path, words) : LF_NO_MEMORY(&context->error);
    free(words);
    return status ? LF_FAIL(&context->error, status, "%s: %s", path, context->error.message) : LF_OK;
}
