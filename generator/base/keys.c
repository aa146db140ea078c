#include "generator/base/keys.h"

#include "generator/expression/expression.h"

#include <limits.h>
#include <math.h>

enum { MOST_SHOWN = 80 };

static const lf_term scalar_types[] = {
    [LF_TYPE_REAL] = {.name = "real"}, [LF_TYPE_COMPLEX] = {.name = "complex"}};
const lf_vocabulary lf_scalar_types = {scalar_types, LF_COUNT(scalar_types)};

lf_names lf_spec_keys(bool has_expression)
{
    lf_names keys = lf_names_from("kernel precision nc ns reconstruct order site_order basis parity dims "
                                  "divided members vectors columns device_complex options fields $schema "
                                  "header signature reference name expression scalars kind");
    keys.count -= has_expression ? 0 : 3;
    return keys;
}

lf_names lf_storage_keys(void)
{
    lf_names keys = lf_names_from("nc ns reconstruct anisotropy");
    for (int i = 0; i < LF_FORMAT_KEYS; i++)
        lf_names_add(&keys, lf_format_keys[i].key);
    return keys;
}

lf_names lf_axes_names(void)
{
    lf_names names = lf_names_from("none");
    for (int set = 1; set <= LF_ALL_AXES; set++)
        lf_names_add(&names, lf_axes_name(set).text);
    return names;
}

/* Ends a message that has said that `typed` is none of the names, with a guess and the list of them. */
static lf_status offer_names(const lf_names *names, const char *typed, lf_error *error)
{
    lf_text advice = {0};
    const char *nearest = lf_names_nearest(names, typed);
    if (nearest)
        lf_text_print(&advice, " (did you mean \"%s\"?)", nearest);
    while (typed && *typed && !(*typed & 0x80))
        typed++;
    if (typed && *typed)
        lf_text_print(&advice, ", with " LF_NOT_ASCII);
    lf_text_print(&advice, "; allowed: %s", names->count ? "" : "none");
    lf_names_print(&advice, names);
    const lf_status status = advice.failed ? LF_NO_MEMORY(error)
                                           : LF_FAIL(error, LF_ERR_SPEC, "%s%s", error->message, advice.data);
    lf_text_free(&advice);
    return status;
}

static lf_status copy_keys(json_t *copy, json_t *object, const lf_names *allowed, const char *what,
                           lf_error *error)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        const char *name = lf_names_find(allowed, key);
        if (!name) {
            lf_error_blame(error, key);
            lf_error_set(error, "unknown %s \"%.*s\"", what, MOST_SHOWN, key);
            lf_make_printable(error->message);
            return offer_names(allowed, key, error);
        }
        if (json_object_get(copy, name))
            return LF_BAD_KEY(error, key, "duplicate %s \"%s\": an earlier one also means \"%s\"", what, key,
                              name);
        if (json_object_set(copy, name, value))
            return LF_NO_MEMORY(error);
    }
    return LF_OK;
}

lf_status lf_keys_respell(json_t *object, const lf_names *allowed, const char *what, json_t **copy,
                          lf_error *error)
{
    json_t *made = json_object();
    const lf_status status = made ? copy_keys(made, object, allowed, what, error) : LF_NO_MEMORY(error);
    if (status)
        json_decref(made);
    *copy = status ? NULL : made;
    return status;
}

lf_status lf_key_object(json_t *object, const char *key, const lf_names *allowed, const char *what,
                        json_t **value, lf_error *error)
{
    json_t *given = json_object_get(object, key);
    *value = NULL;
    if (!json_is_object(given))
        return given ? lf_key_refuse(key, given, "an object", error) : LF_OK;
    LF_TRY(lf_keys_respell(given, allowed, what, value, error));
    return json_object_set_new(object, key, *value) ? LF_NO_MEMORY(error) : LF_OK;
}

/* Starts the message with the key and its value. Fails only for want of memory. */
static lf_status show_value(const char *key, const json_t *value, lf_error *error)
{
    lf_text shown = {0};
    if (json_is_string(value))
        lf_text_print(&shown, "\"%s\"", json_string_value(value));
    else if (value)
        lf_json_print(&shown, value);
    lf_error_blame(error, key);
    lf_error_set(error, "\"%.*s\" is %.*s", MOST_SHOWN, key, MOST_SHOWN,
                 value ? lf_text_string(&shown) : "missing");
    lf_make_printable(error->message);
    const lf_status status = lf_text_check(&shown, error);
    lf_text_free(&shown);
    return status;
}

lf_status lf_key_refuse(const char *key, const json_t *value, const char *allowed, lf_error *error)
{
    LF_TRY(show_value(key, value, error));
    return LF_FAIL(error, LF_ERR_SPEC, "%s; allowed: %s", error->message, allowed);
}

