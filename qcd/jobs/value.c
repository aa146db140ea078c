#include "qcd/jobs/value.h"

#include "generator/base/names.h"
#include "qcd/dirac/quark_options.h"
#include "runtime/backend/float_mode.h"

#include <errno.h>
#include <inttypes.h>
#include <latforge/flow.h>
#include <latforge/propagator.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The caller's locale and rounding mode, which must not change what a number means. */
typedef struct {
    locale_t plain, locale;
    femode_t mode;
    bool has_reset_mode;
} callers_settings;

/* The C locale is built in, so this allocates nothing. */
static callers_settings use_plain_numbers(void)
{
    callers_settings saved = {.plain = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    saved.locale = uselocale(saved.plain);
    saved.has_reset_mode = lf_float_mode_reset(&saved.mode);
    return saved;
}

static void restore(const callers_settings *saved)
{
    uselocale(saved->locale);
    if (saved->plain)
        freelocale(saved->plain);
    if (saved->has_reset_mode)
        fesetmode(&saved->mode);
}

void lf_value_print_real(lf_text *out, double number)
{
    const callers_settings saved = use_plain_numbers();
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (strtod(digits, NULL) == number)
            break;
    }
    restore(&saved);
    lf_text_print(out, "%s", digits);
}

/* Each of these takes its part off the front of *rest, if it is there, and adds it to the value. */

static bool take_prefix(const char **rest, const char *prefix, lf_value *value)
{
    if (strncmp(*rest, prefix, strlen(prefix)) != 0)
        return false;
    *rest += strlen(prefix);
    lf_text_print(&value->text, "%s", prefix);
    return true;
}

static bool take_real(const char **rest, double least, double most, lf_value *value)
{
    char *end;
    const double number = strtod(*rest, &end);
    if (end == *rest || !isfinite(number) || number < least || number > most)
        return false;
    *rest = end;
    value->numbers[value->count++] = number;
    lf_value_print_real(&value->text, number);
    return true;
}

static bool take_integer(const char **rest, double least, double most, lf_value *value)
{
    char *end;
    errno = 0;
    const long long number = strtoll(*rest, &end, 10);
    if (end == *rest || errno || number < 0 || (double)number < least || (double)number > most)
        return false;
    *rest = end + strspn(end, " ");
    value->integer = (uint64_t)number;
    value->numbers[value->count++] = (double)number;
    lf_text_print(&value->text, "%lld", number);
    return true;
}

/* strtoull() alone would also take a minus sign. */
static bool take_seed(const char **rest, lf_value *value)
{
    const bool starts_with_digit = **rest >= '0' && **rest <= '9';
    char *end;
    errno = 0;
    value->integer = strtoull(*rest, &end, 10);
    const bool fits = !errno;
    *rest = end;
    lf_text_print(&value->text, "%" PRIu64, value->integer);
    return starts_with_digit && fits;
}

/* A comma, or the times sign in any usual form. */
static bool take_separator(const char **rest, lf_value *value)
{
    static const char times[] = "\xc3\x97";
    if (**rest && strchr(",xX", **rest))
        ++*rest;
    else if (strncmp(*rest, times, strlen(times)) == 0)
        *rest += strlen(times);
    else
        return false;
    lf_text_print(&value->text, ",");
    return true;
}

static bool take_coordinates(const char **rest, int least, lf_value *value)
{
    for (int mu = 0; mu < 4; mu++)
        if ((mu && !take_separator(rest, value)) || !take_integer(rest, least, INT_MAX, value))
            return false;
    return true;
}

/* A name and its colon, in any spelling. */
static bool take_name(const char **rest, const char *name, lf_value *value)
{
    char typed[LF_NAME_SIZE];
    const size_t length = strcspn(*rest, ":");
    snprintf(typed, sizeof typed, "%.*s", (int)(length < sizeof typed ? length : 0), *rest);
    if (!(*rest)[length] || !lf_name_means(typed, name))
        return false;
    *rest += length + 1;
    lf_text_print(&value->text, "%s:", name);
    return true;
}

/* A whole number from 0, which goes to that place among the numbers. */
static bool take_at(const char **rest, int place, int most, lf_value *value)
{
    value->count = place;
    return take_integer(rest, 0, most, value);
}

