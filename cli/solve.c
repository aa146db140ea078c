/* latforge solve: read a configuration, build the operator, and solve for all masses and sources together. */
#include "cli/solve_request.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    cli *c;
    solve_request request;
    lf_lattice *lattice;
    const int *dims;
    int nc, ns, sources; /* one for each spin and colour */
    lf_staggered *staggered;
    lf_wilson *wilson;
    lf_field *b, *x; /* sets: over the sources, and over masses and those */
    lf_solve_report *reports;
    double *correlator; /* counted from the source's time slice */
    double *slices;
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

static bool accepts_boundary(const job *j, const lf_read_report *file)
{
    if (!file->has_open_time)
        return true;
    if (!j->request.is_wilson && j->request.action.action == LF_HISQ)
        return cli_fail(j->c, EXIT_USAGE,
                        "%s: time has an open boundary, which HISQ cannot keep: its projection would fill in "
                        "the links that are zero",
                        j->c->operands[0]);
    cli_warn("time has an open boundary: no quark hops across it, and the action has no boundary terms",
             NULL);
    return true;
}

static bool read_gauge(job *j, lf_field **gauge)
{
    cli *c = j->c;
    const double start = cli_working_seconds(j->c);
    lf_read_report report;
    double plaquette;
    if (!cli_read_gauge(c, c->operands[0], gauge, &report))
        return false;
    j->lattice = lf_field_lattice(*gauge);
    j->dims = lf_lattice_dims(j->lattice);
    j->nc = lf_field_describe(*gauge)->nc;
    j->ns = j->request.is_wilson ? 4 : 1;
    j->sources = j->ns * j->nc;
    const solve_request *r = &j->request;
    if (!solve_request_fits(c, r, j->dims) || !accepts_boundary(j, &report) ||
        (r->saved && !cli_ok(c, lf_gauge_check_write(c->context, r->saved, j->nc, &r->writing))) ||
        !cli_reunitarise(c, *gauge) || !cli_plaquette(c, *gauge, &plaquette))
        return false;
    j->reading_seconds = cli_working_seconds(j->c) - start;
    const lf_context_info *info = lf_context_describe(c->context);
    cli_report_device(c);
    cli_put(c, "dims", cli_dims(j->dims));
    cli_put(c, "plaquette", cli_number(plaquette));
    cli_say(c, "%s: %dx%dx%dx%d, checksum %s, plaquette %.10f\nAction %s, on %s (%s)\n", c->operands[0],
            j->dims[0], j->dims[1], j->dims[2], j->dims[3], report.checksum, plaquette,
            cli_value(c, "--action", 0), info->backend_name, info->device_name);
    cli_report_part(c, j->lattice);
    return true;
}

static bool create_fields(job *j)
{
    const lf_field_params sources = {.size = sizeof sources, .nc = j->nc, .ns = j->ns, .count = j->sources};
    lf_field_params solutions = sources;
    solutions.count *= j->request.mass_count;
    j->correlator = calloc((size_t)j->dims[3], sizeof *j->correlator);
    j->slices = calloc((size_t)j->dims[3], sizeof *j->slices);
    j->reports = calloc((size_t)solutions.count, sizeof *j->reports);
    if (!j->correlator || !j->slices || !j->reports)
        return cli_fail(j->c, EXIT_FAILED, "out of host memory");
    j->reports->size = sizeof *j->reports;
    return cli_ok(j->c, lf_field_create(j->lattice, &sources, &j->b)) &&
           cli_ok(j->c, lf_field_create(j->lattice, &solutions, &j->x));
}

static bool make_sources(job *j, const lf_field *gauge)
{
    cli *c = j->c;
    const solve_request *r = &j->request;
    for (int i = 0; i < j->sources; i++) {
        lf_field *b;
        if (!cli_ok(c, lf_field_member_view(j->b, i, &b)) ||
            !cli_ok(c, r->corner_wall ? lf_spinor_corner_wall(b, r->source[3], i / j->nc, i % j->nc)
                                      : lf_spinor_point(b, r->source, i / j->nc, i % j->nc)))
            return false;
        lf_field_destroy(b);
    }
    return !r->smearing_steps ||
           cli_ok(c, lf_spinor_wuppertal(j->b, gauge, r->smearing_alpha, r->smearing_steps));
}

