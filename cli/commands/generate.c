/* latforge generate: prints what the library's job finds. */
#include "cli/commands/commands.h"
#include "cli/job.h"
#include "cli/report.h"
#include "cli/setup.h"

#include <inttypes.h>
#include <math.h>

static void show_progress(int64_t sweeps, double plaquette, void *c)
{
    cli_status("sweep %" PRId64 " of %s, plaquette %.6f", sweeps, cli_value(c, "sweeps"), plaquette);
}

static void report_result(cli *c, const lf_job *job, bool has_succeeded)
{
    (void)has_succeeded;
    const lf_generate_report *r = lf_job_generate_report(job);
    const lf_job_info *made = lf_job_describe(job);
    const int *d = lf_lattice_dims(made->lattice);
    cli_report_device(c);
    cli_say(c, "%s: %dx%dx%dx%d, SU(%d) at beta %g, seed %s, on %s\n", cli_value(c, "output"), d[0], d[1],
            d[2], d[3], made->nc, lf_options_real(c->options, "beta"), cli_value(c, "seed"),
            lf_context_describe(c->context)->device_name);
    cli_report_part(c, made->lattice);
    cli_put(c, "dims", cli_dims(d));
    cli_put(c, "nc", json_integer(made->nc));
    cli_put(c, "sweeps", json_integer(r->sweeps));
    cli_put(c, "measured_sweeps", json_integer(r->measured_sweeps));
    cli_put(c, "plaquette", cli_number(r->plaquette));
    cli_put(c, "plaquette_mean", cli_number(r->plaquette_mean));
    cli_put(c, "plaquette_error", cli_number(r->plaquette_error));
    cli_put(c, "seconds", cli_number(r->seconds));
    cli_say(c, "%d sweeps in %.3f s: plaquette %.10f", r->sweeps, r->seconds, r->plaquette);
    if (!isnan(r->plaquette_error))
        cli_say(c, ", and over the last %d, %.6f +- %.6f", r->measured_sweeps, r->plaquette_mean,
                r->plaquette_error);
    cli_say(c, "\n");
    cli_put(c, "files", json_array());
    int files = 0;
    for (; lf_job_generated_file(job, files); files++)
        cli_append(c, "files", cli_text(lf_job_generated_file(job, files)));
    if (cli_has(c, "save-every") && files)
        cli_say(c, "Numbered files: %d, up to %s\n", files, lf_job_generated_file(job, files - 1));
}

static void run(cli *c)
{
    lf_job *job;
    if (cli_open(c, c->backend) &&
        cli_create_job(c, (lf_job_params){.progress = show_progress, .progress_data = c}, &job))
        cli_run_job(c, job, report_result);
}

const cli_command cli_generate = {"generate", "OUT",    "Make quenched gauge configurations with a heatbath",
                                  run,        NO_INPUT, .least_operands = 1};
