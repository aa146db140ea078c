#include "qcd/io/formats/lime.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

enum { MAGIC = 0x456789ab, ALIGNMENT = 8 };

/* Big-endian. */
typedef struct {
    uint32_t magic;
    uint16_t version, flags;
    uint64_t bytes;
    char type[LF_LIME_TYPE_BYTES];
} lime_header;
_Static_assert(sizeof(lime_header) == 144, "the header has no padding");

static bool starts_like_record(const void *bytes, size_t count)
{
    const uint32_t magic = htobe32(MAGIC);
    return memcmp(bytes, &magic, count < sizeof magic ? count : sizeof magic) == 0;
}

static int64_t padding(int64_t bytes)
{
    return -bytes & (ALIGNMENT - 1);
}

bool lf_lime_recognises(const lf_input *in)
{
    return starts_like_record(in->text, sizeof(uint32_t));
}

lf_status lf_lime_next(const lf_input *in, lf_lime_record *record)
{
    const int64_t start = record->data.offset + record->data.bytes + padding(record->data.bytes),
                  left = in->bytes - start;
    *record = (lf_lime_record){0};
    /* Some writers leave out the last padding, and some add a stray byte. */
    if (left <= 1)
        return LF_OK;
    lime_header h;
    const size_t count = left < (int64_t)sizeof h ? (size_t)left : sizeof h;
    LF_TRY(lf_file_read_at(&in->file, start, &h, count));
    if (!starts_like_record(&h, count))
        return left < ALIGNMENT
                   ? LF_OK
                   : LF_BAD_FILE(in, "the file is damaged: no LIME record starts at byte %" PRId64, start);
    if (count < sizeof h)
        return LF_BAD_FILE(in, "the file is cut short, in the header of the LIME record at byte %" PRId64,
                           start);
    for (int i = 0; i < LF_LIME_TYPE_BYTES && h.type[i]; i++)
        record->type[i] = (char)(h.type[i] >= ' ' && h.type[i] <= '~' ? h.type[i] : '?');
    const int64_t room = left - (int64_t)sizeof h;
    if (be64toh(h.bytes) > (uint64_t)room)
        return LF_BAD_FILE(in,
                           "the file is cut short: its record \"%s\" has %" PRId64 " of %" PRIu64 " bytes",
                           record->type, room, be64toh(h.bytes));
    record->data = (lf_lime_data){start + (int64_t)sizeof h, (int64_t)be64toh(h.bytes)};
    record->flags = be16toh(h.flags);
    return LF_OK;
}

lf_status lf_lime_fetch_text(lf_input *in, lf_lime_data data)
{
    LF_TRY(lf_input_fetch(in, data.offset, data.bytes));
    for (size_t i = 0; i < in->text_bytes; i++)
        if (!in->text[i])
            in->text[i] = ' ';
    return LF_OK;
}

void lf_lime_print_header(lf_text *out, const char *type, int flags, int64_t bytes)
{
    lime_header h = {htobe32(MAGIC), htobe16(1), htobe16((uint16_t)flags), htobe64((uint64_t)bytes), ""};
    snprintf(h.type, sizeof h.type, "%s", type);
    lf_text_append(out, &h, sizeof h);
}

void lf_lime_print_record(lf_text *out, const char *type, int flags, lf_piece data)
{
    lf_lime_print_header(out, type, flags, (int64_t)data.count);
    lf_text_append(out, data.bytes, data.count);
    lf_text_append(out, (char[ALIGNMENT]){0}, (size_t)padding((int64_t)data.count));
}

/* The final NUL counts, as in QIO's files. */
void lf_lime_print_text(lf_text *out, const char *type, int flags, lf_text *text)
{
    lf_lime_print_record(out, type, flags, (lf_piece){lf_text_string(text), text->length + 1});
    out->failed |= text->failed;
    lf_text_free(text);
    *text = (lf_text){0};
}
