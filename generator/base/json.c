#include "generator/base/json.h"

#include <errno.h>

/* jansson gives no error code of its own for most failed allocations, so errno has to tell. */
lf_status lf_json_load(const char *text, size_t length, json_t **root, json_error_t *syntax, lf_error *error)
{
    errno = 0;
    *root = json_loadb(text, length, JSON_REJECT_DUPLICATES, syntax);
    return !*root && errno == ENOMEM ? LF_NO_MEMORY(error) : LF_OK;
}

static int append(const char *bytes, size_t count, void *text)
{
    lf_text_append(text, bytes, count);
    return 0;
}

void lf_json_print(lf_text *text, const json_t *value)
{
    if (json_dump_callback(value, append, text, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)))
        text->failed = true;
}