static bool take_momentum(const char **rest, lf_value *value)
{
    value->count = LF_SOURCE_MOMENTUM_PLACE;
    for (int k = 0; k < 3; k++)
        if ((k && !take_prefix(rest, ",", value)) || !take_real(rest, -INT_MAX, INT_MAX, value) ||
            fmod(value->numbers[value->count - 1], 1) != 0)
            return false;
    return true;
}

/* All that is left. */
static bool take_origin(const char **rest, lf_value *value)
{
    const size_t length = strlen(*rest);
    value->from = value->text.length;
    lf_text_append(&value->text, *rest, length);
    *rest += length;
    return length;
}

static bool take_noise(const char **rest, lf_value *value)
{
    const bool good =
        take_at(rest, 3, INT_MAX, value) && take_prefix(rest, ",", value) && take_seed(rest, value);
    value->seed = value->integer;
    return good;
}

static bool take_source(const char **rest, lf_value *value)
{
    static const struct {
        const char *name;
        lf_source_shape shape;
    } sources[] = {{"point", LF_SOURCE_POINT}, {"corner-wall", LF_SOURCE_CORNER_WALL},
                   {"wall", LF_SOURCE_WALL},   {"momentum", LF_SOURCE_WALL},
                   {"z2", LF_SOURCE_Z2},       {"z4", LF_SOURCE_Z4},
                   {"file", LF_SOURCE_GIVEN},  {"sequential", LF_SOURCE_SEQUENTIAL}};
    int i = 0;
    while (!take_name(rest, sources[i].name, value))
        if (++i == LF_COUNT(sources))
            return false;
    const lf_source_shape shape = sources[i].shape;
    bool good;
    if (shape == LF_SOURCE_POINT)
        good = take_coordinates(rest, 0, value);
    else if (shape == LF_SOURCE_Z2 || shape == LF_SOURCE_Z4)
        good = take_noise(rest, value);
    else if (shape == LF_SOURCE_GIVEN)
        good = take_origin(rest, value);
    else if (shape == LF_SOURCE_SEQUENTIAL)
        good = take_at(rest, 3, INT_MAX, value) && take_prefix(rest, ",", value) &&
               take_at(rest, LF_SOURCE_GAMMA_PLACE, 15, value) && take_prefix(rest, ",", value) &&
               take_momentum(rest, value) && take_prefix(rest, ":", value) && take_origin(rest, value);
    else if (strcmp(sources[i].name, "momentum") == 0)
        good =
            take_momentum(rest, value) && take_prefix(rest, ",", value) && take_at(rest, 3, INT_MAX, value);
    else
        good = take_at(rest, 3, INT_MAX, value);
    value->count = 4;
    value->integer = shape;
    return good;
}

/* The steps, and then one weight, or for HYP one for each level. */
static bool take_link_smearing(const char **rest, lf_value *value)
{
    static const char *const methods[] = {
        [LF_SMEAR_APE] = "ape", [LF_SMEAR_STOUT] = "stout", [LF_SMEAR_HYP] = "hyp"};
    int method = 0;
    while (!take_name(rest, methods[method], value))
        if (++method == LF_COUNT(methods))
            return false;
    if (!take_integer(rest, 0, INT_MAX, value))
        return false;
    value->integer = (uint64_t)method;
    while (take_prefix(rest, ",", value))
        if (!take_real(rest, 0, 1, value))
            return false;
    return method == LF_SMEAR_HYP ? value->count == 3 || value->count == 4 : value->count == 2;
}

static bool read_choice(const char *const *choices, const char *text, lf_value *value)
{
    for (; choices && choices[value->integer]; value->integer++)
        if (strcasecmp(text, choices[value->integer]) == 0) {
            lf_text_print(&value->text, "%s", choices[value->integer]);
            return true;
        }
    return false;
}

