/* A table of options, the values that they are given, and the rules between them. */
#include "qcd/jobs/options.h"

#include "qcd/dirac/quark_options.h"
#include "runtime/core/context.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define REFUSE(options, ...) LF_FAIL(&(options)->error, LF_ERR_ARGUMENT, __VA_ARGS__)

lf_status lf_options_create(const char *name, lf_spelling spelling, lf_options **options)
{
    LF_NEED_HANDLE(options);
    *options = NULL;
    if (!name || (unsigned)spelling > LF_AS_KEYWORDS)
        return LF_ERR_ARGUMENT;
    lf_options *made = calloc(1, sizeof *made);
    if (made)
        lf_text_print(&made->name, "%s", name);
    if (!made || made->name.failed) {
        lf_options_destroy(made);
        return LF_ERR_MEMORY;
    }
    made->spelling = spelling;
    *options = made;
    return LF_OK;
}

static void free_setting(lf_setting *setting)
{
    for (int i = 0; i < setting->count; i++)
        lf_value_free(&setting->given[i]);
    free(setting->given);
    lf_value_free(&setting->default_value);
    lf_text_free(&setting->keyword);
    lf_text_free(&setting->label);
    lf_text_free(&setting->form);
}

void lf_options_destroy(lf_options *options)
{
    if (!options)
        return;
    for (int i = 0; i < options->count; i++)
        free_setting(&options->settings[i]);
    free(options->settings);
    lf_text_free(&options->name);
    free(options);
}

const char *lf_options_error(const lf_options *options)
{
    return options ? options->error.message : "the options could not be created";
}

static lf_setting *find(const lf_options *options, const char *name)
{
    for (int i = 0; options && name && i < options->count; i++) {
        lf_setting *setting = &options->settings[i];
        if (strcmp(name, setting->option.name) == 0 || strcmp(name, lf_text_string(&setting->keyword)) == 0)
            return setting;
    }
    return NULL;
}

/* A keyword's value is shown as Python would show it, and of a list only the bad item. */
static lf_status refuse_value(lf_options *options, const lf_setting *setting, const char *text,
                              const char *culprit)
{
    const lf_option_type type = setting->option.type;
    const bool is_text = type == LF_OPTION_CHOICE || type == LF_OPTION_SOURCE || type == LF_OPTION_PATH ||
                         type == LF_OPTION_LINK_SMEARING;
    lf_text message = {0};
    lf_text_print(&message, "%s is ", lf_text_string(&setting->label));
    if (options->spelling == LF_AS_FLAGS)
        lf_text_print(&message, "\"%.1000s\"", text);
    else if (type == LF_OPTION_REALS)
        lf_text_append(&message, culprit, strcspn(culprit, ","));
    else
        lf_text_print(&message, is_text ? "'%.1000s'" : "%.1000s", text);
    lf_text_print(&message, "; expected ");
    lf_value_print_expected(&message, &setting->option);
    const lf_status status =
        message.failed ? LF_NO_MEMORY(&options->error) : REFUSE(options, "%s", message.data);
    lf_text_free(&message);
    return status;
}

static lf_status read_value(lf_options *options, const lf_setting *setting, const char *text, lf_value *value)
{
    const char *culprit;
    text = text ? text : "";
    const lf_status status = lf_value_read(&setting->option, text, value, &culprit);
    if (status == LF_ERR_MEMORY)
        return LF_NO_MEMORY(&options->error);
    return status ? refuse_value(options, setting, text, culprit) : LF_OK;
}

static lf_status replace_default(lf_options *options, lf_setting *setting, const char *text)
{
    lf_value value;
    LF_TRY(read_value(options, setting, text, &value));
    lf_value_free(&setting->default_value);
    setting->default_value = value;
    setting->has_default = true;
    return LF_OK;
}

static lf_status complete_setting(lf_options *options, lf_setting *setting)
{
    const lf_option *option = &setting->option;
    for (const char *c = option->name; *c; c++)
        lf_text_append(&setting->keyword, *c == '-' ? "_" : c, 1);
    if (options->spelling == LF_AS_KEYWORDS || option->is_operand)
        lf_text_print(&setting->label, "%s", lf_text_string(&setting->keyword));
    else if (option->letter)
        lf_text_print(&setting->label, "-%c", option->letter);
    else
        lf_text_print(&setting->label, "--%s", option->name);
    lf_value_print_form(&setting->form, option);
    if (setting->keyword.failed || setting->label.failed || setting->form.failed)
        return LF_NO_MEMORY(&options->error);
    return option->default_value ? replace_default(options, setting, option->default_value) : LF_OK;
}

lf_status lf_options_add(lf_options *options, const lf_option *option)
{
    LF_NEED_HANDLE(options);
    if (!option || !option->name || !option->help || (unsigned)option->type > LF_OPTION_LINK_SMEARING)
        return REFUSE(options, "an option needs a name, a type and help");
    if (find(options, option->name))
        return REFUSE(options, "there is an option %s already", option->name);
    lf_setting *grown = realloc(options->settings, (size_t)(options->count + 1) * sizeof *grown);
    if (!grown)
        return LF_NO_MEMORY(&options->error);
    options->settings = grown;
    lf_setting *setting = &grown[options->count];
    *setting = (lf_setting){.option = *option};
    const lf_status status = complete_setting(options, setting);
    if (status)
        free_setting(setting);
    else
        options->count++;
    return status;
}

