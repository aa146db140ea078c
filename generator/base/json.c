#include "generator/base/json.h"

#include <errno.h>

typedef struct {
    const char *next, *end;
    bool starved;
} feed;

/* One byte at a time, since jansson clears errno at each number. */
static size_t feed_byte(void *buffer, size_t room, void *data)
{
    (void)room;
    feed *f = data;
    f->starved |= errno == ENOMEM;
    if (f->starved || f->next == f->end)
        return 0;
    *(char *)buffer = *f->next++;
    return 1;
}

lf_status lf_json_load(const char *text, size_t length, json_t **root, json_error_t *syntax, lf_error *error)
{
    feed f = {text, text + length, false};
    errno = 0;
    *root = json_load_callback(feed_byte, &f, JSON_REJECT_DUPLICATES, syntax);
    if (!f.starved && errno != ENOMEM)
        return LF_OK;
    json_decref(*root);
    *root = NULL;
    return LF_NO_MEMORY(error);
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
