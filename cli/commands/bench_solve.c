/* latforge bench --solve: times (4m^2 - D D) x = b on the even sites, for HISQ links as the file stores them.
 * For an even b that is M y = b with y = 2m x there, and the two have the same residual. */
#include "cli/commands/bench_solve.h"

#include "cli/command_line.h"
#include "cli/gauge_file.h"
#include "cli/job.h"
#include "cli/report.h"
#include "cli/setup.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    cli *c;
    lf_solve_params params;
    int sources;
    lf_lattice *lattice;
    lf_staggered *op;
    lf_field *b, *y, *check;
    lf_solve_report *reports;
    size_t live_bytes; /* the most while iterating */
} job;

static void watch_memory(int64_t iterations, double residual, void *data)
{
    (void)iterations, (void)residual;
    job *j = data;
    const size_t live = lf_context_describe(j->c->context)->live_bytes;
    j->live_bytes = live > j->live_bytes ? live : j->live_bytes;
}

static bool read_options(job *j)
{
    cli *c = j->c;
    if (c->input_count || cli_has(c, "roofline"))
        return cli_fail(c, EXIT_USAGE,
                        "bench takes either specs and their --roofline, or --solve FILE, not both");
    j->sources = (int)lf_options_integer(c->options, "rhs");
    if (!cli_options_ok(c, lf_options_solve_params(c->options, &j->params)))
        return false;
    j->params.tolerance = LF_DEFAULT_TOLERANCE;
    j->params.residual_only = true;
    j->params.progress = watch_memory;
    j->params.progress_data = j;
    return true;
}

/* Source i is 1 in colour i mod Nc at (0, 0, 0, 2 (i div Nc)), going round if the lattice is short. */
static bool set_up(job *j)
{
    cli *c = j->c;
    lf_field *gauge, *b;
    lf_read_report file;
    if (!cli_open(c, c->backend) || !cli_read_gauge(c, cli_value(c, "solve"), &gauge, &file) ||
        !cli_ok(c, lf_staggered_create(gauge, NULL, &j->op)))
        return false;
    const int nc = lf_field_describe(gauge)->nc, count = j->sources * j->params.mass_count;
    j->lattice = lf_field_lattice(gauge);
    lf_field_destroy(gauge);
    j->reports = calloc((size_t)count, sizeof *j->reports);
    if (!j->reports)
        return cli_fail(c, EXIT_FAILED, "out of host memory");
    j->reports->size = sizeof *j->reports;
    bool good =
        cli_ok(c, lf_field_create(j->lattice,
                                  &(lf_field_params){sizeof(lf_field_params), .nc = nc, .count = j->sources},
                                  &j->b)) &&
        cli_ok(c, lf_field_create(j->lattice,
                                  &(lf_field_params){sizeof(lf_field_params), .nc = nc, .count = count},
                                  &j->y)) &&
        cli_ok(c,
               lf_field_create(j->lattice, &(lf_field_params){sizeof(lf_field_params), .nc = nc}, &j->check));
    for (int i = 0; good && i < j->sources; i++)
        good = cli_ok(c, lf_field_member_view(j->b, i, &b)) &&
               cli_ok(c, lf_spinor_point(b, (int[]){0, 0, 0, 2 * (i / nc) % lf_lattice_dims(j->lattice)[3]},
                                         0, i % nc));
    return good;
}

static bool find_eigenvectors(job *j)
{
    cli *c = j->c;
    const lf_eigen_params params = {.size = sizeof params,
                                    .count = (int)lf_options_integer(c->options, "deflate"),
                                    .tolerance = lf_options_real(c->options, "deflate-tol"),
                                    .progress = cli_show_eigen_progress};
    lf_linop *A;
    lf_eigenvectors *set = NULL;
    const bool good = !params.count || (cli_ok(c, lf_staggered_linop(j->op, LF_EVEN, &A)) &&
                                        cli_ok(c, lf_eigenvectors_find(A, &params, &set)));
    cli_clear_status();
    j->params.eigenvectors = set;
    return good;
}

