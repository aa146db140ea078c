/* The command line: words to options and operands, and options to values. */
#include "cli/ranks.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BACKENDS "auto|cuda|host"
#define POLICIES "auto|staged|zero-copy|ipc|direct"
#define LOG_LEVELS "warning|info|debug"

const cli_option cli_common_options[] = {
    {"--backend", BACKENDS, "where kernels run; auto takes the GPU if there is one", false},
    {"--grid", "X,Y,Z,T", "ranks along each axis, under mpirun; by default the least surface", false},
    {"--self-exchange", "AXES", "go through ghosts along these axes, such as zt, even on one rank", false},
    {"--policy", POLICIES, "how ghosts travel; by default the tuner chooses", false},
    {"--profile", NULL, "end with the calls, time, Gflop/s and GB/s of each kernel", false},
    {"--log", LOG_LEVELS, "what to say on stderr: info adds compiling and tuning, debug each call", false},
    {"--keep-source", "DIR", "write the source of each kernel that runs to this folder", false},
    {"--json", NULL, "print one JSON object, and nothing else, on stdout", true},
    {"--help", NULL, "print this help", true},
    {0},
};

static void print_options(const cli_option *options, FILE *to)
{
    for (const cli_option *o = options; o->name; o++) {
        const int width = fprintf(to, "  %s %s", o->name, o->value ? o->value : "");
        fprintf(to, "%s%*s%s\n", width < 32 ? "" : "\n", width < 32 ? 32 - width : 32, "", o->help);
    }
}

void cli_print_help(const cli_command *command, FILE *to)
{
    fprintf(to, "Usage: latforge %s %s%s[options]\n%s.\n\n", command->name, command->operands,
            *command->operands ? " " : "", command->summary);
    print_options(command->options, to);
    print_options(cli_common_options, to);
}

static const cli_option *find_option(const cli_option *options, const char *word, size_t length)
{
    for (const cli_option *o = options; o->name; o++)
        if (strlen(o->name) == length && strncmp(o->name, word, length) == 0)
            return o;
    return NULL;
}

/* Takes the option at *next, with its value as "--name value" or "--name=value". */
static bool take_option(cli *c, char ***next, char **end)
{
    const char *word = *(*next)++;
    const size_t length = strcspn(word, "=");
    const cli_option *o = find_option(c->command->options, word, length);
    o = o ? o : find_option(cli_common_options, word, length);
    if (!o)
        return cli_fail(c, EXIT_USAGE, "unknown option %.*s; see latforge %s --help", (int)length, word,
                        c->command->name);
    if (!o->repeats && cli_has(c, o->name))
        return cli_fail(c, EXIT_USAGE, "%s is given twice", o->name);
    if (!o->value && word[length])
        return cli_fail(c, EXIT_USAGE, "%s takes no value", o->name);
    if (o->value && !word[length] && (*next == end || strncmp(**next, "--", 2) == 0))
        return cli_fail(c, EXIT_USAGE, "%s needs a value: %s", o->name, o->value);
    c->settings[c->setting_count++] = (cli_setting){o, !o->value      ? ""
                                                       : word[length] ? word + length + 1
                                                                      : *(*next)++};
    return true;
}

static bool read_axes(cli *c, const char *option, int *axes)
{
    static const char letters[] = "xyzt";
    const char *given = cli_value(c, option, 0);
    if (!given || strcmp(given, "none") == 0)
        return true;
    if (!*given || given[strspn(given, letters)])
        return cli_refuse(c, option, given, "letters among xyzt, or none");
    for (; *given; given++)
        *axes |= 1 << (strchr(letters, *given) - letters);
    return true;
}

static bool read_common_options(cli *c)
{
    int backend = LF_BACKEND_AUTO, policy = LF_POLICY_AUTO, verbosity = 0;
    const bool good =
        cli_choice(c, "--backend", BACKENDS, &backend) && cli_extents(c, "--grid", c->division.grid) &&
        read_axes(c, "--self-exchange", &c->division.self_exchange) &&
        cli_choice(c, "--policy", POLICIES, &policy) && cli_choice(c, "--log", LOG_LEVELS, &verbosity);
    c->backend = (lf_backend)backend;
    c->division.policy = (lf_policy)policy;
    c->log_level = (lf_log_level)(LF_LOG_WARNING + verbosity);
    const char *folder = cli_value(c, "--keep-source", 0);
    return good && (!folder || *folder || cli_refuse(c, "--keep-source", folder, "a folder"));
}

