#include "cli/command_line.h"

#include "cli/report.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* getopt_long() returns the first for an operand. Long options count up from the second, beyond any letter.
 */
enum { OPERAND = 1, FIRST_LONG = 256 };

/* In the orders of their enumerations; the log's starts at LF_LOG_WARNING. */
static const char *const backends[] = {"auto", "cuda", "host", NULL};
static const char *const policies[] = {"auto", "staged", "zero-copy", "ipc", "direct", NULL};
static const char *const log_levels[] = {"warning", "info", "debug", NULL};

/* Those that may differ concern a rank's own device or messages. The library checks what the backends come
 * to. */
static const lf_option common_options[] = {
    {"backend", LF_OPTION_CHOICE, .help = "where kernels run; auto takes the GPU if there is one", "auto",
     backends, .may_differ = true},
    {"grid", LF_OPTION_EXTENTS, "X,Y,Z,T",
     .help = "ranks along each axis, under mpirun; by default the least surface"},
    {"self-exchange", LF_OPTION_TEXT, "AXES",
     .help = "go through ghosts along these axes, such as zt, even on one rank", "none"},
    {"policy", LF_OPTION_CHOICE, .help = "how ghosts travel; with auto the tuner chooses", "auto", policies},
    {"profile", LF_OPTION_SWITCH, .help = "end with the calls, time, Gflop/s and GB/s of each kernel",
     .may_differ = true},
    {"log", LF_OPTION_CHOICE,
     .help = "what to say on stderr: info adds compiling and tuning, debug each call", "warning", log_levels,
     .may_differ = true},
    {"keep-source", LF_OPTION_PATH, "DIR", "write the source of each kernel that runs to this folder",
     .expected = "a folder", .may_differ = true},
    {"json", LF_OPTION_SWITCH, .help = "print one JSON object, and nothing else, on stdout", .repeats = true},
    {0},
};

/* What the program adds to a job's options changes no saved field. */
static bool add_options(cli *c, const lf_option *rows)
{
    for (; rows && rows->name; rows++) {
        lf_option row = *rows;
        row.is_incidental = true;
        if (!cli_options_ok(c, lf_options_add(c->options, &row)))
            return false;
    }
    return true;
}

static bool borrow_option(cli *c, const cli_borrowed_option *borrowed)
{
    const lf_option *lent;
    for (int i = 0; (lent = lf_job_option(borrowed->job, i)); i++) {
        if (strcmp(lent->name, borrowed->name) != 0)
            continue;
        lf_option row = *lent;
        row.help = borrowed->help ? borrowed->help : row.help;
        row.needs = borrowed->needs ? borrowed->needs : row.needs;
        row.is_required = borrowed->is_required;
        row.default_value = row.is_required ? NULL : row.default_value;
        return cli_options_ok(c, lf_options_add(c->options, &row));
    }
    return cli_fail(c, EXIT_FAILED, "the library's job %s has no option %s", borrowed->job, borrowed->name);
}

static bool make_table(cli *c)
{
    const cli_command *command = c->job ? c->job : c->command;
    const bool is_job = lf_job_option(command->name, 0);
    bool good = cli_options_ok(
        c, (is_job ? lf_job_options : lf_options_create)(command->name, LF_AS_FLAGS, &c->options));
    for (const cli_borrowed_option *borrowed = command->borrowed; good && borrowed && borrowed->name;
         borrowed++)
        good = borrow_option(c, borrowed);
    return good && add_options(c, command->options) && (!c->job || add_options(c, c->command->options)) &&
           add_options(c, common_options);
}

static void print_entry(FILE *to, const char *label, const char *form, const char *help)
{
    enum { INDENT = 32 };
    const int width = fprintf(to, "  %s %s", label, form);
    fprintf(to, "%s%*s%s", width < INDENT ? "" : "\n", width < INDENT ? INDENT - width : INDENT, "", help);
}

void cli_print_help(cli *c, FILE *to)
{
    const cli_command *command = c->command;
    if (!make_table(c))
        return;
    fprintf(to, "Usage: latforge %s %s%s%s%s[options]\n%s.\n\n", command->name, c->job ? c->job->name : "",
            c->job ? " " : "", command->operands, *command->operands ? " " : "", command->summary);
    const lf_option *row;
    for (int i = 0; (row = lf_options_row(c->options, i)); i++) {
        if (row->is_operand)
            continue;
        print_entry(to, lf_options_label(c->options, row->name), lf_options_form(c->options, row->name),
                    row->help);
        if (row->default_value)
            fprintf(to, "; default %s", row->default_value);
        fprintf(to, "%s\n",
                row->is_required            ? "; required"
                : row->repeats && row->form ? "; repeatable"
                                            : "");
    }
    print_entry(to, "--help", "", "print this help\n");
}

/* The table as getopt_long() takes it. */
typedef struct {
    struct option *names;
    char *letters;
} getopt_table;

