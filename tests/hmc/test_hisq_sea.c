/* HISQ quarks as a term of the action. */
#include "tests/support/dynamics.h"

static lf_field *rough_links(int nc)
{
    return fill_gauge(link_field(lattice_of(4, 2, 4, 6), .nc = nc), 0.4, 5);
}

static lf_status make_term(const lf_field *links, lf_hisq_sea_params params, lf_action_term *term)
{
    params.size = sizeof params;
    *term = (lf_action_term){.size = sizeof *term};
    return lf_hisq_sea_term(links, &params, term);
}

static lf_action_term term_of(const lf_field *links, lf_hisq_sea_params params)
{
    lf_action_term term;
    expect_ok(make_term(links, params, &term));
    return term;
}

static const lf_rational one_pole = {1, 0, {1}, {0.5}, .top = 0};

/* Nc 3 also has a twist, a periodic time, and a set of fields with more solutions than one launch takes. */
DEFINE_TEST(the_force_is_the_derivative_of_the_action)
{
    for (int nc = 2; nc <= (SANITIZED ? 2 : 4); nc++) {
        const lf_field *links = rough_links(nc);
        const lf_rational three_poles = {3, 0.5, {0.3, -0.2, 2}, {0.4, 1, 4}, .top = 0};
        const lf_pseudofermion fields[] = {
            {0, .force = one_pole}, {-0.3, nc == 3 ? 2 : 1, .force = nc == 3 ? three_poles : one_pole}};
        const lf_action_term term =
            term_of(links, (lf_hisq_sea_params){.fields = fields,
                                                .field_count = 2,
                                                .periodic_time = nc == 3,
                                                .theta = {nc == 3 ? 0.7 : 0, 0, nc == 3},
                                                .tolerance = 1e-13,
                                                .force_tolerance = 1e-13,
                                                .inner = nc == 3 ? 0 : LF_DOUBLE});
        for (int k = 0; k < 2; k++)
            expect_ok(lf_spinor_noise(lf_hisq_sea_field(&term, k, NULL), LF_GAUSSIAN, (uint64_t)k));
        expect_force_is_derivative(&term, links, 1e-8);
        term.destroy(term.data);
    }
}

DEFINE_TEST(given_solutions_give_the_same_force_from_links_with_phases)
{
    const lf_field *links = rough_links(3);
    lf_lattice *lattice = lf_field_lattice(links);
    const lf_pseudofermion field = {-0.2, .force = one_pole};
    const lf_action_term term =
        term_of(links, (lf_hisq_sea_params){.fields = &field, .field_count = 1, .force_tolerance = 1e-13});
    lf_field *phi = lf_hisq_sea_field(&term, 0, NULL), *b = spinor_field(lattice, .nc = 3), *psi = copy_of(b),
             *even;
    expect_ok(lf_spinor_noise(phi, LF_GAUSSIAN, 1));
    expect_ok(lf_field_copy(b, phi));

    /* M^-1 phi is 2m psi on the even sites, and -psi on the odd ones. */
    lf_staggered *op;
    const lf_staggered_params action = {sizeof action, .naik_epsilon = field.naik_epsilon};
    const lf_solve_params solve = {sizeof solve, .mass = sqrt(one_pole.poles[0]) / 2, .tolerance = 1e-13};
    expect_ok(lf_staggered_create(links, &action, &op));
    expect_ok(lf_staggered_solve(op, &solve, psi, b, NULL));
    expect_ok(lf_field_parity_view(psi, LF_EVEN, &even));
    expect_ok(lf_blas_scale(-1 / (2 * solve.mass), even));

    lf_field *phased = link_field(lattice, .phases = LF_MILC_PHASES, .boundary_sign = LF_ONE_HOP_SIGN);
    lf_field *momenta = momenta_for(links);
    lf_hisq_force_params params = {sizeof params, one_pole.residues, .naik_epsilons = &field.naik_epsilon};
    expect_ok(lf_field_copy(phased, links));
    expect_ok(lf_hisq_force(momenta, phased, psi, &params, 1));
    expect_below(relative_miss(momenta, force_of(&term, links)), 1e-11);

    expect_error(lf_hisq_force(momenta, links, phi, &params, 1), LF_ERR_ARGUMENT, "both parities");
    expect_error(lf_hisq_force(momenta, links, psi, &params, NAN), LF_ERR_ARGUMENT, "finite");
    expect_error(lf_hisq_force(momenta, links, psi, NULL, 1), LF_ERR_ARGUMENT, "residues");
}

/* Each entry of `counts` is the fields that are solved for together, and 0 ends them. */
static void expect_fields(lf_hisq_sea_params params, const int *counts)
{
    const lf_action_term term = term_of(rough_links(3), params);
    for (int step = 0; step < 20; step++) {
        const double x = 64 * pow(3, -step);
        /* The determinants of two epsilons must not mix, so each has a weight of its own. */
        double missing = 0;
        const lf_pseudofermion *f;
        int k = 0;
        for (; lf_hisq_sea_field(&term, k, &f); k++) {
            const double root = lf_rational_value(&f->action, x);
            expect_true(f->count == counts[k]);
            expect_near(lf_rational_value(&f->heat_bath, x) * root, 1.0, 2e-10);
            expect_near(lf_rational_value(&f->force, x), root * root, 1.1e-8);
            missing += (1 + f->naik_epsilon) * f->count * 2 * log(root);
        }
        expect_true(counts[k] == 0);
        for (const lf_hisq_quark *q = params.quarks; q < params.quarks + params.quark_count; q++)
            missing += (1 + q->naik_epsilon) * q->flavours / 4.0 * log(x + 4 * q->mass * q->mass);
        expect_below(fabs(missing), 3e-9);
    }
}

