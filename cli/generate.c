/* latforge generate: a quenched configuration of the Wilson action. */
#include "cli/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#define STARTS "cold|hot"

/* Bins of the measured sweeps, which should each outlast the plaquette's autocorrelation. */
enum { MOST_BINS = 20, LEAST_BIN = 4 };
enum { MOST_THERMALISING = 200, RANDOMISING_PASSES = 10 };

typedef struct {
    cli *c;
    int dims[4], nc, sweeps, thermalising, reflections, is_hot;
    double beta;
    uint64_t seed;
    lf_write_params writing;
    lf_field *links;
    double plaquette;
    int bins;
    double bin_sums[MOST_BINS], bin_sizes[MOST_BINS];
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

static bool read_request(job *j)
{
    cli *c = j->c;
    if (!cli_has(c, "--dims") || !cli_has(c, "--beta"))
        return cli_fail(c, EXIT_USAGE, "generate needs --dims X,Y,Z,T and --beta B");
    if (!cli_extents(c, "--dims", j->dims) || !cli_real(c, "--beta", false, &j->beta) ||
        !cli_count(c, "--nc", 2, &j->nc) || !cli_count(c, "--sweeps", 0, &j->sweeps) ||
        !cli_count(c, "--overrelax", 0, &j->reflections) || !cli_choice(c, "--start", STARTS, &j->is_hot) ||
        !read_seed(c, &j->seed) || !cli_write_params(c, &j->writing))
        return false;
    if (j->beta < 0 || j->beta > 1e6)
        return cli_refuse(c, "--beta", cli_value(c, "--beta", 0), "0 to 1e6");
    j->thermalising = j->sweeps / 2 < MOST_THERMALISING ? j->sweeps / 2 : MOST_THERMALISING;
    if (!cli_count(c, "--thermalise", 0, &j->thermalising))
        return false;
    return j->thermalising <= j->sweeps || cli_refuse(c, "--thermalise", cli_value(c, "--thermalise", 0),
                                                      "no more than --sweeps, which includes them");
}

/* At beta 0 each pass takes the links nearer to Haar's measure. Their numbers lie beyond those of any sweep.
 */
static bool randomise(job *j)
{
    bool good = true;
    for (int64_t pass = 0; good && pass < RANDOMISING_PASSES; pass++)
        good = cli_ok(j->c, lf_links_heatbath(j->links, 0, j->seed, (int64_t)INT_MAX + 1 + pass));
    return good;
}

static bool start(job *j)
{
    cli *c = j->c;
    lf_lattice *lattice;
    const lf_field_params params = {
        .size = sizeof params, .kind = LF_LINKS, .nc = j->nc, .contents = LF_UNINITIALISED};
    return cli_ok(c, lf_lattice_get(c->context, j->dims, &lattice)) &&
           cli_ok(c, lf_field_create(lattice, &params, &j->links)) &&
           cli_ok(c, lf_gauge_check_write(c->context, c->operands[0], j->nc, &j->writing)) &&
           cli_ok(c, lf_links_unit(j->links)) && (!j->is_hot || randomise(j)) &&
           cli_plaquette(c, j->links, &j->plaquette);
}

static bool sweep(job *j, int number)
{
    cli *c = j->c;
    bool good = true;
    for (int i = 0; good && i < j->reflections; i++)
        good = cli_ok(c, lf_links_overrelax(j->links));
    if (!good || !cli_ok(c, lf_links_heatbath(j->links, j->beta, j->seed, number)) ||
        !cli_plaquette(c, j->links, &j->plaquette))
        return false;
    cli_status("sweep %d of %d, plaquette %.6f", number + 1, j->sweeps, j->plaquette);
    if (number >= j->thermalising) {
        const int64_t bin = (int64_t)(number - j->thermalising) * j->bins / (j->sweeps - j->thermalising);
        j->bin_sums[bin] += j->plaquette;
        j->bin_sizes[bin]++;
    }
    return true;
}

static void report_result(const job *j, double seconds)
{
    cli *c = j->c;
    const int measured = j->sweeps - j->thermalising, *d = j->dims;
    double total = 0, spread = 0;
    for (int i = 0; i < j->bins; i++)
        total += j->bin_sums[i];
    const double mean = measured ? total / measured : NAN;
    for (int i = 0; i < j->bins; i++)
        spread += j->bin_sizes[i] * pow(j->bin_sums[i] / j->bin_sizes[i] - mean, 2);
    const double error = j->bins > 1 ? sqrt(spread / measured / (j->bins - 1)) : NAN;
    cli_report_device(c);
    cli_say(c, "%s: %dx%dx%dx%d, SU(%d) at beta %g, seed %" PRIu64 ", on %s\n", c->operands[0], d[0], d[1],
            d[2], d[3], j->nc, j->beta, j->seed, lf_context_describe(c->context)->device_name);
    cli_report_part(c, lf_field_lattice(j->links));
    cli_put(c, "dims", cli_dims(d));
    cli_put(c, "nc", json_integer(j->nc));
    cli_put(c, "sweeps", json_integer(j->sweeps));
    cli_put(c, "measured_sweeps", json_integer(measured));
    cli_put(c, "plaquette", cli_number(j->plaquette));
    cli_put(c, "plaquette_mean", cli_number(mean));
    cli_put(c, "plaquette_error", cli_number(error));
    cli_put(c, "seconds", cli_number(seconds));
    cli_say(c, "%d sweeps in %.3f s: plaquette %.10f", j->sweeps, seconds, j->plaquette);
    if (j->bins > 1)
        cli_say(c, ", and over the last %d, %.6f +- %.6f", measured, mean, error);
    cli_say(c, "\n");
}

static void run(cli *c)
{
    job j = {.c = c, .nc = 3, .sweeps = 100, .reflections = 4, .seed = 1};
    bool good = read_request(&j) && cli_open(c, c->backend) && start(&j);
    if (!good)
        return;
    const int measured = j.sweeps - j.thermalising;
    j.bins = measured < 2 * LEAST_BIN           ? (measured < 2 ? measured : 2)
             : measured < MOST_BINS * LEAST_BIN ? measured / LEAST_BIN
                                                : MOST_BINS;
    const double started = cli_working_seconds(c);
    for (int i = 0; good && i < j.sweeps; i++)
        good = sweep(&j, i);
    cli_clear_status();
    if (!good)
        return;
    report_result(&j, cli_working_seconds(c) - started);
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
