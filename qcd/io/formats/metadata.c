#include "qcd/io/formats/metadata.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A NERSC header with all of it must still be short enough to read. */
enum { MOST_BYTES = LF_TEXT_BYTES - 4096 };

/* MILC reads a header into lines of 1024 bytes. */
enum { LONGEST_ENCODED_VALUE = 900 };

#define SEPARATOR " = "

/* GLU refuses a sequence number of 0. */
static const struct {
    const char *key, *value;
} placeholders[] = {{"ENSEMBLE_ID", "unknown"}, {"ENSEMBLE_LABEL", "unknown"},   {"SEQUENCE_NUMBER", "1"},
                    {"CREATOR", "latforge"},    {"CREATOR_HARDWARE", "unknown"}, {LF_KEY_DATE, "unknown"},
                    {"ARCHIVE_DATE", "unknown"}};

static bool starts_with_any(const char *text, const char *const *starts)
{
    while (*starts && strncmp(text, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts;
}

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcmp(word, *words) != 0)
        words++;
    return *words;
}

static bool is_worked_out_afresh(const char *key, const char *value)
{
    static const char *const of_the_bytes[] = {
        "HDR_VERSION", "DATATYPE",         "STORAGE_FORMAT",   "DIMENSION_1", "DIMENSION_2", "DIMENSION_3",
        "DIMENSION_4", "CHECKSUM",         "PLAQUETTE",        "LINK_TRACE",  "CRC32HASH",   "FLOATING_POINT",
        "END_HEADER",  "SCIDAC_CHECKSUMA", "SCIDAC_CHECKSUMB", NULL};
    for (int i = 0; i < LF_COUNT(placeholders); i++)
        if (strcmp(key, placeholders[i].key) == 0 && strcmp(value, placeholders[i].value) == 0)
            return true;
    if (starts_with_any(key, (const char *[]){"BOUNDARY_", NULL}))
        return strcmp(value, "PERIODIC") == 0 ||
               (strcmp(key, "BOUNDARY_4") == 0 && strcmp(value, "OPEN") == 0);
    return is_among(key, of_the_bytes);
}

/* Takes back what was added since the metadata had `length` bytes, and gives false, if there is now too much.
 */
static bool limit_size(lf_text *metadata, size_t length)
{
    if (metadata->length <= MOST_BYTES)
        return true;
    metadata->data[metadata->length = length] = 0;
    return false;
}

void lf_metadata_add_line(lf_input *in, const char *key, const char *value)
{
    if (!*key || !*value || is_worked_out_afresh(key, value))
        return;
    /* Other readers need a whole number from 1 there. */
    if (strcmp(key, "SEQUENCE_NUMBER") == 0 && strtol(value, NULL, 10) < 1)
        key = "ORIGINAL_SEQUENCE_NUMBER";
    const size_t length = in->origin->metadata.length;
    lf_text_print(&in->origin->metadata, "%s" SEPARATOR "%s\n", key, value);
    in->has_more_metadata |= !limit_size(&in->origin->metadata, length);
}

bool lf_metadata_put_bytes(lf_text *metadata, const char *key, const char *bytes, size_t count)
{
    /* Grid ends a header at any line that has this in it. */
    static const char ending[] = "END_HEADER";
    const size_t length = metadata->length;
    for (size_t i = 0; i < count;) {
        lf_text_print(metadata, "%s" SEPARATOR, key);
        for (int width = 0; i < count && width < LONGEST_ENCODED_VALUE; i++) {
            const unsigned char c = (unsigned char)bytes[i];
            const bool would_be_trimmed =
                           c == ' ' && (!width || width + 1 == LONGEST_ENCODED_VALUE || i + 1 == count),
                       would_end =
                           count - i >= strlen(ending) && memcmp(bytes + i, ending, strlen(ending)) == 0,
                       is_plain = c >= ' ' && c <= '~' && c != '%' && !would_be_trimmed && !would_end;
            lf_text_print(metadata, is_plain ? "%c" : "%%%02X", c);
            width += is_plain ? 1 : 3;
        }
        lf_text_print(metadata, "\n");
    }
    return limit_size(metadata, length);
}

void lf_metadata_add_bytes(lf_input *in, const char *key, const char *bytes, size_t count)
{
    in->has_more_metadata |= !lf_metadata_put_bytes(&in->origin->metadata, key, bytes, count);
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

static const char *find_from(const char *line, const char *key)
{
    const size_t length = strlen(key);
    for (; *line; line = next_line(line))
        if (strncmp(line, key, length) == 0 && strncmp(line + length, SEPARATOR, strlen(SEPARATOR)) == 0)
            return line + length + strlen(SEPARATOR);
    return NULL;
}

const char *lf_metadata_find(const lf_text *metadata, const char *key)
{
    return find_from(lf_text_string(metadata), key);
}

bool lf_metadata_get_bytes(const lf_text *metadata, const char *key, lf_text *bytes)
{
    const char *first = lf_metadata_find(metadata, key);
    for (const char *at = first; at; at = find_from(next_line(at), key))
        while (*at && *at != '\n') {
            const bool is_encoded =
                *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
            const char c = (char)(is_encoded ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
            lf_text_append(bytes, &c, 1);
            at += is_encoded ? 3 : 1;
        }
    return first;
}

void lf_metadata_print(const lf_text *metadata, const char *const *left_out, lf_text *out)
{
    for (const char *line = lf_text_string(metadata); *line; line = next_line(line))
        if (!starts_with_any(line, left_out))
            lf_text_append(out, line, (size_t)(next_line(line) - line));
}

void lf_metadata_print_placeholders(const lf_text *metadata, lf_text *out)
{
    for (int i = 0; i < LF_COUNT(placeholders); i++)
        if (!lf_metadata_find(metadata, placeholders[i].key))
            lf_text_print(out, "%s" SEPARATOR "%s\n", placeholders[i].key, placeholders[i].value);
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

/* Makes a string, in place, of what lies between the blanks. */
static const char *trim(char *from, char *end)
{
    while (from < end && is_blank(*from))
        from++;
    while (from < end && is_blank(end[-1]))
        end--;
    *end = 0;
    return from;
}

void lf_split_line(char *line, char *end, const char **key, const char **value)
{
    /* A NUL would end a part before its blanks were trimmed. */
    for (char *c = line; (c = memchr(c, 0, (size_t)(end - c)));)
        *c = ' ';
    char *equals = memchr(line, '=', (size_t)(end - line));
    *value = equals ? trim(equals + 1, end) : NULL;
    *key = trim(line, equals ? equals : end);
}
