#include "qcd/jobs/spectrum/keywords.h"

#include "qcd/jobs/gauge_files.h"
#include "qcd/jobs/spectrum/plan.h"

#include <string.h>

lf_keyword lf_keyword_of(const lf_option *row)
{
    lf_keyword keyword;
    snprintf(keyword.text, sizeof keyword.text, "%s", row->name);
    for (char *c = keyword.text; (c = strchr(c, '-'));)
        *c = '_';
    return keyword;
}

/* The links are read once for all quarks, and results have no place for probes. */
bool lf_quark_takes(const lf_option *row)
{
    for (const lf_option *reading = lf_reading_options; reading->name; reading++)
        if (row == reading)
            return false;
    return strcmp(row->name, "probe") != 0;
}

lf_names lf_quark_keys(void)
{
    lf_names keys = {0};
    const lf_option *row;
    for (int i = 0; (row = lf_job_option("solve", i)); i++)
        if (lf_quark_takes(row))
            lf_names_add(&keys, lf_keyword_of(row).text);
    return keys;
}

lf_status lf_options_blame(const lf_options *options, lf_status status, const char *key, lf_error *error)
{
    if (status == LF_ERR_MEMORY)
        return LF_NO_MEMORY(error);
    if (!status)
        return LF_OK;
    lf_error_blame(error, key);
    lf_error_set(error, "%s", lf_options_error(options));
    lf_make_printable(error->message);
    return LF_ERR_SPEC;
}

static void print_string(lf_text *out, const lf_option *row, const char *text, const char *file)
{
    for (const char *const *choice = row->choices; choice && *choice; choice++)
        text = lf_name_means(text, *choice) ? *choice : text;
    for (const char *mark; file && (mark = strstr(text, LF_FILE_MARK)); text = mark + strlen(LF_FILE_MARK)) {
        lf_text_append(out, text, (size_t)(mark - text));
        lf_text_print(out, "%s", file);
    }
    lf_text_print(out, "%s", text);
}

/* Appends a string or a number as a command line would have it. False for anything else. */
static bool print_item(lf_text *out, const lf_option *row, const json_t *item, const char *file)
{
    if (json_is_string(item))
        print_string(out, row, json_string_value(item), file);
    else if (json_is_integer(item))
        lf_text_print(out, "%" JSON_INTEGER_FORMAT, json_integer_value(item));
    else if (json_is_real(item))
        lf_value_print_real(out, json_real_value(item));
    return json_is_string(item) || json_is_number(item);
}

static lf_status set_once(lf_options *options, const lf_option *row, const json_t *value, const char *file,
                          lf_error *error)
{
    const lf_keyword key = lf_keyword_of(row);
    const bool takes_numbers = row->type != LF_OPTION_PATH && row->type != LF_OPTION_SOURCE;
    const bool is_list = takes_numbers && json_array_size(value);
    lf_text text = {0};
    bool is_good =
        is_list || ((takes_numbers || json_is_string(value)) && print_item(&text, row, value, file));
    for (size_t i = 0; is_list && is_good && i < json_array_size(value); i++) {
        lf_text_print(&text, "%s", i ? "," : "");
        is_good = print_item(&text, row, json_array_get(value, i), file);
    }
    if (!is_good) {
        lf_text_free(&text);
        lf_value_print_expected(&text, row);
    }
    lf_status status = lf_text_check(&text, error);
    if (!status)
        status = is_good
                     ? lf_options_blame(options, lf_options_set(options, row->name, lf_text_string(&text)),
                                        key.text, error)
                     : lf_key_refuse(key.text, value, lf_text_string(&text), error);
    lf_text_free(&text);
    return status;
}

static lf_status set_option(lf_options *options, const lf_option *row, json_t *keys, const char *file,
                            lf_error *error)
{
    const lf_keyword key = lf_keyword_of(row);
    const json_t *value = json_object_get(keys, key.text), *first = json_array_get(value, 0);
    if (!value || json_is_null(value))
        return LF_OK;
    if (row->type == LF_OPTION_SWITCH) {
        bool is_on = false;
        LF_TRY(lf_key_boolean(keys, key.text, &is_on, error));
        return is_on ? lf_options_blame(options, lf_options_set(options, row->name, NULL), key.text, error)
                     : LF_OK;
    }
    if (!row->repeats || !first || json_is_number(first))
        return set_once(options, row, value, file, error);
    for (size_t i = 0; i < json_array_size(value); i++)
        LF_TRY(set_once(options, row, json_array_get(value, i), file, error));
    return LF_OK;
}

lf_status lf_options_from_keys(json_t *keys, const char *file, lf_options **options, lf_error *error)
{
    if (lf_job_options("solve", LF_AS_KEYWORDS, options))
        return LF_NO_MEMORY(error);
    const lf_option *row;
    for (int i = 0; (row = lf_job_option("solve", i)); i++)
        LF_TRY(set_option(*options, row, keys, file, error));
    return LF_OK;
}
