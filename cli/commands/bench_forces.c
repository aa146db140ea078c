#include "cli/commands/bench_forces.h"

#include "cli/gauge_file.h"
#include "cli/report.h"
#include "cli/setup.h"

#include <math.h>

enum { RUNS = 5, POLES = 10 };

/* Of the difference quotient that checks a force. */
static const double derivative_step = 1e-5;

typedef struct {
    cli *c;
    lf_field *links, *moved, *momenta;
    lf_event *start, *stop;
} bench;

static bool set_up(bench *b)
{
    cli *c = b->c;
    if (c->input_count || cli_has(c, "roofline") || cli_has(c, "solve"))
        return cli_fail(c, EXIT_USAGE, "bench --forces takes no specs, no --roofline and no --solve");
    lf_field *stored;
    lf_read_report file;
    if (!cli_open(c, c->backend) || !cli_read_gauge(c, cli_value(c, "forces"), &stored, &file))
        return false;
    lf_lattice *lattice = lf_field_lattice(stored);
    const int nc = lf_field_describe(stored)->nc, *dims = lf_lattice_dims(lattice);
    const lf_field_params links = {sizeof links, LF_LINKS, .nc = nc},
                          momenta = {sizeof momenta, LF_ALGEBRA, .nc = nc};
    const bool good = cli_ok(c, lf_field_create(lattice, &links, &b->links)) &&
                      cli_ok(c, lf_links_remove_rounding(b->links, stored)) &&
                      cli_ok(c, lf_field_create(lattice, &links, &b->moved)) &&
                      cli_ok(c, lf_field_create(lattice, &momenta, &b->momenta)) &&
                      cli_ok(c, lf_event_create(c->context, &b->start)) &&
                      cli_ok(c, lf_event_create(c->context, &b->stop));
    lf_field_destroy(stored);
    cli_report_device(c);
    cli_put(c, "dims", cli_dims(dims));
    cli_say(c, "Forces on %dx%dx%dx%d, SU(%d), on %s\n", dims[0], dims[1], dims[2], dims[3], nc,
            lf_context_describe(c->context)->device_name);
    cli_report_part(c, lattice);
    return good;
}

/* The median, after a first run that compiles and tunes. It leaves the force in the momenta. The links are
 * written before each run, as in a trajectory, so that nothing made from them can be reused. */
static bool time_force(const bench *b, const lf_action_term *term, double *seconds)
{
    cli *c = b->c;
    double times[RUNS + 1];
    for (int run = 0; run <= RUNS; run++)
        if (!cli_ok(c, lf_field_zero(b->momenta)) || !cli_ok(c, lf_field_copy(b->moved, b->links)) ||
            !cli_ok(c, lf_event_record(b->start, NULL)) ||
            !cli_ok(c, term->force(term->data, b->momenta, b->moved, 1)) ||
            !cli_ok(c, lf_event_record(b->stop, NULL)) ||
            !cli_ok(c, lf_event_seconds(b->start, b->stop, &times[run])))
            return false;
    *seconds = cli_median(times + 1, RUNS);
    return true;
}

/* Along its own force F, an action falls at the rate Tr F^+ F. `error` is the relative miss. */
static bool check_force(const bench *b, const lf_action_term *term, double *error)
{
    cli *c = b->c;
    double norm, largest, slope = 0;
    if (!cli_ok(c, lf_blas_norm2(b->momenta, &norm)) || !cli_ok(c, lf_blas_max(b->momenta, &largest)))
        return false;
    /* HISQ's force has spikes where a smeared link is nearly singular, so the largest part sets the step. */
    const double step = derivative_step / fmax(largest, 0.1);
    static const double places[] = {-2, -1, 1, 2}, weights[] = {-1, 8, -8, 1};
    for (int i = 0; i < 4; i++) {
        double value;
        if (!cli_ok(c, lf_field_copy(b->moved, b->links)) ||
            !cli_ok(c, lf_links_update(b->moved, b->momenta, places[i] * step)) ||
            !cli_ok(c, term->value(term->data, b->moved, &value)))
            return false;
        slope += weights[i] * value / (12 * step);
    }
    /* A force that is zero, as on unit links, must leave the action as it is. */
    *error = fabs(slope - norm) / fmax(norm, 4e-2 * (double)lf_lattice_volume(lf_field_lattice(b->links)));
    return true;
}

