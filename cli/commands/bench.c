/* latforge bench */
#include "cli/check/judge.h"
#include "cli/check/trial.h"
#include "cli/commands/bench_forces.h"
#include "cli/commands/bench_solve.h"
#include "cli/commands/commands.h"
#include "cli/commands/roofline.h"
#include "cli/report.h"
#include "cli/setup.h"

#include <math.h>
#include <stdlib.h>

enum { BATCHES = 9, MAX_REPEATS = 200 };
static const double batch_seconds = 0.005;

typedef struct {
    lf_event *start, *stop;
} stopwatch;

static bool time_batch(trial *t, stopwatch watch, int repeats, double *each)
{
    bool good = trial_accept(t, lf_event_record(watch.start, NULL));
    for (int i = 0; good && i < repeats; i++)
        good = trial_accept(t, lf_kernel_launch(t->kernel, LF_PARITY_DEFAULT, NULL, t->args));
    good = good && trial_accept(t, lf_event_record(watch.stop, NULL)) &&
           trial_accept(t, lf_event_seconds(watch.start, watch.stop, each)) && trial_largest(t, each);
    *each /= repeats;
    return good;
}

static bool median_seconds(trial *t, stopwatch watch, double *seconds)
{
    double times[BATCHES] = {0};
    /* Sums are still made, but the host does not stop to fetch them. */
    for (int i = 0; i < t->call.variant->parameter_count; i++)
        if (trial_has_results(t, i))
            t->args[i].as.result = NULL;
    /* As in a solver, spinors count as changed since the last launch, and links do not. */
    for (int i = 0; i < t->call.variant->parameter_count; i++)
        if (t->fields[i] && lf_field_describe(t->fields[i])->kind == LF_SPINOR)
            lf_field_data(t->fields[i], 0);
    bool good = time_batch(t, watch, 1, &times[0]);
    const int repeats = (int)fmin(MAX_REPEATS, 1 + batch_seconds / times[0]);
    for (int i = 0; good && i < BATCHES; i++)
        good = time_batch(t, watch, repeats, &times[i]);
    *seconds = cli_median(times, BATCHES);
    return good;
}

static void report(cli *c, const trial *t, double seconds, double copy_gbs)
{
    const lf_variant *v = t->call.variant;
    const lf_launch_config *config = lf_kernel_config(t->kernel, LF_PARITY_DEFAULT);
    const char *expression = lf_variant_expression(v);
    const double sites = (double)lf_lattice_volume(t->lattice) / (v->parity == LF_BOTH ? 1 : 2);
    const double gflops = 1e-9 * sites * lf_variant_flops(v) / seconds;
    const double gbs = 1e-9 * sites * lf_variant_bytes(v, LF_PARITY_DEFAULT) / seconds;
    char error[16] = "-";
    if (!t->verdict->is_against_itself)
        snprintf(error, sizeof error, "%.1e", t->verdict->error);
    cli_append(c, "results",
               json_pack("{ss ss* so so so so so s{si si si si si si}}", "name", v->name, "expression",
                         *expression ? expression : NULL, "dims", cli_dims(t->call.dims), "us",
                         cli_number(1e6 * seconds), "gflops", cli_number(gflops), "gbs", cli_number(gbs),
                         "error", cli_number(t->verdict->is_against_itself ? NAN : t->verdict->error),
                         "launch", "form", config->form, "block", config->block, "grid", config->grid,
                         "shared_bytes", config->shared_bytes, "max_threads", config->max_threads,
                         "min_blocks", config->min_blocks));
    cli_say(c, "%10.1f %9.1f %9.1f %7.0f%% %9s  %s %s\n", 1e6 * seconds, gflops, gbs,
            100 * gbs / copy_gbs / lf_context_describe(c->context)->ranks, error, v->name, expression);
}

