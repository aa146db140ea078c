/* One test for each case of reference/staggered.json, which holds values from the MILC code. */
#include "tests/support/support.h"

static lf_field *read_gauge(const json_t *c)
{
    lf_field *gauge;
    expect_ok(
        lf_gauge_read(context, shared_path(text("gauge/%s", string_at(c, "gauge"))), NULL, &gauge, NULL));
    if (json_is_true(json_object_get(c, "reunitarise")))
        expect_ok(lf_links_reunitarise(gauge, NULL));
    return gauge;
}

static lf_staggered *build_operator(const json_t *c)
{
    const char *action = string_at(c, "action");
    const lf_staggered_params params = {.size = sizeof params,
                                        .action = !strcmp(action, "hisq")     ? LF_HISQ
                                                  : !strcmp(action, "asqtad") ? LF_ASQTAD
                                                                              : LF_NAIVE,
                                        .u0 = json_number_value(json_object_get(c, "u0")),
                                        .naik_epsilon =
                                            json_number_value(json_object_get(c, "naik_epsilon"))};
    lf_staggered *op;
    expect_ok(lf_staggered_create(read_gauge(c), &params, &op));
    return op;
}

#define expect_reference(c, key, value)                                                                      \
    expect_near(value, number_at(json_object_get(c, "values"), key), number_at(c, "rel_tol"))

static void check_plaquette(const json_t *c)
{
    const lf_field *gauge = read_gauge(c);
    double spatial, temporal, trace;
    expect_ok(lf_links_plaquette(gauge, NULL, &spatial, &temporal));
    expect_ok(lf_links_means(gauge, &trace, NULL, NULL));
    expect_reference(c, "plaquette", (spatial + temporal) / 2);
    expect_reference(c, "plaquette_spatial", spatial);
    expect_reference(c, "plaquette_temporal", temporal);
    expect_reference(c, "link_trace", trace);
}

static void check_links(const json_t *c)
{
    const lf_staggered *op = build_operator(c);
    double norm, det2;
    expect_ok(lf_links_means(lf_staggered_fat_links(op), NULL, &norm, &det2));
    expect_reference(c, "fat_norm", norm);
    expect_reference(c, "fat_det2", det2);
    expect_ok(lf_links_means(lf_staggered_long_links(op), NULL, &norm, &det2));
    expect_reference(c, "long_norm", norm);
    expect_reference(c, "long_det2", det2);
}

static json_t *run_solve(const json_t *c, const char *inner)
{
    const json_t *source = json_object_get(c, "source"), *at = json_object_get(source, "position"), *site;
    const char *words[40] = {built("bin/latforge"),
                             "solve",
                             shared_path(text("gauge/%s", string_at(c, "gauge"))),
                             "--json",
                             "--tol=1e-12",
                             text("--backend=%s", test_backend_name()),
                             text("--action=%s", string_at(c, "action")),
                             text("--mass=%.17g", number_at(c, "mass")),
                             text("--inner=%s", inner),
                             strcmp(string_at(source, "type"), "point")
                                 ? text("--source=corner-wall:%g", number_in(at, 3))
                                 : text("--source=point:%s", position_of(at))};
    const char **next = words + 10;
    if (json_object_get(c, "u0"))
        *next++ = text("--u0=%.17g", number_at(c, "u0"));
    if (json_object_get(c, "naik_epsilon"))
        *next++ = text("--naik-epsilon=%.17g", number_at(c, "naik_epsilon"));
    if (!json_is_true(json_object_get(c, "reunitarise")))
        *next++ = "--no-reunitarise";
    size_t i;
    json_array_foreach (json_object_get(c, "probe_sites"), i, site)
        *next++ = text("--probe=%s", position_of(site));
    return json_array_get(json_object_get(json_of(run_words(words), 0), "results"), 0);
}

static void check_pion(const json_t *c, const char *inner)
{
    const json_t *result = run_solve(c, inner), *values = json_object_get(c, "values"), *wanted, *z;
    const double tolerance = number_at(c, "rel_tol");
    size_t i, colour;
    expect_below(number_at(result, "residual"), 1e-12);
    assert_int_equal(json_array_size(json_object_get(result, "correlator")),
                     json_array_size(json_object_get(values, "correlator")));
    json_array_foreach (json_object_get(values, "correlator"), i, wanted)
        expect_near(number_in(json_object_get(result, "correlator"), i), json_number_value(wanted),
                    tolerance);
    json_array_foreach (json_object_get(values, "probes"), i, wanted) {
        double miss = 0, size = 0;
        json_array_foreach (wanted, colour, z) {
            const json_t *got = json_array_get(json_array_get(json_object_get(result, "probes"), i), colour);
            miss =
                hypot(miss, hypot(number_in(got, 0) - number_in(z, 0), number_in(got, 1) - number_in(z, 1)));
            size = hypot(size, hypot(number_in(z, 0), number_in(z, 1)));
        }
        expect_below(miss / size, tolerance);
    }
}

static void holds(void **state)
{
    static const char *const inners[] = {"double", "single", "half"};
    static size_t pions;
    const json_t *c = *state;
    const char *kind = string_at(c, "kind");
    if (strcmp(kind, "plaquette") == 0) {
        check_plaquette(c);
    } else if (strcmp(kind, "links") == 0) {
        check_links(c);
    } else {
        assert_string_equal(kind, "pion");
        /* A CPU takes the inner precisions in turn; a GPU has the time for all. */
        check_pion(c, inners[pions++ % 3]);
        for (size_t more = 0; more < 2 && test_backend() == LF_BACKEND_CUDA; more++)
            check_pion(c, inners[(pions + more) % 3]);
    }
}

int main(void)
{
    return run_reference_cases("staggered.json", holds, "l4448.gf");
}
