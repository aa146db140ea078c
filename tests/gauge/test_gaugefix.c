/* Gauge fixing and gauge transformations, through the library. */
#include "tests/support/support.h"

#define PARAMS(...) (&(lf_gaugefix_params){.size = sizeof(lf_gaugefix_params), __VA_ARGS__})

static lf_gaugefix_report report;

static lf_status fix(lf_field *links, const lf_gaugefix_params *params, lf_field *g)
{
    report = (lf_gaugefix_report){.size = sizeof report};
    return lf_links_fix_gauge(links, params, g, &report);
}

static lf_field *smooth_links(int nc)
{
    return fill_gauge(link_field(lattice_of(4, 6, 2, 8), .nc = nc), 0.25, 7);
}

static lf_field *matrices_for(const lf_field *links)
{
    return matrix_field(lf_field_lattice(links), .nc = lf_field_describe(links)->nc);
}

/* In a random gauge. */
static lf_field *hidden(lf_field *links)
{
    expect_ok(lf_links_transform(links, fill_by_place(matrices_for(links), 3), links));
    return links;
}

static void expect_fixed(const lf_field *links, lf_gauge_condition condition, double tolerance)
{
    double functional, theta, worst;
    expect_ok(lf_links_measure_gauge(links, condition, &functional, &theta, &worst));
    expect_true(functional == report.functional && theta == report.theta &&
                worst == report.theta_worst_slice);
    expect_below(worst, tolerance);
}

static void expect_transforms(const lf_field *g, const lf_field *from, const lf_field *to, double tolerance)
{
    lf_field *moved = copy_of(from);
    expect_ok(lf_links_transform(moved, g, from));
    expect_below(distance_between(moved, to), tolerance);
}

DEFINE_TEST(every_group_keeps_its_plaquette_and_gets_its_transformation)
{
    const struct {
        int nc;
        lf_gauge_condition condition;
        lf_gaugefix_method method;
    } runs[] = {{3, LF_LANDAU, LF_OVERRELAX}, {3, LF_COULOMB, LF_FOURIER},  {2, LF_LANDAU, LF_FOURIER},
                {2, LF_LANDAU, LF_OVERRELAX}, {4, LF_LANDAU, LF_OVERRELAX}, {5, LF_LANDAU, LF_FOURIER}};
    for (size_t i = 0; i < (SANITIZED ? 2 : COUNT(runs)); i++) {
        lf_field *before = hidden(smooth_links(runs[i].nc)), *links = copy_of(before),
                 *g = matrices_for(links);
        expect_ok(fix(links, PARAMS(.condition = runs[i].condition, .method = runs[i].method), g));
        expect_fixed(links, runs[i].condition, 1e-14);
        expect_true(report.functional > 0.5 && report.method == runs[i].method && report.sweeps > 5);
        expect_near(plaquette_of(links), plaquette_of(before), 1e-14);
        expect_transforms(g, before, links, 1e-14);
    }
}

DEFINE_TEST(all_forms_and_formats_take_the_same_sweeps)
{
    const lf_field *before = hidden(smooth_links(3));
    lf_field *wanted = copy_of(before), *g = matrices_for(before);
    lf_gaugefix_params p = *PARAMS(.counts_sweeps = true, .max_sweeps = 25, .reconstruct = 18);
    expect_ok(fix(wanted, &p, NULL));
    for (p.form = LF_HIT_DEFERRED; p.form <= (SANITIZED ? LF_HIT_REDUCE_4 : LF_HIT_ATOMIC_8); p.form++) {
        lf_field *links = copy_of(before);
        const bool tracks = p.form <= LF_HIT_REDUCE_4;
        p.reconstruct = p.form == LF_HIT_DEFERRED ? 8 : 12;
        expect_ok(fix(links, &p, tracks ? g : NULL));
        expect_true(report.sweeps == 25 && report.reconstruct == p.reconstruct);
        expect_below(distance_between(links, wanted), 1e-11);
        if (tracks)
            expect_transforms(g, before, links, 1e-13);
    }
    lf_field *other = copy_of(before);
    expect_ok(fix(other,
                  PARAMS(.counts_sweeps = true, .max_sweeps = 25, .reconstruct = 18, .first_parity = LF_EVEN),
                  NULL));
    expect_true(distance_between(other, wanted) > 1e-3);
}

