/* latforge info */
#include "cli/cli.h"

static void describe_backend(cli *c, lf_backend backend, const char *name)
{
    const lf_context_params params = {.size = sizeof params, .backend = backend, .alone = true};
    lf_context *context;
    const char *compiler;
    const bool works = !lf_context_create(&params, &context) && !lf_context_compiler(context, &compiler);
    const char *detail = works ? lf_context_describe(context)->device_name : lf_context_error(context);
    if (works)
        cli_append(c, "backends", json_string(name));
    json_object_set_new(json_object_get(c->output, works ? "devices" : "unavailable"), name,
                        cli_text(detail));
    cli_say(c, "%-6s%s\n", name, detail);
    lf_context_destroy(context);
}

static void describe_program(cli *c)
{
    if (cli_has(c, "--dims") || cli_has(c, "--ignore-checksum")) {
        cli_fail(c, EXIT_USAGE, "--dims and --ignore-checksum need a FILE");
        return;
    }
    if (!cli_open(c, c->backend ? c->backend : LF_BACKEND_HOST))
        return;
    cli_put(c, "version", json_string(lf_version()));
    cli_put(c, "devices", json_object());
    cli_put(c, "unavailable", json_object());
    cli_say(c, "latforge %s\n", lf_version());
    describe_backend(c, LF_BACKEND_CUDA, "cuda");
    describe_backend(c, LF_BACKEND_HOST, "host");
}

static void describe_file(cli *c)
{
    lf_field *links;
    lf_read_report report;
    double spatial, temporal, trace;
    if (!cli_open(c, c->backend) || !cli_read_gauge(c, c->operands[0], &links, &report) ||
        !cli_ok(c, lf_links_plaquette(links, &spatial, &temporal)) ||
        !cli_ok(c, lf_links_means(links, &trace, NULL, NULL)))
        return;
    const int *dims = lf_lattice_dims(lf_field_lattice(links)), nc = lf_field_describe(links)->nc;
    cli_report_part(c, lf_field_lattice(links));
    cli_put(c, "format", json_string(report.format));
    cli_put(c, "dims", cli_dims(dims));
    cli_put(c, "nc", json_integer(nc));
    cli_put(c, "plaquette", cli_number((spatial + temporal) / 2));
    cli_put(c, "plaquette_spatial", cli_number(spatial));
    cli_put(c, "plaquette_temporal", cli_number(temporal));
    cli_put(c, "link_trace", cli_number(trace));
    cli_put(c, "checksum", json_string(report.checksum));
    cli_say(c, "format      %s\nextents     %dx%dx%dx%d\nnc          %d\nchecksum    %s\n", report.format,
            dims[0], dims[1], dims[2], dims[3], nc, report.checksum);
    cli_say(c, "plaquette   %.12f (spatial %.12f, temporal %.12f)\nlink trace  %.12f\n",
            (spatial + temporal) / 2, spatial, temporal, trace);
}

static void run(cli *c)
{
    if (c->operand_count)
        describe_file(c);
    else
        describe_program(c);
}

static const cli_option options[] = {CLI_GAUGE_OPTIONS, {0}};

const cli_command cli_info = {
    "info",  "[FILE]", "Describe a gauge file's links as stored, or this program and its backends", 0, 1,
    options, run};
