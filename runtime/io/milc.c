/* MILC's version 5 gauge files: a header, then SU(3) links in single precision. Everything is in the byte
 * order of the machine that wrote it. */
#include "runtime/io/format.h"

#include <string.h>

enum { MAGIC = 20103, SITE_WORDS = 4 * 18 };

typedef struct {
    uint32_t magic;
    int32_t dims[4];
    char date[64];
    int32_t site_order;
    uint32_t sum29, sum31;
} milc_header;
_Static_assert(sizeof(milc_header) == 96, "the header has no padding");

static bool has_magic(const lf_file_start *start, uint32_t magic)
{
    uint32_t first;
    memcpy(&first, start->bytes, sizeof first);
    return first == magic || first == __builtin_bswap32(magic);
}

static bool is_older_version(const lf_file_start *start)
{
    return has_magic(start, 59354) || has_magic(start, 53546);
}

static bool recognises(const lf_file_start *start)
{
    return has_magic(start, MAGIC) || is_older_version(start);
}

static lf_status parse(lf_file_start *start, lf_header *header, lf_error *error)
{
    milc_header h;
    if (is_older_version(start))
        return LF_BAD_FILE(error, "this is a MILC file older than version 5, which cannot be read");
    if (start->count < sizeof h)
        return LF_BAD_FILE(error, "the file is cut short: it has %zu bytes, and the header alone is %zu",
                           start->count, sizeof h);
    uint32_t words[sizeof h / sizeof(uint32_t)];
    memcpy(words, start->bytes, sizeof words);
    const bool is_swapped = words[0] != MAGIC;
    for (int i = 0; is_swapped && i < LF_COUNT(words); i++)
        words[i] = __builtin_bswap32(words[i]);
    memcpy(&h, words, sizeof h);
    if (h.site_order)
        return LF_BAD_FILE(error,
                           "the site order is %d, as in a checkpoint with its own list of sites; only 0, the "
                           "natural order, can be read",
                           h.site_order);
    header->bytes = sizeof h;
    memcpy(header->dims, h.dims, sizeof h.dims);
    header->encoding = (lf_encoding){LF_LINKS, 3, 3, LF_SINGLE, is_swapped != LF_HOST_IS_BIG_ENDIAN};
    header->checksum = (lf_checksum){2, {h.sum29, h.sum31}};
    return LF_OK;
}

/* The XOR of the file's word i rotated left by i mod `period`. Words that share a rotation are combined
 * first. */
static uint32_t fold(const lf_stored *stored, size_t period)
{
    const lf_lattice *lattice = stored->lattice;
    const uint32_t *words = stored->numbers;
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
    for (unsigned i = 0; i < period; i++) {
        const uint32_t lane =
            lf_encoding_is_swapped(&stored->encoding) ? __builtin_bswap32(lanes[i]) : lanes[i];
        sum ^= lane << i | lane >> (32 - i) % 32;
    }
    return sum;
}

static lf_status checksum(const lf_stored *stored, lf_checksum *sums)
{
    lf_tally both = {LF_TALLY_XOR, .top = (uint64_t)fold(stored, 29) << 32 | fold(stored, 31)};
    LF_TRY(lf_job_combine(stored->lattice->context, (lf_subject){"the MILC file", 0}, &both, 1));
    *sums = (lf_checksum){2, {(uint32_t)(both.top >> 32), (uint32_t)both.top}};
    return LF_OK;
}

static void print(const lf_header *header, lf_text *out)
{
    milc_header h = {.magic = MAGIC,
                     .date = "written by latforge",
                     .sum29 = header->checksum.words[0],
                     .sum31 = header->checksum.words[1]};
    memcpy(h.dims, header->dims, sizeof h.dims);
    lf_text_append(out, &h, sizeof h);
}

const lf_format lf_milc_format = {.name = "milc",
                                  .title = "MILC",
                                  .recognises = recognises,
                                  .parse = parse,
                                  .checksum = checksum,
                                  .only_nc = 3,
                                  .widest = LF_SINGLE,
                                  .writes_big_endian = LF_HOST_IS_BIG_ENDIAN,
                                  .print = print};
