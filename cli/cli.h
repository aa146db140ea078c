/* A command of the program, and the state of one run. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <jansson.h>
#include <latforge/latforge.h>
#include <stdio.h>

enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE };

/* An option that a command takes from a job's table. It is not required there, unless this says so. */
typedef struct {
    const char *job, *name;
    const char *help, *needs; /* in place of the job's, unless NULL */
    bool is_required;
} cli_borrowed_option;

typedef struct cli cli;

typedef struct {
    const char *name, *operands, *summary;
    void (*run)(cli *);
    /* What the first operands are. Any others go to the options that are marked as operands. */
    enum { NO_INPUT, ONE_GAUGE_FILE, SPEC_FILES } inputs;
    int least_operands;
    /* Its options are those of the library's job of its name, if there is one, then these, and then the ones
     * that all commands take. Either list may be NULL, and ends with a row of zeros. */
    const cli_borrowed_option *borrowed;
    const lf_option *options;
} cli_command;

/* The first failure sticks: it is the one reported, and sets the exit status. */
struct cli {
    const cli_command *command;
    const cli_command *job; /* a command that follows the first's name and lends it its options, or NULL */
    const char **inputs;
    int input_count;
    lf_options *options;
    bool is_parsed; /* the command line was found good */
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

/* Whether the option was given. Names have no dashes in front. */
static inline bool cli_has(const cli *c, const char *option)
{
    return lf_options_given(c->options, option);
}

/* The option's value or default, or NULL. */
static inline const char *cli_value(const cli *c, const char *option)
{
    return lf_options_text(c->options, option, 0);
}

#endif