DEFINE_TEST(single_precision_and_compressed_fields_converge)
{
    lf_field *exact = smooth_links(3),
             *links = link_field(lf_field_lattice(exact), .precision = LF_SINGLE, .reconstruct = 12);
    expect_ok(lf_field_copy(links, exact));
    expect_ok(fix(exact, NULL, NULL));
    const double functional = report.functional;
    for (lf_gaugefix_method method = LF_OVERRELAX; method <= (SANITIZED ? LF_OVERRELAX : LF_FOURIER);
         method++) {
        lf_field *fixed = copy_of(links);
        expect_ok(fix(fixed, PARAMS(.method = method, .reconstruct = 8), NULL));
        expect_fixed(fixed, LF_LANDAU, 1e-10);
        expect_near(report.functional, functional, 1e-6);
    }
}

/* Gauss-Seidel takes hundreds of sweeps to halve theta here, and starts close to single precision's floor. */
DEFINE_TEST(single_precision_goes_on_from_its_own_transformation_however_slowly)
{
    lf_field *exact = fill_gauge(link_field(lattice_of(2, 2, 2, 96), .nc = 3), 0.05, 1),
             *g = matrices_for(exact);
    lf_field *links = link_field(lf_field_lattice(exact), .precision = LF_SINGLE, .reconstruct = 12);
    expect_ok(lf_field_copy(links, exact));
    expect_ok(fix(copy_of(links), PARAMS(.boost = 1, .theta = 3e-9, .reconstruct = 8), g));
    expect_ok(fix(links, PARAMS(.boost = 1, .theta = 5e-10, .reconstruct = 8, .has_guess = true), g));
    expect_true(report.sweeps > 200);
    double change;
    expect_ok(lf_links_reunitarise(g, &change));
    expect_below(change, 1e-14);
}

/* All slices but one are in the gauge already, so the mean would pass long before that one does. */
DEFINE_TEST(coulomb_gauge_waits_for_the_worst_time_slice)
{
    lf_field *links = fill_gauge(link_field(lattice_of(4, 4, 4, 32), .nc = 3), 0.3, 1);
    cplx *values = values_of(links);
    for (cplx *u = values + size_of(links) / 32; u < values + size_of(links); u += 9)
        plain_identity(3, u);
    for (lf_gaugefix_method method = LF_OVERRELAX; method <= LF_FOURIER; method++) {
        expect_ok(fix(set_values(links, values),
                      PARAMS(.condition = LF_COULOMB, .method = method, .theta = 1e-9), NULL));
        expect_fixed(links, LF_COULOMB, 1e-9);
        expect_near(report.theta_worst_slice, 32 * report.theta, 1e-12);
    }
}

static double functionals[1000];

static void note_functional(int64_t sweeps, double functional, double theta, void *data)
{
    (void)theta, (void)data;
    functionals[sweeps] = functional;
}

DEFINE_TEST(it_can_stop_on_the_change_of_the_functional)
{
    lf_gaugefix_params p = *PARAMS(.method = LF_OVERRELAX, .functional_change = 1e-7,
                                   .max_sweeps = COUNT(functionals) - 1, .progress = note_functional);
    expect_ok(fix(smooth_links(3), &p, NULL));
    const double *last = functionals + report.sweeps;
    expect_true(fabs(last[0] - last[-1]) < 1e-7 && fabs(last[-1] - last[-2]) >= 1e-7 && report.theta > 1e-12);
    expect_near(last[0], report.functional, 1e-14);
    p.theta = 1e-13;
    expect_ok(fix(smooth_links(3), &p, NULL));
    expect_below(report.theta, 1e-13);
}

DEFINE_TEST(a_gradient_of_zero_gives_no_nan)
{
    const lf_gaugefix_params runs[] = {*PARAMS(.method = LF_FOURIER), *PARAMS(.method = LF_OVERRELAX),
                                       *PARAMS(.form = LF_HIT_REDUCE_4),
                                       *PARAMS(.method = LF_FOURIER, .counts_sweeps = true, .max_sweeps = 5)};
    for (size_t i = 0; i < 2 * COUNT(runs); i++) {
        lf_field *links = link_field(lattice_of(4, 2, 2, 4), .nc = 3);
        if (i % 2)
            expect_ok(lf_links_unit(links));
        const lf_field *before = copy_of(links);
        expect_ok(fix(links, &runs[i / 2], NULL));
        expect_below(distance_between(links, before) + fabs(report.functional - (double)(i % 2)), 1e-15);
        expect_below(report.theta, 1e-30);
    }
}

