/* Operators and solvers as objects, on the public API. */
#include "tests/support/support.h"

#define params_of(...) (&(lf_solve_params){sizeof(lf_solve_params), __VA_ARGS__})

static lf_solve_report report;

static lf_lattice *small_lattice(void)
{
    return lattice_of(4, 4, 4, 6);
}

static lf_field *gauge_field(void)
{
    return fill_gauge(link_field(small_lattice(), .nc = 3), 0.4, 1);
}

static lf_linop *wilson_on(lf_parity parity, lf_schur_form form)
{
    lf_wilson *op;
    lf_linop *A;
    expect_ok(lf_wilson_create(gauge_field(),
                               &(lf_wilson_params){sizeof(lf_wilson_params), .kappa = 0.12, .csw = 1}, &op));
    expect_ok(lf_wilson_linop(op, parity, form, &A));
    return A;
}

static lf_linop *staggered_on(lf_parity parity)
{
    lf_quark *quark;
    lf_linop *A;
    expect_ok(lf_quark_create(
        gauge_field(), &(lf_quark_params){sizeof(lf_quark_params), .action = LF_FERMION_NAIVE}, &quark));
    expect_ok(lf_quark_linop(quark, parity, LF_SYMMETRIC, &A));
    return A;
}

static lf_solver *solver_of(const lf_linop *A, lf_krylov_method method, const lf_linop *K,
                            const lf_solve_params *params)
{
    lf_solver *solver;
    expect_ok(lf_solver_create(A, method, K, params, &solver));
    return solver;
}

static lf_field *solved(lf_solver *solver, const lf_field *b)
{
    lf_field *x = blank_like(b);
    report = (lf_solve_report){.size = sizeof report};
    expect_ok(lf_solver_apply(solver, x, b, &report));
    return x;
}

static double residual_of(const lf_linop *A, double shift, const lf_field *x, const lf_field *b)
{
    lf_field *product = blank_like(b);
    expect_ok(lf_linop_apply(A, false, product, x) || lf_blas_axpy(shift, x, product));
    return relative_miss(product, b);
}

DEFINE_TEST(gcr_preconditioned_by_mr_in_half_precision_solves_a_clover_system)
{
    lf_lattice *lattice = lattice_of(4, 4, 4, 6);
    const lf_field *gauge = fill_gauge(link_field(lattice, .nc = 3), 0.4, 1);
    const lf_field *b = fill_random(spinor_field(lattice, .ns = 4), 2);
    lf_field *x = blank_like(b), *product = blank_like(b);

    lf_wilson *clover;
    lf_linop *M, *schur;
    expect_ok(lf_wilson_create(gauge, &(lf_wilson_params){sizeof(lf_wilson_params), .kappa = 0.12, .csw = 1},
                               &clover));
    expect_ok(lf_wilson_linop(clover, LF_BOTH, LF_SYMMETRIC, &M));
    expect_ok(lf_wilson_linop(clover, LF_EVEN, LF_SYMMETRIC, &schur));

    const lf_solve_params four_steps = {sizeof four_steps, .inner = LF_HALF, .steps = 4};
    lf_solver *smoother, *outer, *plain;
    expect_ok(lf_solver_create(schur, LF_MR, NULL, &four_steps, &smoother));
    expect_ok(lf_solver_create(M, LF_GCR, lf_solver_as_linop(smoother), NULL, &outer));
    expect_ok(lf_solver_create(M, LF_GCR, NULL, NULL, &plain));

    lf_solve_report without = {.size = sizeof without}, with = without;
    expect_ok(lf_solver_apply(plain, x, b, &without));
    expect_ok(lf_solver_apply(outer, x, b, &with));
    expect_ok(lf_wilson_apply(clover, false, product, x));
    expect_below(relative_miss(product, b), 1e-10);
    expect_true(with.method == LF_GCR && 3 * with.iterations < without.iterations && !*warnings);
}

DEFINE_TEST(every_method_solves_either_parity_alone)
{
    for (lf_parity parity = LF_EVEN; parity <= LF_ODD; parity++) {
        const lf_linop *A = wilson_on(parity, parity == LF_EVEN ? LF_SYMMETRIC : LF_ASYMMETRIC);
        const lf_field *b = fill_random(spinor_field(small_lattice(), .ns = 4, .parity = parity), 3);
        for (lf_krylov_method method = LF_BICGSTAB; method <= LF_MR; method++) {
            const double shift = parity == LF_ODD ? 0.25 : 0;
            const lf_field *x = solved(
                solver_of(A, method, NULL,
                          params_of(.inner = LF_DOUBLE, .shifts = &shift, .shift_count = 1, .restart = 5)),
                b);
            expect_below(report.residual, 1e-10);
            expect_near(residual_of(A, shift, x, b), report.residual, 1e-2);
            expect_true(report.method == method && !*warnings);
        }
    }
}

