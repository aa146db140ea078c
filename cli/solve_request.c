#include "cli/solve_request.h"

#include <stdlib.h>
#include <string.h>

/* In the order of lf_action and of lf_precision. */
#define ACTIONS "hisq|asqtad|naive"
#define PRECISIONS "double|single|half"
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
    {"--inner", PRECISIONS, "the precision of the iterations; default by backend and mass", false},
    {"--max-iterations", "N", "for each source colour; default 100000", false},
    {"--probe", "X,Y,Z,T", "also print the solution for source colour 0 here; repeatable", true},
    {"--no-reunitarise", NULL, "use the links exactly as stored", false},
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
    int inner = -1, iterations = 0;
    const char *limit = cli_value(c, "--max-iterations", 0);
    if (limit && !cli_scan_integers(limit, 1, 1, &iterations))
        return cli_refuse(c, "--max-iterations", limit, "a positive whole number");
    if (!cli_choice(c, "--inner", PRECISIONS, &inner))
        return false;
    *p = (lf_solve_params){.size = sizeof *p,
                           .tolerance = LF_DEFAULT_TOLERANCE,
                           .max_iterations = iterations,
                           .inner = (lf_precision)(LF_DOUBLE + inner)};
    return cli_real(c, "--tol", true, &p->tolerance);
}

bool solve_request_read(cli *c, solve_request *r)
{
    if (!cli_has(c, "--action"))
        return cli_fail(c, EXIT_USAGE, "solve needs --action " ACTIONS);
    if (!read_action(c, &r->action))
        return false;
    if (!cli_has(c, "--mass"))
        return cli_fail(c, EXIT_USAGE, "solve needs --mass M");
    return read_masses(c, r) && read_solver(c, &r->solve) && read_source(c, r) && read_probes(c, r);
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