static bool build_operator(job *j, const lf_field *gauge)
{
    const solve_request *r = &j->request;
    const double start = cli_working_seconds(j->c);
    cli_status("building the operator");
    const lf_status status = r->is_wilson ? lf_wilson_create(gauge, &r->wilson, &j->wilson)
                                          : lf_staggered_create(gauge, &r->action, &j->staggered);
    cli_clear_status();
    j->link_seconds = cli_working_seconds(j->c) - start;
    return cli_ok(j->c, status);
}

static bool set_up(job *j)
{
    lf_field *gauge = NULL;
    const bool good =
        read_gauge(j, &gauge) && build_operator(j, gauge) && create_fields(j) && make_sources(j, gauge);
    lf_field_destroy(gauge);
    return good;
}

/* Every rank offers the site that the probe has in its owner's part, and the owner's is taken. */
static bool read_probe(job *j, const int at[4], const double *values, double *offers, json_t *probes)
{
    const size_t reals = 2 * (size_t)j->sources;
    int owner;
    int64_t site;
    if (!cli_ok(j->c, lf_lattice_find(j->lattice, at, &owner, &site)) ||
        !cli_ok(j->c, lf_context_gather(j->c->context, values + (size_t)site * reals, offers,
                                        reals * sizeof *values)))
        return false;
    json_t *colours = json_array();
    int failed = 0;
    for (const double *z = offers + (size_t)owner * reals; z < offers + (size_t)(owner + 1) * reals; z += 2)
        failed |= json_array_append_new(colours, json_pack("[oo]", cli_number(z[0]), cli_number(z[1])));
    return !(json_array_append_new(probes, colours) | failed) ||
           cli_fail(j->c, EXIT_FAILED, "out of host memory");
}

static bool read_probes(job *j, const lf_field *x, json_t *probes)
{
    const size_t count = lf_field_reals(x), ranks = (size_t)lf_context_describe(j->c->context)->ranks;
    double *values = malloc((count + 2 * (size_t)j->sources * ranks) * sizeof *values);
    bool good = values ? cli_ok(j->c, lf_field_save(x, values, count))
                       : cli_fail(j->c, EXIT_FAILED, "out of host memory");
    for (int i = 0; values && good && i < j->request.probe_count; i++)
        good = read_probe(j, j->request.probes[i], values, values + count, probes);
    free(values);
    return good;
}

/* Falling short still counts, and fails the run later. */
static bool solve(job *j)
{
    cli *c = j->c;
    const solve_request *r = &j->request;
    cli_status("preparing the solver");
    const lf_status status = j->wilson ? lf_wilson_solve(j->wilson, &r->solve, j->x, j->b, j->reports)
                                       : lf_staggered_solve(j->staggered, &r->solve, j->x, j->b, j->reports);
    cli_clear_status();
    if (status == LF_ERR_CONVERGENCE)
        snprintf(j->shortfall, sizeof j->shortfall, "%s", lf_context_error(c->context));
    j->link_seconds += j->reports->link_seconds;
    j->solve_seconds = j->reports->seconds;
    return status == LF_ERR_CONVERGENCE || cli_ok(c, status);
}

/* Adds one source to the correlator. */
static bool measure_source(job *j, int mass, int source, json_t *probes)
{
    const int nt = j->dims[3];
    lf_field *x = NULL;
    const bool good = cli_ok(j->c, lf_field_member_view(j->x, mass * j->sources + source, &x)) &&
                      cli_ok(j->c, lf_blas_slices("s = norm2(x)", LF_BOTH,
                                                  (lf_arg[]){lf_arg_field("x", x),
                                                             lf_arg_result("s", j->slices), lf_arg_end()})) &&
                      (source || !j->request.probe_count || read_probes(j, x, probes));
    for (int t = 0; t < nt; t++)
        j->correlator[t] = (source ? j->correlator[t] : 0) + j->slices[(j->request.source[3] + t) % nt];
    lf_field_destroy(x);
    return good;
}

/* The m with C(t) / C(t + 1) = cosh m(t - T/2) / cosh m(t + 1 - T/2), or NaN if there is none. */
static double effective_mass(const double *correlator, int t, int nt)
{
    const double near = fabs(t - nt / 2.0), far = fabs(t + 1 - nt / 2.0);
    const double drop = (near - far) * log(correlator[t] / correlator[(t + 1) % nt]);
    if (!(drop > 0 && isfinite(drop)))
        return NAN;
    double low = drop, high = drop + M_LN2;
    for (int step = 0; step < 60; step++) {
        const double m = (low + high) / 2;
        const double model = m + log1p(exp(-2 * m * fmax(near, far))) - log1p(exp(-2 * m * fmin(near, far)));
        *(model < drop ? &low : &high) = m;
    }
    return low;
}

