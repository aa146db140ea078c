/* Solves of the Wilson family: what they reach, and how they end when they cannot. */
#include "tests/support/support.h"

static lf_wilson *op;
static lf_field *b, *x;
static lf_solve_report report;

static void prepare_with(double roughness, lf_wilson_params params)
{
    lf_lattice *lattice = lattice_of(4, 4, 4, 8);
    params.size = sizeof params;
    expect_ok(lf_wilson_create(fill_gauge(link_field(lattice, .nc = 3), roughness, 1), &params, &op));
    b = fill_random(spinor_field(lattice, .ns = 4), 2);
    x = blank_like(b);
}
#define prepare(roughness, ...) prepare_with(roughness, (lf_wilson_params){.kappa = __VA_ARGS__})

static lf_status solve_with(lf_solve_params params)
{
    params.size = sizeof params;
    report = (lf_solve_report){.size = sizeof report};
    return lf_wilson_solve(op, &params, x, b, &report);
}
#define solve(...) solve_with((lf_solve_params){__VA_ARGS__})

static double residual_of(const lf_field *solution, const lf_field *source)
{
    lf_field *product = blank_like(source);
    expect_ok(lf_wilson_apply(op, false, product, solution));
    return relative_miss(product, source);
}

static void expect_solved(lf_krylov_method method, lf_precision inner)
{
    expect_below(report.residual, 1e-10);
    expect_near(residual_of(x, b), report.residual, 1e-2);
    expect_true(report.method == method && report.inner == inner);
}

DEFINE_TEST(each_method_and_form_reaches_the_residual_that_it_reports)
{
    prepare(0.4, 0.13, .csw = 1.2);
    for (lf_krylov_method method = LF_BICGSTAB; method <= LF_CG; method++)
        for (lf_schur_form form = LF_SYMMETRIC; form <= (SANITIZED ? LF_SYMMETRIC : LF_ASYMMETRIC); form++) {
            expect_ok(solve(.inner = LF_DOUBLE, .method = method, .schur = form));
            expect_solved(method, LF_DOUBLE);
        }
    assert_string_equal(warnings, "");
}

DEFINE_TEST(a_low_inner_precision_costs_few_iterations)
{
    for (int twisted = 0; twisted < (SANITIZED ? 1 : 2); twisted++) {
        prepare(0.4, 0.13, .csw = twisted ? 0 : 1.2, .mu = twisted * 0.05);
        expect_ok(solve(.inner = LF_DOUBLE));
        const int64_t in_double = report.iterations;
        for (lf_precision inner = twisted || SANITIZED ? LF_HALF : LF_SINGLE; inner <= LF_HALF; inner++) {
            expect_ok(solve(.inner = inner));
            expect_solved(twisted ? LF_CG : LF_BICGSTAB, inner);
            expect_below((double)report.iterations, 1.3 * (double)in_double);
            assert_int_equal(report.inner_reconstruct,
                             inner == LF_SINGLE && test_backend() == LF_BACKEND_HOST ? 0 : 12);
        }
    }
}

DEFINE_TEST(each_source_of_a_set_gets_its_solution)
{
    enum { SOURCES = 7 };
    prepare(0.4, 0.13);
    lf_field *sources = spinor_field(lf_field_lattice(b), .ns = 4, .count = SOURCES),
             *all = blank_like(sources);
    lf_field *source[SOURCES];
    for (int i = 0; i < SOURCES; i++) {
        expect_ok(lf_field_member_view(sources, i, &source[i]));
        /* One stays zero, and the others differ in parity, size and difficulty. */
        if (i % 3)
            expect_ok(lf_spinor_point(source[i], (int[]){i % 2, 0, 2, 2}, i % 4, i % 3));
        else if (i)
            expect_ok(lf_blas_scale(i == 3 ? 1e-120 : 1e90, fill_random(source[i], 3)));
    }
    lf_solve_report reports[SOURCES] = {{.size = sizeof *reports}};
    expect_ok(lf_wilson_solve(op, NULL, all, sources, reports));
    for (int i = 0; i < SOURCES; i++) {
        expect_ok(lf_field_member_view(all, i, &x));
        expect_below(i ? residual_of(x, source[i]) : distance_between(x, source[i]), i ? 1.001e-10 : 0);
        expect_true((reports[i].iterations > 10) == (i > 0));
    }
}

DEFINE_TEST(a_guess_and_a_heavy_quark_tolerance_are_heeded)
{
    prepare(0.4, 0.02);
    expect_ok(lf_spinor_point(b, (int[4]){0}, 1, 2));
    expect_ok(solve(.tolerance = 1e-15, .heavy_quark_tolerance = 1e-11, .inner = LF_DOUBLE));
    const cplx *exact = values_of(x), *far = exact + (int64_t)12 * (2 + 4 * (2 + 4 * (2 + 4 * 4)));
    expect_ok(solve(.has_guess = true, .inner = LF_DOUBLE));
    expect_true(report.iterations == 0);
    for (int heeds = 0; heeds < 2; heeds++) {
        expect_ok(solve(.tolerance = 1e-3, .heavy_quark_tolerance = heeds * 1e-8, .inner = LF_DOUBLE));
        const double error =
            plain_distance(12, values_of(x) + (far - exact), far) / plain_distance(12, far, NULL);
        expect_true(heeds ? error < 1e-6 && report.heavy_quark_residual <= 1e-8 : error > 1e-3);
    }
}

