/* The vector axis and device scalars. The program runs its tests alone, and then starts itself on two ranks.
 */
#include "tests/support/own_kernel.h"

static const char *common_spec;

/* The same whole lattice on any number of ranks. */
static lf_lattice *whole_lattice(int self_exchange)
{
    return divided_lattice((int[]){6, 4, 2, 8 / lf_context_describe(context)->ranks}, self_exchange,
                           LF_POLICY_AUTO);
}

static lf_field *noisy(lf_field *set, uint64_t seed)
{
    expect_ok(lf_spinor_noise(set, LF_GAUSSIAN, seed));
    return set;
}

static lf_scalars *scalars_of(size_t count)
{
    lf_scalars *scalars;
    expect_ok(lf_scalars_create(context, count, &scalars));
    return scalars;
}

static bool same_doubles(const void *a, const void *b, size_t count)
{
    return memcmp(a, b, count * sizeof(double)) == 0;
}

static lf_profile *new_profile(void)
{
    lf_profile *profile;
    expect_ok(lf_profile_create(context, &profile));
    return profile;
}

/* Ends the profile. */
static int64_t launches_of(lf_profile *profile, const char *kernel)
{
    size_t count;
    int64_t launches = 0;
    expect_ok(lf_profile_collect(profile, &count));
    for (size_t i = 0; i < count; i++)
        if (strncmp(lf_profile_get(profile, i)->name, kernel, strlen(kernel)) == 0)
            launches += lf_profile_get(profile, i)->calls;
    lf_profile_destroy(profile);
    return launches;
}

DEFINE_TEST(an_expression_on_sets_is_one_launch_with_the_bits_of_its_members)
{
    lf_field *x = noisy(spinor_field(whole_lattice(0), .count = 37), 1),
             *y = noisy(spinor_field(whole_lattice(0), .count = 37), 2);
    lf_complex dots[37], one;
    lf_profile *profile = new_profile();
    expect_ok(lf_blas_complex_dot(x, y, dots));
    expect_true(launches_of(profile, "blas") == 1);
    for (int i = 0; i < 37; i++) {
        expect_ok(lf_blas_complex_dot(member_of(x, i), member_of(y, i), &one));
        expect_true(same_doubles(&one, &dots[i], 2));
    }
}

/* Enough entries that only the digits of their accumulators are fetched. */
DEFINE_TEST(a_large_block_is_one_launch_with_the_bits_of_single_products)
{
    enum { N = 256, M = 16 };
    lf_field *x = noisy(spinor_field(whole_lattice(0), .count = N), 1), *y[M];
    for (int j = 0; j < M; j++)
        y[j] = noisy(spinor_field(whole_lattice(0), .nc = 3), 2 + (uint64_t)j);
    lf_complex *dots = scratch(N * M, sizeof *dots), *left = scratch(N * M, sizeof *left), one;
    lf_scalars *on_device = scalars_of(2 * N * M);
    lf_profile *profile = new_profile();
    expect_ok(lf_blas_block_dot(dots, &x, 1, y, M));
    expect_true(launches_of(profile, "block_dot") == 1);
    for (int k = 0; k < N * M; k += 17) {
        expect_ok(lf_blas_complex_dot(member_of(x, k / M), y[k % M], &one));
        expect_true(same_doubles(&one, &dots[k], 2));
    }
    expect_ok(lf_blas_block_dot_on_device(on_device, &x, 1, y, M) ||
              lf_scalars_save(on_device, 0, (double *)left, 2 * N * M));
    expect_true(same_doubles(left, dots, 2 * N * M));

    lf_field *last = copy_of(y[M - 1]);
    profile = new_profile();
    expect_ok(lf_blas_block_caxpy_on_device(-1, on_device, &x, 1, y, M));
    expect_true(launches_of(profile, "block_caxpy") == 1);
    for (int i = 0; i < N; i++)
        expect_ok(lf_blas_caxpy((lf_complex){-dots[i * M + M - 1].re, -dots[i * M + M - 1].im},
                                member_of(x, i), last));
    expect_true(same_bits(last, y[M - 1]));
    expect_error(lf_blas_block_dot_on_device(scalars_of(2 * N * M - 1), &x, 1, y, M), LF_ERR_ARGUMENT,
                 "needs 8192 doubles");
}

