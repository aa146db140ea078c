#include "generator/base/text.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(lf_text *text, size_t count)
{
    const size_t needed = text->length + count + 1;
    if (text->failed || (text->data && needed <= text->capacity))
        return !text->failed;
    char *grown = realloc(text->data, 2 * needed);
    text->failed = !grown;
    if (grown) {
        text->data = grown;
        text->capacity = 2 * needed;
    }
    return grown;
}

void lf_text_append(lf_text *text, const void *bytes, size_t count)
{
    if (!make_room(text, count))
        return;
    if (count)
        memcpy(text->data + text->length, bytes, count);
    text->length += count;
    text->data[text->length] = '\0';
}

void lf_text_print(lf_text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const size_t count = (size_t)vsnprintf(NULL, 0, format, args);
    va_end(args);
    if (!make_room(text, count))
        return;
    va_start(args, format);
    vsnprintf(text->data + text->length, count + 1, format, args);
    va_end(args);
    text->length += count;
}

bool lf_text_read(lf_text *text, FILE *file, size_t limit)
{
    char chunk[16384];
    for (size_t count; (count = fread(chunk, 1, sizeof chunk, file)) > 0;) {
        lf_text_append(text, chunk, count);
        if (text->failed || text->length > limit) {
            errno = text->failed ? ENOMEM : EFBIG;
            return false;
        }
    }
    return !ferror(file);
}

bool lf_text_load(lf_text *text, const char *path, size_t limit)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    const bool is_read = lf_text_read(text, file, limit);
    const int cause = errno;
    fclose(file);
    errno = cause;
    return is_read;
}

const char *lf_text_string(const lf_text *text)
{
    return text->data ? text->data : "";
}

lf_status lf_text_check(const lf_text *text, lf_error *error)
{
    return text->failed ? LF_NO_MEMORY(error) : LF_OK;
}

void lf_text_free(lf_text *text)
{
    free(text->data);
    *text = (lf_text){0};
}

size_t lf_scan_decimal(const char *text, double *value)
{
    /* The C locale is built in, so this allocates nothing. */
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *end = (char *)text;
    *value = plain ? strtod_l(text, &end, plain) : 0;
    if (plain)
        freelocale(plain);
    const size_t length = (size_t)(end - text);
    return length <= strspn(text, "0123456789.eE+-") && isfinite(*value) ? length : 0;
}

void lf_make_printable(char *text)
{
    for (char *c = text; *c; c++)
        *c = (char)(strchr("\t\r\n", *c) ? ' ' : *c < ' ' || *c > '~' ? '?' : *c);
}

uint64_t lf_hash_bytes(const void *bytes, size_t count)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return hash;
}

uint64_t lf_hash(const lf_text *text)
{
    return lf_hash_bytes(text->data, text->length);
}
