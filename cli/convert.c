/* latforge convert */
#include "cli/cli.h"

static bool read_request(cli *c, lf_write_params *params)
{
    int precision = -1;
    if (!cli_has(c, "--format"))
        return cli_fail(c, EXIT_USAGE, "convert needs --format " CLI_FORMATS);
    if (!cli_write_params(c, params) || !cli_choice(c, "--precision", CLI_PRECISIONS, &precision))
        return false;
    params->precision = (lf_precision)(LF_DOUBLE + precision);
    return true;
}

/* The input's, where the format has a choice. */
static lf_precision default_precision(lf_file_format format, const lf_read_report *input)
{
    return format == LF_FORMAT_MILC || format == LF_FORMAT_OPENQCD ? LF_PRECISION_DEFAULT : input->precision;
}

/* What it reports comes from reading the new file. */
static void run(cli *c)
{
    lf_write_params params = {0};
    lf_read_report input;
    lf_field *links;
    if (!read_request(c, &params) || !cli_open(c, c->backend) ||
        !cli_read_any_gauge(c, c->operands[0], &links, &input))
        return;
    /* The report needs a compiler, and its lack must show before the file is replaced. */
    const char *compiler;
    if (!cli_ok(c, lf_context_compiler(c->context, &compiler)))
        return;
    if (!params.precision)
        params.precision = default_precision(params.format, &input);
    if (!cli_ok(c, lf_gauge_write(links, c->operands[1], &params)))
        return;
    lf_field_destroy(links);
    cli_describe_gauge(c, c->operands[1]);
    if (c->exit_status)
        cli_warn("the output was written, and only reading it back failed", NULL);
}

static const cli_option options[] = {
    {"--format", CLI_FORMATS, "of the output; required", false},
    {"--precision", CLI_PRECISIONS, "by default that of the input; milc is single, and openqcd double",
     false},
    CLI_GAUGE_OPTIONS,
    {0},
};

const cli_command cli_convert = {
    "convert", "IN OUT", "Write a gauge file's links, as stored, in another format", 2, 2, options, run};