static bool make_getopt_table(cli *c, getopt_table *table)
{
    size_t rows = 0;
    while (lf_options_row(c->options, (int)rows))
        rows++;
    table->names = calloc(rows + 1, sizeof *table->names);
    table->letters = calloc(2 * rows + 3, 1);
    if (!table->names || !table->letters) {
        cli_fail(c, EXIT_FAILED, "out of host memory");
        return false;
    }
    /* Operands come back in their places, and a missing value as ':', with no message of getopt's own. */
    char *letter = stpcpy(table->letters, "-:");
    struct option *name = table->names;
    for (int i = 0; i < (int)rows; i++) {
        const lf_option *row = lf_options_row(c->options, i);
        const bool has_value = row->type != LF_OPTION_SWITCH;
        if (row->letter) {
            *letter++ = row->letter;
            letter = stpcpy(letter, has_value ? ":" : "");
        } else if (!row->is_operand) {
            *name++ =
                (struct option){row->name, has_value ? required_argument : no_argument, NULL, FIRST_LONG + i};
        }
    }
    return true;
}

static const lf_option *row_of(const cli *c, int code)
{
    const lf_option *row;
    for (int i = 0; (row = lf_options_row(c->options, i)); i++)
        if (code == (row->letter ? row->letter : FIRST_LONG + i))
            break;
    return row;
}

/* Takes what getopt_long() made of `word`. That also accepts abbreviations, which a new option could give
 * another meaning, and would read -out as -o ut, so the name must be exact. */
static bool take_option(cli *c, const char *word, int code)
{
    const lf_option *row = row_of(c, code == ':' || code == '?' ? optopt : code);
    const char *label = row ? lf_options_label(c->options, row->name) : "";
    const size_t length = strcspn(word, "=");
    if (!row || strlen(label) != length || strncmp(word, label, length) != 0)
        return cli_fail(c, EXIT_USAGE, "unknown option %.*s; see latforge %s --help", (int)length, word,
                        c->command->name);
    if (code == '?')
        return cli_fail(c, EXIT_USAGE, "%s takes no value", label);
    const char *value = word[length] ? word + length + 1 : optarg;
    if (code == ':' || (value && !word[length] && strncmp(value, "--", 2) == 0))
        return cli_fail(c, EXIT_USAGE, "%s needs a value: %s", label, lf_options_form(c->options, row->name));
    return cli_options_ok(c, lf_options_set(c->options, row->name, value));
}

static bool take_operand(cli *c, const char *word)
{
    if (c->command->inputs == SPEC_FILES || (c->command->inputs == ONE_GAUGE_FILE && !c->input_count)) {
        c->inputs[c->input_count++] = word;
        return true;
    }
    const lf_option *row;
    for (int i = 0; (row = lf_options_row(c->options, i)); i++)
        if (row->is_operand && (row->repeats || !cli_has(c, row->name)))
            return cli_options_ok(c, lf_options_set(c->options, row->name, word));
    return cli_fail(c, EXIT_USAGE, "unexpected argument \"%s\"; see latforge %s --help", word,
                    c->command->name);
}

static bool take_words(cli *c, const getopt_table *table, int count, char **words)
{
    int operands = 0;
    for (;;) {
        const char *word = words[optind];
        const int code = getopt_long(count, words, table->letters, table->names, NULL);
        if (code == -1)
            break;
        /* A lone dash would be taken for the name of a file, where people mean a standard stream. */
        const bool is_operand = code == OPERAND && strcmp(word, "-") != 0;
        if (!(is_operand ? take_operand(c, word) : take_option(c, word, code)))
            return false;
        operands += is_operand;
    }
    for (; optind < count; optind++, operands++)
        if (!take_operand(c, words[optind]))
            return false;
    const cli_command *command = c->command;
    return operands >= command->least_operands ||
           cli_fail(c, EXIT_USAGE, "%s needs %s; see latforge %s --help", command->name, command->operands,
                    command->name);
}

static bool read_axes(cli *c, const char *given, int *axes)
{
    static const char letters[] = "xyzt";
    if (strcmp(given, "none") == 0)
        return true;
    if (!*given || given[strspn(given, letters)])
        return cli_fail(c, EXIT_USAGE, "--self-exchange is \"%s\"; expected letters among xyzt, or none",
                        given);
    for (; *given; given++)
        *axes |= 1 << (strchr(letters, *given) - letters);
    return true;
}

static bool read_common_options(cli *c)
{
    c->backend = (lf_backend)lf_options_integer(c->options, "backend");
    c->division.policy = (lf_policy)lf_options_integer(c->options, "policy");
    c->log_level = (lf_log_level)(LF_LOG_WARNING + lf_options_integer(c->options, "log"));
    lf_options_coordinates(c->options, "grid", 0, c->division.grid);
    return read_axes(c, cli_value(c, "self-exchange"), &c->division.self_exchange);
}

bool cli_parse(cli *c, int count, char **words)
{
    c->inputs = calloc((size_t)count, sizeof *c->inputs);
    if (!c->inputs)
        return cli_fail(c, EXIT_FAILED, "out of host memory");
    getopt_table table = {0};
    c->is_parsed = make_table(c) && make_getopt_table(c, &table) && take_words(c, &table, count, words) &&
                   read_common_options(c) && cli_options_ok(c, lf_options_check(c->options));
    free(table.names);
    free(table.letters);
    return c->is_parsed;
}

const char *cli_choice_name(const cli *c, const char *option, unsigned place)
{
    const lf_option *row;
    for (int i = 0; (row = lf_options_row(c->options, i)); i++)
        if (strcmp(row->name, option) == 0)
            return row->choices[place];
    return "";
}