DEFINE_TEST(a_block_takes_lists_of_mixed_formats_and_views)
{
    lf_field *x[] = {NULL, noisy(spinor_field(whole_lattice(0), .parity = LF_ODD), 1),
                     noisy(spinor_field(whole_lattice(0), .parity = LF_ODD, .precision = LF_SINGLE), 2)},
             *y[] = {noisy(spinor_field(whole_lattice(0), .parity = LF_ODD), 3),
                     noisy(spinor_field(whole_lattice(0), .parity = LF_ODD), 4)},
             *wanted = copy_of(y[1]);
    expect_ok(lf_field_parity_view(noisy(spinor_field(whole_lattice(0), .nc = 3), 5), LF_ODD, &x[0]));
    lf_complex dots[3 * 2], one;
    expect_ok(lf_blas_block_dot(dots, x, 3, y, 2));
    for (int i = 0; i < 3; i++) {
        expect_ok(lf_blas_complex_dot(x[i], y[1], &one));
        expect_true(same_doubles(&one, &dots[2 * i + 1], 2));
    }
    expect_ok(lf_blas_block_caxpy(dots, x, 3, y, 2));
    for (int i = 0; i < 3; i++)
        expect_ok(lf_blas_caxpy(dots[2 * i + 1], x[i], wanted));
    expect_true(same_bits(wanted, y[1]));
    expect_error(lf_blas_block_dot_on_device(scalars_of(12), x, 3, y, 2), LF_ERR_ARGUMENT, "one format");
}

DEFINE_TEST(sums_that_stay_on_the_device_are_those_of_the_host)
{
    enum { VALUES = 3 * 8 };
    lf_field *x = noisy(spinor_field(whole_lattice(0), .count = 3), 1),
             *y = noisy(spinor_field(whole_lattice(0), .count = 3), 2);
    const char *sums = "d = cdot(x, y); m = max(x)";
    double host[3 * VALUES], device[3 * VALUES];
    lf_scalars *s = scalars_of(1 + 3 * VALUES);
    lf_arg args[] = {lf_arg_field("x", x), lf_arg_field("y", y),
                     lf_arg_complex_result("d", (lf_complex *)host), lf_arg_result("m", host + 2 * VALUES),
                     lf_arg_end()};
    expect_ok(lf_blas_run_slices(sums, LF_BOTH, args));
    args[2] = lf_arg_device_complex_result("d", s, 1);
    args[3] = lf_arg_device_result("m", s, 1 + 2 * VALUES);
    expect_ok(lf_blas_run_slices(sums, LF_BOTH, args) || lf_scalars_save(s, 1, device, 3 * VALUES));
    expect_true(same_doubles(host, device, 3 * VALUES) && host[3 * VALUES - 1] > 1);

    args[3] = lf_arg_device_result("m", s, 2 + 2 * VALUES);
    expect_error(lf_blas_run_slices(sums, LF_BOTH, args), LF_ERR_ARGUMENT, "needs 24 doubles");
    args[3] = lf_arg_device_result("m", NULL, 0);
    expect_error(lf_blas_run_slices(sums, LF_BOTH, args), LF_ERR_ARGUMENT, "are NULL");
    expect_error(lf_scalars_save(s, 2, device, 3 * VALUES), LF_ERR_ARGUMENT, "do not fit");
    if (lf_context_describe(context)->ranks > 1)
        expect_error(lf_scalars_load(s, 0, &(double){lf_context_describe(context)->rank}, 1), LF_ERR_RANKS,
                     "the ranks");
}

/* out = c (the sum of the half spinors that a Wilson hop reads), and the sum of out's first component. */
static const char *write_stencil(void)
{
    return spec_of(
        BODY
        "{ lf_spinor v = lf_spinor_zero();\n"
        "  for (int k = 0; k < 8; k++)\n"
        "      v = lf_spinor_axpy(1 + k, projected_in(a, lf_step(&a->g, t->x, k / 2, k % 2 ? 1 : -1)), v);\n"
        "  for (int i = 0; i < LF_COMPONENTS; i++) v.e[i] = lf_times(get_c(a), v.e[i]);\n"
        "  store_out(a, t->x, v); add_s(t, v.e[0].re, v.e[0].im); }",
        "{'sets': true, 'ns': 4, 'fields': [" OUT
        ", {'name': 'in', 'kind': 'spinor', 'reach': 1, 'projected': 1}],"
        " 'scalars': [{'name': 'c', 'complex': true}], 'results': [{'name': 's', 'complex': true}]}");
}

