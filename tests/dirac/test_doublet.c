/* The non-degenerate twisted doublet. */
#include "tests/support/support.h"

static const lf_wilson_params twisted = {sizeof twisted, .kappa = 0.125, .mu = 0.3, .epsilon = 0.2};

/* M x from the operators of single flavours, which have opposite twists. */
static lf_field *product_by_flavour(const lf_field *links, lf_wilson_params params, const lf_field *x)
{
    const double split = 2 * params.kappa * params.epsilon;
    lf_field *product = blank_like(x);
    params.epsilon = 0;
    for (int flavour = 0; flavour < 2; flavour++, params.mu = -params.mu) {
        lf_wilson *op;
        expect_ok(lf_wilson_create(links, &params, &op));
        for (int i = flavour; i < lf_field_describe(x)->count; i += 2)
            expect_ok(lf_wilson_apply(op, false, member_of(product, i), member_of(x, i)) ||
                      lf_blas_axpy(-split, member_of(x, i ^ 1), member_of(product, i)));
    }
    return product;
}

DEFINE_TEST(its_solution_solves_the_equations_of_both_flavours)
{
    const lf_field *links = fill_gauge(link_field(lattice_of(4, 2, 2, 6), .nc = 2), 0.4, 1);
    const lf_field *b =
        fill_random(spinor_field(lf_field_lattice(links), .nc = 2, .ns = 4, .span = 2, .count = 4), 2);
    for (int i = 0; i < (SANITIZED ? 1 : 4); i++) {
        lf_wilson_params params = twisted;
        params.csw = i % 2;
        const lf_solve_params solve = {sizeof solve, .inner = LF_DOUBLE,
                                       .schur = i / 2 ? LF_ASYMMETRIC : LF_SYMMETRIC};
        lf_solve_report reports[2] = {{.size = sizeof *reports}};
        lf_field *x = blank_like(b), *product = blank_like(b);
        lf_wilson *op;
        expect_ok(lf_wilson_create(links, &params, &op) || lf_wilson_solve(op, &solve, x, b, reports) ||
                  lf_wilson_apply(op, false, product, x));
        expect_below(relative_miss(product_by_flavour(links, params, x), b), 1e-10);
        expect_below(relative_miss(product, b), 1e-10);
        expect_below((double)reports[1].iterations, 150);
        expect_error(lf_wilson_solve(op, NULL, member_of(x, 0), member_of(b, 0), NULL), LF_ERR_ARGUMENT,
                     "a span of 2");
        expect_error(lf_wilson_apply(op, false, member_of(x, 0), member_of(b, 0)), LF_ERR_ARGUMENT,
                     "a span of 2");
    }
}

/* The symmetric form's residual is not that of M, so deflation has to prepare it. */
DEFINE_TEST(the_modes_of_its_normal_operator_deflate_it)
{
    const lf_field *links = fill_gauge(link_field(lattice_of(4, 2, 2, 6), .nc = 2), 0.4, 1);
    const lf_field *b = fill_random(spinor_field(lf_field_lattice(links), .nc = 2, .ns = 4, .span = 2), 2);
    const lf_wilson_params light = {sizeof light, .kappa = 0.16, .mu = 0.1, .epsilon = 0.05};
    const lf_eigen_params wanted = {sizeof wanted, .count = 32, .tolerance = 1e-6, .precision = LF_DOUBLE};
    lf_solve_params solve = {sizeof solve, .inner = LF_DOUBLE};
    lf_solve_report slow = {.size = sizeof slow}, fast = slow;
    lf_field *x = blank_like(b);
    lf_wilson *op;
    lf_linop *S, *normal;
    lf_eigenvectors *modes;
    expect_ok(lf_wilson_create(links, &light, &op) || lf_wilson_solve(op, &solve, x, b, &slow));
    expect_ok(lf_wilson_linop(op, LF_ODD, LF_SYMMETRIC, &S) || lf_linop_normal(S, &normal) ||
              lf_eigenvectors_find(normal, &wanted, &modes));
    solve.eigenvectors = modes;
    expect_ok(lf_wilson_solve(op, &solve, x, b, &fast));
    expect_below(relative_miss(product_by_flavour(links, light, x), b), 1e-10);
    expect_below((double)fast.iterations, 0.8 * (double)slow.iterations);
}

static double pion_of(const json_t *output, size_t index)
{
    return number_in(json_object_get(result_of(output, index), "correlator"), 1);
}

#define solve_twisted(file, ...)                                                                             \
    latforge("solve", file, "--action=twisted-mass", "--kappa=0.1", "--inner=double", "--json", __VA_ARGS__)

/* Without a twist, the sum and the difference of the flavours are Wilson quarks with B = 1 -+ 2 kappa
 * epsilon. */
DEFINE_TEST(the_program_gives_four_propagators)
{
    if (SANITIZED)
        skip();
    const char *file = temporary("links");
    expect_ok(lf_gauge_write(fill_gauge(link_field(lattice_of(4, 2, 2, 6), .nc = 2), 0.4, 1), file, NULL));
    const json_t *doublet = json_of(solve_twisted(file, "--mu=0", "--epsilon=0.5"), 0);
    double found = 0, wanted = 0;
    for (size_t i = 0; i < 4; i++)
        found += pion_of(doublet, i);
    for (int sign = -1; sign <= 1; sign += 2) {
        const double B = 1 + 0.1 * sign;
        wanted += pion_of(json_of(latforge("solve", file, "--action=wilson", text("--kappa=%.17g", 0.1 / B),
                                           "--inner=double", "--solver=cg", "--json"),
                                  0),
                          0) /
                  (B * B);
    }
    expect_near(found, wanted, 1e-8);
    assert_string_equal(string_at(result_of(doublet, 1), "flavours"), "up to down");
    expect_near(pion_of(doublet, 1), pion_of(doublet, 2), 1e-8);
    expect_below(pion_of(doublet, 1), pion_of(doublet, 0) / 4);
    expect_exit(solve_twisted(file, "--mu=0", "--epsilon=5"), 2, "no inverse");
    expect_exit(solve_twisted(file, "--mu=0.1", "--epsilon=0.1", "--solver=multigrid"), 2, "one flavour");
}

TEST_MAIN(TEST(its_solution_solves_the_equations_of_both_flavours),
          TEST(the_modes_of_its_normal_operator_deflate_it), TEST(the_program_gives_four_propagators))
