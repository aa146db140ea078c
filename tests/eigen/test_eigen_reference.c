/* One test for each case of eigenvalues in reference/measure.json, through the program. */
#include "tests/support/support.h"

static void holds(void **state)
{
    const json_t *c = *state, *wanted = json_object_get(json_object_get(c, "values"), "eigenvalues");
    const bool is_clover = json_object_get(c, "kappa");
    expect_true(json_is_true(json_object_get(c, "reunitarise")));
    const json_t *got =
        json_of(latforge("eigen", shared_path(text("gauge/%s", string_at(c, "gauge"))), "--json", "--action",
                         string_at(c, "action"), text("--count=%g", number_at(c, "count")),
                         is_clover ? text("--kappa=%.17g", number_at(c, "kappa")) : "--json",
                         is_clover ? text("--csw=%.17g", number_at(c, "csw"))
                                   : text("--naik-epsilon=%.17g", number_at(c, "naik_epsilon"))),
                0);
    expect_true(json_array_size(json_object_get(got, "eigenvalues")) == json_array_size(wanted));
    for (size_t i = 0; i < json_array_size(wanted); i++) {
        expect_below(fabs(number_in(json_object_get(got, "eigenvalues"), i) - number_in(wanted, i)),
                     number_at(c, "abs_tol") + number_at(c, "rel_tol") * number_in(wanted, i));
        expect_below(number_in(json_object_get(got, "residuals"), i), LF_DEFAULT_TOLERANCE);
    }
}

int main(void)
{
    return run_reference_cases_of("measure.json", "eigenvalues", holds, "eigen-hisq-unit");
}