/* On links 30 times too large, the usual first step overshoots by as much. */
DEFINE_TEST(the_fourier_method_finds_its_step)
{
    lf_field *links = smooth_links(3);
    cplx *values = values_of(links);
    expect_ok(fix(links, NULL, NULL));
    const double functional = report.functional;
    expect_true(report.method == LF_FOURIER);
    for (int large = 0; large < 2; large++) {
        const double size = large ? 30 : 0.01;
        cplx *scaled = scratch((size_t)size_of(links), sizeof *scaled);
        for (int64_t i = 0; i < size_of(links); i++)
            scaled[i] = size * values[i];
        expect_ok(
            fix(set_values(links, scaled), PARAMS(.theta = 1e-14 * size * size, .max_sweeps = 200), NULL));
        expect_near(report.functional, size * functional, 1e-12);
        expect_true(report.reconstruct == 0);
    }
}

DEFINE_TEST(the_fourier_transform_is_the_same_along_divided_axes)
{
    const lf_field *whole = smooth_links(3);
    for (lf_gauge_condition condition = LF_LANDAU; condition <= (SANITIZED ? LF_LANDAU : LF_COULOMB);
         condition++) {
        const lf_gaugefix_params *p =
            PARAMS(.condition = condition, .method = LF_FOURIER, .counts_sweeps = true, .max_sweeps = 4);
        lf_field *wanted = copy_of(whole);
        expect_ok(fix(wanted, p, NULL));
        for (int axes = 5; axes <= 10; axes += 5) {
            lf_field *links =
                set_values(link_field(divided_lattice((int[]){4, 6, 2, 8}, axes, LF_POLICY_AUTO), .nc = 3),
                           values_of(whole));
            expect_ok(fix(links, p, NULL));
            expect_below(distance_between(links, wanted), 1e-6);
        }
    }
}

DEFINE_TEST(a_miss_leaves_the_links_and_a_later_call_goes_on)
{
    const lf_field *before = hidden(smooth_links(3));
    for (lf_hit_form form = LF_HIT_DEFERRED; form <= LF_HIT_REDUCE_4; form++) {
        lf_field *links = copy_of(before), *g = matrices_for(links);
        lf_gaugefix_params p = *PARAMS(.method = LF_OVERRELAX, .form = form, .reconstruct = 12);
        expect_ok(fix(copy_of(before), &p, g));
        const int64_t needed = report.sweeps;
        p.max_sweeps = needed - 10;
        expect_error(fix(links, &p, g), LF_ERR_CONVERGENCE, "reached its limit");
        expect_text(lf_context_error(context), text("%.3e", report.theta));
        expect_true(same_bits(links, before) && report.theta > 1e-14 && report.sweeps == p.max_sweeps);
        p.has_guess = true;
        expect_ok(fix(links, &p, g));
        expect_true(report.sweeps <= 12);
        expect_transforms(g, before, links, 1e-13);
    }
    for (lf_gaugefix_method method = LF_OVERRELAX; method <= LF_FOURIER; method++) {
        expect_error(fix(copy_of(before), PARAMS(.method = method, .theta = 1e-40), NULL), LF_ERR_CONVERGENCE,
                     "stagnated");
        expect_true(report.sweeps < 2000 && report.theta < 1e-26);
    }
}

DEFINE_TEST(the_operator_is_covariant_under_a_transformation)
{
    lf_field *links = smooth_links(3), *g = fill_by_place(matrices_for(links), 5), *out[2];
    lf_lattice *lattice = lf_field_lattice(links);
    lf_field *in = fill_random(spinor_field(lattice, .nc = 3), 1);
    for (int i = 0; i < 2; i++) {
        lf_staggered *op;
        expect_ok(lf_staggered_create(
            links, &(lf_staggered_params){sizeof(lf_staggered_params), .action = LF_NAIVE}, &op));
        out[i] = spinor_field(lattice, .nc = 3);
        expect_ok(lf_staggered_apply(op, 0.1, out[i], in));
        expect_ok(lf_links_transform(links, g, links));
        expect_ok(lf_spinor_transform(in, g, in, false));
    }
    expect_true(distance_between(out[0], out[1]) > 0.1);
    expect_ok(lf_spinor_transform(out[1], g, out[1], true));
    expect_below(distance_between(out[0], out[1]), 1e-13);

    lf_field *set = fill_random(spinor_field(lattice, .count = 2, .parity = LF_ODD), 2),
             *moved = copy_of(set), *member;
    expect_ok(lf_spinor_transform(moved, g, set, false));
    expect_ok(lf_field_member_view(moved, 1, &member));
    expect_ok(lf_spinor_transform(member, g, member, true));
    const int64_t half = size_of(member);
    expect_below(plain_distance(half, values_of(member), values_of(set) + half), 1e-14);
    expect_true(plain_distance(half, values_of(moved), values_of(set)) > 0.1);
}

