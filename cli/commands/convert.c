/* latforge convert */
#include "cli/commands/commands.h"
#include "cli/gauge_file.h"
#include "cli/report.h"
#include "cli/setup.h"

/* The input's, where the format has a choice. */
static lf_precision default_precision(lf_file_format format, const lf_read_report *input)
{
    return format == LF_FORMAT_MILC || format == LF_FORMAT_OPENQCD ? LF_PRECISION_DEFAULT : input->precision;
}

/* What it reports comes from reading the new file. */
static void run(cli *c)
{
    const char *output = cli_value(c, "output");
    lf_write_params params = {.size = sizeof params,
                              .format = (lf_file_format)lf_options_integer(c->options, "format"),
                              .precision = (lf_precision)lf_options_integer(c->options, "precision")};
    lf_read_report input;
    lf_field *links;
    if (!cli_open(c, c->backend) || !cli_read_any_gauge(c, c->inputs[0], &links, &input))
        return;
    /* The report needs a compiler, and its lack must show before the file is replaced. */
    const char *compiler;
    if (!cli_ok(c, lf_context_compiler(c->context, &compiler)))
        return;
    if (!params.precision)
        params.precision = default_precision(params.format, &input);
    if (!cli_ok(c, lf_gauge_write(links, output, &params)))
        return;
    lf_field_destroy(links);
    cli_describe_gauge(c, output);
    if (c->exit_status)
        cli_warn("the output was written, and only reading it back failed");
}

static const cli_borrowed_option borrowed[] = {
    {"gaugefix", "format", "of the output", .is_required = true},
    {"solve", .name = "dims"},
    {"solve", .name = "ignore-checksum"},
    {0},
};

/* In the order of lf_precision. */
static const char *const precisions[] = {"auto", "double", "single", NULL};

static const lf_option options[] = {
    {"output", LF_OPTION_PATH, "OUT", "the file to write", .is_operand = true},
    {"precision", LF_OPTION_CHOICE, .help = "auto is that of the input; milc is single, and openqcd double",
     "auto", precisions},
    {0},
};

const cli_command cli_convert = {
    "convert", "IN OUT", "Write a gauge file's links, as stored, in another format", run, ONE_GAUGE_FILE, 2,
    borrowed,  options};
