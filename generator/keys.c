#include "generator/keys.h"

#include "generator/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void list_name(lf_text *list, const char *name)
{
    lf_text_print(list, "%s\"%s\"", list->length ? ", " : "", name);
}

lf_status lf_keys_check(json_t *object, json_t *allowed, const char *what, lf_error *error)
{
    const char *key, *name;
    json_t *value;
    json_object_foreach (object, key, value) {
        if (json_object_get(allowed, key))
            continue;
        lf_text list = {0};
        json_object_foreach (allowed, name, value)
            list_name(&list, name);
        lf_error_set(error, "unknown %s \"%.80s\"; allowed: %s", what, key, list.length ? list.data : "none");
        lf_text_free(&list);
        return LF_ERR_SPEC;
    }
    return LF_OK;
}

lf_status lf_keys_check_list(json_t *object, const char *const *allowed, lf_error *error)
{
    json_t *set = json_object();
    lf_status status = LF_OK;
    for (; *allowed && !status; allowed++)
        if (json_object_set_new(set, *allowed, json_true()))
            status = LF_NO_MEMORY(error);
    if (!status)
        status = lf_keys_check(object, set, "key", error);
    json_decref(set);
    return status;
}

lf_status lf_key_refuse(const char *key, const json_t *value, const char *allowed, lf_error *error)
{
    char *shown = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    lf_error_set(error, "\"%.80s\" is %.80s; allowed: %s", key, shown ? shown : "missing", allowed);
    free(shown);
    return LF_ERR_SPEC;
}

lf_status lf_key_object(json_t *object, const char *key, json_t **value, lf_error *error)
{
    *value = json_object_get(object, key);
    return !*value || json_is_object(*value) ? LF_OK : lf_key_refuse(key, *value, "an object", error);
}

lf_status lf_key_boolean(json_t *object, const char *key, bool *value, lf_error *error)
{
    const json_t *given = json_object_get(object, key);
    if (given && !json_is_boolean(given))
        return lf_key_refuse(key, given, "true, false", error);
    if (given)
        *value = json_is_true(given);
    return LF_OK;
}

static bool is_count(const json_t *value)
{
    return json_integer_value(value) >= 1 && json_integer_value(value) <= INT_MAX;
}

lf_status lf_key_count(json_t *object, const char *key, int *value, lf_error *error)
{
    const json_t *given = json_object_get(object, key);
    if (given && !is_count(given))
        return lf_key_refuse(key, given, "a whole number from 1", error);
    if (given)
        *value = (int)json_integer_value(given);
    return LF_OK;
}

lf_status lf_key_term(json_t *object, const char *key, const lf_vocabulary *terms, int *value,
                      lf_error *error)
{
    const json_t *given = json_object_get(object, key);
    const int found = given ? lf_vocabulary_find(terms, json_string_value(given)) : *value;
    if (found >= 0) {
        *value = found;
        return LF_OK;
    }
    lf_text list = {0};
    for (int i = 0; i < terms->count; i++)
        if (terms->terms[i].name)
            list_name(&list, terms->terms[i].name);
    const lf_status status = lf_key_refuse(key, given, lf_text_string(&list), error);
    lf_text_free(&list);
    return status;
}

lf_status lf_key_dims(json_t *object, int dims[4], lf_error *error)
{
    const json_t *given = json_object_get(object, "dims");
    if (!given)
        return LF_OK;
    for (size_t mu = 0; mu < 4; mu++) {
        if (json_array_size(given) != 4 || !is_count(json_array_get(given, mu)))
            return lf_key_refuse("dims", given, "four even extents, [x, y, z, t]", error);
        dims[mu] = (int)json_integer_value(json_array_get(given, mu));
    }
    if ((double)dims[0] * dims[1] * dims[2] * dims[3] > (double)LF_MAX_LOCAL_VOLUME)
        return lf_key_refuse("dims", given, "at most 2^28 sites, which is what one rank holds", error);
    return lf_dims_check(dims, error) ? LF_FAIL(error, LF_ERR_SPEC, "\"dims\": %s", error->message) : LF_OK;
}

lf_status lf_key_storage(json_t *object, lf_field_params *field, lf_error *error)
{
    for (const lf_format_key *key = lf_format_keys; key < lf_format_keys + LF_FORMAT_KEYS; key++) {
        int value = lf_format_get(field, key);
        LF_TRY(lf_key_term(object, key->key, key->vocabulary, &value, error));
        lf_format_set(field, key, value);
    }
    const json_t *anisotropy = json_object_get(object, "anisotropy");
    if (anisotropy && !(json_number_value(anisotropy) > 0))
        return lf_key_refuse("anisotropy", anisotropy, "a positive number", error);
    if (anisotropy)
        field->anisotropy = json_number_value(anisotropy);

    const json_t *reconstruct = json_object_get(object, "reconstruct");
    if (json_is_string(reconstruct) && strcmp(json_string_value(reconstruct), "none") == 0)
        field->reconstruct = 0;
    else if (is_count(reconstruct))
        field->reconstruct = (int)json_integer_value(reconstruct);
    else if (reconstruct)
        return lf_key_refuse("reconstruct", reconstruct, "\"none\", 18, 13, 12, 9, 8", error);
    return LF_OK;
}

lf_status lf_key_axes(json_t *object, const char *key, int *axes, lf_error *error)
{
    const json_t *value = json_object_get(object, key);
    for (int set = 0; json_is_string(value) && set <= LF_ALL_AXES; set++)
        if (strcmp(json_string_value(value), set ? lf_axes_name(set).text : "none") == 0) {
            *axes = set;
            return LF_OK;
        }
    return value ? lf_key_refuse(key, value, "\"none\", or axes in their order, such as \"zt\"", error)
                 : LF_OK;
}