/* The preconditioner's parity is the one that the solver iterates on, and it may itself solve to a tolerance.
 */
DEFINE_TEST(a_preconditioner_may_be_on_the_odd_sites_or_on_all)
{
    const lf_linop *M = wilson_on(LF_BOTH, LF_SYMMETRIC);
    const lf_field *b = fill_random(spinor_field(small_lattice(), .ns = 4), 4);
    for (lf_parity parity = LF_ODD; parity <= LF_BOTH; parity++) {
        lf_solver *rough = solver_of(wilson_on(parity, LF_SYMMETRIC), LF_BICGSTAB, NULL,
                                     params_of(.tolerance = 1e-3, .inner = LF_DOUBLE, .residual_only = true));
        const lf_field *x =
            solved(solver_of(M, LF_KRYLOV_AUTO, lf_solver_as_linop(rough), params_of(.inner = LF_DOUBLE)), b);
        expect_below(residual_of(M, 0, x, b), 1e-10);
        expect_true(report.method == LF_GCR && report.iterations <= 5);
    }
}

DEFINE_TEST(an_inner_solve_that_stops_short_still_preconditions)
{
    const lf_linop *M = wilson_on(LF_BOTH, LF_SYMMETRIC);
    const lf_field *b = fill_random(spinor_field(small_lattice(), .ns = 4), 4);
    lf_solver *capped = solver_of(wilson_on(LF_EVEN, LF_SYMMETRIC), LF_GCR, NULL,
                                  params_of(.max_iterations = 3, .inner = LF_DOUBLE));
    const lf_field *x =
        solved(solver_of(M, LF_GCR, lf_solver_as_linop(capped), params_of(.inner = LF_DOUBLE)), b);
    expect_below(residual_of(M, 0, x, b), 1e-10);
}

DEFINE_TEST(a_smoother_takes_a_source_of_any_size_but_none_that_is_not_finite)
{
    lf_solver *smoother =
        solver_of(wilson_on(LF_EVEN, LF_SYMMETRIC), LF_MR, NULL, params_of(.steps = 4, .inner = LF_HALF));
    lf_field *b = fill_random(spinor_field(small_lattice(), .ns = 4, .parity = LF_EVEN), 8);
    const lf_field *plain = solved(smoother, b);
    expect_ok(lf_blas_scale(0x1p-600, b));
    lf_field *x = solved(smoother, b);
    expect_ok(lf_blas_scale(0x1p600, x));
    expect_true(report.iterations == 4 && same_bits(x, plain));
    expect_ok(lf_blas_scale(NAN, b));
    expect_error(lf_solver_apply(smoother, x, b, NULL), LF_ERR_NUMERIC, "not finite");
}

DEFINE_TEST(a_tolerance_that_zero_meets_gives_zero)
{
    lf_field *b = fill_random(spinor_field(small_lattice(), .parity = LF_EVEN), 9);
    expect_ok(lf_blas_scale(8, b));
    const lf_field *x = solved(solver_of(staggered_on(LF_EVEN), LF_CG, NULL, params_of(.tolerance = 2)), b);
    expect_true(report.iterations == 0 && inner_product(x, x) == 0);
}

static lf_status apply_linop(lf_field *out, const lf_field *in, bool dagger, void *A)
{
    return lf_linop_apply(A, dagger, out, in);
}

