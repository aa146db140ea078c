/* The staggered solver: what it reaches, and what it says when it does not. */
#include "tests/support/support.h"

static lf_staggered *op;
static lf_field *b, *x;
static lf_solve_report report;

static void prepare_on(const lf_field *gauge, lf_staggered_action action)
{
    const int nc = lf_field_describe(gauge)->nc;
    expect_ok(lf_staggered_create(gauge, &(lf_staggered_params){sizeof(lf_staggered_params), action, .u0 = 1},
                                  &op));
    b = fill_random(spinor_field(lf_field_lattice(gauge), .nc = nc), 2);
    x = spinor_field(lf_field_lattice(gauge), .nc = nc, .contents = LF_POISONED);
}

static lf_field *rough_gauge(int nc)
{
    return fill_gauge(link_field(lattice_of(4, 6, 2, 8), .nc = nc), 0.4, 1);
}

static lf_status solve_with(lf_solve_params params)
{
    params.size = sizeof params;
    report = (lf_solve_report){.size = sizeof report};
    return lf_staggered_solve(op, &params, x, b, &report);
}
#define solve(...) solve_with((lf_solve_params){.mass = __VA_ARGS__})

/* |b - M x| / |b|, with the norms taken on the host. */
static double residual(double mass)
{
    lf_field *mx = field_of(lf_field_lattice(x), *lf_field_describe(x));
    expect_ok(lf_staggered_apply(op, mass, mx, x));
    return relative_miss(mx, b);
}

DEFINE_TEST(every_inner_precision_reaches_the_residual_that_it_reports)
{
    for (lf_staggered_action action = LF_HISQ; action <= (SANITIZED ? LF_HISQ : LF_NAIVE); action++) {
        prepare_on(rough_gauge(3), action);
        int64_t in_double = 0;
        for (lf_precision inner = LF_DOUBLE; inner <= LF_HALF; inner++) {
            expect_ok(solve(0.02, .tolerance = 1e-11, .inner = inner));
            expect_below(report.residual, 1e-11);
            expect_near(residual(0.02), report.residual, 1e-2);
            in_double = inner == LF_DOUBLE ? report.iterations : in_double;
            expect_below((double)report.iterations, 1.5 * (double)in_double);
            const bool stays_whole = inner <= LF_SINGLE && test_backend() == LF_BACKEND_HOST;
            expect_true(report.inner == inner && report.reliable_updates > (inner == LF_DOUBLE ? 2
                                                                            : stays_whole      ? 3
                                                                                               : 5));
            assert_int_equal(report.inner_reconstruct, stays_whole ? 0 : action == LF_NAIVE ? 8 : 9);
        }
    }
}

DEFINE_TEST(links_that_cannot_be_compressed_stay_whole_and_it_says_so)
{
    lf_field *gauge = rough_gauge(3);
    cplx *values = values_of(gauge);
    values[100] += 0.1;
    for (int nc = 3; nc >= (SANITIZED ? 3 : 2); nc--) {
        prepare_on(nc == 3 ? set_values(gauge, values) : rough_gauge(nc), LF_ASQTAD);
        expect_ok(solve(0.1, .inner = LF_HALF));
        expect_below(residual(0.1), 1.001e-10);
        assert_int_equal(report.inner_reconstruct, 0);
    }
}

DEFINE_TEST(a_zero_source_gives_zero)
{
    prepare_on(rough_gauge(3), LF_HISQ);
    expect_ok(lf_field_zero(b));
    expect_ok(solve(0.1));
    expect_true(report.iterations == 0 && report.residual == 0 && distance_between(x, b) == 0);
}

DEFINE_TEST(the_scale_of_the_source_does_not_matter)
{
    const double scales[] = {1e-12, 1e-200, 1e150, 0x1p-40};
    prepare_on(rough_gauge(3), LF_HISQ);
    const cplx *source = values_of(b);
    for (lf_precision inner = LF_DOUBLE; inner <= LF_HALF; inner += 2) {
        set_values(b, source);
        expect_ok(solve(0.1, .inner = inner));
        const cplx *unscaled = values_of(x);
        const int64_t iterations = report.iterations;
        for (size_t s = 0; s < (SANITIZED ? 1 : COUNT(scales)); s++) {
            cplx *values = scratch((size_t)size_of(b), sizeof *values);
            for (int64_t i = 0; i < size_of(b); i++)
                values[i] = scales[s] * source[i];
            set_values(b, values);
            expect_ok(solve(0.1, .inner = inner));
            expect_below((double)llabs(report.iterations - iterations), 2);
            expect_below(residual(0.1), 1.001e-10);
            values = values_of(x);
            for (int64_t i = 0; i < size_of(b); i++)
                values[i] /= scales[s];
            expect_below(plain_distance(size_of(x), values, unscaled), scales[s] == 0x1p-40 ? 0 : 1e-8);
        }
    }
}

