/* latforge gaugefix */
#include "cli/cli.h"

#include <inttypes.h>
#include <string.h>

/* In the orders of their enumerations. */
#define GAUGES "landau|coulomb"
#define METHODS "overrelax|fourier"
#define FORMS "deferred|reduce-4|reduce-8|turns-4|turns-8|atomic-4|atomic-8"
#define PARITIES "even|odd"

typedef struct {
    cli *c;
    lf_gaugefix_params params;
    lf_write_params writing;
    bool in_single;
    const char *output, *saved_transform;
    lf_field *links, *transform;
} job;

static void show_progress(int64_t sweeps, double functional, double theta, void *data)
{
    (void)data;
    cli_status("sweep %" PRId64 ", functional %.12f, theta about %.2e", sweeps, functional, theta);
}

static bool read_method(cli *c, lf_gaugefix_params *p)
{
    int gauge = 0, method = -1, form = 0, parity = -1;
    if (!cli_has(c, "--gauge"))
        return cli_fail(c, EXIT_USAGE, "gaugefix needs --gauge " GAUGES);
    if (!cli_choice(c, "--gauge", GAUGES, &gauge) || !cli_choice(c, "--method", METHODS, &method) ||
        !cli_choice(c, "--form", FORMS, &form) || !cli_choice(c, "--first-parity", PARITIES, &parity) ||
        !cli_real(c, "--boost", false, &p->boost) || !cli_count(c, "--reconstruct", 1, &p->reconstruct))
        return false;
    if (cli_has(c, "--boost") && !(p->boost >= 1 && p->boost < 2))
        return cli_refuse(c, "--boost", cli_value(c, "--boost", 0), "at least 1 and below 2");
    p->condition = (lf_gauge_condition)gauge;
    p->method =
        method < 0 && cli_has(c, "--form") ? LF_OVERRELAX : (lf_gaugefix_method)(LF_OVERRELAX + method);
    p->form = (lf_hit_form)form;
    p->first_parity = (lf_parity)(LF_EVEN + parity);
    return true;
}

static bool read_stops(cli *c, lf_gaugefix_params *p)
{
    int sweeps = 0;
    if (!cli_real(c, "--theta", true, &p->theta) ||
        !cli_real(c, "--functional-change", true, &p->functional_change) ||
        !cli_count(c, "--max-sweeps", 1, &sweeps) || !cli_count(c, "--sweeps", 0, &sweeps))
        return false;
    p->max_sweeps = sweeps;
    p->counts_sweeps = cli_has(c, "--sweeps");
    if (p->counts_sweeps && (p->theta != 0 || p->functional_change != 0 || cli_has(c, "--max-sweeps")))
        cli_warn("--sweeps runs exactly that many, whatever the tolerances; --max-sweeps sets a limit", NULL);
    return true;
}

static bool read_request(job *j)
{
    cli *c = j->c;
    int precision = 0;
    j->params = (lf_gaugefix_params){
        .size = sizeof j->params, .progress = show_progress, .has_guess = cli_has(c, "--transform")};
    j->output = cli_value(c, "-o", 0);
    j->saved_transform = cli_value(c, "--save-transform", 0);
    if (!read_method(c, &j->params) || !read_stops(c, &j->params) || !cli_write_params(c, &j->writing) ||
        !cli_choice(c, "--precision", CLI_PRECISIONS, &precision))
        return false;
    j->in_single = precision;
    return j->output || (!j->writing.format && !j->writing.precision) ||
           cli_fail(c, EXIT_USAGE, "--format and --file-precision need -o FILE");
}

/* Nothing long starts before the outputs are known to be writable. */
static bool check_outputs(const job *j)
{
    cli *c = j->c;
    const int nc = lf_field_describe(j->links)->nc;
    return cli_ok(c, lf_file_check_apart(c->context, j->output, j->saved_transform)) &&
           cli_ok(c, lf_file_check_apart(c->context, j->output, cli_value(c, "--transform", 0))) &&
           (!j->output || cli_ok(c, lf_gauge_check_write(c->context, j->output, nc, &j->writing))) &&
           (!j->saved_transform || cli_ok(c, lf_transform_check_write(c->context, j->saved_transform, nc)));
}

static bool read_links(job *j)
{
    cli *c = j->c;
    lf_read_report report;
    if (!cli_read_gauge(c, c->operands[0], &j->links, &report) || !check_outputs(j) ||
        !cli_reunitarise(c, j->links))
        return false;
    if (!j->in_single)
        return true;
    lf_field_params narrow = *lf_field_describe(j->links);
    narrow.size = sizeof narrow;
    narrow.precision = LF_SINGLE;
    lf_field *wide = j->links;
    const lf_status status = lf_field_clone(wide, &narrow, &j->links);
    lf_field_destroy(wide);
    return cli_ok(c, status);
}

