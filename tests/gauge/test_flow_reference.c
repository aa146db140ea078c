/* One test for each case of observables, smearing and flow in reference/measure.json, through the program. */
#include "tests/support/support.h"

static cplx complex_of(const json_t *value)
{
    return json_is_array(value)    ? number_in(value, 0) + I * number_in(value, 1)
           : json_is_object(value) ? number_at(value, "re") + I * number_at(value, "im")
           : json_is_number(value) ? json_number_value(value)
                                   : NAN;
}

static void expect_agreement(const json_t *c, const char *key, const json_t *got, const json_t *wanted)
{
    const double miss = cabs(complex_of(got) - complex_of(wanted));
    expect(miss <= number_at(c, "abs_tol") + number_at(c, "rel_tol") * cabs(complex_of(wanted)),
           "%s is off by %g", key, miss);
}

static const char *weights_of(const json_t *c)
{
    const json_t *alpha = json_object_get(c, "alpha");
    if (!json_is_array(alpha))
        return alpha ? text("--alpha=%.17g", number_at(c, "alpha"))
                     : text("--rho=%.17g", number_at(c, "rho"));
    const char *list = "--alpha";
    for (size_t i = 0; i < json_array_size(alpha); i++)
        list = text("%s%c%.17g", list, i ? ',' : '=', number_in(alpha, i));
    return list;
}

static outcome run_case(const json_t *c)
{
    const char *path = shared_path(text("gauge/%s", string_at(c, "gauge")));
    const char *dims = text("--dims=%s", position_of(json_object_get(c, "dims")));
    const json_t *at = json_object_get(c, "at_steps");
    if (at)
        return latforge("flow", path, dims, "--json", "--action", string_at(c, "action"),
                        text("--step=%.17g", number_at(c, "step")),
                        text("--steps=%g", number_in(at, json_array_size(at) - 1)));
    if (!json_object_get(c, "method"))
        return latforge("smear", path, dims, "--json", "--steps=0");
    return latforge("smear", path, dims, "--json", "--method", string_at(c, "method"), weights_of(c),
                    text("--steps=%g", number_at(c, "steps")),
                    number_at(c, "d") == 3 ? "--spatial" : "--json");
}

static void holds(void **state)
{
    const json_t *c = *state, *at = json_object_get(c, "at_steps"), *got = json_of(run_case(c), 0);
    expect_true(json_is_true(json_object_get(c, "reunitarise")));
    if (json_object_get(c, "level"))
        expect_near(number_at(got, "level"), number_at(c, "level"), 1e-15);
    const char *key;
    json_t *wanted;
    json_object_foreach (json_object_get(c, "values"), key, wanted) {
        const json_t *own = json_object_get(got, key);
        if (!json_is_array(wanted))
            expect_agreement(c, key, own, wanted);
        for (size_t i = 0; i < json_array_size(wanted); i++)
            expect_agreement(c, key, json_array_get(own, (size_t)number_in(at, i)),
                             json_array_get(wanted, i));
    }
}

int main(void)
{
    return run_reference_cases_of("measure.json", "gauge", holds, "gauge-su2") |
           run_reference_cases_of("measure.json", "smear", holds, "hyp4-su2") |
           run_reference_cases_of("measure.json", "flow", holds, "wilson-su2");
}
