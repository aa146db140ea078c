/* Sums are accurate, and do not depend on the order of their terms. */
#include "tests/support/support.h"

enum { TERMS = 6 * 6 * 6 * 10 };

/* The sum of the terms, as the dot product of a field that holds them with a field of ones. */
static double sum_of(const double *terms, int grid)
{
    lf_lattice *lattice = lattice_of(6, 6, 6, 10);
    lf_field *x = spinor_field(lattice, .nc = 1), *ones = spinor_field(lattice, .nc = 1);
    cplx *values = scratch(TERMS, sizeof *values);
    for (int i = 0; i < TERMS; i++)
        values[i] = terms[i];
    set_values(x, values);
    for (int i = 0; i < TERMS; i++)
        values[i] = 1;
    double sum;
    const lf_arg args[] = {lf_arg_field("x", x), lf_arg_field("y", set_values(ones, values)),
                           lf_arg_result("dot", &sum), lf_arg_end()};
    lf_kernel *kernel;
    expect_ok(lf_kernel_from_spec(
        lattice, &(lf_spec){sizeof(lf_spec), "blas", .nc = 1, .expression = "dot = redot(x, y)"}, &kernel));
    expect_ok(lf_kernel_configure(
        kernel,
        &(lf_launch_config){.size = sizeof(lf_launch_config), .grid = grid, .block = 32 << grid % 3}));
    expect_ok(lf_kernel_launch(kernel, LF_BOTH, NULL, args));
    return sum;
}

DEFINE_TEST(shuffling_terms_of_any_size_changes_no_bit)
{
    uint64_t seed = 7;
    double terms[TERMS];
    for (int trial = 0; trial < 24; trial++) {
        const double centre = 800 * random_uniform(&seed), spread = trial % 4 * 60;
        long double exact = 0, magnitude = 0;
        for (int i = 0; i < TERMS; i++) {
            const int exponent = (int)(centre + spread * random_uniform(&seed));
            terms[i] = ldexp(random_uniform(&seed), exponent);
            exact += terms[i];
            magnitude += fabs(terms[i]);
        }
        const double sum = sum_of(terms, 1);
        expect_below((double)(fabsl(sum - exact) / magnitude), 3e-16);
        for (int i = TERMS - 1; i > 0; i--) {
            const uint64_t other = random_bits(&seed) % (unsigned)(i + 1);
            const double held = terms[i];
            terms[i] = terms[other];
            terms[other] = held;
        }
        expect_true(sum_of(terms, trial % 6) == sum);
    }
}

DEFINE_TEST(extreme_terms_sum_exactly)
{
    double terms[TERMS] = {0};
    expect_true(sum_of(terms, 0) == 0);
    terms[3] = terms[1000] = 0x1p-1074;
    expect_true(sum_of(terms, 0) == 0x1p-1073);
    terms[3] = 1, terms[1000] = -1, terms[2000] = -0x1p-63;
    expect_true(sum_of(terms, 0) == -0x1p-63);
    terms[3] = terms[4] = 0x1p1023, terms[1000] = -0x1p1023;
    expect_true(sum_of(terms, 0) == 0x1p1023);
    terms[1000] = 0;
    expect_true(isinf(sum_of(terms, 0)));
}

DEFINE_TEST(a_term_that_is_not_finite_gives_nan)
{
    double terms[TERMS] = {1};
    terms[77] = NAN;
    expect_true(isnan(sum_of(terms, 0)));
    terms[77] = -INFINITY;
    expect_true(isnan(sum_of(terms, 2)));
}

DEFINE_TEST(each_time_slice_keeps_its_own_scale)
{
    lf_field *x = spinor_field(lattice_of(2, 2, 6, 8), .nc = 3);
    cplx *values = scratch((size_t)size_of(x), sizeof *values);
    for (int64_t i = 0; i < size_of(x); i++)
        values[i] = ldexp(1, -60 * (int)(i / 72)) * I;
    double norms[8];
    expect_ok(lf_blas_run_slices(
        "s = norm2(x)", LF_BOTH,
        (lf_arg[]){lf_arg_field("x", set_values(x, values)), lf_arg_result("s", norms), lf_arg_end()}));
    for (int t = 0; t < 8; t++)
        expect_true(norms[t] == ldexp(72, -120 * t));
}

TEST_MAIN(TEST(shuffling_terms_of_any_size_changes_no_bit), TEST(extreme_terms_sum_exactly),
          TEST(a_term_that_is_not_finite_gives_nan), TEST(each_time_slice_keeps_its_own_scale))
