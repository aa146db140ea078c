/* Ranks that give a launch different arguments. The program starts itself on two ranks, with the path of a
 * spec that both can read. */
#include "tests/support/own_kernel.h"

static const char *common_spec;

static int rank(void)
{
    return lf_context_describe(context)->rank;
}

static lf_field *vector(void)
{
    return fill_by_place(spinor_field(divided_lattice((int[]){2, 2, 2, 2}, 0, LF_POLICY_AUTO), .nc = 3), 1);
}

#define expect_refused(call) expect_error(call, LF_ERR_RANKS, "the ranks")

DEFINE_TEST(blas_needs_the_same_scalars_expression_and_parity)
{
    lf_field *x = vector(), *y = vector();
    double before, after;
    const lf_arg args[] = {lf_arg_field("x", x), lf_arg_field("y", y), lf_arg_end()};
    expect_ok(lf_blas_norm2(x, &before));
    /* Before the kernels are loaded, and after. */
    for (int round = 0; round < 2; round++) {
        expect_refused(lf_blas_axpy(1 + rank(), x, y));
        expect_refused(lf_blas_caxpy((lf_complex){1, rank()}, x, y));
        expect_refused(lf_blas_run(rank() ? "y = x" : "y = -x", LF_BOTH, args));
        expect_refused(lf_blas_run("y = x", rank() ? LF_EVEN : LF_ODD, args));
        expect_refused(lf_blas_run("y = x", rank() ? LF_EVEN : LF_BOTH, args));
        expect_ok(lf_blas_axpy(rank() ? 0.0 : -0.0, x, y) || lf_blas_caxpy((lf_complex){1, 2}, x, y) ||
                  lf_blas_run("y = x", LF_BOTH, args) || lf_blas_run("y = -x", LF_BOTH, args));
    }
    expect_ok(lf_blas_norm2(y, &after));
    expect_true(after == before);
}

DEFINE_TEST(a_block_needs_the_same_coefficients)
{
    lf_field *x[] = {vector(), vector()}, *y = vector();
    expect_ok(lf_blas_block_caxpy((lf_complex[]){{1, 0}, {0, 1}}, x, 2, &y, 1));
    expect_refused(lf_blas_block_caxpy((lf_complex[]){{1, 0}, {0, 1 + rank()}}, x, 2, &y, 1));
    expect_refused(lf_blas_block_caxpy((lf_complex[]){{rank(), 0}, {!rank(), 0}}, x, 2, &y, 1));
}

static lf_status add_up(double common, int64_t whole, double own, double *sum)
{
    return lf_kernel_run("mine", NULL, LF_PARITY_DEFAULT,
                         (lf_arg[]){lf_arg_field("in", vector()), lf_arg_real("common", common),
                                    lf_arg_integer("whole", whole), lf_arg_real("own", own),
                                    lf_arg_result("s", sum), lf_arg_end()});
}

DEFINE_TEST(only_a_scalar_that_is_per_rank_may_differ)
{
    double sum;
    expect_ok(lf_kernel_define(context, common_spec));
    expect_ok(add_up(1, 2, 100 * rank(), &sum));
    expect_true(sum == 32 * 3 + 16 * 100);
    expect_refused(add_up(rank(), 2, 0, &sum));
    expect_refused(add_up(1, rank(), 0, &sum));
    expect_refused(add_up(rank(), 2, 0, NULL));
    expect_refused(lf_spinor_noise(vector(), LF_Z2, (uint64_t)rank()));
}

DEFINE_TEST(ranks_that_differ_in_a_launch_are_told)
{
    const char *spec = spec_of(BODY "{ add_s(t, get_common(a) + get_whole(a) + get_own(a)); }",
                               "{'fields': [{'name': 'in', 'kind': 'spinor'}], 'results': [{'name': 's'}], "
                               "'scalars': [{'name': 'common'}, {'name': 'whole', 'range': [0, 9]}, "
                               "{'name': 'own', 'per_rank': true}]}");
    expect_exit(mpirun(2, built("tests/test_launch_ranks"), spec), 0, "");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest starter[] = {TEST(ranks_that_differ_in_a_launch_are_told)};
    const struct CMUnitTest on_ranks[] = {TEST(blas_needs_the_same_scalars_expression_and_parity),
                                          TEST(a_block_needs_the_same_coefficients),
                                          TEST(only_a_scalar_that_is_per_rank_may_differ)};
    if (argc == 1)
        return cmocka_run_group_tests(starter, NULL, NULL);
    common_spec = argv[1];
    return cmocka_run_group_tests(on_ranks, NULL, NULL);
}
