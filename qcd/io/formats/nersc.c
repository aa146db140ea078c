/* NERSC archive files: lines of KEY = value, then the matrices. */
#include "qcd/io/formats/format.h"
#include "qcd/io/formats/metadata.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The keys that are read. The means are in the order of lf_header's. */
enum {
    DATATYPE,
    DIMENSION_1,
    FLOATING_POINT = DIMENSION_1 + 4,
    CHECKSUM,
    FIRST_MEAN,
    KEYS = FIRST_MEAN + LF_MEANS
};
static const char *const keys[KEYS] = {"DATATYPE",    "DIMENSION_1", "DIMENSION_2",
                                       "DIMENSION_3", "DIMENSION_4", "FLOATING_POINT",
                                       "CHECKSUM",    "PLAQUETTE",   "LINK_TRACE"};

static const char first_line[] = "BEGIN_HEADER", last_line[] = "END_HEADER";

typedef struct {
    char text[48];
} label;

static label datatype_of(const lf_encoding *e)
{
    label name;
    const char *content = e->kind == LF_LINKS ? "GAUGE" : "TRANSFORM";
    if (e->rows == e->nc)
        snprintf(name.text, sizeof name.text, "4D_SU%d_%s_%dx%d", e->nc, content, e->nc, e->nc);
    else
        snprintf(name.text, sizeof name.text, "4D_SU%d_%s", e->nc, content);
    return name;
}

/* Where the first line is, or NULL. Text may come before it, such as blank lines or a byte-order mark. */
static char *find_header(const lf_input *in)
{
    enum { LONGEST_PREAMBLE = 4096 };
    char *start = strstr(in->text, first_line);
    return start && start - in->text <= LONGEST_PREAMBLE ? start : NULL;
}

static bool recognises(const lf_input *in)
{
    return find_header(in);
}

static lf_status keep_value(const lf_input *in, const char *key, const char *value, const char *values[KEYS])
{
    for (int k = 0; *value && k < KEYS; k++) {
        if (strcmp(key, keys[k]) != 0)
            continue;
        if (values[k] && strcmp(values[k], value) != 0)
            return LF_BAD_FILE(in, "the header gives %s twice, as \"%.40s\" and as \"%.40s\"", key, values[k],
                               value);
        values[k] = value;
    }
    return LF_OK;
}

/* A value that is absent or empty stays NULL. */
static lf_status find_values(lf_input *in, const char *values[KEYS], lf_header *header)
{
    const bool names_its_end = strstr(in->text, last_line);
    const char *const limit = in->text + in->text_bytes;
    for (char *line = find_header(in), *end; (end = memchr(line, '\n', (size_t)(limit - line)));
         line = end + 1) {
        const char *key, *value;
        lf_split_line(line, end, &key, &value);
        if (value) {
            LF_TRY(keep_value(in, key, value, values));
            lf_metadata_add_line(in, key, value);
        } else if (strcmp(key, last_line) == 0) {
            return lf_header_ends(in, (size_t)(end + 1 - in->text), header);
        } else if (strcmp(key, first_line) != 0) {
            lf_metadata_add_line(in, "COMMENT", key);
        }
    }
    if (names_its_end)
        return LF_BAD_FILE(
            in, "the header is cut short or damaged: %s must be a line of its own, ended by a line feed",
            last_line);
    return LF_BAD_FILE(in, "the header is cut short or damaged: the first %zu bytes have no line %s",
                       in->text_bytes, last_line);
}

static lf_status parse_datatype(const lf_input *in, const char *value, lf_encoding *e)
{
    const long nc = strncmp(value, "4D_SU", 5) == 0 ? strtol(value + 5, NULL, 10) : 0;
    e->nc = nc >= 2 && nc <= LF_MAX_LINK_NC ? (int)nc : 0;
    e->kind = strstr(value, "TRANSFORM") ? LF_MATRICES : LF_LINKS;
    e->rows = e->kind == LF_LINKS && !strchr(value, 'x') ? e->nc - 1 : e->nc;
    if (e->nc && strcmp(value, datatype_of(e).text) == 0)
        return LF_OK;
    return LF_BAD_FILE(in,
                       "DATATYPE is \"%.40s\"; allowed: 4D_SUn_GAUGE, 4D_SUn_GAUGE_nxn and "
                       "4D_SUn_TRANSFORM_nxn, with n from 2 to %d",
                       value, LF_MAX_LINK_NC);
}