DEFINE_TEST(falling_short_is_an_error_with_the_true_residual)
{
    prepare_on(rough_gauge(3), LF_HISQ);
    for (lf_precision inner = LF_DOUBLE; inner <= LF_HALF; inner += 2) {
        expect_error(solve(0.1, .max_iterations = 7, .inner = inner), LF_ERR_CONVERGENCE, "iteration limit");
        assert_int_equal(report.iterations, 7);
        expect_near(residual(0.1), report.residual, 1e-10);
        expect_error(solve(0.1, .tolerance = 1e-30, .inner = inner), LF_ERR_CONVERGENCE, "stagnated");
        expect_true(report.residual > 1e-17 && report.iterations < 2000);
        expect_below(residual(0.1), 1e-14);
    }
}

DEFINE_TEST(an_inner_precision_that_stalls_steps_up_and_says_so)
{
    /* Free periodic fields have zero modes, which 16-bit links move by far more than this mass. */
    const lf_field *unit = fill_gauge(link_field(lattice_of(4, 4, 4, 4), .nc = 3), 0, 0);
    prepare_on(unit, LF_HISQ);
    expect_ok(lf_staggered_create(
        unit, &(lf_staggered_params){sizeof(lf_staggered_params), .periodic_time = true}, &op));
    expect_ok(solve(1e-6, .tolerance = 1e-8, .inner = LF_HALF));
    expect_below(residual(1e-6), 1.1e-8);
    expect_true(report.inner < LF_HALF);
    expect_text(warnings, "with half inside, and goes on in single");
}

DEFINE_TEST(a_huge_mass_stays_within_range)
{
    prepare_on(rough_gauge(3), LF_HISQ);
    expect_ok(solve(1e30, .inner = LF_HALF));
    expect_below(residual(1e30), 1.001e-10);
    expect_ok(lf_blas_scale(1e-249, b));
    expect_error(solve(1e70), LF_ERR_NUMERIC, "range of a double");
}

DEFINE_TEST(the_fused_operator_solves_as_the_gathers_do)
{
    for (int i = 0; i < (SANITIZED ? 1 : 3); i++) {
        const lf_precision inner = i == 1 ? LF_DOUBLE : LF_HALF;
        prepare_on(rough_gauge(i == 2 ? 2 : 3), i == 2 ? LF_NAIVE : LF_HISQ);
        expect_ok(solve(0.05, .inner = inner, .normal = LF_GATHER));
        const int64_t iterations = report.iterations;
        expect_ok(solve(0.05, .inner = inner, .normal = LF_FUSED));
        expect_true(report.normal == LF_FUSED && report.inner == inner && !*warnings);
        expect_below(residual(0.05), 1.001e-10);
        expect_below((double)report.iterations, 1.1 * (double)iterations);
    }
}

/* Links of equal elements stretch a vector the most, and here far from unitary ones do. */
DEFINE_TEST(counts_hold_the_largest_products_at_any_scale_of_the_links)
{
    lf_field *gauge = link_field(lattice_of(4, 4, 4, 4), .nc = 2);
    cplx *values = values_of(gauge);
    for (int64_t i = 0; i < size_of(gauge); i++)
        values[i] = 40 + 40 * I;
    prepare_on(set_values(gauge, values), LF_NAIVE);
    values = values_of(b);
    for (int64_t i = 0; i < size_of(b); i++)
        values[i] = (plain_coordinate((int[]){4, 4, 4, 4}, i / 2, 0) / 2 ? -1 : 1) * (1 + I);
    set_values(b, values);
    expect_ok(solve(30, .inner = LF_HALF, .normal = LF_FUSED));
    expect_true(report.inner == LF_HALF);
    expect_below(residual(30), 1.001e-10);
}

