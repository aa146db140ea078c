/* The text here has ' for ", which spares the escapes. They are swapped at the end. */
#include "generator/spec/schema.h"

#include "generator/base/keys.h"
#include "generator/spec/spec.h"
#include "generator/spec/templates.h"

#include <string.h>

static void open_value(lf_text *out, const char *name)
{
    lf_text_print(out, ",\n    '%s': {", name);
}

/* Ends a definition, and adds NAME-or-list beside it. */
static void close_value(lf_text *out, const char *name)
{
    lf_text_print(out,
                  "},\n    '%s-or-list': {'anyOf': [{'$ref': '#/$defs/%s'},"
                  " {'type': 'array', 'minItems': 1, 'items': {'$ref': '#/$defs/%s'}}]}",
                  name, name, name);
}

static void define(lf_text *out, const char *name, const char *rules)
{
    open_value(out, name);
    lf_text_print(out, "%s", rules);
    close_value(out, name);
}

static void define_count(lf_text *out, const char *name, int most)
{
    open_value(out, name);
    lf_text_print(out, "'type': 'integer', 'minimum': 1, 'maximum': %d", most);
    close_value(out, name);
}

static void define_names(lf_text *out, const char *name, lf_names names)
{
    open_value(out, name);
    lf_text_print(out, "'enum': [");
    lf_names_print(out, &names);
    lf_text_print(out, "]");
    close_value(out, name);
}

/* An object with keys of the user's or the kernel's choosing. */
static void define_map(lf_text *out, const char *name, const char *values)
{
    open_value(out, name);
    lf_text_print(out, "'type': 'object', 'additionalProperties': {'$ref': '#/$defs/%s-or-list'}", values);
    close_value(out, name);
}

/* An object in which each key takes the definition of its own name. */
static void write_keys(lf_text *out, lf_names keys)
{
    lf_text_print(out, "'type': 'object', 'additionalProperties': false, 'properties': {");
    for (int i = 0; i < keys.count; i++)
        lf_text_print(out, "%s\n      '%s': {'$ref': '#/$defs/%s-or-list'}", i ? "," : "", keys.items[i],
                      keys.items[i] + (*keys.items[i] == '$'));
    lf_text_print(out, "}");
}

static void define_values(lf_text *out)
{
    define_names(out, "built-in", lf_kernel_names());
    define(out, "kernel", "'type': 'string', 'pattern': '^[a-z][a-z0-9_]{0,29}$'");
    define(out, "name", "'type': 'string', 'pattern': '^[A-Za-z][A-Za-z0-9_]{0,63}$'");
    define(out, "header", "'type': 'string', 'minLength': 1");
    define(out, "reference", "'type': ['string', 'object']");
    define(out, "signature", "'type': ['string', 'object']");
    for (const lf_format_key *key = lf_format_keys; key < lf_format_keys + LF_FORMAT_KEYS; key++)
        define_names(out, key->key, lf_names_of_terms(key->vocabulary));
    define(out, "kind", "'enum': ['spinor', 'links', 'matrices', 'real', 'complex', 'algebra']");
    define_names(out, "parity", lf_names_of_terms(&lf_parities));
    define_names(out, "divided", lf_axes_names());
    define_names(out, "scalar", lf_names_of_terms(&lf_scalar_types));
    define_count(out, "nc", LF_MAX_SPINOR_NC);
    define_count(out, "members", LF_MAX_FIXED_COUNT);
    define_count(out, "vectors", LF_MAX_VECTORS);
    define_count(out, "columns", LF_MAX_VECTORS);
    define(out, "ns", "'enum': [1, 2, 4]");
    define(out, "reconstruct", "'enum': [" LF_RECONSTRUCTS "]");
    define(out, "anisotropy", "'type': 'number', 'minimum': 1e-6, 'exclusiveMaximum': 1e6");
    define(out, "dims",
           "'type': 'array', 'minItems': 4, 'maxItems': 4,"
           " 'items': {'type': 'integer', 'minimum': 2, 'multipleOf': 2}");
    define(out, "device_complex", "'type': 'boolean'");
    define(out, "option", "'type': 'boolean'");
    define(out, "schema", "'type': 'string'");
    open_value(out, "expression");
    lf_text_print(out, "'type': 'string', 'maxLength': %d", LF_MAX_EXPRESSION);
    close_value(out, "expression");
    open_value(out, "storage");
    write_keys(out, lf_storage_keys());
    close_value(out, "storage");
    define_map(out, "options", "option");
    define_map(out, "fields", "storage");
    define_map(out, "scalars", "scalar");
}

