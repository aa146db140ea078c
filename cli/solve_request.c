#include "cli/solve_request.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In the order of lf_action. */
#define ACTIONS "hisq|asqtad|naive"
#define BOUNDARIES "antiperiodic|periodic"
#define SOURCES "point:X,Y,Z,T|corner-wall:T"

const cli_option solve_options[] = {
    {"--action", ACTIONS, "the quark action; required", false},
    {"--mass", "M[,M...]", "bare masses, in M = 2m + D; required", false},
    {"--u0", "U", "the tadpole factor of asqtad; default 1", false},
    {"--naik-epsilon", "E", "the Naik correction of HISQ; default 0", false},
    {"--source", SOURCES, "default point:0,0,0,0", false},
    {"--time-bc", BOUNDARIES, "default antiperiodic", false},
    {"--tol", "T", "on |b - Mx| / |b|, for each source colour; default 1e-10", false},
    {"--heavy-quark-tol", "T", "also on the root mean square of |r| / |x| over even sites", false},
    SOLVER_OPTIONS,
    {"--max-iterations", "N", "for each source colour; default 100000", false},
    {"--probe", "X,Y,Z,T", "also print the solution for source colour 0 here; repeatable", true},
    {"--plot", NULL, "also draw the effective mass in the terminal", false},
    CLI_REUNITARISE_OPTION,
    CLI_GAUGE_OPTIONS,
    {0},
};

static bool read_masses(cli *c, solve_request *r)
{
    const char *given = cli_value(c, "--mass", 0);
    r->masses = calloc(strlen(given) + 1, sizeof *r->masses);
    if (!r->masses)
        return cli_fail(c, EXIT_FAILED, "out of host memory");
    for (const char *next = given;; next++) {
        double *mass = &r->masses[r->mass_count++];
        if (!cli_scan_real(next, mass, &next) || *mass <= 0 || (*next && *next != ','))
            return cli_refuse(c, "--mass", given,
                              "positive numbers with commas between them, such as 0.01,0.05");
        if (!*next)
            return true;
    }
}

static bool read_source(cli *c, solve_request *r)
{
    static const char point[] = "point:", wall[] = "corner-wall:";
    const char *given = cli_value(c, "--source", 0);
    if (!given)
        return true;
    r->corner_wall = strncmp(given, wall, strlen(wall)) == 0;
    const bool good = r->corner_wall ? cli_scan_integers(given + strlen(wall), 1, 0, &r->source[3])
                                     : strncmp(given, point, strlen(point)) == 0 &&
                                           cli_scan_integers(given + strlen(point), 4, 0, r->source);
    return good || cli_refuse(c, "--source", given, SOURCES ", with coordinates from 0");
}

static bool read_probes(cli *c, solve_request *r)
{
    r->probes = calloc((size_t)c->setting_count, sizeof *r->probes);
    if (!r->probes)
        return cli_fail(c, EXIT_FAILED, "out of host memory");
    for (const char *given; (given = cli_value(c, "--probe", r->probe_count)); r->probe_count++)
        if (!cli_scan_integers(given, 4, 0, r->probes[r->probe_count]))
            return cli_refuse(c, "--probe", given, "X,Y,Z,T, with coordinates from 0");
    return true;
}

static bool read_action(cli *c, lf_staggered_params *p)
{
    int action = 0, periodic = 0;
    if (!cli_choice(c, "--action", ACTIONS, &action) || !cli_choice(c, "--time-bc", BOUNDARIES, &periodic))
        return false;
    *p = (lf_staggered_params){.size = sizeof *p, .action = (lf_action)action, .periodic_time = periodic};
    if (!cli_real(c, "--u0", true, &p->u0) || !cli_real(c, "--naik-epsilon", false, &p->naik_epsilon))
        return false;
    if (p->u0 != 0 && p->u0 != 1 && p->action != LF_ASQTAD)
        return cli_fail(c, EXIT_USAGE, "--u0 applies only to --action asqtad");
    if (p->naik_epsilon != 0 && p->action != LF_HISQ)
        return cli_fail(c, EXIT_USAGE, "--naik-epsilon applies only to --action hisq");
    return true;
}

static bool read_solver(cli *c, lf_solve_params *p)
{
    int inner = -1, normal = 0, iterations = 0;
    if (!cli_count(c, "--max-iterations", 1, &iterations) ||
        !cli_choice(c, "--inner", INNER_PRECISIONS, &inner) ||
        !cli_choice(c, "--normal", NORMAL_FORMS, &normal))
        return false;
    *p = (lf_solve_params){.size = sizeof *p,
                           .tolerance = LF_DEFAULT_TOLERANCE,
                           .max_iterations = iterations,
                           .inner = (lf_precision)(LF_DOUBLE + inner),
                           .normal = (lf_normal_form)normal};
    return cli_real(c, "--tol", true, &p->tolerance) &&
           cli_real(c, "--heavy-quark-tol", true, &p->heavy_quark_tolerance);
}

bool solve_request_read_solver(cli *c, solve_request *r)
{
    if (!cli_has(c, "--mass"))
        return cli_fail(c, EXIT_USAGE, "%s needs --mass M", c->command->name);
    if (!read_masses(c, r) || !read_solver(c, &r->solve))
        return false;
    r->solve.masses = r->masses;
    r->solve.mass_count = r->mass_count;
    return true;
}

const char *solve_precision_name(lf_precision inner)
{
    return inner == LF_DOUBLE ? "double" : inner == LF_SINGLE ? "single" : "half";
}

static double worse(double a, double b)
{
    return a > b || isnan(a) ? a : b;
}

lf_solve_report solve_reports_total(const lf_solve_report *reports, int count)
{
    lf_solve_report total = *reports;
    for (const lf_solve_report *r = reports + 1; r < reports + count; r++) {
        total.iterations += r->iterations;
        total.residual = worse(total.residual, r->residual);
        total.heavy_quark_residual = worse(total.heavy_quark_residual, r->heavy_quark_residual);
        total.reliable_updates =
            r->reliable_updates > total.reliable_updates ? r->reliable_updates : total.reliable_updates;
        if (r->inner < total.inner) {
            total.inner = r->inner;
            total.inner_reconstruct = r->inner_reconstruct;
        }
    }
    return total;
}

bool solve_request_read(cli *c, solve_request *r)
{
    if (!cli_has(c, "--action"))
        return cli_fail(c, EXIT_USAGE, "solve needs --action " ACTIONS);
    if (!read_action(c, &r->action))
        return false;
    return solve_request_read_solver(c, r) && read_source(c, r) && read_probes(c, r);
}

static bool lies_within(cli *c, const char *option, int index, const int at[4], const int dims[4])
{
    for (int mu = 0; mu < 4; mu++)
        if (at[mu] >= dims[mu])
            return cli_fail(c, EXIT_USAGE, "%s %s is outside the lattice of %s: %c runs from 0 to %d", option,
                            cli_value(c, option, index), c->operands[0], "xyzt"[mu], dims[mu] - 1);
    return true;
}

bool solve_request_fits(cli *c, const solve_request *r, const int dims[4])
{
    bool fits = lies_within(c, "--source", 0, r->source, dims);
    for (int i = 0; fits && i < r->probe_count; i++)
        fits = lies_within(c, "--probe", i, r->probes[i], dims);
    return fits;
}

void solve_request_free(solve_request *request)
{
    free(request->masses);
    free(request->probes);
}