const lf_option *lf_options_row(const lf_options *options, int index)
{
    return options && index >= 0 && index < options->count ? &options->settings[index].option : NULL;
}

const char *lf_options_label(const lf_options *options, const char *name)
{
    const lf_setting *setting = find(options, name);
    return setting ? lf_text_string(&setting->label) : "";
}

const char *lf_options_form(const lf_options *options, const char *name)
{
    const lf_setting *setting = find(options, name);
    return setting ? lf_text_string(&setting->form) : "";
}

static lf_status refuse_name(lf_options *options, const char *name)
{
    return REFUSE(options, "%s has no option %s", lf_text_string(&options->name), name ? name : "NULL");
}

lf_status lf_options_set(lf_options *options, const char *name, const char *text)
{
    LF_NEED_HANDLE(options);
    lf_setting *setting = find(options, name);
    if (!setting)
        return refuse_name(options, name);
    if (setting->count && !setting->option.repeats)
        return REFUSE(options, "%s is given twice", lf_text_string(&setting->label));
    lf_value *grown = realloc(setting->given, (size_t)(setting->count + 1) * sizeof *grown);
    if (!grown)
        return LF_NO_MEMORY(&options->error);
    setting->given = grown;
    LF_TRY(read_value(options, setting, text, &grown[setting->count]));
    setting->count++;
    return LF_OK;
}

lf_status lf_options_set_default(lf_options *options, const char *name, const char *text)
{
    LF_NEED_HANDLE(options);
    lf_setting *setting = find(options, name);
    return setting ? replace_default(options, setting, text) : refuse_name(options, name);
}

int lf_options_given(const lf_options *options, const char *name)
{
    const lf_setting *setting = find(options, name);
    return setting ? setting->count : 0;
}

/* NULL if none was given. */
static const lf_value *action_of(const lf_options *options)
{
    const lf_setting *action = find(options, "action");
    return action && action->count ? action->given : NULL;
}

static bool lacks_companion(const lf_options *options, const lf_option *option)
{
    return option->needs && !lf_options_given(options, option->needs);
}

bool lf_setting_applies(const lf_options *options, const lf_setting *setting)
{
    const lf_option *option = &setting->option;
    const lf_value *action = action_of(options);
    return !lacks_companion(options, option) &&
           !(action && lf_option_objection(option, (lf_fermion)action->integer, &(double){NAN}));
}

static lf_status check_action(lf_options *options, const lf_setting *setting)
{
    const lf_value *action = action_of(options);
    const double number = setting->count && setting->given->count ? setting->given->numbers[0] : NAN;
    const char *objection = action ? lf_option_objection(&setting->option, (lf_fermion)action->integer,
                                                         setting->count ? &number : NULL)
                                   : NULL;
    const char *label = lf_text_string(&setting->label);
    if (!objection)
        return LF_OK;
    return REFUSE(options, "%s %s the action %s (%s %s: %s)", label, objection, lf_text_string(&action->text),
                  label, lf_text_string(&setting->form), setting->option.help);
}

static lf_status refuse_absence(lf_options *options, const char *user, const char *needed)
{
    const char *form = options->spelling == LF_AS_FLAGS ? lf_options_form(options, needed) : "";
    return REFUSE(options, "%s needs %s%s%s", user, lf_options_label(options, needed), *form ? " " : "",
                  form);
}

/* An option of another action says more about the mistake than a missing one, so those given come first. */
lf_status lf_options_check(lf_options *options)
{
    LF_NEED_HANDLE(options);
    for (int i = 0; i < options->count; i++) {
        const lf_setting *setting = &options->settings[i];
        if (!setting->count)
            continue;
        LF_TRY(check_action(options, setting));
        if (lacks_companion(options, &setting->option))
            return refuse_absence(options, lf_text_string(&setting->label), setting->option.needs);
    }
    for (int i = 0; i < options->count; i++) {
        const lf_setting *setting = &options->settings[i];
        if (setting->count || !setting->option.is_required || !lf_setting_applies(options, setting))
            continue;
        LF_TRY(check_action(options, setting));
        return refuse_absence(options, lf_text_string(&options->name), setting->option.name);
    }
    return LF_OK;
}

const lf_value *lf_options_value(const lf_options *options, const char *name, int index)
{
    const lf_setting *setting = find(options, name);
    if (!setting || index < 0)
        return NULL;
    if (index < setting->count)
        return &setting->given[index];
    return !index && setting->has_default && lf_setting_applies(options, setting) ? &setting->default_value
                                                                                  : NULL;
}

const char *lf_options_text(const lf_options *options, const char *name, int index)
{
    const lf_value *value = lf_options_value(options, name, index);
    return value ? lf_text_string(&value->text) : NULL;
}

double lf_options_real(const lf_options *options, const char *name)
{
    const lf_value *value = lf_options_value(options, name, 0);
    return value ? value->numbers[0] : 0;
}

uint64_t lf_options_integer(const lf_options *options, const char *name)
{
    const lf_value *value = lf_options_value(options, name, 0);
    return value ? value->integer : 0;
}

bool lf_options_coordinates(const lf_options *options, const char *name, int index, int values[4])
{
    const lf_value *value = lf_options_value(options, name, index);
    if (!values || !value || value->count != 4 || find(options, name)->option.type == LF_OPTION_REALS)
        return false;
    for (int mu = 0; mu < 4; mu++)
        values[mu] = (int)value->numbers[mu];
    return true;
}
