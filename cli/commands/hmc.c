/* latforge hmc: prints each trajectory as the library's job makes it. */
#include "cli/commands/commands.h"
#include "cli/job.h"
#include "cli/report.h"
#include "cli/setup.h"
#include "cli/signals.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    cli *c;
    const lf_hmc_result *result;
} progress;

static int column_width(const char *name)
{
    return strlen(name) > 17 ? (int)strlen(name) : 17;
}

static void print_heading(const cli *c, const lf_hmc_result *r)
{
    cli_say(c, "Each term has the root mean square of its force, and the largest component.\n");
    cli_say(c, "%10s %12s %8s %12s %8s", "trajectory", "dH", "", "plaquette", "seconds");
    for (int i = 0; i < r->term_count; i++)
        cli_say(c, "  %*s", column_width(r->terms[i]), r->terms[i]);
    cli_say(c, "%s\n", r->condensate_count ? "  condensates" : "");
}

static void show_trajectory(int64_t number, double plaquette, void *data)
{
    const progress *p = data;
    const lf_hmc_result *r = p->result;
    const lf_hmc_entry *e = &r->trajectories[r->count - 1];
    const char *verdict = e->accepted ? "accepted" : "rejected";
    if (p->c->as_json)
        cli_status("trajectory %" PRId64 ": dH %.3g, %s, plaquette %.6f", number, e->delta_h, verdict,
                   plaquette);
    cli_say(p->c, "%10" PRId64 " %12.5g %8s %12.10f %8.3f", number, e->delta_h, verdict, plaquette,
            e->seconds);
    for (int i = 0; i < r->term_count; i++)
        cli_say(p->c, "  %*.3g %8.3g", column_width(r->terms[i]) - 9, e->forces[i].rms, e->forces[i].largest);
    for (int i = 0; i < r->condensate_count; i++)
        cli_say(p->c, "  %11.6g", e->condensates[i]);
    cli_say(p->c, "\n");
}

static json_t *json_of_entry(const lf_hmc_result *r, const lf_hmc_entry *e)
{
    json_t *forces = json_array();
    for (int i = 0; i < r->term_count; i++)
        json_array_append_new(forces, json_pack("{so so so}", "term", cli_text(r->terms[i]), "rms",
                                                cli_number(e->forces[i].rms), "largest",
                                                cli_number(e->forces[i].largest)));
    return json_pack("{sI so sb so so so so}", "number", (json_int_t)e->number, "delta_h",
                     cli_number(e->delta_h), "accepted", e->accepted, "plaquette", cli_number(e->plaquette),
                     "seconds", cli_number(e->seconds), "forces", forces, "condensates",
                     cli_numbers(e->condensates, r->condensate_count));
}

static json_t *report_estimate(const cli *c, const char *label, lf_estimate e)
{
    if (!isnan(e.error))
        cli_say(c, "  %-12s %.7g +- %.2g\n", label, e.mean, e.error);
    else if (!isnan(e.mean))
        cli_say(c, "  %-12s %.7g\n", label, e.mean);
    return json_pack("{so so}", "mean", cli_number(e.mean), "error", cli_number(e.error));
}

static void report(cli *c, const lf_job *job)
{
    const lf_hmc_result *r = lf_job_hmc_result(job);
    double seconds = 0;
    cli_put(c, "trajectories", json_array());
    for (const lf_hmc_entry *e = r->trajectories; r->count && e < r->trajectories + r->count; e++) {
        seconds += e->seconds;
        if (c->as_json)
            cli_append(c, "trajectories", json_of_entry(r, e));
    }
    cli_put(c, "seconds", cli_number(seconds));
    cli_put(c, "measured", json_integer(r->measured));
    cli_say(c, "%d trajectories in %.3f s\n", r->count, seconds);
    if (r->measured)
        cli_say(c, "Means over the last %d:\n", r->measured);
    cli_put(c, "acceptance", report_estimate(c, "acceptance", r->acceptance));
    cli_put(c, "plaquette", report_estimate(c, "plaquette", r->plaquette));
    cli_put(c, "exp_minus_delta_h", report_estimate(c, "exp(-dH)", r->exp_minus_delta_h));
    cli_put(c, "condensates", json_array());
    for (int i = 0; i < r->condensate_count; i++)
        cli_append(c, "condensates", report_estimate(c, "condensate", r->condensates[i]));
    cli_put(c, "files", json_array());
    for (int i = 0; i < r->file_count; i++)
        cli_append(c, "files", cli_text(r->files[i]));
    if (r->file_count)
        cli_say(c, "Files written: %d, the last of them %s\n", r->file_count, r->files[r->file_count - 1]);
    if (r->measured > 2 && r->acceptance.mean == 0)
        cli_warn("no trajectory was accepted: take more steps, or from a start far from equilibrium use "
                 "--thermalise");
}

static void run(cli *c)
{
    progress p = {c, NULL};
    lf_job *job;
    if (!cli_open(c, c->backend) ||
        !cli_create_job(c, (lf_job_params){.progress = show_trajectory, .progress_data = &p}, &job))
        return;
    cli_stop_on_signals();
    p.result = lf_job_hmc_result(job);
    cli_report_links(c, lf_job_describe(job), cli_value(c, "start"));
    cli_put(c, "job", json_loads(p.result->parameters, 0, NULL));
    print_heading(c, p.result);
    lf_status status = lf_job_run(job);
    cli_clear_status();
    if (!status)
        status = lf_job_save(job);
    report(c, job);
    if (status == LF_ERR_STOPPED)
        cli_fail(c, cli_stopped_status(), "%s", lf_context_error(c->context));
    /* Numbers that go wrong on the way are no fault of the input. */
    if (status == LF_ERR_NUMERIC)
        cli_fail(c, EXIT_FAILED, "%s", lf_context_error(c->context));
    cli_ok(c, status);
}

const cli_command cli_hmc = {
    "hmc", "JOB.json", "Make gauge configurations with dynamical quarks, by hybrid Monte Carlo",
    run,   NO_INPUT,   .least_operands = 1};