static void bench_kernels(cli *c)
{
    lf_variants *variants;
    lf_lattice *lattice;
    stopwatch watch;
    double copy_gbs;
    const char *plot = cli_value(c, "roofline");
    if (!cli_open(c, c->backend) || !cli_load_specs(c, &variants) ||
        (plot && !cli_ok(c, lf_file_check_save_text(c->context, plot))))
        return;
    const lf_context_info *info = lf_context_describe(c->context);
    const char *usual_dims = info->backend == LF_BACKEND_CUDA ? "32,32,32,32" : "16,16,16,16";
    int dims[4];
    if (!cli_options_ok(c, lf_options_set_default(c->options, "dims", usual_dims)) ||
        !lf_options_coordinates(c->options, "dims", 0, dims) ||
        !cli_ok(c, lf_lattice_get(c->context, dims, &lattice)) ||
        !cli_ok(c, lf_event_create(c->context, &watch.start)) ||
        !cli_ok(c, lf_event_create(c->context, &watch.stop)) ||
        !cli_ok(c, lf_context_copy_rate(c->context, &copy_gbs)))
        return;
    cli_report_part(c, lattice);
    cli_report_device(c);
    cli_put(c, "copy_gbs", cli_number(copy_gbs));
    cli_say(c, "%s copies %.0f GB/s. Extents %dx%dx%dx%d, unless a name has its own.\n", info->device_name,
            copy_gbs, dims[0], dims[1], dims[2], dims[3]);
    cli_say(c, "%10s %9s %9s %8s %9s  %s\n", "us", "Gflop/s", "GB/s", "of copy", "error", "variant");
    for (size_t i = 0; i < lf_variants_count(variants) && !c->exit_status; i++) {
        const lf_variant *variant = lf_variants_get(variants, i);
        verdict v = {0};
        trial t;
        double seconds;
        if (!trial_is_possible(variant))
            continue;
        if (trial_open(&t, c->context, variant, variant->dims[0] ? variant->dims : dims, false, &v) &&
            trial_judge(&t) && median_seconds(&t, watch, &seconds))
            report(c, &t, seconds, copy_gbs);
        else
            cli_fail(c, EXIT_FAILED, "%s: %s", variant->name, v.failure);
        trial_close(&t);
    }
}

static void run(cli *c)
{
    if (cli_has(c, "forces")) {
        cli_bench_forces(c);
        return;
    }
    if (cli_has(c, "solve")) {
        cli_bench_solve(c);
        return;
    }
    if (!c->input_count)
        cli_fail(c, EXIT_USAGE,
                 "bench needs SPEC..., --solve FILE or --forces FILE; see latforge bench --help");
    if (!c->exit_status)
        bench_kernels(c);
    if (!c->exit_status && cli_has(c, "roofline"))
        cli_plot_roofline(c, cli_value(c, "roofline"));
}

static const cli_borrowed_option borrowed[] = {
    {"solve", "mass", "the masses for --solve", "solve", .is_required = true},
    {"solve", "inner", .needs = "solve"},
    {"solve", "normal", .needs = "solve"},
    {"solve", "deflate", .needs = "solve"},
    {"solve", "deflate-tol", .needs = "deflate"},
    {"solve", "ignore-checksum", .needs = "solve"},
    {0},
};

static const lf_option options[] = {
    {"dims", LF_OPTION_EXTENTS, "X,Y,Z,T", .help = "the lattice; by default 32^4 on a GPU and 16^4 on a CPU"},
    {"roofline", LF_OPTION_PATH, "FILE", .help = "also plot the specs' results there, as SVG"},
    {"solve", LF_OPTION_PATH, "FILE", "instead of specs, time HISQ solves on this gauge file, as stored",
     .is_input = true},
    {"rhs", LF_OPTION_INTEGER, "N", "the point sources for --solve", "1", .least = 1, .most = 4096,
     .needs = "solve"},
    {"repeats", LF_OPTION_INTEGER, "N", "the solves to time after a first one; their median counts", "5",
     .least = 1, .most = CLI_MOST_TIMED_SOLVES, .needs = "solve"},
    {"forces", LF_OPTION_PATH, "FILE", "instead of specs, time the forces of HMC on this gauge file",
     .is_input = true},
    {0},
};

const cli_command cli_bench = {
    "bench",  "[SPEC...]", "Time each variant of the specs, a solve or the forces, and check the answer",
    run,      SPEC_FILES,  0,
    borrowed, options};
