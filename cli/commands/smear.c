/* latforge smear: prints what the library's job finds. */
#include "cli/commands/commands.h"
#include "cli/job.h"
#include "cli/report.h"
#include "cli/setup.h"

#include <inttypes.h>

static void show_progress(int64_t steps, double unused, void *c)
{
    (void)unused;
    cli_status("step %" PRId64 " of %s", steps, cli_value(c, "steps"));
}

static void report_real(cli *c, const char *key, double value)
{
    cli_put(c, key, cli_number(value));
    cli_say(c, "  %-20s % .12f\n", key, value);
}

/* Gives the JSON value. */
static json_t *report_complex(const cli *c, const char *name, lf_complex value)
{
    cli_say(c, "  %-20s % .12f %+.12fi\n", name, value.re, value.im);
    return cli_numbers((const double[]){value.re, value.im}, 2);
}

static void report_result(cli *c, const lf_job *job, bool has_succeeded)
{
    (void)has_succeeded;
    const lf_smear_result *r = lf_job_smear_result(job);
    const lf_observables *o = r->observables;
    cli_report_links(c, lf_job_describe(job), c->inputs[0]);
    if (lf_options_integer(c->options, "steps"))
        cli_say(c, "After step %s of %s%s smearing, in %.3f s:\n", cli_value(c, "steps"),
                cli_has(c, "spatial") ? "spatial " : "", cli_value(c, "method"), r->seconds);
    report_real(c, "plaquette", o->plaquette);
    report_real(c, "plaquette_spatial", o->plaquette_spatial);
    report_real(c, "plaquette_temporal", o->plaquette_temporal);
    report_real(c, "link_trace", o->link_trace);
    report_real(c, "energy_plaquette", o->energy_plaquette);
    report_real(c, "energy_clover", o->energy_clover);
    report_real(c, "charge", o->charge);
    cli_put(c, "polyakov", report_complex(c, "polyakov", o->polyakov));
    for (int i = 0; i < lf_options_given(c->options, "path"); i++)
        cli_append(c, "path_traces",
                   report_complex(c, lf_options_text(c->options, "path", i), r->path_traces[i]));
    cli_put(c, "seconds", cli_number(r->seconds));
}

static void run(cli *c)
{
    lf_job *job;
    if (cli_open(c, c->backend) &&
        cli_create_job(c, (lf_job_params){.progress = show_progress, .progress_data = c}, &job))
        cli_run_job(c, job, report_result);
}

const cli_command cli_smear = {"smear", "FILE",         "Smear links by APE, stout or HYP, and measure them",
                               run,     ONE_GAUGE_FILE, .least_operands = 1};
