/* latforge flow: prints and plots what the library's job finds. */
#include "cli/commands/commands.h"
#include "cli/commands/plot.h"
#include "cli/job.h"
#include "cli/report.h"
#include "cli/setup.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const struct {
    const char *key;
    size_t offset;
} columns[] = {{"plaquette", offsetof(lf_flow_point, plaquette)},
               {"energy_plaquette", offsetof(lf_flow_point, energy_plaquette)},
               {"energy_clover", offsetof(lf_flow_point, energy_clover)},
               {"charge", offsetof(lf_flow_point, charge)}};

static int file_count(const cli *c)
{
    return 1 + lf_options_given(c->options, "more-files");
}

static const char *file_name(const cli *c, int index)
{
    return index ? lf_options_text(c->options, "more-files", index - 1) : c->inputs[0];
}

static void show_progress(int64_t steps, double flow_time, void *data)
{
    const cli *c = data;
    cli_status("file %" PRId64 " of %d, flow time %g",
               1 + (steps - 1) / (int64_t)lf_options_integer(c->options, "steps"), file_count(c), flow_time);
}

static json_t *column(const lf_flow_point *points, int count, size_t offset)
{
    json_t *list = json_array();
    for (int k = 0; k < count; k++)
        json_array_append_new(list, cli_number(*(const double *)((const char *)&points[k] + offset)));
    return list;
}

static void put_with_suffix(json_t *object, const char *key, const char *suffix, json_t *value)
{
    char whole[32];
    snprintf(whole, sizeof whole, "%s%s", key, suffix);
    json_object_set_new(object, whole, value);
}

static json_t *with_history(json_t *object, const lf_flow_history *h, int points, const char *suffix)
{
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++)
        put_with_suffix(object, columns[i].key, suffix, column(h->points, points, columns[i].offset));
    put_with_suffix(object, "t0", suffix, cli_number(h->t0));
    put_with_suffix(object, "w0", suffix, cli_number(h->w0));
    return object;
}

static void put_result(cli *c, const lf_flow_result *r)
{
    cli_put(c, "flow_time", column(r->mean.points, r->points, offsetof(lf_flow_point, flow_time)));
    with_history(c->output, &r->mean, r->points, "");
    cli_put(c, "level", cli_number(r->level));
    cli_put(c, "seconds", cli_number(r->seconds));
    if (r->configurations == 1)
        return;
    with_history(c->output, &r->error, r->points, "_error");
    for (int i = 0; i < r->configurations; i++)
        cli_append(
            c, "configurations",
            with_history(json_pack("{so}", "file", cli_text(file_name(c, i))), &r->each[i], r->points, ""));
}

static void plot(cli *c, const lf_flow_result *r)
{
    double *times = calloc(3 * (size_t)r->points, sizeof *times);
    if (!times) {
        cli_fail(c, EXIT_FAILED, "out of host memory");
        return;
    }
    double *values = times + r->points, *errors = values + r->points;
    for (int k = 0; k < r->points; k++) {
        const double t = times[k] = r->mean.points[k].flow_time;
        values[k] = t * t * r->mean.points[k].energy_clover;
        errors[k] = t * t * r->error.points[k].energy_clover;
    }
    const cli_series series = {cli_value(c, "action"), r->points, times, values, errors};
    const cli_figure figure = {"t", "t^2 E", &series, 1, r->level};
    cli_show_figure(c, &figure);
    if (cli_has(c, "plot"))
        cli_save_figure(c, &figure, cli_value(c, "plot"));
    free(times);
}

static void say_scale(const cli *c, const char *name, double value, double error)
{
    if (isnan(value))
        cli_say(c, "%s was not reached\n", name);
    else if (isnan(error))
        cli_say(c, "%s = %.6f\n", name, value);
    else
        cli_say(c, "%s = %.6f +- %.6f\n", name, value, error);
}

static void report_result(cli *c, const lf_job *job, bool has_succeeded)
{
    (void)has_succeeded;
    const lf_flow_result *r = lf_job_flow_result(job);
    char ensemble[32];
    snprintf(ensemble, sizeof ensemble, "%d files", r->configurations);
    cli_report_links(c, lf_job_describe(job), r->configurations > 1 ? ensemble : c->inputs[0]);
    put_result(c, r);
    cli_say(c, "%s steps of %s flow in %.3f s\n\n%8s %13s %16s %13s %10s\n", cli_value(c, "steps"),
            cli_value(c, "action"), r->seconds, "t", "plaquette", "energy_plaquette", "energy_clover",
            "charge");
    for (int i = 0; i < r->configurations; i++) {
        const lf_flow_point *last = &r->each[i].points[r->points - 1];
        cli_say(c, "%8.4g %13.10f %16.10f %13.10f %10.5f  %s\n", last->flow_time, last->plaquette,
                last->energy_plaquette, last->energy_clover, last->charge, file_name(c, i));
    }
    plot(c, r);
    cli_say(c, "\n");
    say_scale(c, "t0/a^2", r->mean.t0, r->error.t0);
    say_scale(c, "w0/a", r->mean.w0, r->error.w0);
}

static void run(cli *c)
{
    lf_job *job;
    if (cli_open(c, c->backend) && cli_check_plot(c) &&
        cli_create_job(c, (lf_job_params){.progress = show_progress, .progress_data = c}, &job))
        cli_run_job(c, job, report_result);
}

static const lf_option options[] = {
    {"plot", LF_OPTION_PATH, "FILE.svg", .help = "draw t^2 E there"},
    {0},
};

const cli_command cli_flow = {"flow",
                              "FILE...",
                              "Follow the gradient flow of one or many files, for t0, w0 and the charge",
                              run,
                              ONE_GAUGE_FILE,
                              .least_operands = 1,
                              .options = options};
