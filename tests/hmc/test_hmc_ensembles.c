/* The ensembles of reference/hmc.json, through the program. make test takes a part of the first, as the
 * others take minutes on a CPU. TEST_CASES picks among them by a pattern. */
#include "tests/support/support.h"

typedef struct {
    const char *id;
    double length;
    int steps, thermalise, measured;
} chain;

/* A chain starts cold. It accepts all of its first `thermalise` trajectories, and is measured after as many
 * again. */
static const chain chains[] = {
    {"quenched-su2", 1.5, 6, 20, 2000},
    {"quenched-su3", 1.5, 8, 50, 1500},
    {"quenched-su4", 1.5, 12, 50, 1000},
    {"quenched-su2-published", 1.5, 12, 50, 1000},
    {"hisq-two-flavour", 1, 4, 12, 160},
    {"wilson-two-flavour", 1.2, 4, 12, 160},
    {"clover-two-flavour-published", 1, 6, 12, 160},
};

static const json_t *ensemble_named(const char *id)
{
    const json_t *file = keep_json(json_load_file(shared_path("reference/hmc.json"), 0, NULL));
    const json_t *all = json_object_get(file, "ensembles");
    assert_int_equal(json_array_size(all), COUNT(chains));
    size_t i = 0;
    while (strcmp(string_at(json_array_get(all, i), "id"), id) != 0)
        i++;
    return json_array_get(all, i);
}

static const char *quarks_of(const json_t *e)
{
    if (!json_object_get(e, "flavours"))
        return "";
    const char *own = json_object_get(e, "mass")
                          ? text("\"action\": \"hisq\", \"mass\": %.17g", number_at(e, "mass"))
                          : text("\"action\": \"%s\", \"kappa\": %.17g, \"csw\": %.17g",
                                 number_at(e, "c_sw") != 0 ? "clover" : "wilson", number_at(e, "kappa"),
                                 number_at(e, "c_sw"));
    /* The accept step makes up for a rough force. */
    return text("{%s, \"flavours\": %g, \"force_tol\": 1e-6}", own, number_at(e, "flavours"));
}

/* The published lattice of SU(2) is larger, but its plaquette is that of 8^4 to within our error. */
static const json_t *run_chain(const chain *c, const json_t *e)
{
    const int extent = (int)fmin(number_in(json_object_get(e, "lattice"), 0), 8);
    const char *job =
        text("{\"gauge\": {\"action\": \"%s\", \"beta\": %.17g, \"u0\": %.17g}, \"quarks\": [%s]}",
             string_at(e, "gauge_action"), number_at(e, "beta"),
             json_object_get(e, "u0") ? number_at(e, "u0") : 1, quarks_of(e));
    return json_of(latforge("hmc", job, text("--dims=%d,%d,%d,%d", extent, extent, extent, extent),
                            text("--nc=%g", number_at(e, "colours")), text("--length=%g", c->length),
                            text("--steps=%d", c->steps), text("--thermalise=%d", c->thermalise),
                            text("--trajectories=%d", 2 * c->thermalise + c->measured),
                            json_object_get(e, "condensate") ? "--condensate=2" : "--condensate=0", "--json"),
                   0);
}

/* The error comes from the autocorrelation function, summed up to five times the time tau that it gives. */
static bool agrees(const char *name, const double *x, int count, double wanted, double wanted_error)
{
    double mean = 0, variance = 0, tau = 0.5;
    for (int i = 0; i < count; i++)
        mean += x[i] / count;
    for (int lag = 0; lag < 5 * tau && lag < count / 2; lag++) {
        double covariance = 0;
        for (int i = lag; i < count; i++)
            covariance += (x[i] - mean) * (x[i - lag] - mean) / (count - lag);
        variance = lag ? variance : covariance;
        tau += lag ? covariance / variance : 0;
    }
    const double error = sqrt(2 * fmax(tau, 0.5) * variance / count),
                 pull = (mean - wanted) / hypot(error, wanted_error);
    printf("# %-10s %.6f +- %.6f, tau %.1f; wanted %.6f +- %.6f; %+.2f standard errors\n", name, mean, error,
           tau, wanted, wanted_error, pull);
    /* A chain that hardly moves would agree with anything. */
    return fabs(pull) < 3 && count > 20 * tau;
}

static bool agrees_with_reference(const json_t *e, const char *name, const double *x, int count)
{
    const json_t *wanted = json_object_get(e, name);
    return !wanted || agrees(name, x, count, number_at(wanted, "value"), number_at(wanted, "error"));
}

static void holds(void **state)
{
    const chain *c = *state;
    const json_t *e = ensemble_named(c->id), *result = run_chain(c, e);
    const size_t count = (size_t)c->measured;
    double *plaquettes = scratch(count, sizeof(double)), *factors = scratch(count, sizeof(double)),
           *condensates = scratch(count, sizeof(double));
    for (size_t i = 0; i < count; i++) {
        const json_t *t =
            json_array_get(json_object_get(result, "trajectories"), 2 * (size_t)c->thermalise + i);
        plaquettes[i] = number_at(t, "plaquette");
        factors[i] = exp(-number_at(t, "delta_h"));
        condensates[i] = json_number_value(json_array_get(json_object_get(t, "condensates"), 0));
    }
    printf("# %s: %d trajectories measured, acceptance %.2f, %.1f s\n", c->id, c->measured,
           number_at(json_object_get(result, "acceptance"), "mean"), number_at(result, "seconds"));
    const bool verdicts[] = {agrees_with_reference(e, "plaquette", plaquettes, c->measured),
                             agrees_with_reference(e, "condensate", condensates, c->measured),
                             agrees("exp(-dH)", factors, c->measured, 1, 0)};
    expect_true(verdicts[0] && verdicts[1] && verdicts[2]);
}

int main(void)
{
    const bool is_full = is_full_run();
    const size_t count = SANITIZED ? 0 : is_full ? COUNT(chains) : 1;
    chain quick = chains[0];
    quick.measured /= 5;
    struct CMUnitTest tests[COUNT(chains)];
    for (size_t i = 0; i < count; i++)
        tests[i] = (struct CMUnitTest){chains[i].id, holds, test_setup, test_teardown,
                                       is_full ? (void *)&chains[i] : &quick};
    cmocka_set_test_filter(getenv("TEST_CASES"));
    return _cmocka_run_group_tests("ensembles", tests, count, NULL, NULL) != 0;
}