DEFINE_TEST(a_stencil_on_a_set_exchanges_its_ghosts_once)
{
    enum { N = 5 };
    const lf_complex c[N] = {{1, 2}, {0, 1}, {3, 0}, {-1, 1}, {2, 2}};
    lf_complex sums[N], one;
    lf_scalars *s = scalars_of(4 * N);
    lf_stream *stream;
    lf_kernel *kernel;
    expect_ok(lf_kernel_define(context, common_spec ? common_spec : write_stencil()) ||
              lf_scalars_load(s, 0, (const double *)c, 2 * N) || lf_stream_create(context, &stream));
    lf_field *in = noisy(spinor_field(whole_lattice(0xd), .nc = 1, .ns = 4, .count = N), 1),
             *out = blank_like(in), *alone = spinor_field(whole_lattice(0xd), .nc = 1, .ns = 4);
    const lf_arg args[] = {lf_arg_field("out", out), lf_arg_field("in", in), lf_arg_device_complex("c", s, 0),
                           lf_arg_device_complex_result("s", s, 2 * N), lf_arg_end()};
    const int64_t exchanges = lf_context_describe(context)->exchanges;
    expect_ok(lf_kernel_from_args("mine", NULL, args, &kernel) ||
              lf_kernel_launch(kernel, LF_BOTH, stream, args) ||
              lf_scalars_save(s, 2 * N, (double *)sums, 2 * N));
    expect_true(lf_context_describe(context)->exchanges == exchanges + 1);
    for (int i = 0; i < N; i++) {
        expect_ok(lf_kernel_launch(kernel, LF_BOTH, NULL,
                                   (lf_arg[]){lf_arg_field("out", alone),
                                              lf_arg_field("in", member_of(in, i)), lf_arg_complex("c", c[i]),
                                              lf_arg_complex_result("s", &one), lf_arg_end()}));
        expect_true(same_bits(alone, member_of(out, i)) && same_doubles(&one, &sums[i], 2) && one.im != 0);
    }
    const lf_arg uneven[] = {lf_arg_field("out", alone), args[1], args[2], lf_arg_end()};
    expect_error(lf_kernel_launch(kernel, LF_BOTH, NULL, uneven), LF_ERR_ARGUMENT,
                 "has 5 members, and another has 1");
}

static lf_field *ghosts_of(lf_field *field, lf_precision on_the_way)
{
    lf_ghosts *ghosts;
    lf_field *values;
    expect_ok(lf_ghosts_create(
                  field, &(lf_ghosts_params){sizeof(lf_ghosts_params), 2, true, .precision = on_the_way},
                  &ghosts) ||
              lf_ghosts_exchange(ghosts, NULL) || lf_ghosts_field(ghosts, &values));
    return values;
}

DEFINE_TEST(the_ghosts_of_a_set_are_those_of_its_members)
{
    lf_field *set = noisy(spinor_field(whole_lattice(0xa), .count = 3), 1);
    for (lf_precision on_the_way = LF_DOUBLE; on_the_way <= LF_SINGLE; on_the_way++) {
        const lf_field *all = ghosts_of(set, on_the_way);
        for (int i = 0; i < 3; i++) {
            const lf_field *one = ghosts_of(member_of(set, i), on_the_way);
            expect_true(
                size_of(all) == 3 * size_of(one) && plain_distance(size_of(one), values_of(one), NULL) > 1 &&
                same_doubles(values_of(all) + i * size_of(one), values_of(one), 2 * (size_t)size_of(one)));
        }
    }
}

#define ALONG_S                                                                                              \
    "{'fields': [{'name': 'out', 'kind': 'spinor', 'access': 'write', 'tile': 1}, {'name': 'in', 'kind': "   \
    "'spinor', 'set': true}]}"

