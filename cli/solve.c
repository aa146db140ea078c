/* latforge solve: read a configuration, build the operator, and solve for all masses and sources together. */
#include "cli/solve_request.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    cli *c;
    solve_request request;
    const int *dims;
    bool is_wilson; /* or another of that family */
    bool has_open_time;
    int sources; /* one for each spin and colour */
    lf_quark *quark;
    lf_field *b, *x;         /* sets: over the sources, and over masses and those */
    lf_solve_report *totals; /* for each mass */
    double *correlator;      /* of one mass, as is the next */
    lf_complex *probes;
    double reading_seconds, link_seconds, solve_seconds;
    char shortfall[512]; /* why the first solve that missed the tolerance did */
} job;

static void show_progress(int64_t iterations, double residual, void *data)
{
    (void)data;
    if (!iterations)
        cli_clear_status();
    cli_status("iteration %" PRId64 ", residual %.2e", iterations, residual);
}

static bool read_gauge(job *j, lf_field **gauge)
{
    cli *c = j->c;
    const double start = cli_working_seconds(j->c);
    lf_read_report report;
    double plaquette;
    if (!cli_read_gauge(c, c->operands[0], gauge, &report))
        return false;
    solve_request *r = &j->request;
    const int nc = lf_field_describe(*gauge)->nc;
    j->dims = lf_lattice_dims(lf_field_lattice(*gauge));
    j->is_wilson = r->source.ns == 4;
    j->sources = r->source.ns * nc;
    if (!solve_request_fits(c, r, j->dims) ||
        (r->saved &&
         !cli_ok(c, lf_propagator_check_write(c->context, r->saved, nc, r->source.ns, j->sources,
                                              (int64_t)j->sources * r->mass_count, &r->writing))) ||
        !cli_reunitarise(c, *gauge) || !cli_ok(c, lf_links_have_open_time(*gauge, &j->has_open_time)) ||
        !cli_ok(c, lf_links_plaquette(*gauge, &plaquette, NULL, NULL)))
        return false;
    j->reading_seconds = cli_working_seconds(j->c) - start;
    const lf_context_info *info = lf_context_describe(c->context);
    cli_report_device(c);
    cli_put(c, "dims", cli_dims(j->dims));
    cli_put(c, "plaquette", cli_number(plaquette));
    cli_say(c, "%s: %dx%dx%dx%d, checksum %s, plaquette %.10f\nAction %s, on %s (%s)\n", c->operands[0],
            j->dims[0], j->dims[1], j->dims[2], j->dims[3], report.checksum, plaquette,
            cli_value(c, "--action", 0), info->backend_name, info->device_name);
    cli_report_part(c, lf_field_lattice(*gauge));
    return true;
}

static bool make_room(job *j)
{
    j->totals = calloc((size_t)j->request.mass_count, sizeof *j->totals);
    j->correlator = calloc((size_t)j->dims[3], sizeof *j->correlator);
    j->probes = calloc((size_t)j->request.probe_count * (size_t)j->sources + 1, sizeof *j->probes);
    if (!j->totals || !j->correlator || !j->probes)
        return cli_fail(j->c, EXIT_FAILED, "out of host memory");
    j->totals->size = sizeof *j->totals;
    return true;
}

static bool build_operator(job *j, const lf_field *gauge)
{
    cli *c = j->c;
    const double start = cli_working_seconds(c);
    cli_status("building the operator");
    const lf_status status = lf_quark_create(gauge, &j->request.quark, &j->quark);
    cli_clear_status();
    j->link_seconds = cli_working_seconds(c) - start;
    if (status == LF_ERR_NUMERIC)
        return cli_fail(c, EXIT_USAGE, "%s: %s", c->operands[0], lf_context_error(c->context));
    return cli_ok(c, status);
}

static bool set_up(job *j)
{
    lf_field *gauge = NULL;
    const bool good = read_gauge(j, &gauge) && build_operator(j, gauge) && make_room(j) &&
                      cli_ok(j->c, lf_propagator_sources(gauge, &j->request.source, &j->b));
    lf_field_destroy(gauge);
    return good;
}