DEFINE_TEST(a_guess_is_used_and_a_bad_one_refused)
{
    prepare_on(rough_gauge(3), LF_HISQ);
    expect_ok(lf_blas_scale(1e-20, b) || solve(0.05));
    const int64_t from_zero = report.iterations;
    expect_ok(solve(0.05, .has_guess = true));
    expect_true(report.iterations == 0);
    expect_ok(solve(0.05, .tolerance = 1e-6) || solve(0.05, .has_guess = true));
    expect_true(report.iterations > 0 && report.iterations < 0.6 * (double)from_zero);
    expect_below(residual(0.05), 1.001e-10);
    x = spinor_field(lf_field_lattice(b), .contents = LF_POISONED);
    expect_error(solve(0.05, .has_guess = true), LF_ERR_NUMERIC, "guess is not finite");
}

static double last_slice(double mass, double heavy_quark_tolerance, lf_precision inner)
{
    double slices[96];
    expect_ok(
        solve(mass, .heavy_quark_tolerance = heavy_quark_tolerance, .inner = inner, .residual_only = true));
    expect_below(report.heavy_quark_residual, heavy_quark_tolerance);
    expect_ok(lf_blas_run_slices("s = norm2(x)", LF_BOTH,
                                 (lf_arg[]){lf_arg_field("x", x), lf_arg_result("s", slices), lf_arg_end()}));
    return slices[48];
}

DEFINE_TEST(the_heavy_quark_residual_gets_the_far_slices_right)
{
    prepare_on(fill_gauge(link_field(lattice_of(2, 2, 2, 96), .nc = 3), 0.4, 1), LF_HISQ);
    expect_ok(lf_spinor_point(b, (int[4]){0}, 0, 0));
    const double right = last_slice(0.8, 1e-9, LF_DOUBLE);
    expect_true(right > 0 && right < 1e-30 && fabs(last_slice(0.8, 0, LF_DOUBLE) / right - 1) > 0.1);
    expect_near(last_slice(0.8, 1e-8, LF_HALF), right, 1e-6);
    expect_error(solve(0.8, .heavy_quark_tolerance = 1e-30), LF_ERR_CONVERGENCE, "heavy-quark residual");
    expect_error(solve(0.8, .heavy_quark_tolerance = 1e-8, .normal = LF_FUSED), LF_ERR_ARGUMENT, "gather");
}

/* Solves for sets, and checks each member's residual and report. Returns the sum of the iterations. */
static int64_t solve_sets(lf_field *sources, lf_solve_params params, lf_solve_report *reports)
{
    const int count = lf_field_describe(sources)->count;
    lf_field *solutions =
        spinor_field(lf_field_lattice(sources), .count = count * params.mass_count, .contents = LF_POISONED);
    int64_t iterations = 0;
    params.size = sizeof params;
    reports->size = sizeof *reports;
    expect_ok(lf_staggered_solve(op, &params, solutions, sources, reports));
    for (int i = 0; i < count * params.mass_count; i++) {
        expect_ok(lf_field_member_view(sources, i % count, &b) || lf_field_member_view(solutions, i, &x));
        if (reports[i].iterations)
            expect_near(residual(params.masses[i / count]), reports[i].residual, 1e-2);
        else
            expect_true(distance_between(x, b) == 0);
        expect_below(reports[i].residual, 1e-10);
        iterations += reports[i].iterations;
    }
    return iterations;
}

/* An even point, an odd point, zero, and noise of many sizes. */
static lf_field *mixed_sources(int count)
{
    lf_field *sources = spinor_field(lf_field_lattice(b), .count = count), *one;
    for (int i = 0; i < count; i++) {
        expect_ok(lf_field_member_view(sources, i, &one));
        if (i < 2)
            expect_ok(lf_spinor_point(one, (int[]){i, 0, 0, 0}, 0, i));
        else if (i != 3)
            expect_ok(lf_blas_scale(pow(10, 3 * i - 12), fill_random(one, (uint64_t)i)));
    }
    return sources;
}