/* The result gets the keys NAME_force_seconds and NAME_force_error, by the term's name. */
static bool bench_term(const bench *b, const lf_action_term *term, const char *description, double tolerance)
{
    cli *c = b->c;
    double seconds, error;
    if (!time_force(b, term, &seconds) || !check_force(b, term, &error))
        return false;
    char key[64];
    snprintf(key, sizeof key, "%s_force_seconds", term->name);
    cli_put(c, key, cli_number(seconds));
    snprintf(key, sizeof key, "%s_force_error", term->name);
    cli_put(c, key, cli_number(error));
    cli_say(c, "%.5f s for %s, which is within %.1e of its action's derivative\n", seconds, description,
            error);
    return error <= tolerance ||
           cli_fail(c, EXIT_FAILED, "%s misses its action's derivative by %.1e", description, error);
}

static bool bench_gauge_force(const bench *b)
{
    cli *c = b->c;
    lf_gauge_action action = {.size = sizeof action};
    lf_action_term term = {.size = sizeof term};
    return cli_ok(c, lf_gauge_action_init(c->context, &action, LF_GAUGE_ONE_LOOP, 7.8, 0.87, 0)) &&
           cli_ok(c, lf_gauge_action_term(c->context, &action, &term)) &&
           bench_term(b, &term, "the one-loop gauge force", 1e-6);
}

/* The solutions x are noise, which solves some source. They stay fixed, so the action has the derivative of
 * -sum_i a_i |D x_i|^2. */
typedef struct {
    lf_field *psi, *x, *hopped; /* x is psi without its odd sites */
    double residues[POLES];
} solutions;

static lf_status hop_solutions(const solutions *s, const lf_field *links)
{
    lf_staggered *op = NULL;
    lf_linop *D = NULL;
    lf_status status = lf_staggered_create(links, NULL, &op);
    status = status ? status : lf_staggered_linop(op, LF_BOTH, &D);
    status = status ? status : lf_linop_apply(D, false, s->hopped, s->x);
    lf_linop_destroy(D);
    lf_staggered_destroy(op);
    return status;
}

static lf_status hisq_value(void *data, const lf_field *links, double *action)
{
    const solutions *s = data;
    double norms[POLES] = {0};
    lf_status status = hop_solutions(s, links);
    status = status ? status : lf_blas_norm2(s->hopped, norms);
    *action = 0;
    for (int i = 0; i < POLES; i++)
        *action -= s->residues[i] * norms[i];
    return status;
}

/* A filtered link would miss the derivative. It costs the same as any other. */
static lf_status hisq_force(void *data, lf_field *momenta, const lf_field *links, double step)
{
    const solutions *s = data;
    const lf_hisq_force_params params = {sizeof params, s->residues, .filter = -1};
    return lf_hisq_force(momenta, links, s->psi, &params, step);
}

/* Spikes limit the check on a hot lattice. On a thermalised one the error is about 1e-11. */
static bool bench_hisq_force(const bench *b)
{
    cli *c = b->c;
    solutions s;
    lf_field *even;
    lf_lattice *lattice = lf_field_lattice(b->links);
    const lf_field_params set = {sizeof set, LF_SPINOR, lf_field_describe(b->links)->nc, .count = POLES};
    const lf_action_term term = {sizeof term, "hisq", &s, .value = hisq_value, .force = hisq_force};
    for (int i = 0; i < POLES; i++)
        s.residues[i] = (i + 1.0) / POLES;
    return cli_ok(c, lf_field_create(lattice, &set, &s.x)) &&
           cli_ok(c, lf_field_create(lattice, &set, &s.hopped)) &&
           cli_ok(c, lf_field_parity_view(s.x, LF_EVEN, &even)) &&
           cli_ok(c, lf_spinor_noise(even, LF_GAUSSIAN, 1)) && cli_ok(c, hop_solutions(&s, b->links)) &&
           cli_ok(c, lf_field_clone(s.x, NULL, &s.psi)) && cli_ok(c, lf_blas_axpy(1, s.hopped, s.psi)) &&
           bench_term(b, &term, "the HISQ force of ten poles", 1e-4);
}

void cli_bench_forces(cli *c)
{
    bench b = {.c = c};
    if (set_up(&b) && bench_gauge_force(&b))
        bench_hisq_force(&b);
}