bool cli_parse(cli *c, int count, char **words)
{
    const cli_command *command = c->command;
    c->operands = calloc((size_t)count + 1, sizeof *c->operands);
    c->settings = calloc((size_t)count + 1, sizeof *c->settings);
    if (!c->operands || !c->settings)
        return cli_fail(c, EXIT_FAILED, "out of host memory");
    bool options_ended = false;
    for (char **next = words, **end = words + count; next < end;) {
        if (options_ended || **next != '-') {
            c->operands[c->operand_count++] = *next++;
        } else if (strcmp(*next, "--") == 0) {
            options_ended = true;
            next++;
        } else if (!take_option(c, &next, end)) {
            return false;
        }
    }
    if (c->operand_count < command->least_operands)
        return cli_fail(c, EXIT_USAGE, "%s needs %s; see latforge %s --help", command->name,
                        command->operands, command->name);
    if (c->operand_count > command->most_operands)
        return cli_fail(c, EXIT_USAGE, "unexpected argument \"%s\"; see latforge %s --help",
                        c->operands[command->most_operands], command->name);
    return read_common_options(c);
}

const char *cli_value(const cli *c, const char *option, int index)
{
    for (int i = 0; i < c->setting_count; i++)
        if (strcmp(c->settings[i].option->name, option) == 0 && index-- == 0)
            return c->settings[i].value;
    return NULL;
}

bool cli_has(const cli *c, const char *option)
{
    return cli_value(c, option, 0);
}

bool cli_refuse(cli *c, const char *option, const char *value, const char *expected)
{
    return cli_fail(c, EXIT_USAGE, "%s is \"%s\"; expected %s", option, value, expected);
}

bool cli_choice(cli *c, const char *option, const char *names, int *value)
{
    const char *given = cli_value(c, option, 0);
    if (!given)
        return true;
    int place = 0;
    for (const char *name = names; *name; place++) {
        const size_t length = strcspn(name, "|");
        if (strlen(given) == length && strncasecmp(given, name, length) == 0) {
            *value = place;
            return true;
        }
        name += length + (name[length] == '|');
    }
    return cli_refuse(c, option, given, names);
}

bool cli_scan_real(const char *text, double *value, const char **end)
{
    char *stop;
    *value = strtod(text, &stop);
    *end = stop;
    return stop != text && isfinite(*value);
}

bool cli_real(cli *c, const char *option, bool positive, double *value)
{
    const char *given = cli_value(c, option, 0), *end;
    if (!given || (cli_scan_real(given, value, &end) && !*end && (*value > 0 || !positive)))
        return true;
    return cli_refuse(c, option, given, positive ? "a positive number" : "a number");
}

/* The length of the comma or the times sign, in any usual form, that the text starts with. */
static size_t separator_length(const char *text)
{
    static const char times[] = "\xc3\x97";
    return *text && strchr(",xX", *text) ? 1 : strncmp(text, times, strlen(times)) == 0 ? strlen(times) : 0;
}

bool cli_scan_integers(const char *text, int count, int least, int *values)
{
    for (int i = 0; i < count; i++) {
        char *end;
        const long long value = strtoll(text, &end, 10);
        if (end == text || value < least || value > INT_MAX)
            return false;
        values[i] = (int)value;
        text = end + strspn(end, " ");
        if (i + 1 < count ? !separator_length(text) : *text != '\0')
            return false;
        text += separator_length(text);
    }
    return true;
}

bool cli_count(cli *c, const char *option, int least, int *value)
{
    const char *given = cli_value(c, option, 0);
    char expected[48];
    snprintf(expected, sizeof expected, "a whole number from %d", least);
    return !given || cli_scan_integers(given, 1, least, value) ||
           cli_refuse(c, option, given, least == 1 ? "a positive whole number" : expected);
}

bool cli_extents(cli *c, const char *option, int dims[4])
{
    const char *given = cli_value(c, option, 0);
    return !given || cli_scan_integers(given, 4, 1, dims) ||
           cli_refuse(c, option, given, "four positive whole numbers, X,Y,Z,T, such as 8,8,8,16 or 8x8x8x16");
}
