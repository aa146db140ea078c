/* Gauge forces against their actions, and the fast form against the one for any loops. */
#include "tests/support/dynamics.h"

static const int dims[4] = {4, 6, 2, 8};

static lf_field *rough_links(int nc)
{
    return fill_gauge(link_field(lattice_of(dims[0], dims[1], dims[2], dims[3]), .nc = nc), 0.5, 1);
}

static const lf_action_term *term_of(lf_gauge_action given)
{
    lf_gauge_action *action = memcpy(scratch(1, sizeof given), &given, sizeof given);
    lf_action_term *term = scratch(1, sizeof *term);
    action->size = sizeof *action;
    term->size = sizeof *term;
    expect_ok(lf_gauge_action_term(context, action, term));
    return term;
}

/* Each class of loops weighs enough that a mistake in it shows. */
static const lf_gauge_action improved = {sizeof improved, .plaquette = 6, .rectangle = -0.7, .twisted = 0.4};

DEFINE_TEST(a_force_is_the_derivative_of_its_action)
{
    for (int nc = 2; nc <= (SANITIZED ? 2 : 4); nc++) {
        const lf_field *links = rough_links(nc);
        const lf_gauge_action with_loops = {.plaquette = 2,
                                            .loops = (const char *[]){"xxyyXXYY", "zTyZtY"},
                                            .weights = (const double[]){1, -3},
                                            .count = 2};
        expect_force_is_derivative(term_of(with_loops), links, 1e-9);
        expect_force_is_derivative(term_of(improved), links, 1e-9);
    }
}

DEFINE_TEST(a_loop_may_be_long_wind_round_the_lattice_or_use_a_link_twice)
{
    const lf_field *links = rough_links(2);
    static const char *const loops[] = {"yyyyxYYYYX", "TTTTTTTT", "xtXTxtXT"};
    for (size_t i = 0; i < COUNT(loops); i++) {
        const lf_action_term *term =
            term_of((lf_gauge_action){.loops = &loops[i], .weights = &(double){3}, .count = 1});
        lf_complex trace;
        expect_ok(lf_links_path_trace(links, loops[i], &trace));
        expect_near(value_of(term, links),
                    3 * (1 - trace.re) * (double)lf_lattice_volume(lf_field_lattice(links)), 1e-13);
        expect_force_is_derivative(term, links, 1e-9);
    }
}

/* The loop that takes the steps of `form`, in which a, b and c stand for these axes. */
static const char *loop_along(const char *form, const int axes[3])
{
    char *loop = text("%s", form);
    for (char *step = loop; *step; step++)
        *step = (char)(*step >= 'a' ? "xyzt"[axes[*step - 'a']] : "XYZT"[axes[*step - 'A']]);
    return loop;
}

/* Over all orders of three axes, a plaquette comes four times, a rectangle twice, and a twisted loop twice if
 * it has a step backwards among its first three, or else six times. */
DEFINE_TEST(the_built_in_loops_are_those_of_their_paths)
{
    const struct {
        const char *form;
        double weight;
    } classes[] = {{"abAB", improved.plaquette / 4},
                   {"aabAAB", improved.rectangle / 2},
                   {"abcABC", improved.twisted / 2},
                   {"aBcAbC", improved.twisted / 6}};
    const char *loops[96];
    double weights[96];
    int count = 0;
    for (int i = 0; i < 64; i++) {
        const int axes[3] = {i % 4, i / 4 % 4, i / 16};
        for (size_t k = 0;
             k < COUNT(classes) && axes[0] != axes[1] && axes[1] != axes[2] && axes[2] != axes[0]; k++) {
            loops[count] = loop_along(classes[k].form, axes);
            weights[count++] = classes[k].weight;
        }
    }
    const lf_field *links = rough_links(2);
    const lf_action_term *fast = term_of(improved),
                         *plain =
                             term_of((lf_gauge_action){.loops = loops, .weights = weights, .count = count});
    expect_near(value_of(fast, links), value_of(plain, links), 1e-13);
    expect_below(distance_between(force_of(fast, links), force_of(plain, links)), 1e-12);
}

DEFINE_TEST(ghosts_change_no_bit_of_a_force)
{
    const lf_field *links = rough_links(2);
    const lf_field *divided =
        set_values(link_field(divided_lattice(dims, 15, LF_POLICY_AUTO), .nc = 2), values_of(links));
    expect_true(same_bits(force_of(term_of(improved), links), force_of(term_of(improved), divided)));
}

DEFINE_TEST(mistakes_are_refused_and_leave_the_momenta)
{
    lf_field *links = rough_links(2), *momenta = momenta_for(links);
    lf_gauge_action action = improved;
    expect_error(lf_gauge_action_init(context, &action, LF_GAUGE_ONE_LOOP, 6, 0, 0), LF_ERR_ARGUMENT, "u0 0");
    expect_error(lf_gauge_action_init(context, &action, (lf_gauge_kind)4, 6, 1, 0), LF_ERR_ARGUMENT,
                 "kind is 4");
    expect_error(lf_gauge_action_force(&action, links, links, 1), LF_ERR_ARGUMENT, "LF_ALGEBRA");
    expect_error(lf_gauge_action_force(&action, momenta, links, NAN), LF_ERR_ARGUMENT, "step is");
    action.count = 1;
    expect_error(lf_gauge_action_force(&action, momenta, links, 1), LF_ERR_ARGUMENT, "`loops` and `weights`");
    action.loops = (const char *[]){"xyX"};
    action.weights = &(double){INFINITY};
    expect_error(lf_gauge_action_force(&action, momenta, links, 1), LF_ERR_ARGUMENT, "not closed");
    action.loops = (const char *[]){"xyXY"};
    expect_error(lf_gauge_action_value(&action, links, &(double){0}), LF_ERR_ARGUMENT, "not all finite");
    expect_error(lf_gauge_action_force(&improved, momenta, fill_random(links, 1), 1), LF_ERR_NUMERIC,
                 "SU(2)");
    expect_true(same_bits(momenta, momenta_for(links)));
}

TEST_MAIN(TEST(a_force_is_the_derivative_of_its_action),
          TEST(a_loop_may_be_long_wind_round_the_lattice_or_use_a_link_twice),
          TEST(the_built_in_loops_are_those_of_their_paths), TEST(ghosts_change_no_bit_of_a_force),
          TEST(mistakes_are_refused_and_leave_the_momenta))