static bool read_by_type(const lf_option *option, const char *text, lf_value *value, const char **culprit)
{
    const double least = option->expected ? option->least : -INFINITY;
    const double most = option->most != 0 ? option->most : INFINITY;
    const char *rest = text;
    switch (option->type) {
    case LF_OPTION_SWITCH:
        return true;
    case LF_OPTION_CHOICE:
        return read_choice(option->choices, text, value);
    case LF_OPTION_REAL:
        return take_real(&rest, least, most, value) && !*rest;
    case LF_OPTION_REALS:
        do {
            *culprit = rest;
            if (!take_real(&rest, least, most, value))
                return false;
        } while (take_prefix(&rest, ",", value));
        return !*rest;
    case LF_OPTION_INTEGER:
        return take_integer(&rest, option->least, most, value) && !*rest;
    case LF_OPTION_INTEGERS:
        do {
            if (!take_integer(&rest, option->least, most, value))
                return false;
        } while (take_prefix(&rest, ",", value));
        return !*rest;
    case LF_OPTION_SEED:
        return take_seed(&rest, value) && !*rest;
    case LF_OPTION_SITE:
        return take_coordinates(&rest, 0, value) && !*rest;
    case LF_OPTION_EXTENTS:
        return take_coordinates(&rest, 1, value) && !*rest;
    case LF_OPTION_SOURCE:
        return take_source(&rest, value) && !*rest;
    case LF_OPTION_SMEARING:
        return take_real(&rest, -INFINITY, INFINITY, value) &&
               (*value->numbers >= 0 || 1 + 6 * *value->numbers < 0) && take_prefix(&rest, ",", value) &&
               take_integer(&rest, 0, INT_MAX, value) && !*rest;
    case LF_OPTION_LINK_SMEARING:
        return take_link_smearing(&rest, value) && !*rest;
    case LF_OPTION_PATH:
    case LF_OPTION_TEXT:
        if (!read_choice(option->choices, text, value))
            lf_text_print(&value->text, "%s", text);
        return *text || option->type == LF_OPTION_TEXT;
    }
    return false;
}

lf_status lf_value_read(const lf_option *option, const char *text, lf_value *value, const char **culprit)
{
    /* A number and its comma take at least two characters. */
    *value = (lf_value){.numbers = calloc(strlen(text) / 2 + LF_SOURCE_PLACES, sizeof *value->numbers)};
    *culprit = text;
    if (!value->numbers)
        return LF_ERR_MEMORY;
    const callers_settings saved = use_plain_numbers();
    const bool good = read_by_type(option, text, value, culprit);
    restore(&saved);
    const lf_status status = !good ? LF_ERR_ARGUMENT : value->text.failed ? LF_ERR_MEMORY : LF_OK;
    if (status)
        lf_value_free(value);
    return status;
}

void lf_value_free(lf_value *value)
{
    lf_text_free(&value->text);
    free(value->numbers);
    *value = (lf_value){0};
}

void lf_value_print_form(lf_text *out, const lf_option *option)
{
    if (option->form)
        lf_text_print(out, "%s", option->form);
    for (int i = 0; !option->form && option->choices && option->choices[i]; i++)
        lf_text_print(out, "%s%s", i ? "|" : "", option->choices[i]);
}

void lf_value_print_expected(lf_text *out, const lf_option *option)
{
    static const char *const by_type[] = {
        [LF_OPTION_REAL] = "a number",
        [LF_OPTION_REALS] = "numbers with commas between them",
        [LF_OPTION_SEED] = "a whole number from 0 to 2^64 - 1",
        [LF_OPTION_SITE] = "X,Y,Z,T, with coordinates from 0",
        [LF_OPTION_EXTENTS] = "four positive whole numbers, X,Y,Z,T, such as 8,8,8,16 or 8x8x8x16",
        [LF_OPTION_SOURCE] = (LF_SOURCE_FORMS ", with coordinates from 0"),
        [LF_OPTION_SMEARING] = "ALPHA,STEPS, such as 0.5,20; neither negative, unless ALPHA is below -1/6",
        [LF_OPTION_LINK_SMEARING] =
            "ape:STEPS,ALPHA, stout:STEPS,RHO or hyp:STEPS,ALPHA,ALPHA[,ALPHA], with weights from 0 to 1",
        [LF_OPTION_PATH] = "the path of a file or a folder",
        [LF_OPTION_INTEGERS] = "whole numbers with commas between them"};
    const char *words = option->expected ? option->expected : by_type[option->type];
    if (words)
        lf_text_print(out, "%s", words);
    else if (option->type != LF_OPTION_INTEGER)
        lf_value_print_form(out, option);
    else if (option->most != 0)
        lf_text_print(out, "a whole number from %.0f to %.0f", option->least, option->most);
    else
        lf_text_print(out, "a whole number from %.0f", option->least);
}
