/* latforge info */
#include "cli/commands/commands.h"
#include "cli/gauge_file.h"
#include "cli/report.h"
#include "cli/setup.h"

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
    if (cli_has(c, "dims") || cli_has(c, "ignore-checksum")) {
        cli_fail(c, EXIT_USAGE, "--dims and --ignore-checksum need a FILE");
        return;
    }
    if (!cli_open(c, c->backend ? c->backend : LF_BACKEND_HOST))
        return;
    cli_put(c, "devices", json_object());
    cli_put(c, "unavailable", json_object());
    cli_say(c, "latforge %s\n", lf_version());
    describe_backend(c, LF_BACKEND_CUDA, "cuda");
    describe_backend(c, LF_BACKEND_HOST, "host");
}

static void run(cli *c)
{
    if (!c->input_count)
        describe_program(c);
    else if (cli_open(c, c->backend))
        cli_describe_gauge(c, c->inputs[0]);
}

static const cli_borrowed_option borrowed[] = {
    {"solve", .name = "dims"},
    {"solve", .name = "ignore-checksum"},
    {0},
};

const cli_command cli_info = {
    "info", "[FILE]",       "Describe a gauge file's links as stored, or this program and its backends",
    run,    ONE_GAUGE_FILE, .borrowed = borrowed};