DEFINE_TEST(many_sources_each_reach_their_own_residual)
{
    lf_solve_report reports[7];
    prepare_on(rough_gauge(3), LF_HISQ);
    solve_sets(mixed_sources(SANITIZED ? 4 : 7),
               (lf_solve_params){.masses = (double[]){0.02}, .mass_count = 1, .inner = LF_HALF}, reports);
    expect_true(reports[0].iterations < reports[1].iterations && reports[3].iterations == 0 &&
                reports[0].normal == LF_GATHER);
}

DEFINE_TEST(a_total_of_reports_keeps_within_their_sizes)
{
    const size_t size = sizeof(lf_solve_report);
    const lf_solve_report reports[] = {
        {size, .iterations = 3, .residual = 1e-9, .inner = LF_HALF, .converged = true},
        {size, .iterations = 4, .residual = 1e-3, .inner = LF_SINGLE}};
    lf_solve_report total = {.size = size};
    expect_true(!lf_solve_report_total(&total, reports, 1) && total.converged && total.inner == LF_HALF);
    total.size = offsetof(lf_solve_report, converged);
    expect_true(!lf_solve_report_total(&total, reports, 2) && total.converged && total.iterations == 7 &&
                total.residual == 1e-3 && total.inner == LF_SINGLE);
    total.size = size;
    expect_true(!lf_solve_report_total(&total, reports, 2) && !total.converged);
    expect_true(lf_solve_report_total(&total, reports, 0) && lf_solve_report_total(NULL, reports, 1) &&
                lf_solve_report_total(&(lf_solve_report){0}, reports, 1));
}

DEFINE_TEST(many_masses_share_one_run_and_are_each_refined)
{
    double masses[18] = {0.3, 0.02, 0.05, 0.1};
    lf_solve_report reports[18];
    prepare_on(rough_gauge(3), LF_HISQ);
    lf_field *sources = mixed_sources(3);
    solve_sets(sources, (lf_solve_params){.masses = masses, .mass_count = 2, .inner = LF_HALF}, reports);
    if (SANITIZED)
        return;
    /* In double, the heavier masses need no iterations of their own, whatever the source's parity. */
    solve_sets(sources, (lf_solve_params){.masses = masses, .mass_count = 4, .inner = LF_DOUBLE}, reports);
    for (int i = 0; i < 2; i++)
        expect_true(reports[i].reliable_updates == 0 && reports[i].iterations < reports[3 + i].iterations);
    expect_true(reports[2].reliable_updates <= 1);
    for (int i = 0; i < 18; i++)
        masses[i] = 0.1 + 0.05 * (i / 2 * 7 % 9);
    solve_sets(mixed_sources(1), (lf_solve_params){.masses = masses, .mass_count = 18, .inner = LF_DOUBLE},
               reports);
    expect_error(solve(0, .masses = masses, .mass_count = 2), LF_ERR_ARGUMENT,
                 "set of 1, for 1 sources and 2 masses");
    expect_error(solve(0.1, .masses = masses, .mass_count = 1), LF_ERR_ARGUMENT, "either");
}

DEFINE_TEST(an_odd_source_at_a_tiny_mass_is_refined_past_the_rounding_of_x_o)
{
    prepare_on(rough_gauge(3), LF_HISQ);
    expect_ok(lf_spinor_point(b, (int[]){1, 0, 0, 0}, 0, 0));
    expect_ok(solve(1e-7, .tolerance = 1e-12));
    expect_below(residual(1e-7), 1.01e-12);
    expect_ok(solve(1e-7, .tolerance = 1e-12, .has_guess = true));
    expect_true(report.iterations == 0);
    expect_ok(solve(1e-7, .tolerance = 1e-12, .heavy_quark_tolerance = 1e-6));
    expect_true(report.heavy_quark_residual > 0 && residual(1e-7) < 1.01e-12);
}

DEFINE_TEST(the_source_and_the_solution_may_have_any_order)
{
    prepare_on(rough_gauge(3), LF_NAIVE);
    b = fill_random(spinor_field(lf_field_lattice(b), .order = LF_QDP_JIT), 3);
    x = spinor_field(lf_field_lattice(b), .order = LF_SPACE_COLOR_SPIN, .site_order = LF_LEXICOGRAPHIC);
    expect_ok(solve(0.3));
    expect_below(residual(0.3), 1.001e-10);
}

