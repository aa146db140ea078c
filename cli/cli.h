/* What the commands of the program share. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <jansson.h>
#include <latforge/latforge.h>
#include <stdio.h>

enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE };

typedef struct {
    const char *name;  /* with its dashes */
    const char *value; /* what its value looks like; NULL for a switch */
    const char *help;
    bool repeats;
} cli_option;

typedef struct cli cli;

typedef struct {
    const char *name, *operands, *summary;
    int least_operands, most_operands;
    const cli_option *options; /* ends with a NULL name */
    void (*run)(cli *);
} cli_command;

extern const cli_command cli_gen, cli_kernels, cli_check, cli_bench, cli_info, cli_solve, cli_precompile,
    cli_gaugefix, cli_generate, cli_convert, cli_cache;

typedef struct {
    const cli_option *option;
    const char *value;
} cli_setting;

/* One run of the program. The first failure sticks: it is the one reported, and sets the exit status. */
struct cli {
    const cli_command *command;
    const char **operands;
    int operand_count;
    cli_setting *settings;
    int setting_count;
    bool as_json;
    lf_backend backend;
    lf_division division;
    bool is_first; /* of the ranks; the others print nothing */
    bool is_alone; /* the others have left */
    lf_context *context;
    json_t *output;
    int exit_status;
    lf_log_level log_level;
    lf_profile *profile; /* with --profile */
};

/* report.c. Those that return a bool return whether the run is still sound. */
bool cli_fail(cli *c, int exit_status, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool cli_ok(cli *c, lf_status status);
void cli_warn(const char *message, void *unused);
void cli_log(lf_log_level level, const char *message, void *unused);
/* Prints to stdout, unless that is kept for JSON. */
void cli_say(const cli *c, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Fails the run if anything could not be written to stdout. */
void cli_end_output(cli *c);
/* A line of progress on stderr: rewritten in place on a terminal, and every few seconds in a log. */
void cli_status(const char *format, ...) __attribute__((format(printf, 1, 2)));
void cli_clear_status(void);
/* Both take over `value`. */
void cli_put(cli *c, const char *key, json_t *value);
void cli_append(cli *c, const char *key, json_t *value);
/* JSON has no NaN, and no text that is not UTF-8: the first becomes null, and stray bytes '?'. */
json_t *cli_number(double value);
json_t *cli_text(const char *text);
json_t *cli_dims(const int dims[4]);

/* options.c. An absent option leaves the value as it is. */
bool cli_parse(cli *c, int count, char **words);
void cli_print_help(const cli_command *command, FILE *to);
/* The index-th value given for the option, or NULL. */
const char *cli_value(const cli *c, const char *option, int index);
bool cli_has(const cli *c, const char *option);
bool cli_refuse(cli *c, const char *option, const char *value, const char *expected);
/* `names` is such as "a|b|c", and the value is the place in it. */
bool cli_choice(cli *c, const char *option, const char *names, int *value);
bool cli_real(cli *c, const char *option, bool positive, double *value);
bool cli_count(cli *c, const char *option, int least, int *value);
bool cli_extents(cli *c, const char *option, int dims[4]);
/* Exactly `count` whole numbers from `least` up, with commas or 'x' between them. */
bool cli_scan_integers(const char *text, int count, int least, int *values);
/* A finite number; `end` is left after it. */
bool cli_scan_real(const char *text, double *value, const char **end);

/* setup.c */
bool cli_open(cli *c, lf_backend backend);
void cli_close(cli *c);
void cli_report_device(cli *c);
/* Says how the lattice is divided, if it is. */
void cli_report_part(cli *c, const lf_lattice *lattice);
/* The sum of a count over all ranks. */
bool cli_total(cli *c, int64_t own, int64_t *total);
bool cli_load_specs(cli *c, lf_variants **variants);
/* The same, warning of a variant whose fixed extents are not those of --dims. */
bool cli_load_specs_for(cli *c, const int dims[4], lf_variants **variants);
double cli_now(void);
/* The same, less what the library spent compiling and tuning. */
double cli_working_seconds(const cli *c);
/* Sorts the values. */
double cli_median(double *values, size_t count);

/* gauge_file.c */
/* Reads a file, as --dims and --ignore-checksum say. */
bool cli_read_gauge(cli *c, const char *path, lf_field **links, lf_read_report *report);
/* The same, but if the ranks cannot share the lattice and no --grid is given, the first takes all of it. The
 * others then return false, with no failure. */
bool cli_read_any_gauge(cli *c, const char *path, lf_field **links, lf_read_report *report);
/* Reads a file in that way, and reports what its links are. */
void cli_describe_gauge(cli *c, const char *path);
/* Removes the rounding of a file, and refuses links further from SU(Nc), unless --no-reunitarise is given. */
bool cli_reunitarise(cli *c, lf_field *links);
/* What --format, --file-precision and --file-order say, where they are given. */
bool cli_write_params(cli *c, lf_write_params *params);

/* signals.c. Comes before all else, so that a stream that is closed, or has no reader, loses no file. */
void cli_guard_streams(void);
/* A signal that ends the run first removes what this context has half written, and ends its compilers. */
void cli_catch_signals(const lf_context *context);

/* plot.c: draws the first `count` of a JSON array of numbers and nulls against t. */
void cli_plot(const cli *c, const char *title, const json_t *values, size_t count);

/* profile.c */
void cli_report_profile(cli *c);

/* bench_solve.c: latforge bench --solve */
void cli_bench_solve(cli *c);

/* roofline.c: plots the results that bench has put in the output. */
void cli_plot_roofline(cli *c, const char *path);

/* In the orders of their enumerations. */
#define CLI_FORMATS "milc|nersc|ildg|scidac|openqcd"
#define CLI_PRECISIONS "double|single"
#define CLI_ORDERS "colour-fastest|spin-fastest"

/* The options that several commands take. */
#define CLI_OPTION(name, value, help)                                                                        \
    {                                                                                                        \
        name, value, help, false                                                                             \
    }
#define CLI_GAUGE_OPTIONS                                                                                    \
    CLI_OPTION("--dims", "X,Y,Z,T", "the extents of a file that has none; others must agree"),               \
        CLI_OPTION("--ignore-checksum", NULL, "warn of a checksum or header mismatch instead of stopping")
#define CLI_REUNITARISE_OPTION CLI_OPTION("--no-reunitarise", NULL, "use the links exactly as stored")
#define CLI_WRITE_OPTIONS                                                                                    \
    CLI_OPTION("--format", CLI_FORMATS,                                                                      \
               "of the output; by default the input's, or else milc for Nc 3 and nersc for others"),         \
        CLI_OPTION("--file-precision", CLI_PRECISIONS,                                                       \
                   "of the output; by default double, but milc is always single")

#endif