lf_status lf_key_name(json_t *object, const char *key, const lf_names *names, int *index, lf_error *error)
{
    const json_t *given = json_object_get(object, key);
    const char *name = lf_names_find(names, json_string_value(given));
    if (name)
        *index = (int)((name - (const char *)names->items) / LF_NAME_SIZE);
    if (name || (!given && *index >= 0))
        return LF_OK;
    LF_TRY(show_value(key, given, error));
    return offer_names(names, json_string_value(given), error);
}

lf_status lf_key_term(json_t *object, const char *key, const lf_vocabulary *terms, int *value,
                      lf_error *error)
{
    if (!json_object_get(object, key))
        return LF_OK;
    const lf_names names = lf_names_of_terms(terms);
    int index = 0;
    LF_TRY(lf_key_name(object, key, &names, &index, error));
    *value = lf_vocabulary_find(terms, names.items[index]);
    return LF_OK;
}

static bool says(const json_t *value, const char *name)
{
    return json_is_string(value) && lf_name_means(json_string_value(value), name);
}

lf_status lf_key_boolean(json_t *object, const char *key, bool *value, lf_error *error)
{
    const json_t *given = json_object_get(object, key);
    if (given && !json_is_boolean(given) && !says(given, "true") && !says(given, "false"))
        return lf_key_refuse(key, given, "true, false", error);
    if (given)
        *value = json_is_true(given) || says(given, "true");
    return LF_OK;
}

/* A number, in quotes or not, and otherwise NaN. */
static double number_of(const json_t *value)
{
    if (!json_is_string(value) || json_string_length(value) > MOST_SHOWN)
        return json_is_number(value) ? json_number_value(value) : NAN;
    double number;
    const size_t length = lf_scan_decimal(json_string_value(value), &number);
    return length && length == json_string_length(value) ? number : NAN;
}

/* The value if it is a positive integer, and otherwise 0. */
static int count_of(const json_t *value)
{
    const double number = number_of(value);
    return number >= 1 && number <= INT_MAX && number == floor(number) ? (int)number : 0;
}

lf_status lf_key_count(json_t *object, const char *key, int *value, lf_error *error)
{
    const json_t *given = json_object_get(object, key);
    if (given && !count_of(given))
        return lf_key_refuse(key, given, "a whole number from 1", error);
    if (given)
        *value = count_of(given);
    return LF_OK;
}

lf_status lf_key_dims(json_t *object, int dims[4], lf_error *error)
{
    const json_t *given = json_object_get(object, "dims");
    if (!given)
        return LF_OK;
    for (size_t mu = 0; mu < 4; mu++) {
        dims[mu] = count_of(json_array_get(given, mu));
        if (json_array_size(given) != 4 || !dims[mu])
            return lf_key_refuse("dims", given, "four even extents, [x, y, z, t]", error);
    }
    if ((double)dims[0] * dims[1] * dims[2] * dims[3] > (double)LF_MAX_LOCAL_VOLUME)
        return lf_key_refuse("dims", given, "at most 2^28 sites, which is what one rank holds", error);
    return lf_dims_check(dims, error) ? LF_BAD_KEY(error, "dims", "\"dims\": %s", error->message) : LF_OK;
}

static lf_status read_reconstruct(json_t *object, int *value, lf_error *error)
{
    const json_t *given = json_object_get(object, "reconstruct");
    const int reals = count_of(given);
    if (lf_is_reconstruct(reals) || says(given, "none"))
        *value = reals;
    else if (given)
        return lf_key_refuse("reconstruct", given, LF_RECONSTRUCTS, error);
    return LF_OK;
}

lf_status lf_key_storage(json_t *object, lf_field_params *field, lf_error *error)
{
    for (const lf_format_key *key = lf_format_keys; key < lf_format_keys + LF_FORMAT_KEYS; key++) {
        int value = lf_format_get(field, key);
        LF_TRY(lf_key_term(object, key->key, key->vocabulary, &value, error));
        lf_format_set(field, key, value);
    }
    const json_t *anisotropy = json_object_get(object, "anisotropy");
    if (anisotropy && !(number_of(anisotropy) > 0))
        return lf_key_refuse("anisotropy", anisotropy, "a positive number", error);
    if (anisotropy)
        field->anisotropy = number_of(anisotropy);
    return read_reconstruct(object, &field->reconstruct, error);
}

lf_status lf_key_axes(json_t *object, const char *key, int *axes, lf_error *error)
{
    if (!json_object_get(object, key))
        return LF_OK;
    const lf_names names = lf_axes_names();
    return lf_key_name(object, key, &names, axes, error);
}
