/* One test for each case of domain-wall quarks in reference/measure.json, through the program. */
#include "tests/support/support.h"

static void expect_close(const json_t *c, const char *name, cplx found, cplx stored)
{
    expect(cabs(found - stored) <= number_at(c, "abs_tol") + number_at(c, "rel_tol") * cabs(stored),
           "%s is off by %g", name, cabs(found - stored));
}

static void expect_list(const json_t *c, const json_t *found, const char *name)
{
    const json_t *stored = json_object_get(json_object_get(c, "values"), name);
    assert_int_equal(json_array_size(found), json_array_size(stored));
    for (size_t t = 0; t < json_array_size(stored); t++)
        expect_close(c, name, number_in(found, t), number_in(stored, t));
}

static char *option_of(const json_t *c, const char *name)
{
    return json_object_get(c, name) ? text("--%s=%.17g", name, number_at(c, name)) : "--json";
}

static void holds(void **state)
{
    const json_t *c = *state, *values = json_object_get(c, "values"),
                 *smearing = json_object_get(c, "wuppertal"), *sink = json_object_get(c, "sink_position"),
                 *site = json_object_get(values, "propagator_site");
    expect_true(json_is_true(json_object_get(c, "reunitarise")));
    const json_t *result = result_of(
        json_of(latforge("solve", shared_path(text("gauge/%s", string_at(c, "gauge"))), "--json",
                         "--action=mobius", "--tol=1e-12", option_of(c, "mass"), option_of(c, "ls"),
                         option_of(c, "m5"), option_of(c, "b5"), option_of(c, "c5"),
                         option_of(c, "anisotropy"), "--time-bc", string_at(c, "time_bc"),
                         text("--source=point:%s",
                              position_of(json_object_get(json_object_get(c, "source"), "position"))),
                         sink ? text("--probe=%s", position_of(sink)) : "--json",
                         smearing ? text("--wuppertal=%g,%g", number_at(smearing, "alpha"),
                                         number_at(smearing, "steps"))
                                  : "--json"),
                0),
        0);
    const json_t *pion = json_object_get(result, "correlator"),
                 *midpoint = json_object_get(result, "midpoint"),
                 *probe = json_array_get(json_object_get(result, "probes"), 0);
    expect_true(number_at(result, "mass") == number_at(c, "mass"));
    expect_list(c, pion, "pion");
    expect_list(c, midpoint, "midpoint");
    for (size_t t = 0; t < json_array_size(pion); t++)
        expect_true(number_in(json_object_get(result, "residual_mass"), t) ==
                    number_in(midpoint, t) / number_in(pion, t));
    if (json_object_get(values, "condensate"))
        expect_close(c, "condensate", number_at(result, "condensate"), number_at(values, "condensate"));
    for (size_t i = 0; i < json_array_size(json_object_get(site, "re")); i++)
        expect_close(c, "propagator_site",
                     number_in(json_array_get(probe, i), 0) + I * number_in(json_array_get(probe, i), 1),
                     number_in(json_object_get(site, "re"), i) +
                         I * number_in(json_object_get(site, "im"), i));
}

int main(void)
{
    return run_reference_cases_of("measure.json", "domain_wall", holds, "no case");
}
