/* One test for each case of reference/gaugefix.json, through the program. */
#include "tests/support/support.h"

static void check_run(const json_t *c, const char *first, const char *second, const char *third)
{
    const char *path = shared_path(text("gauge/%s", string_at(c, "gauge")));
    expect_true(json_is_true(json_object_get(c, "reunitarise")));
    const json_t *got = json_of(
        latforge("gaugefix", path, "--json", "--gauge", string_at(c, "condition"), first, second, third), 0);
    const double tolerance = number_at(c, "rel_tol");
    expect_near(number_at(got, "functional"), number_at(json_object_get(c, "values"), "functional"),
                tolerance);
    if (json_object_get(c, "theta_goal"))
        expect_below(
            number_at(got, json_object_get(got, "theta_worst_slice") ? "theta_worst_slice" : "theta"),
            number_at(c, "theta_goal"));
    else
        expect_near(number_at(got, "theta"), number_at(json_object_get(c, "oracle_only"), "theta"),
                    tolerance);
}

static void holds(void **state)
{
    static const char *const forms[] = {"--form=reduce-4", "--form=turns-8", "--form=atomic-4",
                                        "--form=reduce-8", "--form=turns-4", "--form=atomic-8"};
    static size_t turn;
    const json_t *c = *state;
    if (strcmp(string_at(c, "kind"), "initial") == 0) {
        check_run(c, "--sweeps=0", "--json", "--json");
        return;
    }
    const char *boost = text("--boost=%.17g", number_at(c, "boost"));
    if (strcmp(string_at(c, "kind"), "sweeps") == 0) {
        const char *sweeps = text("--sweeps=%g", number_at(c, "sweeps"));
        check_run(c, sweeps, boost, "--json");
        /* A CPU takes the forms in turn; a GPU has the time for all. */
        for (size_t i = 0; i < (test_backend() == LF_BACKEND_CUDA ? COUNT(forms) : 1); i++)
            check_run(c, sweeps, boost, forms[turn++ % COUNT(forms)]);
        return;
    }
    assert_string_equal(string_at(c, "kind"), "converged");
    const char *goal = text("--theta=%g", number_at(c, "theta_goal"));
    check_run(c, "--method=overrelax", goal, boost);
    check_run(c, "--method=fourier", goal, "--json");
}

int main(void)
{
    return run_reference_cases("gaugefix.json", holds, "sweeps1-landau");
}
