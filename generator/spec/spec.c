#include "generator/spec/spec.h"

#include "generator/base/encoding.h"
#include "generator/base/keys.h"
#include "generator/base/syntax.h"
#include "generator/spec/resolve.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A key whose value is a list of alternatives. */
typedef struct {
    json_t *object;
    const char *key;
    json_t *alternatives;
} axis;

/* More than a valid spec has keys. */
enum { MAX_AXES = 320 };

typedef struct {
    axis axes[MAX_AXES];
    int count;
    size_t combinations;
} product;

static bool is_alternatives(const char *key, const json_t *value, int depth)
{
    if (!json_is_array(value))
        return false;
    if (depth == 0 && lf_name_means(key, "dims"))
        return json_is_array(json_array_get(value, 0));
    return true;
}

/* Lists may stand in the spec, in its "options" and in each of its "fields". */
static lf_status find_axes(product *p, json_t *object, int depth, lf_error *error)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        if (json_is_object(value) && depth < 2 &&
            !(depth == 0 && (lf_name_means(key, "signature") || lf_name_means(key, "reference"))))
            LF_TRY(find_axes(p, value, depth + 1, error));
        if (!is_alternatives(key, value, depth))
            continue;
        if (json_array_size(value) == 0)
            return lf_key_refuse(key, value, "a value, or a list of at least one", error);
        p->combinations *= json_array_size(value);
        if (p->combinations > LF_MAX_VARIANTS) {
            lf_error_blame(error, key);
            lf_error_set(error, "with \"%.80s\" the lists make too many variants; the limit is %d", key,
                         LF_MAX_VARIANTS);
            lf_make_printable(error->message);
            return LF_ERR_SPEC;
        }
        if (p->count == MAX_AXES)
            return LF_FAIL(error, LF_ERR_SPEC, "too many lists in one spec; the limit is %d", MAX_AXES);
        p->axes[p->count++] = (axis){object, key, value};
    }
    return LF_OK;
}

static lf_status find_product(product *p, json_t *entry, lf_error *error)
{
    p->count = 0;
    p->combinations = 1;
    if (!json_is_object(entry))
        return LF_FAIL(error, LF_ERR_SPEC,
                       "a spec is an object with the key \"kernel\", or a list of such objects");
    return find_axes(p, entry, 0, error);
}

/* `names` is an object with keys for each variant in the list: its identity, and its name, whose value says
 * whether that was chosen. `is_new` says whether the variant was not among them. */
static lf_status note_variant(json_t *names, const lf_descriptor *d, bool *is_new, lf_error *error)
{
    char identity[24];
    snprintf(identity, sizeof identity, "#%" PRIx64, d->identity);
    const json_t *namesake = json_object_get(names, d->variant.name);
    *is_new = !json_object_get(names, identity);
    if (*is_new && namesake && (d->has_chosen_name || json_is_true(namesake)))
        return LF_BAD_KEY(error, "name",
                          "two variants have the \"name\" %s; give each a spec and a name of its own",
                          d->variant.name);
    const bool failed = json_object_set_new(names, identity, json_true()) ||
                        json_object_set_new(names, d->variant.name, json_boolean(d->has_chosen_name));
    return failed ? LF_NO_MEMORY(error) : LF_OK;
}

static lf_status add_variant(lf_descriptor_list *list, json_t *names, json_t *choice, lf_error *error)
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
    LF_TRY(lf_descriptor_resolve(added, list->scope, choice, error));
    bool is_new;
    LF_TRY(note_variant(names, added, &is_new, error));
    list->count += is_new;
    return LF_OK;
}

/* Rewrites `entry` into each of its combinations in turn, the last list changing fastest. */
static lf_status expand(lf_descriptor_list *list, json_t *names, json_t *entry, lf_error *error)
{
    product p;
    LF_TRY(find_product(&p, entry, error));
    for (int i = 0; i < p.count; i++)
        json_incref(p.axes[i].alternatives);
    lf_status status = LF_OK;
    for (size_t combination = 0; !status && combination < p.combinations; combination++) {
        size_t rest = combination;
        for (int i = p.count; i-- > 0; rest /= json_array_size(p.axes[i].alternatives)) {
            const axis *a = &p.axes[i];
            json_object_set(a->object, a->key,
                            json_array_get(a->alternatives, rest % json_array_size(a->alternatives)));
        }
        status = add_variant(list, names, entry, error);
    }
    for (int i = 0; i < p.count; i++)
        json_decref(p.axes[i].alternatives);
    return status;
}