DEFINE_TEST(bad_arguments_are_refused)
{
    lf_field *links = smooth_links(3), *g = matrices_for(links);
    lf_lattice *lattice = lf_field_lattice(links);
    const double boosts[] = {0.99, 2, -1, NAN};
    for (size_t i = 0; i < COUNT(boosts); i++)
        expect_error(fix(links, PARAMS(.boost = boosts[i]), NULL), LF_ERR_ARGUMENT, "at least 1 and below 2");
    expect_error(fix(links, PARAMS(.theta = -1), NULL), LF_ERR_ARGUMENT, "must be positive");
    expect_error(fix(links, PARAMS(.max_sweeps = -1), NULL), LF_ERR_ARGUMENT, "negative");
    expect_error(fix(links, PARAMS(.condition = 2), NULL), LF_ERR_ARGUMENT, "Landau or Coulomb");
    expect_error(fix(links, PARAMS(.reconstruct = 13), NULL), LF_ERR_ARGUMENT, "18, 12 or 8");
    expect_error(fix(links, PARAMS(.has_guess = true), NULL), LF_ERR_ARGUMENT, "needs a transformation");
    expect_error(fix(links, PARAMS(.has_guess = true), g), LF_ERR_NUMERIC, "not in SU(3)");
    expect_error(fix(links, NULL, links), LF_ERR_ARGUMENT, "must be matrices");
    expect_error(fix(g, NULL, NULL), LF_ERR_ARGUMENT, "needs links");
    expect_error(fix(link_field(lattice, .nc = 1), NULL, NULL), LF_ERR_ARGUMENT, "nc 2 or more");
    expect_error(fix(link_field(lattice, .precision = LF_HALF), NULL, NULL), LF_ERR_ARGUMENT,
                 "double or single");
    expect_error(fix(link_field(lattice, .contents = LF_POISONED), NULL, NULL), LF_ERR_NUMERIC,
                 "not all finite");
    expect_error(fix(link_field(lattice, .nc = 3), PARAMS(.reconstruct = 12), NULL), LF_ERR_NUMERIC,
                 "only links in SU(3)");
    expect_error(lf_links_transform(link_field(lattice, .reconstruct = 12), g, links), LF_ERR_ARGUMENT,
                 "transform first");
    lf_field *fixed_point = link_field(lattice, .precision = LF_HALF, .scale = 2);
    expect_error(lf_links_unit(fixed_point), LF_ERR_SPEC, "precision");
    expect_true(lf_field_describe(fixed_point)->scale == 2);
    const lf_arg args[] = {lf_arg_field("u", links), lf_arg_real("boost", 1), lf_arg_end()};
    expect_error(lf_kernel_run("gauge_hit", NULL, LF_BOTH, args), LF_ERR_ARGUMENT, "one parity at a time");
}

TEST_MAIN(TEST(every_group_keeps_its_plaquette_and_gets_its_transformation),
          TEST(all_forms_and_formats_take_the_same_sweeps),
          TEST(single_precision_and_compressed_fields_converge),
          TEST(single_precision_goes_on_from_its_own_transformation_however_slowly),
          TEST(coulomb_gauge_waits_for_the_worst_time_slice),
          TEST(it_can_stop_on_the_change_of_the_functional), TEST(a_gradient_of_zero_gives_no_nan),
          TEST(the_fourier_method_finds_its_step), TEST(the_fourier_transform_is_the_same_along_divided_axes),
          TEST(a_miss_leaves_the_links_and_a_later_call_goes_on),
          TEST(the_operator_is_covariant_under_a_transformation), TEST(bad_arguments_are_refused))
