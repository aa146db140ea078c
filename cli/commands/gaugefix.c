/* latforge gaugefix: prints what the library's job finds. */
#include "cli/command_line.h"
#include "cli/commands/commands.h"
#include "cli/job.h"
#include "cli/report.h"
#include "cli/setup.h"

#include <inttypes.h>

static void show_progress(int64_t sweeps, double functional, double theta, void *data)
{
    (void)data;
    cli_status("sweep %" PRId64 ", functional %.12f, theta about %.2e", sweeps, functional, theta);
}

static void report_result(cli *c, const lf_job *job, bool converged)
{
    const lf_gaugefix_report *r = lf_job_gaugefix_report(job);
    const lf_lattice *lattice = lf_job_describe(job)->lattice;
    const double plaquette = lf_job_describe(job)->plaquette;
    const bool is_coulomb = lf_options_integer(c->options, "gauge") == LF_COULOMB;
    const lf_context_info *info = lf_context_describe(c->context);
    const int *dims = lf_lattice_dims(lattice);
    const char *method = cli_choice_name(c, "method", r->method);
    cli_report_device(c);
    cli_say(c, "%s: %dx%dx%dx%d, plaquette %.10f\n%s gauge by %s, on %s (%s)\n", c->inputs[0], dims[0],
            dims[1], dims[2], dims[3], plaquette, is_coulomb ? "Coulomb" : "Landau", method,
            info->backend_name, info->device_name);
    cli_report_part(c, lattice);
    cli_put(c, "dims", cli_dims(dims));
    cli_put(c, "method", json_string(method));
    cli_put(c, "reconstruct", json_integer(r->reconstruct));
    cli_put(c, "sweeps", json_integer(r->sweeps));
    cli_put(c, "functional", cli_number(r->functional));
    cli_put(c, "theta", cli_number(r->theta));
    cli_put(c, "plaquette", cli_number(plaquette));
    cli_put(c, "seconds", cli_number(r->seconds));
    cli_put(c, "timing",
            json_pack("{sf sf sf}", "compiling", info->compile_seconds, "tuning", info->tune_seconds,
                      "planning", r->planning_seconds));
    if (!cli_has(c, "sweeps"))
        cli_put(c, "converged", json_boolean(converged));
    if (r->method == LF_OVERRELAX)
        cli_put(c, "boost", cli_number(r->boost));
    cli_say(c, "%s%" PRId64 " sweeps in %.3f s: functional %.15f, theta %.3e",
            converged ? "" : "NOT CONVERGED, ", r->sweeps, r->seconds, r->functional, r->theta);
    if (is_coulomb) {
        cli_put(c, "theta_worst_slice", cli_number(r->theta_worst_slice));
        cli_say(c, ", on the worst time slice %.3e", r->theta_worst_slice);
    }
    cli_say(c, "\n");
}

static void run(cli *c)
{
    lf_job *job;
    if (cli_open(c, c->backend) &&
        cli_create_job(c, (lf_job_params){.gaugefix_progress = show_progress}, &job))
        cli_run_job(c, job, report_result);
}

const cli_command cli_gaugefix = {"gaugefix", "FILE",         "Fix Landau or Coulomb gauge",
                                  run,        ONE_GAUGE_FILE, .least_operands = 1};