/* On free fields the source of a corner wall is nearly an eigenvector, and CG ends almost at once. */
DEFINE_TEST(an_exact_answer_ends_the_solve_cleanly)
{
    prepare_on(fill_gauge(link_field(lattice_of(2, 2, 2, 2), .nc = 3), 0, 0), LF_NAIVE);
    expect_ok(lf_spinor_corner_wall(b, 1, 0, 2));
    expect_ok(solve(0.5, .tolerance = 1e-14));
    expect_below(residual(0.5), 1e-14);
    expect_below((double)report.iterations, 2);
}

DEFINE_TEST(bad_requests_are_refused)
{
    prepare_on(rough_gauge(3), LF_HISQ);
    expect_error(solve(0), LF_ERR_ARGUMENT, "mass is 0");
    expect_error(solve(NAN), LF_ERR_ARGUMENT, "mass");
    expect_error(solve(0.1, .tolerance = -1), LF_ERR_ARGUMENT, "tolerance");
    expect_error(solve(0.1, .inner = LF_QUARTER), LF_ERR_ARGUMENT, "inner precision");
    cplx *values = values_of(b);
    values[5] = NAN;
    set_values(b, values);
    expect_error(solve(0.1), LF_ERR_NUMERIC, "source is not finite");
    b = x;
    expect_error(solve(0.1), LF_ERR_ARGUMENT, "two different fields");
    b = spinor_field(lf_field_lattice(x), .parity = LF_EVEN);
    expect_error(solve(0.1), LF_ERR_ARGUMENT, "both parities");
    expect_error(lf_spinor_point(x, (int[]){0, 6, 0, 0}, 0, 0), LF_ERR_ARGUMENT, "y is 6");
    expect_error(lf_spinor_point(x, (int[]){0, 0, 0, 0}, 0, 3), LF_ERR_ARGUMENT, "\"colour\" is 3");
    expect_error(lf_staggered_create(x, NULL, &op), LF_ERR_ARGUMENT, "needs links");
    expect_error(lf_staggered_create(rough_gauge(3),
                                     &(lf_staggered_params){sizeof(lf_staggered_params), .u0 = 0.9}, &op),
                 LF_ERR_ARGUMENT, "only the asqtad");
}

/* Rare updates let the rounding of 16-bit links swamp the residual, which nearly doubles the iterations. */
DEFINE_TEST(a_light_quark_keeps_its_krylov_space_in_half_precision)
{
    if (SANITIZED)
        return;
    prepare_on(fill_gauge(link_field(lattice_of(8, 8, 4, 4), .nc = 3), 3, 1), LF_NAIVE);
    expect_ok(solve(0.01, .inner = LF_DOUBLE));
    const int64_t in_double = report.iterations;
    expect_ok(solve(0.01, .inner = LF_HALF));
    expect_true(report.inner == LF_HALF && !*warnings);
    expect_below((double)report.iterations, 1.5 * (double)in_double);
}

TEST_MAIN(TEST(a_light_quark_keeps_its_krylov_space_in_half_precision),
          TEST(every_inner_precision_reaches_the_residual_that_it_reports),
          TEST(links_that_cannot_be_compressed_stay_whole_and_it_says_so), TEST(a_zero_source_gives_zero),
          TEST(the_scale_of_the_source_does_not_matter),
          TEST(falling_short_is_an_error_with_the_true_residual),
          TEST(an_exact_answer_ends_the_solve_cleanly), TEST(bad_requests_are_refused),
          TEST(an_inner_precision_that_stalls_steps_up_and_says_so),
          TEST(an_odd_source_at_a_tiny_mass_is_refined_past_the_rounding_of_x_o),
          TEST(the_source_and_the_solution_may_have_any_order), TEST(a_huge_mass_stays_within_range),
          TEST(the_fused_operator_solves_as_the_gathers_do),
          TEST(counts_hold_the_largest_products_at_any_scale_of_the_links),
          TEST(a_guess_is_used_and_a_bad_one_refused),
          TEST(the_heavy_quark_residual_gets_the_far_slices_right),
          TEST(many_sources_each_reach_their_own_residual), TEST(a_total_of_reports_keeps_within_their_sizes),
          TEST(many_masses_share_one_run_and_are_each_refined))
