/* NERSC archive files: lines of KEY = value, then the matrices. */
#include "generator/storage.h"
#include "runtime/io/format.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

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

/* A header has decimal points whatever locale the calling program has chosen. */
static locale_t enter_c_locale(void)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : plain;
}

static void leave_c_locale(locale_t callers)
{
    if (callers)
        freelocale(uselocale(callers));
}

static bool recognises(const lf_file_start *start)
{
    return memcmp(start->bytes, first_line, strlen(first_line)) == 0;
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

static lf_status keep_value(const char *key, const char *value, const char *values[KEYS], lf_error *error)
{
    for (int k = 0; *value && k < KEYS; k++) {
        if (strcmp(key, keys[k]) != 0)
            continue;
        if (values[k] && strcmp(values[k], value) != 0)
            return LF_BAD_FILE(error, "the header gives %s twice, as \"%.40s\" and as \"%.40s\"", key,
                               values[k], value);
        values[k] = value;
    }
    return LF_OK;
}

/* A value that is absent or empty stays NULL. */
static lf_status find_values(lf_file_start *start, const char *values[KEYS], int64_t *header_bytes,
                             lf_error *error)
{
    const char *const limit = start->bytes + start->count;
    for (char *line = start->bytes, *end; (end = memchr(line, '\n', (size_t)(limit - line)));
         line = end + 1) {
        char *equals = memchr(line, '=', (size_t)(end - line));
        if (equals) {
            LF_TRY(keep_value(trim(line, equals), trim(equals + 1, end), values, error));
        } else if (strcmp(trim(line, end), last_line) == 0) {
            *header_bytes = end + 1 - start->bytes;
            return LF_OK;
        }
    }
    return LF_BAD_FILE(error, "the header is cut short or damaged: the first %zu bytes have no line %s",
                       start->count, last_line);
}

static lf_status parse_datatype(const char *value, lf_encoding *e, lf_error *error)
{
    const long nc = strncmp(value, "4D_SU", 5) == 0 ? strtol(value + 5, NULL, 10) : 0;
    e->nc = nc >= 2 && nc <= LF_MAX_LINK_NC ? (int)nc : 0;
    e->kind = strstr(value, "TRANSFORM") ? LF_MATRICES : LF_LINKS;
    e->rows = e->kind == LF_LINKS && !strchr(value, 'x') ? e->nc - 1 : e->nc;
    if (e->nc && strcmp(value, datatype_of(e).text) == 0)
        return LF_OK;
    return LF_BAD_FILE(error,
                       "DATATYPE is \"%.40s\"; allowed: 4D_SUn_GAUGE, 4D_SUn_GAUGE_nxn and "
                       "4D_SUn_TRANSFORM_nxn, with n from 2 to %d",
                       value, LF_MAX_LINK_NC);
}

static lf_status parse_extent(const char *key, const char *value, int *extent, lf_error *error)
{
    char *end;
    const long long number = strtoll(value, &end, 10);
    if (*end || number < 1 || number > INT_MAX)
        return LF_BAD_FILE(error, "%s is \"%.40s\"; allowed: a whole number from 1 to %d", key, value,
                           INT_MAX);
    *extent = (int)number;
    return LF_OK;
}

static lf_status parse_floating_point(const char *value, lf_header *header, lf_error *error)
{
    const bool is_double = strncmp(value, "IEEE64", 6) == 0;
    const char *order = is_double || strncmp(value, "IEEE32", 6) == 0 ? value + 6 : NULL;
    if (!order || (*order && strcmp(order, "BIG") != 0 && strcmp(order, "LITTLE") != 0))
        return LF_BAD_FILE(
            error, "FLOATING_POINT is \"%.40s\"; allowed: IEEE32 or IEEE64, then BIG, LITTLE or nothing",
            value);
    header->encoding.precision = is_double ? LF_DOUBLE : LF_SINGLE;
    header->encoding.is_big_endian = strcmp(order, "LITTLE") != 0;
    header->byte_order = *order ? LF_BYTES_CLAIMED : LF_BYTES_GUESSED;
    return LF_OK;
}

static lf_status parse_checksum(const char *value, lf_checksum *sum, lf_error *error)
{
    char *end;
    const unsigned long long number = strtoull(value, &end, 16);
    if (*end || number > UINT32_MAX)
        return LF_BAD_FILE(error, "CHECKSUM is \"%.40s\"; allowed: a hexadecimal number of 32 bits", value);
    *sum = (lf_checksum){1, {(uint32_t)number}};
    return LF_OK;
}

static void parse_mean(const char *value, lf_printed_mean *mean)
{
    char *end;
    const locale_t callers = enter_c_locale();
    const double number = strtod(value, &end);
    leave_c_locale(callers);
    const char *point = strchr(value, '.'), *exponent = strpbrk(value, "eE");
    const double decimals = point ? (double)strspn(point + 1, DIGITS) : 0;
    snprintf(mean->text, sizeof mean->text, "%s", value);
    mean->value = *end || value[strspn(value, DIGITS "+-.eE")] || !isfinite(number) ? NAN : number;
    mean->last_digit = pow(10, (exponent ? (double)strtol(exponent + 1, NULL, 10) : 0) - decimals);
}

static lf_status parse(lf_file_start *start, lf_header *header, lf_error *error)
{
    const char *values[KEYS] = {0};
    LF_TRY(find_values(start, values, &header->bytes, error));
    for (int k = DATATYPE; k < FLOATING_POINT; k++)
        if (!values[k])
            return LF_BAD_FILE(error, "the header has no %s", keys[k]);
    LF_TRY(parse_datatype(values[DATATYPE], &header->encoding, error));
    for (int mu = 0; mu < 4; mu++)
        LF_TRY(parse_extent(keys[DIMENSION_1 + mu], values[DIMENSION_1 + mu], &header->dims[mu], error));
    /* MILC leaves the key out. */
    LF_TRY(
        parse_floating_point(values[FLOATING_POINT] ? values[FLOATING_POINT] : "IEEE32BIG", header, error));
    for (int i = 0; header->encoding.kind == LF_LINKS && i < LF_MEANS; i++)
        if (values[FIRST_MEAN + i])
            parse_mean(values[FIRST_MEAN + i], &header->means[i]);
    return values[CHECKSUM] ? parse_checksum(values[CHECKSUM], &header->checksum, error) : LF_OK;
}

/* The sum of the 32-bit words, a double being two. */
static lf_status checksum(const lf_stored *stored, lf_checksum *sum)
{
    const uint32_t *words = stored->numbers;
    const size_t count = lf_stored_bytes(stored) / sizeof *words;
    const bool is_swapped = lf_encoding_is_swapped(&stored->encoding);
    uint32_t own = 0;
    for (size_t i = 0; i < count; i++)
        own += is_swapped ? __builtin_bswap32(words[i]) : words[i];
    lf_tally total = {LF_TALLY_SUM, .digit = {own}};
    LF_TRY(lf_job_combine(stored->lattice->context, (lf_subject){"the NERSC file", 0}, &total, 1));
    *sum = (lf_checksum){1, {(uint32_t)total.digit[0]}};
    return LF_OK;
}

/* Other readers need keys that say nothing, and one refuses a sequence number of 0. */
static void print(const lf_header *header, lf_text *out)
{
    const lf_encoding *e = &header->encoding;
    lf_text_print(out, "%s\nHDR_VERSION = 1.0\nDATATYPE = %s\nSTORAGE_FORMAT = 1.0\n", first_line,
                  datatype_of(e).text);
    for (int mu = 0; mu < 4; mu++)
        lf_text_print(out, "%s = %d\n", keys[DIMENSION_1 + mu], header->dims[mu]);
    const locale_t callers = enter_c_locale();
    for (int i = 0; e->kind == LF_LINKS && i < LF_MEANS; i++)
        lf_text_print(out, "%s = %.15f\n", keys[FIRST_MEAN + i], header->means[i].value);
    leave_c_locale(callers);
    for (int mu = 0; mu < 4; mu++)
        lf_text_print(out, "BOUNDARY_%d = PERIODIC\n", mu + 1);
    lf_text_print(out,
                  "CHECKSUM = %08" PRIx32 "\n"
                  "ENSEMBLE_ID = unknown\n"
                  "ENSEMBLE_LABEL = unknown\n"
                  "SEQUENCE_NUMBER = 1\n"
                  "CREATOR = latforge\n"
                  "CREATOR_HARDWARE = unknown\n"
                  "CREATION_DATE = unknown\n"
                  "ARCHIVE_DATE = unknown\n"
                  "FLOATING_POINT = IEEE%dBIG\n"
                  "%s\n",
                  header->checksum.words[0], 8 * lf_real_bytes(e->precision), last_line);
}

const lf_format lf_nersc_format = {.name = "nersc",
                                   .title = "NERSC",
                                   .recognises = recognises,
                                   .parse = parse,
                                   .checksum = checksum,
                                   .widest = LF_DOUBLE,
                                   .writes_big_endian = true,
                                   .writes_means = true,
                                   .print = print};
