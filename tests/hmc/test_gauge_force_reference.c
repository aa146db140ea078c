/* One test for each gauge force of reference/hmc.json. */
#include "tests/support/dynamics.h"

static void holds(void **state)
{
    const json_t *c = *state, *wanted = json_object_get(json_object_get(c, "values"), "coefficients");
    const lf_action_term term = gauge_term_of_case(c);
    const lf_gauge_action *action = term.data;
    const double weights[] = {action->plaquette, action->rectangle, action->twisted};
    for (size_t i = 0; i < COUNT(weights); i++)
        expect_below(fabs(weights[i] / number_at(c, "beta") - json_number_value(json_array_get(wanted, i))),
                     1e-15);
    expect_force_of_case(c, &term, links_of_case(c));
}

int main(void)
{
    return run_reference_cases_of("hmc.json", "gauge_force", holds, "one_loop-l4448");
}
