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

/* Appends any bytes, NULs included. `bytes` may be NULL if there are none. */
void lf_text_append(lf_text *text, const void *bytes, size_t count);

/* Appends what printf() would print. */
void lf_text_print(lf_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Appends the rest of an open file. False, with errno set, on an error, or with EFBIG once the text is longer
 * than `limit` bytes. */
bool lf_text_read(lf_text *text, FILE *file, size_t limit);

/* Opens the file at `path`, and appends it as lf_text_read() does. */
bool lf_text_load(lf_text *text, const char *path, size_t limit);

/* Reads a finite decimal number, whatever the locale. Gives its length, or 0 if there is none. */
size_t lf_scan_decimal(const char *text, double *value);

#define LF_NOT_ASCII "a character outside ASCII, such as a curly quote, a long dash or a no-break space"

/* Replaces all but visible ASCII, so that a message can quote input on any terminal. */
void lf_make_printable(char *text);

/* The 64-bit FNV-1a hash. Any change of a single byte changes it. */
uint64_t lf_hash_bytes(const void *bytes, size_t count);

/* lf_hash_bytes() of the whole text. */
uint64_t lf_hash(const lf_text *text);

/* The text as a C string, which is empty rather than NULL if nothing has been appended. */
const char *lf_text_string(const lf_text *text);

/* LF_ERR_MEMORY if any allocation for the text has failed. */
lf_status lf_text_check(const lf_text *text, lf_error *error);

/* Frees the bytes, and leaves an empty text that can be used again. */
void lf_text_free(lf_text *text);

#endif