DEFINE_TEST(shifts_come_in_any_order_each_with_its_tolerance_for_any_positive_operator)
{
    const double shifts[] = {0.5, 0.04, 2, 0.1}, tolerances[] = {1e-4, 1e-11, 1e-8, 1e-6};
    const lf_field *b = fill_random(spinor_field(small_lattice(), .parity = LF_ODD), 5);
    lf_linop *operators[2] = {staggered_on(LF_ODD)};
    expect_ok(lf_linop_create(&(lf_operator){sizeof(lf_operator), apply_linop, operators[0], true}, b,
                              &operators[1]));
    for (int i = 0; i < 2; i++) {
        lf_field *x = spinor_field(small_lattice(), .parity = LF_ODD, .count = 4);
        lf_solve_report reports[4] = {{.size = sizeof *reports}};
        const lf_solve_params *params =
            params_of(.shifts = shifts, .shift_count = 4, .tolerances = tolerances, .inner = LF_DOUBLE);
        expect_ok(lf_solver_apply(solver_of(operators[i], LF_CG, NULL, params), x, b, reports));
        for (int j = 0; j < 4; j++) {
            lf_field *member;
            expect_ok(lf_field_member_view(x, j, &member));
            const double residual = residual_of(operators[0], shifts[j], member, b);
            expect_true(residual <= 1.01 * tolerances[j] && residual > tolerances[j] / 1000);
            expect_true(j == 1 || reports[j].iterations < reports[1].iterations);
        }
    }
}

DEFINE_TEST(a_solver_gives_the_same_bits_each_time_and_those_of_the_actions_own_solve)
{
    lf_staggered *op;
    lf_linop *D;
    expect_ok(lf_staggered_create(
        gauge_field(), &(lf_staggered_params){sizeof(lf_staggered_params), .action = LF_NAIVE}, &op));
    expect_ok(lf_staggered_linop(op, LF_BOTH, &D));
    lf_solver *solver =
        solver_of(D, LF_KRYLOV_AUTO, NULL, params_of(.shifts = &(double){0.2}, .shift_count = 1));
    const lf_field *b = fill_random(spinor_field(small_lattice(), .nc = 3), 6), *first = solved(solver, b);
    solved(solver, fill_random(blank_like(b), 7));
    expect_true(same_bits(first, solved(solver, b)));
    lf_field *x = blank_like(b);
    expect_ok(lf_staggered_solve(op, params_of(.mass = 0.1), x, b, NULL));
    expect_true(same_bits(first, x));
}

DEFINE_TEST(what_cannot_go_together_is_refused)
{
    const lf_linop *even = staggered_on(LF_EVEN), *odd = staggered_on(LF_ODD), *D = staggered_on(LF_BOTH);
    const double shifts[] = {1, NAN};
    lf_solver *solver;
    expect_error(lf_solver_create(even, LF_CG, even, NULL, &solver), LF_ERR_ARGUMENT, "only GCR");
    expect_error(lf_solver_create(even, LF_GCR, odd, NULL, &solver), LF_ERR_ARGUMENT,
                 "the preconditioner must");
    expect_error(lf_solver_create(D, LF_CG, NULL, NULL, &solver), LF_ERR_ARGUMENT, "positive shifts");
    expect_error(lf_solver_create(even, LF_CG, NULL, params_of(.mass = 1), &solver), LF_ERR_ARGUMENT,
                 "takes shifts");
    expect_error(lf_solver_create(even, LF_CG, NULL, params_of(.shifts = shifts, .shift_count = 2), &solver),
                 LF_ERR_ARGUMENT, "shift 1");
    expect_error(lf_solver_create(even, LF_GCR, NULL, params_of(.restart = 33), &solver), LF_ERR_ARGUMENT,
                 "restart is 33");
    expect_error(lf_solver_create(even, LF_MR, NULL, params_of(.steps = 2, .has_guess = true), &solver),
                 LF_ERR_ARGUMENT, "steps is 2");
    expect_true(!solver);
    solver = solver_of(even, LF_CG, NULL, params_of(.shifts = shifts, .shift_count = 1, .has_guess = true));
    lf_field *b = spinor_field(small_lattice(), .parity = LF_ODD);
    expect_error(lf_solver_apply(solver, blank_like(b), b, NULL), LF_ERR_ARGUMENT, "on even");
    expect_true(!lf_solver_as_linop(solver));
}

TEST_MAIN(TEST(gcr_preconditioned_by_mr_in_half_precision_solves_a_clover_system),
          TEST(every_method_solves_either_parity_alone),
          TEST(a_preconditioner_may_be_on_the_odd_sites_or_on_all),
          TEST(shifts_come_in_any_order_each_with_its_tolerance_for_any_positive_operator),
          TEST(a_solver_gives_the_same_bits_each_time_and_those_of_the_actions_own_solve),
          TEST(an_inner_solve_that_stops_short_still_preconditions),
          TEST(a_smoother_takes_a_source_of_any_size_but_none_that_is_not_finite),
          TEST(a_tolerance_that_zero_meets_gives_zero), TEST(what_cannot_go_together_is_refused))