/* Holds for the object under `key`, or for each in a list of them. */
static void restrict_keys(lf_text *out, const char *key, const lf_names *names)
{
    lf_text_print(out, "'%s': {", key);
    for (int in_list = 0; in_list < 2; in_list++) {
        lf_text_print(out, "%s'propertyNames': %s", in_list ? ", 'items': {" : "",
                      names->count ? "{'enum': [" : "false");
        lf_names_print(out, names);
        lf_text_print(out, "%s", names->count ? "]}" : "");
    }
    lf_text_print(out, "}}");
}

static void write_kernel_rule(lf_text *out, const char *kernel, json_t *signature)
{
    lf_names options = {0}, fields = {0};
    const char *name;
    json_t *entry;
    size_t i;
    json_object_foreach (json_object_get(signature, "options"), name, entry)
        lf_names_add(&options, name);
    json_array_foreach (json_object_get(signature, "fields"), i, entry)
        lf_names_add(&fields, json_string_value(json_object_get(entry, "name")));
    const bool has_expression = json_is_true(json_object_get(signature, "expression"));
    lf_text_print(out,
                  "\n      {'if': {'properties': {'kernel': {'anyOf': [{'const': '%s'},"
                  " {'type': 'array', 'contains': {'const': '%s'}}]}}},\n       'then': {%s'properties': {",
                  kernel, kernel, has_expression ? "'required': ['expression'], " : "");
    restrict_keys(out, "options", &options);
    if (!has_expression) {
        lf_text_print(out, ", 'expression': false, 'scalars': false, 'kind': false, ");
        restrict_keys(out, "fields", &fields);
    }
    const json_t *members = json_object_get(signature, "members");
    const int most = members ? (int)json_integer_value(members) : 1;
    /* A formula is left to the parser. */
    if (most)
        lf_text_print(out, ", 'members': {'maximum': %d, 'items': {'maximum': %d}}", most, most);
    lf_text_print(out, "}}}");
}

lf_status lf_schema_write(lf_text *out, lf_error *error)
{
    lf_text_print(out,
                  "{\n  '$schema': 'https://json-schema.org/draft/2020-12/schema',\n"
                  "  '$comment': 'Written by latforge gen --schema.',\n"
                  "  'title': 'latforge kernel specs',\n"
                  "  'description': 'The standard spelling. latforge also checks combinations of values.',\n"
                  "  'if': {'type': 'array'},\n"
                  "  'then': {'minItems': 1, 'maxItems': %d, 'items': {'$ref': '#/$defs/spec'}},\n"
                  "  'else': {'$ref': '#/$defs/spec'},\n"
                  "  '$defs': {\n    'spec': {'required': ['kernel'], ",
                  LF_MAX_VARIANTS);
    write_keys(out, lf_spec_keys(true));
    lf_text_print(
        out,
        ", 'allOf': [\n      {'if': {'anyOf': [{'required': ['header']}, {'required': ['signature']}]},\n"
        "       'then': {'required': ['header', 'signature']},\n"
        "       'else': {'properties': {'kernel': {'$ref': '#/$defs/built-in-or-list'}}}}");
    const lf_names kernels = lf_kernel_names();
    for (int i = 0; i < kernels.count; i++) {
        json_t *signature;
        LF_TRY(lf_signature_load(i, &signature, error));
        lf_text_print(out, ",");
        write_kernel_rule(out, kernels.items[i], signature);
        json_decref(signature);
    }
    lf_text_print(out, "]}");
    define_values(out);
    lf_text_print(out, "\n  }\n}\n");
    LF_TRY(lf_text_check(out, error));
    for (char *at = out->data; (at = strchr(at, '\''));)
        *at = '"';
    return LF_OK;
}
