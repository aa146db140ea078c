#include "qcd/jobs/job_file.h"

#include "generator/base/encoding.h"
#include "generator/base/syntax.h"
#include "runtime/core/inputs.h"
#include "runtime/core/replace.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 1 << 22 };

static lf_status load_job_file(lf_context *context, const char *path, lf_text *bytes)
{
    /* The real job has emptied a pipe. */
    if (context->rehearsal && lf_file_is_stream(path))
        return LF_REFUSE(context, "%s: a dry run cannot take its job from a pipe", path);
    if (!context->info.rank && !lf_text_load(bytes, path, MOST_BYTES))
        return errno == EFBIG
                   ? LF_FAIL(&context->error, LF_ERR_INPUT,
                             "%s: too large for a job file, which comes before the gauge files", path)
                   : LF_FAIL(&context->error, LF_ERRNO_STATUS(LF_ERR_INPUT), "%s: cannot read it: %s", path,
                             strerror(errno));
    LF_TRY(lf_text_check(bytes, &context->error));
    LF_TRY(lf_inputs_add_spec(context, path));
    return lf_ranks_broadcast(&context->ranks, bytes, 0);
}

lf_status lf_job_file_load(const lf_job *job, lf_text *bytes, const char **origin)
{
    const char *given = lf_options_text(job->options, "job", 0);
    const bool is_json = given[strspn(given, " \t\r\n")] == '{';
    *origin = is_json ? "job" : given;
    if (!is_json)
        return load_job_file(job->owned.context, given, bytes);
    lf_text_print(bytes, "%s", given);
    return lf_text_check(bytes, &job->owned.context->error);
}

/* A section's object, or its list of them, has the form of a file of specs. */
static size_t locate(const lf_text *text, lf_job_place place, const lf_error *error)
{
    if (!place.section)
        return lf_syntax_locate(text, 0, error->key, error->field);
    size_t start = lf_syntax_locate(text, 0, place.section, "");
    start += strcspn(text->data + start, ":");
    start += start < text->length;
    const lf_text section = {.data = text->data + start, .length = text->length - start};
    return start + lf_syntax_locate(&section, (size_t)place.entry, error->key, "");
}

/* After LF_ERR_SPEC, `offset` is the place in the text that the message is about. */
static lf_status read_text(const lf_text *text, lf_job_reader *read, void *plan, size_t *offset,
                           lf_error *error)
{
    json_t *root;
    lf_job_place place = {0};
    *error->key = *error->field = '\0';
    LF_TRY(lf_syntax_parse(text, &root, offset, error));
    const lf_status status = read(plan, root, &place, error);
    json_decref(root);
    if (status)
        *offset = locate(text, place, error);
    return status;
}

lf_status lf_job_file_parse(const lf_text *bytes, const char *origin, lf_job_reader *read, void *plan,
                            lf_error *error)
{
    lf_text text = {0};
    lf_status status = lf_decode(&text, lf_text_string(bytes), bytes->length, error);
    size_t offset = text.length;
    if (!status)
        status = read_text(&text, read, plan, &offset, error);
    if (status == LF_ERR_SPEC) {
        lf_make_printable(error->message);
        lf_error_set(error, "%s:%d: %s", origin, lf_line_at(&text, offset), error->message);
    }
    lf_text_free(&text);
    return status;
}

lf_status lf_job_file_print(lf_text *out, json_t *record, bool is_incomplete, lf_error *error)
{
    char *text = is_incomplete ? NULL : json_dumps(record, JSON_REAL_PRECISION(17));
    out->failed |= !text;
    lf_text_print(out, "%s", text ? text : "");
    free(text);
    json_decref(record);
    return lf_text_check(out, error);
}

size_t lf_list_size(const json_t *list)
{
    return json_is_array(list) ? json_array_size(list) : list && !json_is_null(list);
}

json_t *lf_list_item(json_t *list, size_t index)
{
    return json_is_array(list) ? json_array_get(list, index) : list;
}

lf_keyword lf_keyword_of(const lf_option *row)
{
    lf_keyword keyword;
    snprintf(keyword.text, sizeof keyword.text, "%s", row->name);
    for (char *c = keyword.text; (c = strchr(c, '-'));)
        *c = '_';
    return keyword;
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

lf_status lf_options_set_keys(lf_options *options, json_t *keys, const char *file, lf_error *error)
{
    const lf_option *row;
    for (int i = 0; (row = lf_options_row(options, i)); i++)
        LF_TRY(set_option(options, row, keys, file, error));
    return LF_OK;
}

lf_status lf_options_expect_one_mass(const lf_options *options, const json_t *keys, lf_error *error)
{
    const lf_value *masses = lf_options_value(options, "mass", 0);
    if (!masses || masses->count == 1)
        return LF_OK;
    return lf_key_refuse("mass", json_object_get(keys, "mass"), "one mass; give each a quark of its own",
                         error);
}

json_t *lf_options_as_keys(lf_options *options)
{
    char *text = NULL;
    lf_options_json(options, &text);
    json_t *keys = text ? json_loads(text, 0, NULL) : NULL;
    free(text);
    const lf_option *row;
    for (int i = 0; (row = lf_options_row(options, i)); i++)
        if (row->is_incidental || !lf_options_value(options, row->name, 0))
            json_object_del(keys, lf_keyword_of(row).text);
    /* A run that has failed at this limit must be able to go on with a higher one. */
    json_object_del(keys, "max_iterations");
    return keys;
}