/* On a constant field the first half step is exact, and the second then divides zero by zero. */
DEFINE_TEST(bicgstab_survives_breakdown)
{
    prepare(0, 0.0625, .periodic_time = true);
    fill_wave(b, (double[4]){0});
    expect_ok(solve(.inner = LF_DOUBLE, .method = LF_BICGSTAB));
    expect_below(distance_from_multiple(x, 2, b), 1e-12);
    expect_true(report.iterations == 1);
    /* With so large a twist the spectrum hugs the imaginary axis, where omega vanishes. */
    prepare(0.4, 0.13, .mu = 1e4);
    expect_ok(solve(.inner = LF_DOUBLE, .method = LF_BICGSTAB, .schur = LF_ASYMMETRIC));
    expect_solved(LF_BICGSTAB, LF_DOUBLE);
}

DEFINE_TEST(past_the_critical_kappa_bicgstab_gives_way_to_cg_or_fails_clearly)
{
    prepare(0.4, 0.3);
    const lf_precision inner = test_backend() == LF_BACKEND_CUDA ? LF_HALF : LF_DOUBLE;
    expect_ok(solve(.inner = inner));
    expect_solved(LF_CG, report.inner);
    expect_text(warnings, "goes on as CG");
    if (SANITIZED)
        return;
    expect_error(solve(.inner = inner, .method = LF_BICGSTAB), LF_ERR_CONVERGENCE, "BiCGStab stagnated");
    expect_near(residual_of(x, b), report.residual, 1e-6);
}

/* Free periodic quarks at kappa 1/8 have a zero mode, which a random source overlaps. */
DEFINE_TEST(a_singular_operator_is_no_success)
{
    prepare(0, 0.125, .periodic_time = true);
    expect_error(solve(.inner = LF_DOUBLE), LF_ERR_CONVERGENCE, "stagnated");
    expect_near(residual_of(x, b), report.residual, 1e-6);
    expect_true(report.residual > 1e-3 && report.iterations < 10000);
}

DEFINE_TEST(falling_short_and_bad_requests_are_errors)
{
    prepare(0.4, 0.13);
    expect_error(solve(.max_iterations = 3, .inner = LF_DOUBLE), LF_ERR_CONVERGENCE,
                 "iteration limit after 3");
    expect_near(residual_of(x, b), report.residual, 1e-6);
    const lf_field *before = copy_of(x);
    expect_error(solve(.mass = 0.1), LF_ERR_ARGUMENT, "kappa");
    expect_error(solve(.method = LF_MULTIGRID), LF_ERR_ARGUMENT, "needs a set-up");
    expect_error(solve(.method = LF_MULTIGRID + 1), LF_ERR_ARGUMENT, "method");
    expect_error(solve(.tolerance = -1), LF_ERR_ARGUMENT, "tolerance");
    expect_error(lf_wilson_solve(op, NULL, x, x, NULL), LF_ERR_ARGUMENT, "different");
    expect_error(lf_wilson_solve(op, NULL, x, spinor_field(lf_field_lattice(x), .ns = 1), NULL),
                 LF_ERR_ARGUMENT, "spin");
    cplx *values = values_of(b);
    values[77] = NAN;
    set_values(b, values);
    expect_error(solve(.inner = LF_DOUBLE), LF_ERR_NUMERIC, "not finite");
    expect_true(same_bits(x, before));
}

DEFINE_TEST(the_program_takes_only_the_options_of_its_action)
{
    const char *file = gauge_file(0.4);
    expect_exit(latforge("solve", file, "--action=wilson"), 2, "--kappa");
    expect_exit(latforge("solve", file, "--action=twisted-mass", "--kappa=0.1"), 2, "--mu");
    expect_exit(latforge("solve", file, "--action=wilson", "--kappa=0.1", "--csw=1"), 2, "--csw");
    expect_exit(latforge("solve", file, "--action=clover", "--kappa=0.1", "--mass=1"), 2,
                "--mass does not apply");
    expect_exit(latforge("solve", file, "--action=hisq", "--mass=1", "--kappa=0.1"), 2,
                "--kappa does not apply");
    expect_exit(latforge("solve", file, "--action=wilson", "--kappa=0.1", "--wuppertal=0.5"), 2,
                "ALPHA,STEPS");
    const json_t *output =
        json_of(latforge("solve", file, "--action=wilson", "--kappa=0.1", "--max-iterations=2", "--json"), 1);
    expect_true(json_is_false(json_object_get(result_of(output, 0), "converged")));
    expect_text(string_at(output, "error"), "source 0: BiCGStab reached its iteration limit");
}

TEST_MAIN(TEST(each_method_and_form_reaches_the_residual_that_it_reports),
          TEST(a_low_inner_precision_costs_few_iterations), TEST(each_source_of_a_set_gets_its_solution),
          TEST(a_guess_and_a_heavy_quark_tolerance_are_heeded), TEST(bicgstab_survives_breakdown),
          TEST(past_the_critical_kappa_bicgstab_gives_way_to_cg_or_fails_clearly),
          TEST(a_singular_operator_is_no_success), TEST(falling_short_and_bad_requests_are_errors),
          TEST(the_program_takes_only_the_options_of_its_action))