static bool make_transform(job *j)
{
    cli *c = j->c;
    lf_lattice *lattice = lf_field_lattice(j->links);
    const lf_field_params matrices = {
        .size = sizeof matrices, .kind = LF_MATRICES, .nc = lf_field_describe(j->links)->nc};
    const char *path = cli_value(c, "--transform", 0);
    if (!path)
        return !j->saved_transform || cli_ok(c, lf_field_create(lattice, &matrices, &j->transform));
    lf_read_params params = {.size = sizeof params, .ignore_checksum = cli_has(c, "--ignore-checksum")};
    memcpy(params.dims, lf_lattice_dims(lattice), sizeof params.dims);
    if (!cli_ok(c, lf_transform_read(c->context, path, &params, &j->transform, NULL)))
        return false;
    const int nc = lf_field_describe(j->transform)->nc;
    return nc == matrices.nc ||
           cli_fail(c, EXIT_USAGE, "%s: the transformation has nc %d, and the links nc %d", path, nc,
                    matrices.nc);
}

static void report_result(const job *j, const lf_gaugefix_report *r, bool converged, double plaquette)
{
    cli *c = j->c;
    const lf_context_info *info = lf_context_describe(c->context);
    const int *dims = lf_lattice_dims(lf_field_lattice(j->links));
    const char *method = r->method == LF_FOURIER ? "fourier" : "overrelax";
    cli_report_device(c);
    cli_say(c, "%s: %dx%dx%dx%d, plaquette %.10f\n%s gauge by %s, on %s (%s)\n", c->operands[0], dims[0],
            dims[1], dims[2], dims[3], plaquette, j->params.condition == LF_COULOMB ? "Coulomb" : "Landau",
            method, info->backend_name, info->device_name);
    cli_report_part(c, lf_field_lattice(j->links));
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
    if (!j->params.counts_sweeps)
        cli_put(c, "converged", json_boolean(converged));
    if (r->method == LF_OVERRELAX)
        cli_put(c, "boost", cli_number(r->boost));
    cli_say(c, "%s%" PRId64 " sweeps in %.3f s: functional %.15f, theta %.3e",
            converged ? "" : "NOT CONVERGED, ", r->sweeps, r->seconds, r->functional, r->theta);
    if (j->params.condition == LF_COULOMB) {
        cli_put(c, "theta_worst_slice", cli_number(r->theta_worst_slice));
        cli_say(c, ", on the worst time slice %.3e", r->theta_worst_slice);
    }
    cli_say(c, "\n");
}

static bool fix(job *j)
{
    cli *c = j->c;
    lf_gaugefix_report report = {.size = sizeof report};
    const lf_status status = lf_links_fix_gauge(j->links, &j->params, j->transform, &report);
    cli_clear_status();
    char reason[1024];
    snprintf(reason, sizeof reason, "%s", lf_context_error(c->context));
    if (status == LF_ERR_NUMERIC)
        return cli_fail(c, EXIT_USAGE, "%s%s%s: %s", c->operands[0], j->params.has_guess ? " and " : "",
                        j->params.has_guess ? cli_value(c, "--transform", 0) : "", reason);
    double plaquette;
    if ((status != LF_ERR_CONVERGENCE && !cli_ok(c, status)) ||
        !cli_ok(c, lf_links_plaquette(j->links, &plaquette, NULL, NULL)))
        return false;
    report_result(j, &report, !status, plaquette);
    return !status || cli_fail(c, EXIT_FAILED, "%s%s", reason,
                               j->output || j->saved_transform ? "; nothing was written" : "");
}

/* The transformation is written first, as the links may replace the input that it was made from. */
static void run(cli *c)
{
    job j = {.c = c};
    if (read_request(&j) && cli_open(c, c->backend) && read_links(&j) && make_transform(&j) && fix(&j) &&
        (!j.saved_transform || cli_ok(c, lf_transform_write(j.transform, j.saved_transform))) && j.output)
        cli_ok(c, lf_gauge_write(j.links, j.output, &j.writing));
}

static const cli_option options[] = {
    {"--gauge", GAUGES, "required", false},
    {"-o", "FILE", "write the fixed links there", false},
    {"--method", METHODS, "default fourier, unless --sweeps or an option of overrelaxation is given", false},
    {"--theta", "T", "the tolerance, for every time slice in Coulomb gauge; default 1e-14", false},
    {"--functional-change", "T", "stop on the change in a sweep instead, or with --theta as well", false},
    {"--max-sweeps", "N", "fail after that many; default 100000", false},
    {"--sweeps", "N", "run exactly that many, and ignore the tolerances", false},
    {"--boost", "B", "of overrelaxation, from 1 to below 2; the default grows with the lattice", false},
    {"--first-parity", PARITIES, "of overrelaxation; default odd", false},
    {"--form", FORMS, "of overrelaxation; all but the default, deferred, work in place", false},
    {"--precision", CLI_PRECISIONS, "of the arithmetic; in single, theta defaults to 1e-10", false},
    {"--reconstruct", "18|12|8", "reals for a link while iterating; by default as few as pay", false},
    {"--save-transform", "FILE", "write the transformation g(x) there", false},
    {"--transform", "FILE", "start from a saved one; with --sweeps 0, only apply it", false},
    CLI_WRITE_OPTIONS,
    CLI_REUNITARISE_OPTION,
    CLI_GAUGE_OPTIONS,
    {0},
};

const cli_command cli_gaugefix = {"gaugefix", "FILE", "Fix Landau or Coulomb gauge", 1, 1, options, run};
