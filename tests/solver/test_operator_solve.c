/* The solvers on an operator of the caller's: here the Wilson one, reached only through the public API. */
#include "tests/support/support.h"

typedef struct {
    lf_wilson *wilson;
    int calls, fails_at;
    lf_precision narrowest;
} counted;

static lf_status multiply(lf_field *out, const lf_field *in, bool dagger, void *data)
{
    counted *c = data;
    const lf_field_params *p = lf_field_describe(in);
    c->narrowest = p->precision > c->narrowest ? p->precision : c->narrowest;
    if (++c->calls == c->fails_at)
        return LF_ERR_STATE;
    return p->parity == LF_BOTH ? lf_wilson_apply(c->wilson, dagger, out, in)
                                : lf_wilson_apply_schur(c->wilson, LF_ASYMMETRIC, dagger, out, in);
}

/* Without data it also forgets to write. */
static lf_status forget_dagger(lf_field *out, const lf_field *in, bool dagger, void *data)
{
    (void)dagger;
    return data ? multiply(out, in, false, data) : LF_OK;
}

static lf_lattice *small_lattice(void)
{
    return lattice_of(4, 2, 2, 6);
}

static counted wilson_operator(void)
{
    counted c = {0};
    expect_ok(lf_wilson_create(fill_gauge(link_field(small_lattice(), .nc = 3), 0.4, 1),
                               &(lf_wilson_params){sizeof(lf_wilson_params), .kappa = 0.11}, &c.wilson));
    return c;
}

DEFINE_TEST(either_method_solves_on_any_sites)
{
    counted c = wilson_operator();
    const lf_operator op = {sizeof op, multiply, .data = &c};
    for (lf_parity parity = LF_EVEN; parity <= LF_BOTH; parity++) {
        const lf_field *b = fill_random(spinor_field(small_lattice(), .ns = 4, .parity = parity), parity);
        lf_field *x = blank_like(b), *product = blank_like(b);
        const lf_solve_params params = {sizeof params, .method = parity == LF_EVEN ? LF_CG : LF_KRYLOV_AUTO};
        lf_solve_report report = {.size = sizeof report};
        expect_ok(lf_operator_solve(&op, &params, x, b, &report) || multiply(product, x, false, &c));
        expect_below(report.residual, 1e-10);
        expect_near(relative_miss(product, b), report.residual, 1e-3);
        expect_true(report.method == (parity == LF_EVEN ? LF_CG : LF_BICGSTAB) && !*warnings);
    }
    expect_true(c.narrowest == LF_DOUBLE);
}

/* M x = b gives S x_o = b_o where b is zero on the even sites. */
DEFINE_TEST(the_odd_form_in_single_precision_has_the_solution_of_the_whole)
{
    counted c = wilson_operator();
    lf_field *b = spinor_field(small_lattice(), .ns = 4, .count = 2), *whole = copy_of(b), *odd_b, *wanted;
    expect_ok(lf_field_parity_view(b, LF_ODD, &odd_b) || lf_field_parity_view(whole, LF_ODD, &wanted));
    lf_field *x = blank_like(fill_random(odd_b, 2));
    const lf_solve_params params = {sizeof params, .inner = LF_SINGLE};
    expect_ok(lf_operator_solve(&(lf_operator){sizeof(lf_operator), multiply, .data = &c}, &params, x, odd_b,
                                NULL));
    expect_ok(
        lf_wilson_solve(c.wilson, &(lf_solve_params){sizeof params, .inner = LF_DOUBLE}, whole, b, NULL));
    expect_below(relative_miss(x, wanted), 1e-9);
    expect_true(c.narrowest == LF_SINGLE);
}

/* Its data is the operator to invert. */
static lf_status invert_by_cg(lf_field *out, const lf_field *in, bool dagger, void *data)
{
    (void)dagger;
    const lf_solve_params params = {sizeof params, .tolerance = 1e-13};
    return lf_operator_solve(data, &params, out, in, NULL);
}

static lf_status multiply_twice(lf_field *out, const lf_field *in, bool dagger, void *data)
{
    (void)dagger;
    lf_field *half_way = blank_like(in);
    lf_status status = multiply(half_way, in, false, data);
    if (!status)
        status = multiply(out, half_way, true, data);
    lf_field_destroy(half_way);
    return status;
}

DEFINE_TEST(an_operator_may_run_a_solver_of_its_own)
{
    counted c = wilson_operator();
    lf_operator normal = {sizeof normal, multiply_twice, &c, true};
    const lf_operator inverse = {sizeof inverse, invert_by_cg, &normal, true};
    const lf_field *b = fill_random(spinor_field(small_lattice(), .ns = 4, .parity = LF_EVEN), 1);
    lf_field *x = blank_like(b), *wanted = blank_like(b);
    lf_solve_report outer = {.size = sizeof outer}, plain = outer;
    expect_ok(lf_operator_solve(&normal, NULL, x, b, &plain));
    expect_ok(lf_operator_solve(&inverse, NULL, x, b, &outer) || multiply_twice(wanted, b, false, &c));
    expect_below(relative_miss(x, wanted), 1e-9);
    /* An operator and its inverse have the same condition number. */
    expect_below((double)outer.iterations, 1.3 * (double)plain.iterations);
}

DEFINE_TEST(failures_and_misuse_are_named)
{
    counted c = wilson_operator();
    const lf_operator op = {sizeof op, multiply, .data = &c};
    lf_field *b = fill_random(spinor_field(small_lattice(), .ns = 4), 1), *x = copy_of(b);
    const size_t live = lf_context_describe(context)->live_bytes;
    for (c.fails_at = 1; c.fails_at <= 3; c.fails_at++, c.calls = 0)
        expect_error(lf_operator_solve(&op, NULL, x, b, NULL), LF_ERR_STATE, "the operator failed");
    expect_true(lf_context_describe(context)->live_bytes == live);
    c.fails_at = 0;
    const lf_solve_params brief = {sizeof brief, .max_iterations = 2}, massive = {sizeof brief, .mass = 1},
                          by_cg = {sizeof brief, .method = LF_CG};
    expect_error(lf_operator_solve(&op, &brief, x, b, NULL), LF_ERR_CONVERGENCE, "iteration limit");
    expect_error(lf_operator_solve(&(lf_operator){sizeof op, multiply, &c, true}, NULL, x, b, NULL),
                 LF_ERR_ARGUMENT, "said to be Hermitian");
    expect_error(lf_operator_solve(&(lf_operator){sizeof op, forget_dagger, .data = &c}, &by_cg, x, b, NULL),
                 LF_ERR_ARGUMENT, "adjoint");
    expect_error(lf_operator_solve(&(lf_operator){sizeof op, .apply = forget_dagger}, NULL, x, b, NULL),
                 LF_ERR_NUMERIC, "gives zero");
    expect_error(lf_operator_solve(NULL, NULL, x, b, NULL), LF_ERR_ARGUMENT, "no function");
    expect_error(lf_operator_solve(&op, NULL, b, b, NULL), LF_ERR_ARGUMENT, "different fields");
    expect_error(lf_operator_solve(&op, &massive, x, b, NULL), LF_ERR_ARGUMENT, "staggered");
    expect_error(lf_operator_solve(&op, NULL, spinor_field(small_lattice(), .ns = 1), b, NULL),
                 LF_ERR_ARGUMENT, "one nc and ns");
}

TEST_MAIN(TEST(either_method_solves_on_any_sites),
          TEST(the_odd_form_in_single_precision_has_the_solution_of_the_whole),
          TEST(an_operator_may_run_a_solver_of_its_own), TEST(failures_and_misuse_are_named))
