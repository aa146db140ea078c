/* latforge solve: prints what the library's job finds. */
#include "cli/command_line.h"
#include "cli/commands/commands.h"
#include "cli/commands/plot.h"
#include "cli/job.h"
#include "cli/report.h"
#include "cli/setup.h"

#include <inttypes.h>
#include <math.h>

static void show_progress(int64_t iterations, double residual, void *data)
{
    (void)data;
    if (!iterations)
        cli_clear_status();
    cli_status("iteration %" PRId64 ", residual %.2e", iterations, residual);
}

/* Prints them too. NULL if memory ran out. */
static json_t *report_probes(const cli *c, const lf_complex *values, int components)
{
    json_t *probes = json_array();
    int failed = 0;
    for (int i = 0; i < lf_options_given(c->options, "probe"); i++) {
        json_t *site = json_array();
        cli_say(c, "Probe %s:", lf_options_text(c->options, "probe", i));
        for (const lf_complex *z = values + i * components; z < values + (i + 1) * components; z++) {
            cli_say(c, "  %.10e%+.10ei", z->re, z->im);
            failed |= json_array_append_new(site, json_pack("[oo]", cli_number(z->re), cli_number(z->im)));
        }
        cli_say(c, "\n");
        failed |= json_array_append_new(probes, site);
    }
    if (failed)
        json_decref(probes);
    return failed ? NULL : probes;
}

static bool has_mass(const lf_job_info *job, const lf_solve_result *result)
{
    return job->ns == 1 || result->midpoint;
}

static void print_correlator(const cli *c, const lf_job_info *job, const lf_solve_result *result)
{
    const lf_solve_report *total = result->report;
    char links[32] = "whole links";
    if (total->inner_reconstruct)
        snprintf(links, sizeof links, "%d-real links", total->inner_reconstruct);
    cli_say(c, "\n%s %g: %s%" PRId64 " iterations of %s for %d sources (%s inside, %s), true residual %.2e\n",
            has_mass(job, result) ? "Mass" : "Kappa", result->mass, total->converged ? "" : "NOT CONVERGED, ",
            total->iterations, cli_choice_name(c, "solver", total->method), job->ns * job->nc,
            cli_choice_name(c, "inner", total->inner), links, total->residual);
    if (result->flavours)
        cli_say(c, "From %s\n", result->flavours);
    if (total->deflated)
        cli_say(c, "Deflated by %" PRId64 " eigenvectors\n", total->deflated);
    cli_say(c, "%4s  %-19s  ", "t", "pion correlator");
    if (result->midpoint)
        cli_say(c, "%-19s  %-13s  ", "midpoint", "residual mass");
    cli_say(c, "effective mass\n");
    for (int t = 0; t < lf_lattice_dims(job->lattice)[3]; t++) {
        cli_say(c, "%4d  %.13e  ", t, result->correlator[t]);
        if (result->midpoint && isnan(result->residual_mass[t]))
            cli_say(c, "%.13e  %-13s  ", result->midpoint[t], "-");
        else if (result->midpoint)
            cli_say(c, "%.13e  %.7e  ", result->midpoint[t], result->residual_mass[t]);
        if (isnan(result->effective_mass[t]))
            cli_say(c, "-\n");
        else
            cli_say(c, "%.6f\n", result->effective_mass[t]);
    }
    if (result->midpoint)
        cli_say(c, "Condensate %.13e\n", result->condensate);
}

/* Prints them too. */
static json_t *report_levels(const cli *c, const lf_multigrid_info *setup)
{
    json_t *levels = json_array();
    int failed = 0;
    cli_say(c, "\nMultigrid, set up in %.3f s:", setup->seconds);
    for (const lf_multigrid_level *l = setup->levels; l < setup->levels + setup->level_count; l++) {
        cli_say(c, " %dx%dx%dx%d", l->dims[0], l->dims[1], l->dims[2], l->dims[3]);
        if (l->vectors)
            cli_say(c, " with %d vectors,", l->vectors);
        failed |= json_array_append_new(levels, json_pack("{so si si}", "dims", cli_dims(l->dims), "vectors",
                                                          l->vectors, "steps", l->steps));
    }
    cli_say(c, "\n");
    if (failed)
        json_decref(levels);
    return failed ? NULL : levels;
}

