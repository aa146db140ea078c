#include "cli/report.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

bool cli_fail(cli *c, int exit_status, const char *format, ...)
{
    if (c->exit_status)
        return false;
    c->exit_status = exit_status;
    char message[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    fflush(stdout);
    fprintf(stderr, "latforge: %s\n", message);
    json_object_set_new(c->output, "error", cli_text(message));
    return false;
}

bool cli_ok(cli *c, lf_status status)
{
    const bool bad_input = status == LF_ERR_ARGUMENT || status == LF_ERR_SPEC || status == LF_ERR_INPUT ||
                           status == LF_ERR_NUMERIC;
    if (status)
        cli_fail(c, bad_input ? EXIT_USAGE : EXIT_FAILED, "%s", lf_context_error(c->context));
    return !status && !c->exit_status;
}

bool cli_options_ok(cli *c, lf_status status)
{
    if (status)
        cli_fail(c, status == LF_ERR_ARGUMENT ? EXIT_USAGE : EXIT_FAILED, "%s", lf_options_error(c->options));
    return !status && !c->exit_status;
}

void cli_warn(const char *message)
{
    fprintf(stderr, "latforge: warning: %s\n", message);
}

void cli_log(lf_log_level level, const char *message, void *unused)
{
    (void)unused;
    if (level == LF_LOG_WARNING) {
        cli_warn(message);
        return;
    }
    cli_clear_status();
    fprintf(stderr, "latforge: %s: %s\n", level == LF_LOG_INFO ? "info" : "debug", message);
}

/* Why stdout first failed, which a run goes on from in order to write its files. */
static int output_errno;

static void flush_output(void)
{
    if ((fflush(stdout) || ferror(stdout)) && !output_errno)
        output_errno = errno;
}

void cli_end_output(cli *c)
{
    flush_output();
    if (ferror(stdout))
        cli_fail(c, EXIT_FAILED, "cannot write the output: %s", strerror(output_errno));
}

void cli_say(const cli *c, const char *format, ...)
{
    if (c->as_json)
        return;
    va_list args;
    va_start(args, format);
    vprintf(format, args);
    va_end(args);
    flush_output();
}

/* When the latest line of progress was shown, or 0 if there is none. */
static double status_shown;

void cli_status(const char *format, ...)
{
    const bool is_terminal = isatty(STDERR_FILENO);
    const double now = cli_now();
    status_shown = status_shown == 0 && !is_terminal ? now : status_shown;
    if (now - status_shown < (is_terminal ? 0.1 : 5))
        return;
    cli_clear_status();
    status_shown = now;
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputs(is_terminal ? "" : "\n", stderr);
}

void cli_clear_status(void)
{
    status_shown = 0;
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

void cli_put(cli *c, const char *key, json_t *value)
{
    if (json_object_set_new(c->output, key, value))
        cli_fail(c, EXIT_FAILED, "out of host memory");
}

void cli_append(cli *c, const char *key, json_t *value)
{
    if (!json_object_get(c->output, key))
        cli_put(c, key, json_array());
    if (json_array_append_new(json_object_get(c->output, key), value))
        cli_fail(c, EXIT_FAILED, "out of host memory");
}

void cli_put_record(cli *c)
{
    cli_put(c, "version", json_string(lf_version()));
    if (!c->is_parsed)
        return;
    cli_put(c, "command", json_string(c->command->name));
    cli_put(c, "input", json_array());
    for (int i = 0; i < c->input_count; i++)
        cli_append(c, "input", cli_text(c->inputs[i]));
    const lf_option *row;
    for (int i = 0; (row = lf_options_row(c->options, i)); i++)
        for (int k = 0; row->is_input && k < lf_options_given(c->options, row->name); k++)
            cli_append(c, "input", cli_text(lf_options_text(c->options, row->name, k)));
    char *parameters = NULL;
    cli_options_ok(c, lf_options_json(c->options, &parameters));
    if (parameters)
        cli_put(c, "parameters", json_loads(parameters, 0, NULL));
    free(parameters);
}

json_t *cli_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *cli_text(const char *text)
{
    json_t *string = json_string(text);
    char *plain = string ? NULL : strdup(text);
    if (!plain)
        return string;
    for (char *at = plain; *at; at++)
        if (*at & 0x80)
            *at = '?';
    string = json_string(plain);
    free(plain);
    return string;
}

json_t *cli_numbers(const double *values, int count)
{
    json_t *list = json_array();
    int failed = 0;
    for (int i = 0; i < count; i++)
        failed |= json_array_append_new(list, cli_number(values[i]));
    if (failed)
        json_decref(list);
    return failed ? NULL : list;
}

json_t *cli_dims(const int dims[4])
{
    return json_pack("[iiii]", dims[0], dims[1], dims[2], dims[3]);
}

double cli_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
