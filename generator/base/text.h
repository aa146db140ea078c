/* A growing string. It remembers a failed allocation, so only the finished text needs a check. */
#ifndef LF_GENERATOR_BASE_TEXT_H
#define LF_GENERATOR_BASE_TEXT_H

#include "generator/base/error.h"

#include <stdio.h>

/* Starts as {0}. `data` may hold any bytes, and is followed by a NUL. */
typedef struct {
    char *data;
    size_t length, capacity;
    bool failed;
} lf_text;

void lf_text_append(lf_text *text, const void *bytes, size_t count);
void lf_text_print(lf_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Both append a file. False, with errno set, on a read error or past `limit` bytes (EFBIG). */
bool lf_text_read(lf_text *text, FILE *file, size_t limit);
bool lf_text_load(lf_text *text, const char *path, size_t limit);

/* Reads a finite decimal number, whatever the locale. Gives its length, or 0 if there is none. */
size_t lf_scan_decimal(const char *text, double *value);

#define LF_NOT_ASCII "a character outside ASCII, such as a curly quote, a long dash or a no-break space"

/* Replaces all but visible ASCII, so that a message can quote input on any terminal. */
void lf_make_printable(char *text);

/* FNV-1a. Any change of a single byte changes it. */
uint64_t lf_hash_bytes(const void *bytes, size_t count);
uint64_t lf_hash(const lf_text *text);

/* Never NULL. */
const char *lf_text_string(const lf_text *text);
lf_status lf_text_check(const lf_text *text, lf_error *error);
void lf_text_free(lf_text *text);

#endif