static void say_probes(const job *j, const json_t *probes)
{
    size_t i, k;
    const json_t *colours, *z;
    json_array_foreach (probes, i, colours) {
        cli_say(j->c, "Probe %s:", cli_value(j->c, "--probe", (int)i));
        json_array_foreach (colours, k, z)
            cli_say(j->c, "  %.10e%+.10ei", json_number_value(json_array_get(z, 0)),
                    json_number_value(json_array_get(z, 1)));
        cli_say(j->c, "\n");
    }
}

static void report_mass(job *j, double quark_mass, const lf_solve_report *total, json_t *probes)
{
    const lf_solve_params *asked = &j->request.solve;
    const bool converged =
        total->residual <= asked->tolerance && total->heavy_quark_residual <= asked->heavy_quark_tolerance;
    cli *c = j->c;
    char links[32] = "whole links";
    if (total->inner_reconstruct)
        snprintf(links, sizeof links, "%d-real links", total->inner_reconstruct);
    cli_say(c, "\n%s %g: %s%" PRId64 " iterations for %d sources (%s inside, %s), true residual %.2e\n",
            j->wilson ? "Kappa" : "Mass", quark_mass, converged ? "" : "NOT CONVERGED, ", total->iterations,
            j->sources, solve_precision_name(total->inner), links, total->residual);
    cli_say(c, "%4s  %-19s  %s\n", "t", "pion correlator", "effective mass");
    json_t *correlator = json_array(), *masses = json_array();
    int failed = 0;
    for (int t = 0; t < j->dims[3]; t++) {
        const double mass = effective_mass(j->correlator, t, j->dims[3]);
        failed |= json_array_append_new(correlator, cli_number(j->correlator[t])) |
                  json_array_append_new(masses, cli_number(mass));
        cli_say(c, "%4d  %.13e  ", t, j->correlator[t]);
        if (isnan(mass))
            cli_say(c, "-\n");
        else
            cli_say(c, "%.6f\n", mass);
    }
    say_probes(j, probes);
    if (cli_has(c, "--plot"))
        cli_plot(c, "effective mass", masses, (size_t)j->dims[3] / 2);
    cli_append(c, "results",
               json_pack("{sf sb so so sO sI so so* sf ss si ss* ss}", j->wilson ? "kappa" : "mass",
                         quark_mass, "converged", converged, "correlator", correlator, "effective_mass",
                         masses, "probes", probes, "iterations", (json_int_t)total->iterations, "residual",
                         cli_number(total->residual), "heavy_quark_residual",
                         asked->heavy_quark_tolerance != 0 ? cli_number(total->heavy_quark_residual) : NULL,
                         "seconds", total->seconds / j->request.mass_count, "inner",
                         solve_precision_name(total->inner), "inner_reconstruct", total->inner_reconstruct,
                         "normal",
                         j->wilson                   ? NULL
                         : total->normal == LF_FUSED ? "fused"
                                                     : "gather",
                         "solver", total->method == LF_BICGSTAB ? "bicgstab" : "cg"));
    if (failed)
        cli_fail(c, EXIT_FAILED, "out of host memory");
}

static bool measure_mass(job *j, int mass)
{
    const lf_solve_report total = solve_reports_total(j->reports + mass * j->sources, j->sources);
    json_t *probes = json_array();
    bool good = true;
    for (int source = 0; good && source < j->sources; source++)
        good = measure_source(j, mass, source, probes);
    if (good)
        report_mass(j, j->request.is_wilson ? j->request.wilson.kappa : j->request.masses[mass], &total,
                    probes);
    json_decref(probes);
    return good;
}

/* The options that define the propagator go into the file. Those that only change how it is found do not, so
 * that any grid writes the same bytes. */
static bool save(const job *j)
{
    static const char *const defining[] = {
        "--action",     "--mass",      "--u0",     "--naik-epsilon", "--kappa", "--csw",           "--mu",
        "--anisotropy", "--wuppertal", "--source", "--time-bc",      "--tol",   "--no-reunitarise"};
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
    free(j.correlator);
    free(j.slices);
    free(j.reports);
    solve_request_free(&j.request);
}

const cli_command cli_solve = {
    "solve", "FILE", "Solve for quark propagators and print the pion correlator", 1, 1, solve_options, run};
