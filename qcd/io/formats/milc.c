/* MILC's version 5 gauge files: a header, then SU(3) links in single precision. Everything is in the byte
 * order of the machine that wrote it. */
#include "qcd/io/formats/format.h"
#include "qcd/io/formats/metadata.h"

#include <string.h>

enum { MAGIC = 20103 };

#define NO_DATE "written by latforge"

typedef struct {
    uint32_t magic;
    int32_t dims[4];
    char date[64];
    int32_t site_order;
    uint32_t sum29, sum31;
} milc_header;
_Static_assert(sizeof(milc_header) == 96, "the header has no padding");

static bool has_magic(const lf_input *in, uint32_t magic)
{
    uint32_t first;
    memcpy(&first, in->text, sizeof first);
    return first == magic || first == __builtin_bswap32(magic);
}

static bool is_older_version(const lf_input *in)
{
    return has_magic(in, 59354) || has_magic(in, 53546);
}

static bool recognises(const lf_input *in)
{
    return has_magic(in, MAGIC) || is_older_version(in);
}

static void keep_date(lf_input *in)
{
    milc_header h;
    memcpy(&h, in->text, sizeof h);
    size_t length = strnlen(h.date, sizeof h.date);
    while (length && (h.date[length - 1] == ' ' || h.date[length - 1] == '\n'))
        length--;
    if (strncmp(h.date, NO_DATE, sizeof h.date) != 0)
        lf_metadata_add_bytes(in, LF_KEY_DATE, h.date, length);
}

static lf_status parse(lf_input *in, lf_header *header)
{
    milc_header h;
    if (is_older_version(in))
        return LF_BAD_FILE(in, "this is a MILC file older than version 5, which cannot be read");
    LF_TRY(lf_header_ends(in, sizeof h, header));
    uint32_t words[sizeof h / sizeof(uint32_t)];
    memcpy(words, in->text, sizeof words);
    const bool is_swapped = words[0] != MAGIC;
    for (int i = 0; is_swapped && i < LF_COUNT(words); i++)
        words[i] = __builtin_bswap32(words[i]);
    memcpy(&h, words, sizeof h);
    if (h.site_order)
        return LF_BAD_FILE(in,
                           "the site order is %d, as in a checkpoint with its own list of sites; only 0, the "
                           "natural order, can be read",
                           h.site_order);
    memcpy(header->dims, h.dims, sizeof h.dims);
    header->section.encoding =
        (lf_encoding){LF_LINKS, 3, 3, LF_SINGLE, .is_big_endian = is_swapped != LF_HOST_IS_BIG_ENDIAN};
    header->section.checksum = (lf_checksum){LF_MILC_SUMS, .words = {h.sum29, h.sum31}};
    keep_date(in);
    return LF_OK;
}

static void print(const lf_header *header, lf_text *before, lf_text *after)
{
    (void)after;
    milc_header h = {.magic = MAGIC,
                     .sum29 = header->section.checksum.words[0],
                     .sum31 = header->section.checksum.words[1]};
    memcpy(h.dims, header->dims, sizeof h.dims);
    lf_text date = {0};
    const bool has_date = lf_metadata_get_bytes(header->metadata, LF_KEY_DATE, &date);
    snprintf(h.date, sizeof h.date, "%s", has_date ? lf_text_string(&date) : NO_DATE);
    lf_text_append(before, &h, sizeof h);
    before->failed |= date.failed;
    lf_text_free(&date);
}

const lf_format lf_milc_format = {.name = "milc",
                                  .title = "MILC",
                                  .recognises = recognises,
                                  .parse = parse,
                                  .checksum = LF_MILC_SUMS,
                                  .only_nc = 3,
                                  .only_precision = LF_SINGLE,
                                  .is_big_endian = LF_HOST_IS_BIG_ENDIAN,
                                  .print = print};
