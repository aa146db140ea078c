/* The cases of reference/hmc.json that have HISQ quarks. */
#include "tests/support/dynamics.h"

static lf_rational function_of(const json_t *given)
{
    const json_t *residues = json_object_get(given, "residues"), *poles = json_object_get(given, "poles");
    lf_rational r = {(int)json_array_size(poles), .constant = given ? number_at(given, "constant") : 0};
    for (size_t i = 0; i < json_array_size(poles); i++) {
        r.residues[i] = number_in(residues, i);
        r.poles[i] = number_in(poles, i);
    }
    return r;
}

static lf_action_term quarks_of_case(const json_t *c, const lf_field *links)
{
    const json_t *given = json_object_get(c, "pseudofermions");
    const int count = (int)json_array_size(given);
    lf_pseudofermion *fields = scratch((size_t)count, sizeof *fields);
    for (int k = 0; k < count; k++) {
        const json_t *field = json_array_get(given, (size_t)k);
        fields[k] = (lf_pseudofermion){number_at(field, "naik_epsilon"), .force = function_of(field),
                                       .action = function_of(json_object_get(field, "half"))};
    }
    const lf_hisq_sea_params params = {sizeof params,        .fields = fields,
                                       .field_count = count, .filter = number_at(c, "force_filter"),
                                       .tolerance = 1e-12,   .force_tolerance = 1e-12};
    lf_action_term term = {.size = sizeof term};
    expect_ok(lf_hisq_sea_term(links, &params, &term));
    for (int k = 0; k < count; k++)
        expect_ok(lf_field_copy(lf_hisq_sea_field(&term, k, NULL), test_pseudofermion(links, k)));
    return term;
}

static void force_holds(void **state)
{
    const lf_field *links = links_of_case(*state);
    const lf_action_term quarks = quarks_of_case(*state, links);
    expect_force_of_case(*state, &quarks, links);
}

/* Gives K + S. */
static double expect_state(const json_t *c, const char *name, const lf_hmc_term terms[2],
                           const lf_field *links, const lf_field *momenta)
{
    const json_t *wanted = json_object_get(json_object_get(c, "values"), name);
    const double tolerance = number_at(c, "rel_tol");
    const double gauge = value_of(terms[0].term, links), quarks = value_of(terms[1].term, links);
    double kinetic;
    expect_ok(lf_momenta_kinetic_energy(momenta, &kinetic));
    expect_near(plaquette_of(links), number_at(wanted, "plaquette"), tolerance);
    expect_near(gauge, number_at(wanted, "gauge_action"), tolerance);
    expect_near(quarks, number_at(wanted, "fermion_action"), tolerance);
    expect_near(kinetic, number_at(wanted, "kinetic"), tolerance);
    return kinetic + gauge + quarks;
}

/* MILC's steps count the quarks' forces, of which a step of Omelyan's takes two. */
static void trajectory_holds(void **state)
{
    const json_t *c = *state;
    expect_text(string_at(c, "integrator"), "3G1F");
    lf_field *links = links_of_case(c), *momenta = test_direction(links);
    const lf_action_term gauge = gauge_term_of_case(c), quarks = quarks_of_case(c, links);
    const int steps = (int)number_at(c, "steps") / 2;
    const lf_hmc_term terms[] = {{&gauge, LF_OMELYAN, 3 * steps}, {&quarks, LF_OMELYAN, steps}};
    const lf_hmc_params params = {sizeof params, terms, 2, .length = 2 * steps * number_at(c, "step")};
    const double start = expect_state(c, "start", terms, links, momenta);
    expect_ok(lf_hmc_integrate(links, momenta, &params));
    const double end = expect_state(c, "end", terms, links, momenta);
    expect_below(fabs(end - start - number_at(json_object_get(c, "values"), "delta_h")),
                 number_at(c, "rel_tol") * start);
}

int main(void)
{
    return run_reference_cases_of("hmc.json", "hisq_force", force_holds, "one-pole") |
           run_reference_cases_of("hmc.json", "trajectory", trajectory_holds, "none of them");
}