DEFINE_TEST(a_kernel_steps_along_a_set_as_a_fifth_dimension)
{
    lf_field *in = noisy(spinor_field(whole_lattice(0), .count = 4), 1), *out = blank_like(in);
    expect_ok(
        lf_kernel_define(
            context,
            spec_of(BODY "{ store_out(a, t->x, 0, load_in(a, t->x, (first_out(a) + 1) % 4)); }", ALONG_S)) ||
        run_mine(out, in));
    for (int s = 0; s < 4; s++)
        expect_true(same_bits(member_of(out, s), member_of(in, (s + 1) % 4)));
    expect_error(run_mine(in, in), LF_ERR_ARGUMENT, "read for another vector");
    expect_error(run_mine(out, member_of(out, 2)), LF_ERR_ARGUMENT, "different members");
    /* A GPU may tell only when it is next waited for. */
    const lf_status beyond = run_mine(out, spinor_field(whole_lattice(0), .count = 3));
    expect_error(beyond ? beyond : lf_context_wait(context), LF_ERR_SPEC, "member that it lacks");
}

DEFINE_TEST(signatures_that_misuse_the_axis_are_refused)
{
    static const char *const cases[][2] = {
        {"{'sets': true, 'fields': [" OUT ", {'name': 'u', 'kind': 'links', 'access': 'write'}]}",
         "writes only spinors"},
        {"{'sets': true, 'fields': [{'name': 'u', 'kind': 'links'}]}", "a spinor to run along"},
        {"{'fields': [{'name': 'u', 'kind': 'links', 'set': true}]}", "are for spinors"},
        {"{'fields': [" OUT ", {'name': 'in', 'kind': 'spinor', 'tile': 2}]}", "write it at once"},
        {"{'fields': [{'name': 'in', 'kind': 'spinor', 'tile': 17}], 'results': [{'name': 's', 'complex': "
         "true}]}",
         "32 real sums"},
        {"{'fields': [" OUT "], 'scalars': [{'name': 'c', 'matrix': true}]}", "needs a field that is a set"},
        {"{'chunk': 4, 'fields': [" OUT "]}", "every field to be a set"},
        {OUT_AND_IN ", 'vectors': 2", "allowed here: up to 1"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_error(lf_kernel_define(context, spec_of(BODY "{}", cases[i][0])), LF_ERR_SPEC, cases[i][1]);
}

DEFINE_TEST(tuning_along_a_set_leaves_its_vectors_alone)
{
    reopen_context(LF_TUNING_ON, temporary("cache"));
    lf_field *x = noisy(spinor_field(whole_lattice(0), .count = 20), 1), *y = copy_of(x);
    const int64_t tuned = lf_context_describe(context)->kernels_tuned;
    expect_ok(lf_blas_axpy(-2, x, y));
    expect_true(lf_context_describe(context)->kernels_tuned == tuned + 1);
    expect_ok(lf_blas_axpy(2, x, y));
    expect_true(lf_context_describe(context)->kernels_tuned == tuned + 1 && same_bits(x, y));
}

DEFINE_TEST(two_ranks_do_the_same)
{
    expect_exit(mpirun(2, built("tests/test_sets"), write_stencil()), 0, "");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest on_any_ranks[] = {
        TEST(an_expression_on_sets_is_one_launch_with_the_bits_of_its_members),
        TEST(a_large_block_is_one_launch_with_the_bits_of_single_products),
        TEST(a_block_takes_lists_of_mixed_formats_and_views),
        TEST(sums_that_stay_on_the_device_are_those_of_the_host),
        TEST(a_stencil_on_a_set_exchanges_its_ghosts_once),
        TEST(the_ghosts_of_a_set_are_those_of_its_members)};
    const struct CMUnitTest alone[] = {TEST(a_kernel_steps_along_a_set_as_a_fifth_dimension),
                                       TEST(signatures_that_misuse_the_axis_are_refused),
                                       TEST(tuning_along_a_set_leaves_its_vectors_alone),
                                       TEST(two_ranks_do_the_same)};
    common_spec = argc > 1 ? argv[1] : NULL;
    const int failed = cmocka_run_group_tests(on_any_ranks, NULL, NULL);
    return failed + (common_spec ? 0 : cmocka_run_group_tests(alone, NULL, NULL));
}