/* The first run compiles, tunes and makes the inner links. */
static bool time_solves(job *j, double *seconds)
{
    const int runs = (int)lf_options_integer(j->c->options, "repeats");
    double times[CLI_MOST_TIMED_SOLVES];
    for (int run = -1; run < runs; run++) {
        if (!cli_ok(j->c, lf_staggered_solve(j->op, &j->params, j->y, j->b, j->reports)))
            return false;
        times[run < 0 ? 0 : run] = j->reports->seconds;
    }
    *seconds = cli_median(times, runs);
    return true;
}

/* The residual by the plain operator in double, apart from the solver's own. */
static bool check_solution(job *j, int member, double *worst)
{
    cli *c = j->c;
    const double mass = j->params.masses[member / j->sources];
    lf_field *b, *y;
    double r2 = 0, overlap = 0;
    if (!cli_ok(c, lf_field_member_view(j->b, member % j->sources, &b)) ||
        !cli_ok(c, lf_field_member_view(j->y, member, &y)) ||
        !cli_ok(c, lf_staggered_apply(j->op, mass, j->check, y)) ||
        !cli_ok(c, lf_blas_axpy(-1, b, j->check)) || !cli_ok(c, lf_blas_norm2(j->check, &r2)) ||
        !cli_ok(c, lf_blas_real_dot(b, y, &overlap)))
        return false;
    *worst = sqrt(r2) <= *worst ? *worst : sqrt(r2);
    if (member < j->sources)
        cli_append(c, "overlaps", cli_number(overlap / (2 * mass)));
    return true;
}

static void report(const job *j, double seconds, double residual)
{
    cli *c = j->c;
    const int count = j->sources * j->params.mass_count, *dims = lf_lattice_dims(j->lattice);
    const lf_context_info *info = lf_context_describe(c->context);
    const lf_eigenvectors_info *set = lf_eigenvectors_describe(j->params.eigenvectors);
    lf_solve_report total = {.size = sizeof total};
    lf_solve_report_total(&total, j->reports, count);
    int64_t iterations = 0;
    for (int i = 0; i < count; i++)
        iterations = j->reports[i].iterations > iterations ? j->reports[i].iterations : iterations;
    cli_report_part(c, j->lattice);
    cli_report_device(c);
    cli_put(c, "dims", cli_dims(dims));
    cli_put(c, "seconds", cli_number(seconds));
    cli_put(c, "setup_seconds", cli_number(set ? set->seconds : 0));
    cli_put(c, "deflated", json_integer(total.deflated));
    cli_put(c, "iterations", json_integer(iterations));
    cli_put(c, "total_iterations", json_integer(total.iterations));
    cli_put(c, "reliable_updates", json_integer(total.reliable_updates));
    cli_put(c, "residual", cli_number(residual));
    cli_put(c, "inner", json_string(cli_choice_name(c, "inner", total.inner)));
    cli_put(c, "normal", json_string(total.normal == LF_FUSED ? "fused" : "gather"));
    cli_put(c, "live_bytes", json_integer((json_int_t)j->live_bytes));
    cli_put(c, "peak_bytes", json_integer((json_int_t)info->peak_bytes));
    cli_say(c, "HISQ on %dx%dx%dx%d, on %s: sources %d, masses %d, %s inside\n", dims[0], dims[1], dims[2],
            dims[3], info->device_name, j->sources, j->params.mass_count,
            cli_choice_name(c, "inner", total.inner));
    if (set)
        cli_say(c, "%.5f s for %d eigenvectors\n", set->seconds, set->count);
    cli_say(c, "%.5f s, %" PRId64 " iterations at most, true residual %.2e, %.2f GB while iterating\n",
            seconds, iterations, residual, 1e-9 * (double)j->live_bytes);
    /* The two ways of measuring differ by rounding. */
    if (!(residual <= 1.001 * LF_DEFAULT_TOLERANCE))
        cli_fail(c, EXIT_FAILED, "the plain operator finds a residual of %.3e", residual);
}

void cli_bench_solve(cli *c)
{
    job j = {.c = c, .params.size = sizeof j.params};
    double seconds = 0, residual = 0;
    bool good = read_options(&j) && set_up(&j) && find_eigenvectors(&j) && time_solves(&j, &seconds);
    for (int i = 0; good && i < j.sources * j.params.mass_count; i++)
        good = check_solution(&j, i, &residual);
    if (good)
        report(&j, seconds, residual);
    free(j.reports);
}
