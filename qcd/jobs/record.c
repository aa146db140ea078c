#include "qcd/jobs/record.h"

#include "runtime/core/context.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* JSON and XML hold only UTF-8, so in any other text the bytes beyond ASCII become '?'. */
static json_t *string_of(const char *text)
{
    json_t *string = json_string(text);
    char *plain = string ? NULL : strdup(text);
    if (!plain)
        return string;
    lf_make_printable(plain);
    string = json_string(plain);
    free(plain);
    return string;
}

/* Both take over `item`, and give NULL if memory has run out, now or before. */
static json_t *with_item(json_t *array, json_t *item)
{
    if (!json_array_append_new(array, item))
        return array;
    json_decref(array);
    return NULL;
}

static json_t *with_member(json_t *object, const char *key, json_t *item)
{
    if (!json_object_set_new(object, key, item))
        return object;
    json_decref(object);
    return NULL;
}

static json_t *json_of_value(lf_option_type type, const lf_value *value)
{
    if (type == LF_OPTION_REAL)
        return json_real(value->numbers[0]);
    if ((type == LF_OPTION_INTEGER || type == LF_OPTION_SEED) && value->integer <= INT64_MAX)
        return json_integer((json_int_t)value->integer);
    if (type == LF_OPTION_SMEARING)
        return json_pack("[fI]", value->numbers[0], (json_int_t)value->integer);
    if (type != LF_OPTION_REALS && type != LF_OPTION_INTEGERS && type != LF_OPTION_SITE &&
        type != LF_OPTION_EXTENTS)
        return string_of(lf_text_string(&value->text));
    json_t *list = json_array();
    for (int i = 0; i < value->count; i++)
        list = with_item(list, type == LF_OPTION_REALS ? json_real(value->numbers[i])
                                                       : json_integer((json_int_t)value->numbers[i]));
    return list;
}

static json_t *json_of_setting(const lf_options *options, const lf_setting *setting)
{
    const lf_option *option = &setting->option;
    if (option->type == LF_OPTION_SWITCH)
        return json_boolean(setting->count);
    if (!option->repeats) {
        const lf_value *value = lf_options_value(options, option->name, 0);
        return value ? json_of_value(option->type, value) : json_null();
    }
    json_t *list = json_array();
    for (int i = 0; i < setting->count; i++)
        list = with_item(list, json_of_value(option->type, &setting->given[i]));
    return list;
}

lf_status lf_options_json(lf_options *options, char **json)
{
    LF_NEED_HANDLE(options);
    if (!json)
        return LF_FAIL(&options->error, LF_ERR_ARGUMENT, "%s: json is NULL", __func__);
    json_t *object = json_object();
    for (int i = 0; i < options->count; i++) {
        const lf_setting *setting = &options->settings[i];
        if (lf_setting_applies(options, setting))
            object =
                with_member(object, lf_text_string(&setting->keyword), json_of_setting(options, setting));
    }
    *json = object ? json_dumps(object, JSON_REAL_PRECISION(17)) : NULL;
    json_decref(object);
    return *json ? LF_OK : LF_NO_MEMORY(&options->error);
}

/* Appends a space and a word that a shell reads as `text`, and the program does not take for an option. */
static void print_word(lf_text *out, const char *text, bool is_path)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:_";
    json_t *string = string_of(text);
    out->failed |= !string;
    text = string ? json_string_value(string) : "";
    const char *quote = *text && !text[strspn(text, plain)] ? "" : "'";
    lf_text_print(out, " %s%s", quote, is_path && *text == '-' ? "./" : "");
    for (; *text; text++)
        if (*text == '\'')
            lf_text_print(out, "'\\''");
        else
            lf_text_append(out, (unsigned char)*text < ' ' ? "?" : text, 1);
    lf_text_print(out, "%s", quote);
    json_decref(string);
}

void lf_options_print_command(lf_text *out, const lf_options *options, const char *input)
{
    lf_text_print(out, "latforge %s", lf_text_string(&options->name));
    if (input)
        print_word(out, input, true);
    for (int i = 0; i < options->count; i++) {
        const lf_option *option = &options->settings[i].option;
        if (option->is_incidental || !lf_setting_applies(options, &options->settings[i]))
            continue;
        const char *text;
        for (int k = 0; (text = lf_options_text(options, option->name, k)); k++) {
            lf_text_print(out, " --%s", option->name);
            if (option->type != LF_OPTION_SWITCH)
                print_word(out, text, option->type == LF_OPTION_PATH);
        }
    }
    lf_text_print(out, " # version %s", lf_version());
}
