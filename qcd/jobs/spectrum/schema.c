/* The JSON Schema of job files, from the table of the job "solve". */
#include "qcd/jobs/spectrum/keywords.h"
#include "qcd/jobs/spectrum/plan.h"
#include "runtime/core/context.h"

#include <string.h>

static json_t *list_of(json_t *item, int least, int most)
{
    return json_pack("{ss so si so*}", "type", "array", "items", item, "minItems", least, "maxItems",
                     most ? json_integer(most) : NULL);
}

static json_t *one_or_list(json_t *item, int most)
{
    return json_pack("{s[oo]}", "anyOf", item, list_of(json_incref(item), 1, most));
}

static json_t *number_of(const lf_option *row, bool is_whole)
{
    const bool is_positive = row->least > 0 && row->least < 1e-300;
    return json_pack("{ss so* so*}", "type", is_whole ? "integer" : "number",
                     is_positive ? "exclusiveMinimum" : "minimum",
                     is_whole || row->expected ? json_real(is_positive ? 0 : row->least) : NULL, "maximum",
                     row->most != 0 ? json_real(row->most) : NULL);
}

static json_t *choices_of(const lf_option *row)
{
    json_t *names = json_array();
    for (const char *const *choice = row->choices; *choice; choice++)
        if (json_array_append_new(names, json_string(*choice))) {
            json_decref(names);
            return NULL;
        }
    return json_pack("{so}", "enum", names);
}

static json_t *text_like(const char *pattern)
{
    return json_pack("{ss ss}", "type", "string", "pattern", pattern);
}

static json_t *value_of(const lf_option *row)
{
    switch (row->type) {
    case LF_OPTION_SWITCH:
        return json_pack("{ss}", "type", "boolean");
    case LF_OPTION_CHOICE:
        return choices_of(row);
    case LF_OPTION_REAL:
    case LF_OPTION_INTEGER:
        return number_of(row, row->type == LF_OPTION_INTEGER);
    case LF_OPTION_REALS:
        return strcmp(row->name, "mass") == 0 ? number_of(row, false) : list_of(number_of(row, false), 3, 3);
    case LF_OPTION_INTEGERS:
        return strcmp(row->name, "spin-taste") == 0 ? list_of(number_of(row, true), 2, 2)
                                                    : one_or_list(number_of(row, true), 0);
    case LF_OPTION_EXTENTS:
        return one_or_list(list_of(json_pack("{ss si}", "type", "integer", "minimum", 1), 4, 4), 0);
    case LF_OPTION_SMEARING:
        return list_of(json_pack("{ss}", "type", "number"), 2, 2);
    case LF_OPTION_SOURCE:
        return text_like("^(point:[0-9]+(,[0-9]+){3}|(corner-)?wall:[0-9]+|momentum:(-?[0-9]+,){3}[0-9]+|"
                         "z[24]:[0-9]+,[0-9]+|file:.+|sequential:[0-9]+,[0-9]+(,-?[0-9]+){3}:.+)$");
    case LF_OPTION_LINK_SMEARING:
        return text_like("^((ape|stout):[0-9]+,[^,]+|hyp:[0-9]+(,[^,]+){2,3})$");
    default:
        return text_like(".");
    }
}

static json_t *reference(const char *keyword)
{
    return json_pack("{ss+}", "$ref", "#/$defs/", keyword);
}

static json_t *object_of(json_t *properties, json_t *required)
{
    return json_pack("{ss sb so so}", "type", "object", "additionalProperties", false, "required", required,
                     "properties", properties);
}

static json_t *entry_schema(void)
{
    static const char channel[] =
        "^((meson|spin_taste)(_([0-9]|1[0-5])){2}|meson_i_[ij]|nucleon(_plus|_minus)?|"
        "pion0?5|rho[xyz]0?|midpoint)$";
    json_t *sink = object_of(json_pack("{so so}", "wuppertal", reference("wuppertal"), "wuppertal_links",
                                       reference("wuppertal_links")),
                             json_pack("[s]", "wuppertal"));
    json_t *momentum = list_of(json_pack("{ss}", "type", "integer"), 3, 3);
    return object_of(json_pack("{so so so so}", "quarks", one_or_list(json_pack("{ss}", "type", "string"), 2),
                               "channels", one_or_list(text_like(channel), 0), "momenta",
                               one_or_list(momentum, LF_MOST_MOMENTA), "sink", sink),
                     json_pack("[ss]", "quarks", "channels"));
}

/* Takes over `more`, and gives 0 unless memory has run out. */
static int merge(json_t *object, json_t *more)
{
    const int failed = json_object_update(object, more);
    json_decref(more);
    return failed;
}

/* NULL if memory ran out. */
static json_t *job_schema(void)
{
    json_t *definitions = json_object(), *quark = json_object();
    const lf_option *row;
    int failed = 0;
    for (int i = 0; (row = lf_job_option("solve", i)); i++) {
        const lf_keyword key = lf_keyword_of(row);
        if (!lf_quark_takes(row))
            continue;
        failed |= json_object_set_new(
            definitions, key.text,
            json_pack("{ss s[o{ss}]}", "description", row->help, "anyOf", value_of(row), "type", "null"));
        failed |= json_object_set_new(quark, key.text, reference(key.text));
    }
    json_t *keys = json_pack("{s{ss} s{ss si si so} so}", "$schema", "type", "string", "quarks", "type",
                             "object", "minProperties", 1, "maxProperties", LF_MOST_QUARKS,
                             "additionalProperties", object_of(json_incref(quark), json_array()),
                             "correlators", list_of(entry_schema(), 1, LF_MOST_ENTRIES));
    failed |= merge(keys, quark);
    json_t *schema =
        json_pack("{ss ss ss ss}", "$schema", "https://json-schema.org/draft/2020-12/schema", "$comment",
                  "Written by latforge gen --schema.", "title", "Jobs of latforge spectrum", "description",
                  "The standard spelling. latforge also checks combinations of values.");
    failed |= merge(schema, object_of(keys, json_pack("[ss]", "quarks", "correlators")));
    failed |= json_object_set_new(schema, "$defs", definitions);
    json_decref(failed ? schema : NULL);
    return failed ? NULL : schema;
}

/* Each member of the outer two levels has a line. */
static void print_schema(lf_text *out, json_t *schema, int depth)
{
    const char *key, *separator = "{";
    json_t *value;
    if (depth == 2 || !json_object_size(schema)) {
        lf_json_print(out, schema);
        return;
    }
    json_object_foreach (schema, key, value) {
        lf_text_print(out, "%s\n%*s\"%s\": ", separator, 2 * depth + 2, "", key);
        print_schema(out, value, depth + 1);
        separator = ",";
    }
    lf_text_print(out, "\n%*s}%s", 2 * depth, "", depth ? "" : "\n");
}

lf_status lf_spectrum_schema(lf_context *context, char **json)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, json);
    json_t *schema = job_schema();
    lf_text text = {.failed = !schema};
    if (schema)
        print_schema(&text, schema, 0);
    json_decref(schema);
    const lf_status status = lf_text_check(&text, &context->error);
    if (status)
        lf_text_free(&text);
    *json = text.data;
    return status;
}