/* Falling short still counts, and fails the run later. */
static bool solve(job *j)
{
    cli *c = j->c;
    const solve_request *r = &j->request;
    cli_status("preparing the solver");
    const lf_status status = lf_quark_solve(j->quark, &r->solve, &j->x, j->b, j->totals);
    cli_clear_status();
    if (status == LF_ERR_CONVERGENCE)
        snprintf(j->shortfall, sizeof j->shortfall, "%s", lf_context_error(c->context));
    j->link_seconds += j->totals->link_seconds;
    j->solve_seconds = j->totals->seconds * r->mass_count;
    return status == LF_ERR_CONVERGENCE || cli_ok(c, status);
}

/* Prints them too. NULL if memory ran out. */
static json_t *report_probes(const job *j)
{
    json_t *probes = json_array();
    int failed = 0;
    for (int i = 0; i < j->request.probe_count; i++) {
        json_t *colours = json_array();
        cli_say(j->c, "Probe %s:", cli_value(j->c, "--probe", i));
        for (const lf_complex *z = j->probes + i * j->sources; z < j->probes + (i + 1) * j->sources; z++) {
            cli_say(j->c, "  %.10e%+.10ei", z->re, z->im);
            failed |= json_array_append_new(colours, json_pack("[oo]", cli_number(z->re), cli_number(z->im)));
        }
        cli_say(j->c, "\n");
        failed |= json_array_append_new(probes, colours);
    }
    if (failed)
        json_decref(probes);
    return failed ? NULL : probes;
}

static void report_mass(job *j, int index)
{
    const lf_solve_params *asked = &j->request.solve;
    const lf_solve_report *total = j->totals + index;
    const double quark_mass = j->is_wilson ? j->request.quark.kappa : j->request.masses[index];
    cli *c = j->c;
    char links[32] = "whole links";
    if (total->inner_reconstruct)
        snprintf(links, sizeof links, "%d-real links", total->inner_reconstruct);
    cli_say(c, "\n%s %g: %s%" PRId64 " iterations for %d sources (%s inside, %s), true residual %.2e\n",
            j->is_wilson ? "Kappa" : "Mass", quark_mass, total->converged ? "" : "NOT CONVERGED, ",
            total->iterations, j->sources, solve_precision_name(total->inner), links, total->residual);
    cli_say(c, "%4s  %-19s  %s\n", "t", "pion correlator", "effective mass");
    json_t *correlator = json_array(), *masses = json_array();
    int failed = 0;
    for (int t = 0; t < j->dims[3]; t++) {
        const double mass = j->has_open_time ? lf_correlator_log_mass(j->correlator, t, j->dims[3],
                                                                      j->request.source.position[3])
                                             : lf_correlator_effective_mass(j->correlator, t, j->dims[3]);
        failed |= json_array_append_new(correlator, cli_number(j->correlator[t])) |
                  json_array_append_new(masses, cli_number(mass));
        cli_say(c, "%4d  %.13e  ", t, j->correlator[t]);
        if (isnan(mass))
            cli_say(c, "-\n");
        else
            cli_say(c, "%.6f\n", mass);
    }
    json_t *probes = report_probes(j);
    if (cli_has(c, "--plot"))
        cli_plot(c, "effective mass", masses, (size_t)j->dims[3] / (j->has_open_time ? 1 : 2));
    cli_append(c, "results",
               json_pack("{sf sb so so so sI so so* so* sf ss si ss* ss}", j->is_wilson ? "kappa" : "mass",
                         quark_mass, "converged", total->converged, "correlator", correlator,
                         "effective_mass", masses, "probes", probes, "iterations",
                         (json_int_t)total->iterations, "residual", cli_number(total->residual),
                         "heavy_quark_residual",
                         asked->heavy_quark_tolerance != 0 ? cli_number(total->heavy_quark_residual) : NULL,
                         "slice_error", total->slice_error != 0 ? cli_number(total->slice_error) : NULL,
                         "seconds", total->seconds, "inner", solve_precision_name(total->inner),
                         "inner_reconstruct", total->inner_reconstruct, "normal",
                         j->is_wilson                ? NULL
                         : total->normal == LF_FUSED ? "fused"
                                                     : "gather",
                         "solver", total->method == LF_BICGSTAB ? "bicgstab" : "cg"));
    if (failed)
        cli_fail(c, EXIT_FAILED, "out of host memory");
}