DEFINE_TEST(the_fields_make_up_the_quarks_determinants)
{
    const lf_hisq_quark four[] = {{0.6, -0.2, 1}, {0.05, 0, 1}, {0.002, 0, 2}}, eight = {0.01, 0, 8};
    expect_fields((lf_hisq_sea_params){.quarks = four, .quark_count = 3}, (int[]){1, 3, 1, 0});
    expect_fields((lf_hisq_sea_params){.quarks = four, .quark_count = 3, .regulator = -1},
                  (int[]){2, 1, 1, 0});
    expect_fields((lf_hisq_sea_params){.quarks = &eight, .quark_count = 1}, (int[]){1, 2, 3, 3, 2, 0});
}

/* The action after a heat bath is |xi|^2, which is the same on any links and averages 1 a component. */
DEFINE_TEST(the_heat_bath_draws_from_the_action)
{
    const lf_hisq_quark quarks[] = {{0.1, 0, 2}, {0.6, -0.2, 1}};
    lf_field *links = rough_links(3);
    const lf_action_term term = term_of(links, (lf_hisq_sea_params){.quarks = quarks, .quark_count = 2});
    expect_ok(term.heat_bath(term.data, links, 1));
    const double action = value_of(&term, links), components = 4 * 3 * 96;
    expect_below(fabs(action - components), 4 * sqrt(components));
    fill_gauge(links, 0.8, 6);
    expect_true(fabs(value_of(&term, links) - action) > 1);
    expect_ok(term.heat_bath(term.data, links, 1));
    expect_near(value_of(&term, links), action, 1e-9);
    expect_force_is_derivative(&term, links, 1e-5);
    expect_ok(term.heat_bath(term.data, links, 2));
    expect_true(fabs(value_of(&term, links) - action) > 1e-3);
}

DEFINE_TEST(a_spectrum_beyond_the_range_and_a_failed_solve_are_errors)
{
    const lf_hisq_quark quark = {0.2, 0, 1};
    const lf_field *links = rough_links(3);
    double action;
    lf_action_term term = term_of(links, (lf_hisq_sea_params){.quarks = &quark, .quark_count = 1, .top = 12});
    expect_error(term.value(term.data, links, &action), LF_ERR_NUMERIC, "only up to 12");

    term = term_of(links, (lf_hisq_sea_params){.quarks = &quark, .quark_count = 1, .max_iterations = 5});
    expect_ok(lf_spinor_noise(lf_hisq_sea_field(&term, 0, NULL), LF_GAUSSIAN, 1));
    lf_field *momenta = momenta_for(links);
    expect_error(term.heat_bath(term.data, links, 1), LF_ERR_CONVERGENCE, "iteration limit");
    expect_error(term.value(term.data, links, &action), LF_ERR_CONVERGENCE, "iteration limit");
    expect_error(term.force(term.data, momenta, links, 1), LF_ERR_CONVERGENCE, "iteration limit");
    expect_true(same_bits(momenta, momenta_for(links)));
}

DEFINE_TEST(bad_parameters_are_refused)
{
    const lf_hisq_quark good = {0.1, 0, 2}, massless = {0, 0, 2}, none = {0.1, 0, 0};
    const lf_pseudofermion negative = {.force = {1, 0, {1}, {-0.5}, .top = 0}};
    const struct {
        lf_hisq_sea_params params;
        const char *message;
    } cases[] = {
        {{0}, "give either"},
        {{.quarks = &good, .quark_count = 1, .fields = &negative, .field_count = 1}, "give either"},
        {{.quarks = &massless, .quark_count = 1}, "the mass 0"},
        {{.quarks = &none, .quark_count = 1}, "0 flavours"},
        {{.quarks = &good, .quark_count = 1, .top = -1}, "top of the range"},
        {{.quarks = &good, .quark_count = 1, .regulator = NAN}, "regulator"},
        {{.quarks = &good, .quark_count = 1, .force_tolerance = 2}, "between 0 and 1"},
        {{.quarks = &good, .quark_count = 1, .inner = LF_QUARTER}, "inner precision"},
        {{.rationals = "file", .error = 1e-6}, "do not apply"},
        {{.fields = &negative, .field_count = 1}, "positive poles"},
    };
    const lf_field *links = rough_links(3);
    lf_action_term term;
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_error(make_term(links, cases[i].params, &term), LF_ERR_ARGUMENT, cases[i].message);
}

TEST_MAIN(TEST(the_force_is_the_derivative_of_the_action),
          TEST(given_solutions_give_the_same_force_from_links_with_phases),
          TEST(the_fields_make_up_the_quarks_determinants), TEST(the_heat_bath_draws_from_the_action),
          TEST(a_spectrum_beyond_the_range_and_a_failed_solve_are_errors), TEST(bad_parameters_are_refused))
