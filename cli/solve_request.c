#include "cli/solve_request.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In the orders of their enumerations. */
#define ACTIONS "hisq|asqtad|naive|wilson|clover|twisted-mass|twisted-clover"
#define METHODS "auto|bicgstab|cg"
#define SCHUR_FORMS "symmetric|asymmetric"
#define BOUNDARIES "antiperiodic|periodic"
#define SOURCES "point:X,Y,Z,T|corner-wall:T"

const cli_option solve_options[] = {
    {"--action", ACTIONS, "the quark action; required", false},
    {"--mass", "M[,M...]", "of staggered quarks, in M = 2m + D; required", false},
    {"--u0", "U", "the tadpole factor of asqtad; default 1", false},
    {"--naik-epsilon", "E", "the Naik correction of HISQ; default 0", false},
    {"--kappa", "K", "of the Wilson family; required", false},
    {"--csw", "C", "the coefficient of the clover term; default 1", false},
    {"--mu", "M", "the twisted mass; required with a twist", false},
    {"--anisotropy", "XI", "divides the spatial links of the Wilson hop; default 1", false},
    {"--cf", "C", "the boundary coefficient of the Wilson family, for open boundaries; default 1", false},
    {"--wuppertal", "ALPHA,STEPS", "smear the sources of the Wilson family", false},
    {"--solver", METHODS, "for the Wilson family; by default cg only with a twist", false},
    {"--schur", SCHUR_FORMS, "its even-odd form; default symmetric", false},
    {"--source", SOURCES, "default point:0,0,0,0", false},
    {"--time-bc", BOUNDARIES, "default antiperiodic", false},
    {"--tol", "T", "on |b - Mx| / |b|; every time slice is also made right to 1e4 T; default 1e-10", false},
    {"--residual-only", NULL, "skip that, though a heavy quark's far time slices are then wrong", false},
    {"--heavy-quark-tol", "T", "also on the root mean square of |r| / |x| over even sites", false},
    SOLVER_OPTIONS,
    {"--max-iterations", "N", "for each source; default 100000", false},
    {"--probe", "X,Y,Z,T", "also print the solution for source spin and colour 0 here; repeatable", true},
    {"--save", "FILE", "write the sources and solutions there, in USQCD's SciDAC layout", false},
    {"--file-precision", CLI_PRECISIONS, "of that file; default double", false},
    {"--file-order", CLI_ORDERS, "of its solutions: the first, the default, for Chroma; the second for MILC",
     false},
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
    const bool is_wall = strncmp(given, wall, strlen(wall)) == 0;
    int *at = r->source.position;
    r->source.shape = is_wall ? LF_SOURCE_CORNER_WALL : LF_SOURCE_POINT;
    const bool good = is_wall ? cli_scan_integers(given + strlen(wall), 1, 0, &at[3])
                              : strncmp(given, point, strlen(point)) == 0 &&
                                    cli_scan_integers(given + strlen(point), 4, 0, at);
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
                           .normal = (lf_normal_form)normal,
                           .residual_only = cli_has(c, "--residual-only")};
    return cli_real(c, "--tol", true, &p->tolerance) &&
           cli_real(c, "--heavy-quark-tol", true, &p->heavy_quark_tolerance);
}

static bool suits_action(cli *c, lf_fermion action, bool of_given)
{
    for (const cli_option *o = solve_options; o->name; o++) {
        const char *given = cli_value(c, o->name, 0), *end;
        double value;
        if (!given || !cli_scan_real(given, &value, &end))
            value = NAN;
        const char *objection = lf_fermion_objection(action, o->name + strlen("--"), given ? &value : NULL);
        if (objection && of_given == (given != NULL))
            return cli_fail(c, EXIT_USAGE, "%s %s --action %s (%s %s: %s)", o->name, objection,
                            cli_value(c, "--action", 0), o->name, o->value, o->help);
    }
    return true;
}

static bool read_quark(cli *c, lf_quark_params *p)
{
    int action = 0, periodic = 0;
    if (!cli_choice(c, "--action", ACTIONS, &action) || !cli_choice(c, "--time-bc", BOUNDARIES, &periodic))
        return false;
    *p = (lf_quark_params){.size = sizeof *p,
                           .action = (lf_fermion)action,
                           .periodic_time = periodic,
                           .has_csw = cli_has(c, "--csw")};
    /* An option of another action says more about the mistake than a missing one. */
    return cli_real(c, "--u0", true, &p->u0) && cli_real(c, "--naik-epsilon", false, &p->naik_epsilon) &&
           cli_real(c, "--kappa", true, &p->kappa) && cli_real(c, "--csw", false, &p->csw) &&
           cli_real(c, "--mu", false, &p->mu) && cli_real(c, "--anisotropy", true, &p->anisotropy) &&
           cli_real(c, "--cf", true, &p->cf) && suits_action(c, p->action, true) &&
           suits_action(c, p->action, false);
}

static bool read_smearing(cli *c, lf_source_params *p)
{
    const char *given = cli_value(c, "--wuppertal", 0), *end;
    return !given ||
           (cli_scan_real(given, &p->smearing_alpha, &end) && p->smearing_alpha >= 0 && *end == ',' &&
            cli_scan_integers(end + 1, 1, 0, &p->smearing_steps)) ||
           cli_refuse(c, "--wuppertal", given, "ALPHA,STEPS, neither negative, such as 0.5,20");
}

static bool read_wilson_solver(cli *c, solve_request *r)
{
    int method = 0, schur = 0;
    if (!read_solver(c, &r->solve) || !cli_choice(c, "--solver", METHODS, &method) ||
        !cli_choice(c, "--schur", SCHUR_FORMS, &schur))
        return false;
    r->mass_count = 1;
    r->solve.method = (lf_krylov_method)method;
    r->solve.schur = (lf_schur_form)schur;
    return true;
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

static bool read_saving(cli *c, solve_request *r)
{
    r->saved = cli_value(c, "--save", 0);
    if (!cli_write_params(c, &r->writing))
        return false;
    r->writing.format = LF_FORMAT_SCIDAC;
    return r->saved || (!r->writing.precision && !r->writing.order) ||
           cli_fail(c, EXIT_USAGE, "--file-%s needs --save FILE", r->writing.order ? "order" : "precision");
}

bool solve_request_read(cli *c, solve_request *r)
{
    if (!cli_has(c, "--action"))
        return cli_fail(c, EXIT_USAGE, "solve needs --action " ACTIONS);
    if (!read_quark(c, &r->quark))
        return false;
    r->source = (lf_source_params){.size = sizeof r->source, .ns = lf_fermion_spins(r->quark.action)};
    return (r->source.ns == 1 ? solve_request_read_solver : read_wilson_solver)(c, r) && read_source(c, r) &&
           read_smearing(c, &r->source) && read_probes(c, r) && read_saving(c, r);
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
    bool fits = lies_within(c, "--source", 0, r->source.position, dims);
    for (int i = 0; fits && i < r->probe_count; i++)
        fits = lies_within(c, "--probe", i, r->probes[i], dims);
    return fits;
}

void solve_request_free(solve_request *request)
{
    free(request->masses);
    free(request->probes);
}
