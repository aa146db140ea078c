/* Failures, and output for people and for scripts. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "cli/cli.h"

/* Fails the run with this message, unless it has failed already. Returns false. */
bool cli_fail(cli *c, int exit_status, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Fails the run if a call on the context did. Returns whether the run is still sound. */
bool cli_ok(cli *c, lf_status status);

/* The same for a call on the options. */
bool cli_options_ok(cli *c, lf_status status);

/* Prints a warning on stderr. */
void cli_warn(const char *message);

/* The context's `log` callback. */
void cli_log(lf_log_level level, const char *message, void *unused);

/* Prints to stdout, unless that is kept for JSON. */
void cli_say(const cli *c, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Fails the run if anything could not be written to stdout. */
void cli_end_output(cli *c);

/* A line of progress on stderr: rewritten in place on a terminal, and every few seconds in a log. */
void cli_status(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Takes that line off the terminal. */
void cli_clear_status(void);

/* Sets a key of the JSON result, and takes over `value`. */
void cli_put(cli *c, const char *key, json_t *value);

/* Adds to the list under that key, and takes over `value`. */
void cli_append(cli *c, const char *key, json_t *value);

/* Adds the version to the result, and after a good command line the command, its input and its parameters. */
void cli_put_record(cli *c);

/* A JSON number, or null if it is not finite. */
json_t *cli_number(double value);

/* A JSON list of such numbers, or NULL if memory ran out. */
json_t *cli_numbers(const double *values, int count);

/* A JSON string. In text that is not UTF-8, the bytes beyond ASCII become '?'. */
json_t *cli_text(const char *text);

/* A JSON list of the four numbers. */
json_t *cli_dims(const int dims[4]);

/* Seconds on a clock that never goes back. */
double cli_now(void);

#endif
