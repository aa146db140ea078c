/* latforge precompile */
#include "cli/command_line.h"
#include "cli/commands/commands.h"
#include "cli/report.h"
#include "cli/setup.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

static void report_variants(cli *c, const lf_variants *variants)
{
    for (size_t i = 0; i < lf_variants_count(variants); i++) {
        const char *name = lf_variants_get(variants, i)->name;
        cli_append(c, "variants", json_string(name));
        cli_say(c, "%s\n", name);
    }
    int64_t compiled;
    if (!cli_total(c, lf_context_describe(c->context)->kernels_compiled, &compiled))
        return;
    cli_put(c, "kernels_compiled", json_integer(compiled));
    cli_say(c, "%" PRId64 " builds were compiled; the cache had any others\n", compiled);
}

static void report_spec(cli *c, const lf_variants *variants)
{
    for (size_t i = 0; i < lf_variants_count(variants); i++) {
        char *spec;
        if (!cli_ok(c, lf_variant_json(c->context, lf_variants_get(variants, i), &spec)))
            return;
        cli_append(c, "spec", json_loads(spec, 0, NULL));
        cli_say(c, "%s\n  %s", i ? "," : "[", spec);
        free(spec);
    }
    cli_say(c, "\n]\n");
}

static void run_on_specs(cli *c)
{
    lf_lattice_params job = {.size = sizeof job, .division = c->division};
    lf_variants *variants;
    lf_options_coordinates(c->options, "dims", 0, job.dims);
    if (cli_open(c, LF_BACKEND_HOST) && cli_load_specs(c, &variants) &&
        cli_ok(c, lf_variants_precompile(c->context, variants, &job, cli_value(c, "arch"))))
        report_variants(c, variants);
}

static void run_on_job(cli *c)
{
    if (cli_has(c, "arch") == cli_has(c, "list")) {
        cli_fail(c, EXIT_USAGE, "precompile needs either --arch, such as --arch sm_90, or --list");
        return;
    }
    const lf_precompile_params params = {.size = sizeof params,
                                         .arch = cli_value(c, "arch"),
                                         .input = c->input_count ? c->inputs[0] : NULL,
                                         .nc = (int)lf_options_integer(c->options, "nc"),
                                         .has_open_time = cli_has(c, "open-time"),
                                         .division = c->division};
    lf_variants *variants;
    if (cli_open(c, LF_BACKEND_HOST) && cli_ok(c, lf_variants_create(c->context, &variants)) &&
        cli_ok(c, lf_job_precompile(c->context, c->options, &params, variants)))
        (params.arch ? report_variants : report_spec)(c, variants);
}

static const lf_option spec_options[] = {
    {"dims", LF_OPTION_EXTENTS, "X,Y,Z,T", "the job's lattice", .is_required = true},
    {"arch", LF_OPTION_TEXT, "sm_NN", "the job's GPU, such as sm_90", .is_required = true},
    {0},
};

const cli_command cli_precompile = {
    "precompile",
    "SPEC...",
    "Fill the kernel cache for a GPU, without one, from specs or from a job (precompile solve ...)",
    run_on_specs,
    SPEC_FILES,
    .least_operands = 1,
    .options = spec_options};

/* The first two are for a job that reads links. */
static const lf_option job_options[] = {
    {"nc", LF_OPTION_INTEGER, "N", "the number of colours, if no file is given", "3", .least = 1,
     .most = INT_MAX},
    {"open-time", LF_OPTION_SWITCH, .help = "the links will have open boundaries in time"},
    {"arch", LF_OPTION_TEXT, "sm_NN", .help = "the job's GPU, such as sm_90"},
    {"list", LF_OPTION_SWITCH, .help = "print the job's kernels as a spec, and compile none"},
    {0},
};

cli_command cli_precompile_job(const cli_command *job)
{
    const bool reads_links = job->inputs == ONE_GAUGE_FILE;
    return (cli_command){.name = cli_precompile.name,
                         .operands = reads_links ? "[FILE]" : "",
                         .summary = "Fill the kernel cache for this job on a GPU, without one",
                         .run = run_on_job,
                         .inputs = job->inputs,
                         .options = reads_links ? job_options : job_options + 2};
}