static bool measure_mass(job *j, int mass)
{
    const solve_request *r = &j->request;
    const int origin = j->has_open_time ? 0 : r->source.position[3];
    const bool good = cli_ok(j->c, lf_propagator_correlator(j->x, mass, origin, j->correlator)) &&
                      cli_ok(j->c, lf_propagator_probe(j->x, mass, *r->probes, r->probe_count, j->probes));
    if (good)
        report_mass(j, mass);
    return good;
}

/* The options that define the propagator go into the file. Those that only change how it is found do not, so
 * that any grid writes the same bytes. */
static bool save(const job *j)
{
    static const char *const defining[] = {
        "--action",        "--mass", "--u0",        "--naik-epsilon", "--kappa",   "--csw", "--mu",
        "--anisotropy",    "--cf",   "--wuppertal", "--source",       "--time-bc", "--tol", "--residual-only",
        "--no-reunitarise"};
    cli *c = j->c;
    char *description = NULL;
    size_t length;
    FILE *text = open_memstream(&description, &length);
    if (text)
        fputs("latforge solve", text);
    for (size_t i = 0; text && i < sizeof defining / sizeof *defining; i++) {
        const char *value = cli_value(c, defining[i], 0);
        if (value)
            fprintf(text, " %s%s%s", defining[i], *value ? " " : "", value);
    }
    const bool good =
        text && !fclose(text) && description
            ? cli_ok(c, lf_propagator_write(j->x, j->b, j->request.saved, description, &j->request.writing))
            : cli_fail(c, EXIT_FAILED, "out of host memory");
    free(description);
    return good;
}

static void report_time(const job *j, double starting, double total)
{
    const lf_context_info *info = lf_context_describe(j->c->context);
    const struct {
        const char *key;
        double seconds;
    } parts[] = {{"starting", starting},
                 {"reading", j->reading_seconds},
                 {"links", j->link_seconds},
                 {"compiling", info->compile_seconds},
                 {"tuning", info->tune_seconds},
                 {"solving", j->solve_seconds},
                 {"total", total}};
    json_t *timing = json_object();
    cli_say(j->c, "\nSeconds:");
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        json_object_set_new(timing, parts[i].key, cli_number(parts[i].seconds));
        cli_say(j->c, "%s %s %.3f", i ? "," : "", parts[i].key, parts[i].seconds);
    }
    cli_say(j->c, "\n");
    cli_put(j->c, "timing", timing);
    int64_t compiled;
    if (cli_total(j->c, info->kernels_compiled, &compiled))
        cli_put(j->c, "kernels_compiled", json_integer(compiled));
    cli_put(j->c, "peak_bytes", json_integer((json_int_t)info->peak_bytes));
    cli_put(j->c, "kernels_tuned", json_integer(info->kernels_tuned));
}

static void run(cli *c)
{
    const double start = cli_now();
    job j = {.c = c};
    bool good = solve_request_read(c, &j.request) && cli_open(c, c->backend);
    const double starting = cli_now() - start;
    j.request.solve.progress = show_progress;
    good = good && set_up(&j) && solve(&j);
    for (int i = 0; good && i < j.request.mass_count; i++)
        good = measure_mass(&j, i);
    if (good && j.request.saved && !*j.shortfall)
        good = save(&j);
    if (good)
        report_time(&j, starting, cli_now() - start);
    if (*j.shortfall)
        cli_fail(c, EXIT_FAILED, "%s%s", j.shortfall, j.request.saved ? "; nothing was written" : "");
    free(j.totals);
    free(j.correlator);
    free(j.probes);
    solve_request_free(&j.request);
}

const cli_command cli_solve = {
    "solve", "FILE", "Solve for quark propagators and print the pion correlator", 1, 1, solve_options, run};
