#include "generator/spec.h"

#include "generator/keys.h"
#include "generator/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A key whose value is a list of alternatives. */
typedef struct {
    json_t *object;
    const char *key;
    json_t *alternatives;
} axis;

enum { MAX_AXES = 96 };

typedef struct {
    axis axes[MAX_AXES];
    int count;
    size_t combinations;
} product;

static bool is_alternatives(const char *key, const json_t *value, int depth)
{
    if (!json_is_array(value))
        return false;
    if (depth == 0 && strcmp(key, "dims") == 0)
        return json_is_array(json_array_get(value, 0));
    return true;
}

/* Lists may stand in the spec, in its "options" and in each of its "fields". */
static lf_status find_axes(product *p, json_t *object, int depth, lf_error *error)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        if (json_is_object(value) && depth < 2)
            LF_TRY(find_axes(p, value, depth + 1, error));
        if (!is_alternatives(key, value, depth))
            continue;
        if (json_array_size(value) == 0)
            return lf_key_refuse(key, value, "a value, or a list of at least one", error);
        p->combinations *= json_array_size(value);
        if (p->count == MAX_AXES || p->combinations > LF_MAX_VARIANTS)
            return LF_FAIL(error, LF_ERR_SPEC,
                           "with \"%.80s\" the lists make too many variants; the limit is %d", key,
                           LF_MAX_VARIANTS);
        p->axes[p->count++] = (axis){object, key, json_incref(value)};
    }
    return LF_OK;
}

static lf_status add_variant(lf_descriptor_list *list, json_t *choice, lf_error *error)
{
    if (list->count == list->capacity) {
        const size_t capacity = list->capacity ? 2 * list->capacity : 4;
        lf_descriptor *grown = realloc(list->items, capacity * sizeof *grown);
        if (!grown)
            return LF_NO_MEMORY(error);
        list->items = grown;
        list->capacity = capacity;
    }
    lf_descriptor *added = &list->items[list->count];
    LF_TRY(lf_descriptor_resolve(added, choice, error));
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].variant.name, added->variant.name) == 0)
            return LF_OK;
    list->count++;
    return LF_OK;
}

/* Rewrites `entry` into each of its combinations in turn, the last list changing fastest. */
static lf_status expand(lf_descriptor_list *list, json_t *entry, size_t *budget, lf_error *error)
{
    if (!json_is_object(entry))
        return LF_FAIL(error, LF_ERR_SPEC,
                       "a spec is an object with the key \"kernel\", or a list of such objects");
    product p = {.combinations = 1};
    lf_status status = find_axes(&p, entry, 0, error);
    if (!status && p.combinations > *budget)
        status = LF_FAIL(error, LF_ERR_SPEC, "too many variants; the limit is %d", LF_MAX_VARIANTS);
    for (size_t combination = 0; !status && combination < p.combinations; combination++, --*budget) {
        size_t rest = combination;
        for (const axis *a = p.axes + p.count; a-- > p.axes; rest /= json_array_size(a->alternatives))
            json_object_set(a->object, a->key,
                            json_array_get(a->alternatives, rest % json_array_size(a->alternatives)));
        status = add_variant(list, entry, error);
    }
    for (int i = 0; i < p.count; i++)
        json_decref(p.axes[i].alternatives);
    return status;
}

/* jansson keeps no positions, so this finds the line in text that is known to be valid JSON: that of the
 * first key which `message` quotes, within the entry-th object, or else of the object itself. */
static int find_line(const char *text, size_t length, size_t entry, const char *message)
{
    const char *key = strchr(message, '"'), *key_end = key ? strchr(key + 1, '"') : NULL;
    const size_t key_length = key_end ? (size_t)(key_end - key) + 1 : 0;
    int line = 1, entry_line = 1, depth = 0;
    size_t objects = 0;
    for (size_t i = 0; i < length; i++) {
        line += text[i] == '\n';
        depth -= text[i] == '}';
        if (text[i] == '{' && depth++ == 0 && objects++ == entry)
            entry_line = line;
        if (text[i] != '"')
            continue;
        if (objects == entry + 1 && key_length && key_length <= length - i &&
            memcmp(text + i, key, key_length) == 0)
            return line;
        while (text[++i] != '"')
            i += text[i] == '\\';
    }
    return entry_line;
}

lf_status lf_spec_parse(lf_descriptor_list *list, const char *text, size_t length, const char *origin,
                        lf_error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (length >= 3 && memcmp(text, byte_order_mark, 3) == 0) {
        text += 3;
        length -= 3;
    }
    json_error_t syntax;
    json_t *root = json_loadb(text, length, JSON_REJECT_DUPLICATES, &syntax);
    if (!root)
        return LF_FAIL(error, LF_ERR_SPEC, "%s:%d: not valid JSON: %s", origin, syntax.line, syntax.text);
    const size_t before = list->count, entries = json_array_size(root);
    size_t budget = LF_MAX_VARIANTS, entry = 0;
    lf_status status;
    do
        status = expand(list, entries ? json_array_get(root, entry) : root, &budget, error);
    while (!status && ++entry < entries);
    json_decref(root);
    if (!status)
        return LF_OK;
    list->count = before;
    return LF_FAIL(error, status, "%s:%d: %s", origin, find_line(text, length, entry, error->message),
                   error->message);
}

lf_status lf_spec_read(lf_descriptor_list *list, const char *path, lf_error *error)
{
    FILE *file = fopen(path, "rbe");
    lf_text text = {0};
    lf_status status;
    if (file && lf_text_read(&text, file, LF_MAX_SPEC_BYTES))
        status = lf_spec_parse(list, lf_text_string(&text), text.length, path, error);
    else if (errno == EFBIG)
        status = LF_FAIL(error, LF_ERR_INPUT, "%s: too large for a spec; the limit is 1 MiB", path);
    else
        status = LF_FAIL(error, LF_ERR_INPUT, "%s: cannot read the spec: %s", path, strerror(errno));
    if (file)
        fclose(file);
    lf_text_free(&text);
    return status;
}

void lf_descriptor_list_free(lf_descriptor_list *list)
{
    free(list->items);
    *list = (lf_descriptor_list){0};
}