static lf_status parse_floating_point(const lf_input *in, const char *value, lf_header *header)
{
    const bool is_double = strncmp(value, "IEEE64", 6) == 0;
    const char *order = is_double || strncmp(value, "IEEE32", 6) == 0 ? value + 6 : NULL;
    if (!order || (*order && strcmp(order, "BIG") != 0 && strcmp(order, "LITTLE") != 0))
        return LF_BAD_FILE(
            in, "FLOATING_POINT is \"%.40s\"; allowed: IEEE32 or IEEE64, then BIG, LITTLE or nothing", value);
    header->section.encoding.precision = is_double ? LF_DOUBLE : LF_SINGLE;
    header->section.encoding.is_big_endian = strcmp(order, "LITTLE") != 0;
    header->byte_order = *order ? LF_BYTES_CLAIMED : LF_BYTES_GUESSED;
    return LF_OK;
}

static lf_status parse(lf_input *in, lf_header *header)
{
    const char *values[KEYS] = {0};
    lf_section *section = &header->section;
    LF_TRY(find_values(in, values, header));
    for (int k = DATATYPE; k < FLOATING_POINT; k++)
        if (!values[k])
            return LF_BAD_FILE(in, "the header has no %s", keys[k]);
    LF_TRY(parse_datatype(in, values[DATATYPE], &section->encoding));
    for (int k = DIMENSION_1; k < FLOATING_POINT; k++)
        LF_TRY(lf_parse_integer(in, keys[k], values[k], 1, INT_MAX, &header->dims[k - DIMENSION_1]));
    /* MILC leaves the key out. */
    LF_TRY(parse_floating_point(in, values[FLOATING_POINT] ? values[FLOATING_POINT] : "IEEE32BIG", header));
    for (int i = 0; section->encoding.kind == LF_LINKS && i < LF_MEANS; i++)
        if (values[FIRST_MEAN + i])
            header->means[i] = lf_parse_mean(values[FIRST_MEAN + i]);
    if (!values[CHECKSUM])
        return LF_OK;
    section->checksum.kind = LF_NERSC_SUM;
    return lf_parse_checksum(in, keys[CHECKSUM], values[CHECKSUM], section->checksum.words);
}

static void print_boundaries(const lf_header *header, lf_text *out)
{
    for (int mu = 0; mu < 4; mu++) {
        label key;
        snprintf(key.text, sizeof key.text, "BOUNDARY_%d", mu + 1);
        const char *stated = lf_metadata_find(header->metadata, key.text),
                   *value = mu == 3 && header->has_open_time ? "OPEN"
                            : stated                         ? stated
                                                             : "PERIODIC";
        lf_text_print(out, "%s = %.*s\n", key.text, (int)strcspn(value, "\n"), value);
    }
}

static void print(const lf_header *header, lf_text *before, lf_text *after)
{
    (void)after;
    const lf_encoding *e = &header->section.encoding;
    lf_text_print(before, "%s\nHDR_VERSION = 1.0\nDATATYPE = %s\nSTORAGE_FORMAT = 1.0\n", first_line,
                  datatype_of(e).text);
    for (int mu = 0; mu < 4; mu++)
        lf_text_print(before, "%s = %d\n", keys[DIMENSION_1 + mu], header->dims[mu]);
    for (int i = 0; i < LF_MEANS; i++)
        if (*header->means[i].text)
            lf_text_print(before, "%s = %s\n", keys[FIRST_MEAN + i], header->means[i].text);
    print_boundaries(header, before);
    lf_text_print(before, "%s = %08" PRIx32 "\n", keys[CHECKSUM], header->section.checksum.words[0]);
    lf_metadata_print_placeholders(header->metadata, before);
    lf_metadata_print(header->metadata,
                      (const char *[]){"BOUNDARY_1 ", "BOUNDARY_2 ", "BOUNDARY_3 ", "BOUNDARY_4 ", NULL},
                      before);
    lf_text_print(before, "%s = IEEE%dBIG\n%s\n", keys[FLOATING_POINT], 8 * lf_real_bytes(e->precision),
                  last_line);
}

const lf_format lf_nersc_format = {.name = "nersc",
                                   .title = "NERSC",
                                   .recognises = recognises,
                                   .parse = parse,
                                   .checksum = LF_NERSC_SUM,
                                   .is_big_endian = true,
                                   .has_means = true,
                                   .states_boundary = true,
                                   .may_omit_last_row = true,
                                   .print = print};