/* All are counted before any is resolved, so that too many are refused at once. A failure leaves `entry` at
 * the spec that caused it. */
static lf_status add_entries(lf_descriptor_list *list, json_t *names, json_t *root, size_t *entry,
                             lf_error *error)
{
    const bool is_list = json_array_size(root);
    const size_t entries = is_list ? json_array_size(root) : 1;
    size_t variants = 0;
    for (*entry = 0; *entry < entries; ++*entry) {
        product p;
        LF_TRY(find_product(&p, is_list ? json_array_get(root, *entry) : root, error));
        variants += p.combinations;
        if (variants > LF_MAX_VARIANTS)
            return LF_FAIL(error, LF_ERR_SPEC, "too many variants; the limit is %d", LF_MAX_VARIANTS);
    }
    bool is_new;
    for (size_t i = 0; i < list->count; i++)
        LF_TRY(note_variant(names, &list->items[i], &is_new, error));
    for (*entry = 0; *entry < entries; ++*entry)
        LF_TRY(expand(list, names, is_list ? json_array_get(root, *entry) : root, error));
    return LF_OK;
}

/* After LF_ERR_SPEC, `offset` is the place in the text that the message is about. */
static lf_status add_text(lf_descriptor_list *list, const lf_text *text, size_t *offset, lf_error *error)
{
    json_t *root;
    *error->key = *error->field = '\0';
    LF_TRY(lf_syntax_parse(text, &root, offset, error));
    json_t *names = json_object();
    const size_t before = list->count;
    size_t entry = 0;
    const lf_status status = names ? add_entries(list, names, root, &entry, error) : LF_NO_MEMORY(error);
    json_decref(names);
    json_decref(root);
    lf_definitions_settle(list->scope.known ? *list->scope.known : NULL, !status);
    if (status) {
        list->count = before;
        *offset = lf_syntax_locate(text, entry, error->key, error->field);
    }
    return status;
}

static lf_status refuse_size(const char *origin, lf_status status, lf_error *error)
{
    return LF_FAIL(error, status, "%s: too large for a spec; the limit is %d MiB", origin,
                   LF_MAX_SPEC_BYTES >> 20);
}

lf_status lf_spec_parse(lf_descriptor_list *list, const char *bytes, size_t count, const char *origin,
                        lf_error *error)
{
    if (count > LF_MAX_SPEC_BYTES)
        return refuse_size(origin, LF_ERR_SPEC, error);
    lf_text text = {0};
    lf_status status = lf_decode(&text, bytes, count, error);
    size_t offset = text.length;
    if (!status)
        status = add_text(list, &text, &offset, error);
    if (status == LF_ERR_SPEC)
        lf_error_set(error, "%s:%d: %s", origin, lf_line_at(&text, offset), error->message);
    lf_text_free(&text);
    return status;
}

lf_status lf_spec_read(lf_descriptor_list *list, const char *path, lf_error *error)
{
    lf_text text = {0};
    list->scope.file = path;
    const lf_status status = lf_text_load(&text, path, LF_MAX_SPEC_BYTES)
                                 ? lf_spec_parse(list, lf_text_string(&text), text.length, path, error)
                             : errno == EFBIG
                                 ? refuse_size(path, LF_ERR_INPUT, error)
                                 : LF_FAIL(error, LF_ERRNO_STATUS(LF_ERR_INPUT),
                                           "%s: cannot read the spec: %s", path, strerror(errno));
    list->scope.file = NULL;
    lf_text_free(&text);
    return status;
}

void lf_descriptor_list_free(lf_descriptor_list *list)
{
    free(list->items);
    *list = (lf_descriptor_list){0};
}