static void report_mass(cli *c, const lf_job_info *job, const lf_solve_result *result)
{
    const lf_solve_report *total = result->report;
    const int nt = lf_lattice_dims(job->lattice)[3];
    const bool is_staggered = job->ns == 1;
    json_t *levels = result->multigrid ? report_levels(c, result->multigrid) : NULL;
    print_correlator(c, job, result);
    json_t *probes = report_probes(c, result->probes, job->ns * job->nc);
    if (cli_has(c, "plot"))
        cli_plot(c, "effective mass", result->effective_mass, job->has_open_time ? nt : nt / 2);
    cli_append(c, "results",
               json_pack("{sf sb so so so sI so so* so* sf ss si ss* ss si sf so* so* so* so* ss*}",
                         has_mass(job, result) ? "mass" : "kappa", result->mass, "converged",
                         total->converged, "correlator", cli_numbers(result->correlator, nt),
                         "effective_mass", cli_numbers(result->effective_mass, nt), "probes", probes,
                         "iterations", (json_int_t)total->iterations, "residual", cli_number(total->residual),
                         "heavy_quark_residual",
                         cli_has(c, "heavy-quark-tol") ? cli_number(total->heavy_quark_residual) : NULL,
                         "slice_error", total->slice_error != 0 ? cli_number(total->slice_error) : NULL,
                         "seconds", total->seconds, "inner", cli_choice_name(c, "inner", total->inner),
                         "inner_reconstruct", total->inner_reconstruct, "normal",
                         !is_staggered               ? NULL
                         : total->normal == LF_FUSED ? "fused"
                                                     : "gather",
                         "solver", cli_choice_name(c, "solver", total->method), "deflated",
                         (int)total->deflated, "setup_seconds", result->setup_seconds, "levels", levels,
                         "midpoint", result->midpoint ? cli_numbers(result->midpoint, nt) : NULL,
                         "residual_mass", result->midpoint ? cli_numbers(result->residual_mass, nt) : NULL,
                         "condensate", result->midpoint ? cli_number(result->condensate) : NULL, "flavours",
                         result->flavours));
}

static void report_results(cli *c, const lf_job *job, bool has_succeeded)
{
    (void)has_succeeded;
    for (int i = 0; lf_job_solve_result(job, i); i++)
        report_mass(c, lf_job_describe(job), lf_job_solve_result(job, i));
}

static void report_time(cli *c, const lf_job *job, double starting, double total)
{
    const lf_context_info *info = lf_context_describe(c->context);
    double solving = 0;
    for (int i = 0; lf_job_solve_result(job, i); i++)
        solving += lf_job_solve_result(job, i)->report->seconds;
    const struct {
        const char *key;
        double seconds;
    } parts[] = {{"starting", starting},
                 {"reading", lf_job_describe(job)->reading_seconds},
                 {"links", lf_job_describe(job)->link_seconds},
                 {"compiling", info->compile_seconds},
                 {"tuning", info->tune_seconds},
                 {"setup", lf_job_solve_result(job, 0)->setup_seconds},
                 {"solving", solving},
                 {"total", total}};
    json_t *timing = json_object();
    cli_say(c, "\nSeconds:");
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        json_object_set_new(timing, parts[i].key, cli_number(parts[i].seconds));
        cli_say(c, "%s %s %.3f", i ? "," : "", parts[i].key, parts[i].seconds);
    }
    cli_say(c, "\n");
    cli_put(c, "timing", timing);
    int64_t compiled;
    if (cli_total(c, info->kernels_compiled, &compiled))
        cli_put(c, "kernels_compiled", json_integer(compiled));
    cli_put(c, "peak_bytes", json_integer((json_int_t)info->peak_bytes));
    cli_put(c, "kernels_tuned", json_integer(info->kernels_tuned));
}

static void run(cli *c)
{
    const double start = cli_now();
    if (!cli_open(c, c->backend))
        return;
    const double starting = cli_now() - start;
    lf_job *job;
    if (!cli_create_job(
            c, (lf_job_params){.progress = show_progress, .eigen_progress = cli_show_eigen_progress}, &job))
        return;
    cli_report_quark_job(c, lf_job_describe(job));
    cli_status("preparing the operator and the solver");
    cli_run_job(c, job, report_results);
    if (lf_job_describe(job)->has_results)
        report_time(c, job, starting, cli_now() - start);
}

static const lf_option options[] = {
    {"plot", LF_OPTION_SWITCH, .help = "also draw the effective mass in the terminal"},
    {0},
};

const cli_command cli_solve = {"solve",
                               "FILE",
                               "Solve for quark propagators and print the pion correlator",
                               run,
                               ONE_GAUGE_FILE,
                               .least_operands = 1,
                               .options = options};
