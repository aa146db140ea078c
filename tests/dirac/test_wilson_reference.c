/* One test for each case of reference/wilson.json, with the links as stored. */
#include "tests/support/support.h"

/* `choice` is an option. */
static json_t *run_solve(const json_t *c, const char *choice, int ranks)
{
    char *action = text("--action=%s", string_at(c, "action"));
    if (strchr(action, '_'))
        *strchr(action, '_') = '-';
    const char *words[20] = {built("bin/latforge"),
                             "solve",
                             shared_path(text("gauge/%s", string_at(c, "gauge"))),
                             "--json",
                             "--tol=1e-12",
                             "--no-reunitarise",
                             action,
                             text("--backend=%s", test_backend_name()),
                             choice,
                             text("--kappa=%.17g", number_at(c, "kappa")),
                             text("--time-bc=%s", string_at(c, "time_bc")),
                             text("--source=point:%s", position_of(json_object_get(c, "source_position")))};
    const char **next = words + 12;
    const json_t *smearing = json_object_get(c, "wuppertal"), *sink = json_object_get(c, "sink_position");
    if (number_at(c, "csw") != 0)
        *next++ = text("--csw=%.17g", number_at(c, "csw"));
    if (number_at(c, "mu") != 0)
        *next++ = text("--mu=%.17g", number_at(c, "mu"));
    if (smearing)
        *next++ = text("--wuppertal=%.17g,%g", number_at(smearing, "alpha"), number_at(smearing, "steps"));
    if (sink)
        *next++ = text("--probe=%s", position_of(sink));
    /* The first word that is NULL ends the list. */
    const char *const *w = words;
    json_t *result =
        result_of(json_of(ranks == 1 ? run_words(w)
                                     : mpirun(ranks, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8],
                                              w[9], w[10], w[11], w[12], w[13], w[14], w[15]),
                          0),
                  0);
    expect_below(number_at(result, "residual"), 1e-12);
    json_object_del(result, "seconds");
    json_object_del(result, "setup_seconds");
    return result;
}

static void check_values(const json_t *c, const json_t *result)
{
    const json_t *values = json_object_get(c, "values"), *wanted;
    const json_t *correlator = json_object_get(result, "correlator"),
                 *probe = json_array_get(json_object_get(result, "probes"), 0);
    const double tolerance = number_at(c, "rel_tol_exact_links");
    assert_int_equal(probe ? 2 * json_array_size(probe) : json_array_size(correlator),
                     json_array_size(values));
    double largest = 0;
    size_t i;
    json_array_foreach (values, i, wanted)
        largest = fmax(largest, fabs(json_number_value(wanted)));
    json_array_foreach (values, i, wanted)
        if (probe)
            expect_below(fabs(number_in(json_array_get(probe, i / 2), i % 2) - json_number_value(wanted)),
                         tolerance * largest);
        else
            expect_near(number_in(correlator, i), json_number_value(wanted), tolerance);
}

static const lf_field *spread(const json_t *c, const lf_field *gauge, lf_field *source)
{
    const json_t *smearing = json_object_get(c, "wuppertal");
    if (smearing) {
        expect_ok(lf_spinor_wuppertal(source, gauge, number_at(smearing, "alpha"),
                                      (int)number_at(smearing, "steps")));
        return source;
    }
    const bool periodic = strcmp(string_at(c, "time_bc"), "periodic") == 0;
    for (int power = 0; power < number_at(c, "power"); power++) {
        lf_field *next = blank_like(source);
        expect_ok(lf_spinor_laplace(next, gauge, 4, number_at(c, "kappa"), periodic, source));
        source = next;
    }
    return source;
}

/* Spin is untouched, so a field without it gives a quarter of the sum. */
static void check_profile(const json_t *c, int axis, int ns)
{
    lf_field *gauge;
    expect_ok(
        lf_gauge_read(context, shared_path(text("gauge/%s", string_at(c, "gauge"))), NULL, &gauge, NULL));
    const int *dims = lf_lattice_dims(lf_field_lattice(gauge));
    int at[4];
    for (int mu = 0; mu < 4; mu++)
        at[mu] = (int)number_in(json_object_get(c, "source_position"), (size_t)mu);
    double *profile = scratch((size_t)dims[axis], sizeof *profile);
    for (int component = 0; component < 3 * ns; component++) {
        lf_field *source = spinor_field(lf_field_lattice(gauge), .ns = ns);
        expect_ok(lf_spinor_point(source, at, component / 3, component % 3));
        const cplx *v = values_of(spread(c, gauge, source));
        for (int64_t i = 0; i < size_of(source); i++)
            profile[(plain_coordinate(dims, i / 3 / ns, axis) - at[axis] + dims[axis]) % dims[axis]] +=
                4.0 / ns * creal(conj(v[i]) * v[i]);
    }
    assert_int_equal(dims[axis], json_array_size(json_object_get(c, "values")));
    for (int d = 0; d < dims[axis]; d++)
        expect_near(profile[d], number_in(json_object_get(c, "values"), (size_t)d),
                    number_at(c, "rel_tol_exact_links"));
}

/* Each action, and a divided lattice, has kernels of its own, and 8^4 is slow on a CPU. So a quick run takes
 * the small lattices, and divides one clover case of each size. */
static void check_multigrid(const json_t *c)
{
    const char *gauge = string_at(c, "gauge");
    const bool is_full = is_full_run();
    if (!is_full && (SANITIZED || strstr(gauge, "8888")))
        return;
    const json_t *alone = run_solve(c, "--solver=multigrid", 1);
    assert_string_equal(string_at(alone, "solver"), "multigrid");
    check_values(c, alone);
    if (!is_full && !(strcmp(string_at(c, "action"), "clover") == 0 && number_at(c, "kappa") == 0.125))
        return;
    for (int ranks = 2; ranks <= 4; ranks++)
        if ((ranks == 3) == (strstr(gauge, "6666") != NULL))
            expect(json_equal(alone, run_solve(c, "--solver=multigrid", ranks)), "%d ranks give other bits",
                   ranks);
}

static void holds(void **state)
{
    static const char *const inners[] = {"double", "single", "half"};
    const json_t *c = *state;
    const char *observable = string_at(c, "observable");
    if (!json_object_get(c, "action")) {
        expect_true(!strcmp(observable, "source_profile") || !strcmp(observable, "laplace_power"));
        for (int ns = 1; ns <= 4; ns += 3)
            check_profile(c, strcmp(observable, "source_profile") ? 3 : 0, ns);
        return;
    }
    /* Each inner precision has kernels of its own to compile, for which only a GPU's machine has the time. */
    for (size_t i = 0; i < (test_backend() == LF_BACKEND_CUDA ? COUNT(inners) : 1); i++) {
        const json_t *result = run_solve(c, text("--inner=%s", inners[i]), 1);
        assert_string_equal(string_at(result, "inner"), inners[i]);
        check_values(c, result);
    }
    if (strcmp(observable, "pion") == 0)
        check_multigrid(c);
}

int main(void)
{
    return run_reference_cases("wilson.json", holds, "smeared");
}
