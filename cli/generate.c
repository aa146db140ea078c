/* latforge generate: a quenched configuration of the Wilson action. */
#include "cli/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define STARTS "cold|hot"

typedef struct {
    cli *c;
    int dims[4], nc;
    lf_generate_params params;
    lf_write_params writing;
    lf_field *links;
} job;

static bool read_seed(cli *c, uint64_t *seed)
{
    const char *given = cli_value(c, "--seed", 0);
    if (!given)
        return true;
    char *end;
    errno = 0;
    *seed = strtoull(given, &end, 10);
    return (*given >= '0' && *given <= '9' && !*end && !errno) ||
           cli_refuse(c, "--seed", given, "a whole number from 0 to 2^64 - 1");
}

static void show_progress(int64_t sweeps, double plaquette, void *data)
{
    cli_status("sweep %" PRId64 " of %d, plaquette %.6f", sweeps, ((job *)data)->params.sweeps, plaquette);
}

static bool read_request(job *j)
{
    cli *c = j->c;
    lf_generate_params *p = &j->params;
    int start = LF_START_COLD;
    lf_generate_params_init(p);
    if (!cli_has(c, "--dims") || !cli_has(c, "--beta"))
        return cli_fail(c, EXIT_USAGE, "generate needs --dims X,Y,Z,T and --beta B");
    if (!cli_extents(c, "--dims", j->dims) || !cli_real(c, "--beta", false, &p->beta) ||
        !cli_count(c, "--nc", 2, &j->nc) || !cli_count(c, "--sweeps", 0, &p->sweeps) ||
        !cli_count(c, "--overrelax", 0, &p->overrelax) || !cli_choice(c, "--start", STARTS, &start) ||
        !cli_count(c, "--thermalise", 0, &p->thermalise) || !read_seed(c, &p->seed) ||
        !cli_write_params(c, &j->writing))
        return false;
    p->start = (lf_start)start;
    p->progress = show_progress;
    p->progress_data = j;
    if (p->beta < 0 || p->beta > 1e6)
        return cli_refuse(c, "--beta", cli_value(c, "--beta", 0), "0 to 1e6");
    return p->thermalise <= p->sweeps || cli_refuse(c, "--thermalise", cli_value(c, "--thermalise", 0),
                                                    "no more than --sweeps, which includes them");
}

static bool make_links(job *j)
{
    cli *c = j->c;
    lf_lattice *lattice;
    const lf_field_params params = {
        .size = sizeof params, .kind = LF_LINKS, .nc = j->nc, .contents = LF_UNINITIALISED};
    return cli_ok(c, lf_lattice_get(c->context, j->dims, &lattice)) &&
           cli_ok(c, lf_field_create(lattice, &params, &j->links)) &&
           cli_ok(c, lf_gauge_check_write(c->context, c->operands[0], j->nc, &j->writing));
}

static void report_result(const job *j, const lf_generate_report *r)
{
    cli *c = j->c;
    const int *d = j->dims;
    cli_report_device(c);
    cli_say(c, "%s: %dx%dx%dx%d, SU(%d) at beta %g, seed %" PRIu64 ", on %s\n", c->operands[0], d[0], d[1],
            d[2], d[3], j->nc, j->params.beta, j->params.seed, lf_context_describe(c->context)->device_name);
    cli_report_part(c, lf_field_lattice(j->links));
    cli_put(c, "dims", cli_dims(d));
    cli_put(c, "nc", json_integer(j->nc));
    cli_put(c, "sweeps", json_integer(r->sweeps));
    cli_put(c, "measured_sweeps", json_integer(r->measured_sweeps));
    cli_put(c, "plaquette", cli_number(r->plaquette));
    cli_put(c, "plaquette_mean", cli_number(r->plaquette_mean));
    cli_put(c, "plaquette_error", cli_number(r->plaquette_error));
    cli_put(c, "seconds", cli_number(r->seconds));
    cli_say(c, "%d sweeps in %.3f s: plaquette %.10f", r->sweeps, r->seconds, r->plaquette);
    if (!isnan(r->plaquette_error))
        cli_say(c, ", and over the last %d, %.6f +- %.6f", r->measured_sweeps, r->plaquette_mean,
                r->plaquette_error);
    cli_say(c, "\n");
}

static void run(cli *c)
{
    job j = {.c = c, .nc = 3, .params.size = sizeof j.params};
    if (!read_request(&j) || !cli_open(c, c->backend) || !make_links(&j))
        return;
    lf_generate_report report = {.size = sizeof report};
    const lf_status status = lf_links_generate(j.links, &j.params, &report);
    cli_clear_status();
    if (!cli_ok(c, status))
        return;
    report_result(&j, &report);
    cli_ok(c, lf_gauge_write(j.links, c->operands[0], &j.writing));
}

static const cli_option options[] = {
    {"--dims", "X,Y,Z,T", "required", false},
    {"--beta", "B", "2 Nc / g^2; required", false},
    {"--nc", "N", "default 3", false},
    {"--sweeps", "N", "each with overrelaxation and then one heatbath; default 100", false},
    {"--thermalise", "N", "the first sweeps, left out of the mean; default half, up to 200", false},
    {"--overrelax", "N", "passes in a sweep; default 4", false},
    {"--start", STARTS, "unit links or random ones; default cold", false},
    {"--seed", "S", "default 1", false},
    CLI_WRITE_OPTIONS,
    {0},
};

const cli_command cli_generate = {
    "generate", "OUT", "Make a quenched gauge configuration with a heatbath", 1, 1, options, run};
