/* The named operations, block operations, and noise. */
#include "tests/support/support.h"

static lf_lattice *small_lattice(void)
{
    return lattice_of(4, 2, 2, 6);
}

static cplx dot_of(int64_t count, const cplx *x, const cplx *y)
{
    cplx sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += conj(x[i]) * y[i];
    return sum;
}

DEFINE_TEST(the_named_updates)
{
    lf_field *x = fill_random(spinor_field(small_lattice(), .precision = LF_SINGLE), 1),
             *y = spinor_field(small_lattice(), .nc = 3);
    const cplx of_x[] = {2, 1, 2, 0, 1 + 2 * I, 1 + 2 * I}, of_y[] = {1, 2, 3, 2, 1, -3 * I};
    const lf_complex a = {1, 2}, b = {0, -3};
    for (int op = 0; op < 6; op++) {
        cplx *wanted = values_of(fill_random(y, 2));
        const cplx *xs = values_of(x);
        for (int64_t i = 0; i < size_of(y); i++)
            wanted[i] = of_x[op] * xs[i] + of_y[op] * wanted[i];
        expect_ok(op == 0   ? lf_blas_axpy(2, x, y)
                  : op == 1 ? lf_blas_xpay(x, 2, y)
                  : op == 2 ? lf_blas_axpby(2, x, 3, y)
                  : op == 3 ? lf_blas_scale(2, y)
                  : op == 4 ? lf_blas_caxpy(a, x, y)
                            : lf_blas_caxpby(a, x, b, y));
        expect_below(plain_distance(size_of(y), values_of(y), wanted), 2e-15);
    }
}

DEFINE_TEST(the_named_sums)
{
    lf_field *x = fill_random(spinor_field(small_lattice(), .parity = LF_ODD), 1),
             *y = fill_random(spinor_field(small_lattice(), .parity = LF_ODD), 2);
    cplx *xs = values_of(x);
    const cplx *ys = values_of(y);
    const int64_t n = size_of(x);
    memset(xs, 0, 3 * sizeof *xs);
    double value, ratios = 1;
    lf_complex dot;
    expect_ok(lf_blas_norm2(set_values(x, xs), &value));
    expect_near(value, creal(dot_of(n, xs, xs)), 1e-14);
    expect_ok(lf_blas_real_dot(x, y, &value));
    expect_ok(lf_blas_complex_dot(x, y, &dot));
    expect_below(cabs(dot.re + I * dot.im - dot_of(n, xs, ys)) + fabs(value - dot.re), 1e-13);
    expect_ok(lf_blas_max(x, &value));
    expect_true(value == plain_distance(n, xs, NULL));
    for (int64_t i = 3; i < n; i += 3)
        ratios += creal(dot_of(3, ys + i, ys + i) / dot_of(3, xs + i, xs + i));
    expect_ok(lf_blas_heavy_quark_residual(x, y, &value));
    expect_near(value, sqrt(ratios / 48), 1e-14);
}

DEFINE_TEST(mismatches_and_forbidden_aliases_are_refused_and_change_nothing)
{
    lf_field *x = fill_random(spinor_field(small_lattice(), .nc = 3), 1),
             *y = fill_random(spinor_field(small_lattice(), .nc = 3), 2), *copy;
    expect_ok(lf_field_clone(y, NULL, &copy));
    expect_error(lf_blas_axpy(1, spinor_field(small_lattice(), .nc = 2), y), LF_ERR_ARGUMENT, "of nc 3");
    expect_error(lf_blas_axpy(1, spinor_field(small_lattice(), .ns = 4), y), LF_ERR_ARGUMENT, "ns 1");
    expect_error(lf_blas_axpy(1, spinor_field(lattice_of(2, 4, 2, 6), .nc = 3), y), LF_ERR_ARGUMENT,
                 "another lattice");
    expect_error(lf_blas_axpy(1, spinor_field(small_lattice(), .parity = LF_EVEN), y), LF_ERR_ARGUMENT,
                 "other sites");
    expect_error(lf_blas_axpy(1, spinor_field(small_lattice(), .count = 2), y), LF_ERR_ARGUMENT, "members");
    expect_error(lf_blas_axpy(1, link_field(small_lattice(), .nc = 3), y), LF_ERR_ARGUMENT, "links");
    expect_error(lf_blas_axpy(1, NULL, y), LF_ERR_ARGUMENT, "\"x\" is NULL");
    const lf_arg twice[] = {lf_arg_field("x", x), lf_arg_field("y", y), lf_arg_field("z", y), lf_arg_end()};
    expect_error(lf_blas_run("y = x; z = -x", LF_BOTH, twice), LF_ERR_ARGUMENT, "second is too");
    expect_error(lf_blas_run("y = x; x = z", LF_BOTH, twice), LF_ERR_ARGUMENT, "still to be read");
    expect_error(
        lf_blas_run("y += a", LF_BOTH, (lf_arg[]){lf_arg_field("y", y), lf_arg_real("a", 1), lf_arg_end()}),
        LF_ERR_SPEC, "column 6: a is a scalar");
    expect_error(lf_blas_block_dot(&(lf_complex){0}, NULL, 0, &y, 1), LF_ERR_ARGUMENT, "x is NULL");
    expect_true(same_bits(y, copy));
    expect_ok(lf_blas_run("y = x - z + z", LF_BOTH, twice));
    expect_below(distance_between(x, y), 3e-16);
}

DEFINE_TEST(sets_that_meet_at_different_members_are_refused)
{
    lf_field *storage = spinor_field(small_lattice(), .count = 4), *windows[2];
    const lf_field_params three = {.size = sizeof three, .count = 3};
    size_t bytes;
    expect_ok(lf_field_bytes(small_lattice(), &three, &bytes));
    for (size_t i = 0; i < 2; i++)
        expect_ok(lf_field_wrap(small_lattice(), &three,
                                (void *[]){(char *)lf_field_data(storage, 0) + i * bytes / 3}, bytes,
                                &windows[i]));
    expect_error(lf_blas_axpy(1, windows[0], windows[1]), LF_ERR_ARGUMENT, "different members");
    expect_error(lf_field_copy(windows[0], windows[1]), LF_ERR_ARGUMENT, "share memory");
    expect_ok(lf_blas_axpy(1, windows[1], windows[1]));
}

static void check_block(int n, int m, lf_field_params format, double tolerance)
{
    format.count = n;
    lf_field *x = fill_random(field_of(small_lattice(), format), 1), *y[2];
    /* A set and a single field make up y. */
    format.count = m - 1;
    y[0] = fill_random(field_of(small_lattice(), format), 2);
    format.count = 1;
    y[1] = fill_random(field_of(small_lattice(), format), 3);
    const int64_t size = size_of(y[1]);
    const cplx *xs = values_of(x);
    cplx *ys[] = {values_of(y[0]), values_of(y[1])}, *matrix = scratch((size_t)n * m, sizeof *matrix);
    expect_ok(lf_blas_block_dot((lf_complex *)matrix, &x, 1, y, 2));
    for (int k = 0; k < n * m; k++)
        expect_below(
            cabs(matrix[k] - dot_of(size, xs + k / m * size, k % m < m - 1 ? ys[0] + k % m * size : ys[1])),
            10 * tolerance);
    for (int k = 0; k < n * m; k++) {
        matrix[k] /= 20 * sqrt(n);
        for (int64_t i = 0; i < size; i++)
            (k % m < m - 1 ? ys[0] + k % m * size : ys[1])[i] += matrix[k] * xs[k / m * size + i];
    }
    expect_ok(lf_blas_block_caxpy((const lf_complex *)matrix, &x, 1, y, 2));
    for (int k = 0; k < 2; k++)
        expect_below(plain_distance(size_of(y[k]), values_of(y[k]), ys[k]), tolerance);
}

DEFINE_TEST(blocks_of_any_shape)
{
    check_block(1, 61, (lf_field_params){.nc = 1}, 1e-14);
    if (SANITIZED)
        return;
    check_block(8, 129, (lf_field_params){.nc = 3}, 1e-14);
    check_block(19, 2, (lf_field_params){.precision = LF_HALF, .parity = LF_ODD}, 4e-4);
    check_block(2, 3, (lf_field_params){.nc = 24, .ns = 2, .precision = LF_SINGLE}, 4e-6);
}

DEFINE_TEST(a_block_that_is_refused_changes_nothing)
{
    lf_field *x = fill_random(spinor_field(small_lattice(), .count = 40), 1),
             *y[] = {spinor_field(small_lattice(), .count = 20), NULL};
    lf_complex *a = scratch(40 * 21, sizeof *a);
    double norms[20];
    a[0].re = 1;
    expect_error(lf_blas_block_caxpy(a, &x, 1, y, 2), LF_ERR_ARGUMENT, "is NULL");
    expect_ok(lf_field_member_view(x, 39, &y[1]));
    expect_error(lf_blas_block_caxpy(a, &x, 1, y, 2), LF_ERR_ARGUMENT, "y[20] shares memory");
    y[1] = spinor_field(small_lattice(), .nc = 2);
    expect_error(lf_blas_block_caxpy(a, &x, 1, y, 2), LF_ERR_ARGUMENT, "y[20] does not match");
    expect_ok(lf_blas_norm2(y[0], norms));
    expect_true(norms[0] == 0);
}

/* The vectors of Random123's known-answer file. The matrix ties the kernel to this implementation. */
DEFINE_TEST(philox_gives_its_published_values)
{
    uint32_t zeros[4] = {0}, pi[4] = {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344};
    plain_philox(zeros, (uint32_t[]){0, 0});
    plain_philox(pi, (uint32_t[]){0xa4093822, 0x299f31d0});
    expect_true(zeros[0] == 0x6627e8d5 && zeros[1] == 0xe169c58d && zeros[2] == 0xbc57ac4c &&
                zeros[3] == 0x9b00dbd8);
    expect_true(pi[0] == 0xd16cfe09 && pi[1] == 0x94fdcceb && pi[2] == 0x5001e420 && pi[3] == 0x24126ea1);
}

DEFINE_TEST(noise_has_its_moments)
{
    /* The means of z, z^2, |z|^2 and |z|^4. */
    const cplx moments[][4] = {[LF_GAUSSIAN] = {0, 0, 1, 2},
                               [LF_UNIFORM] = {0.5 + 0.5 * I, 0.5 * I, 2.0 / 3, 28.0 / 45},
                               [LF_Z2] = {0, 1, 1, 1},
                               [LF_Z4] = {0, 0, 1, 1}};
    lf_field *set = spinor_field(lattice_of(8, 8, 8, 8), .ns = 4, .count = 2);
    const int64_t n = size_of(set);
    for (lf_distribution d = LF_GAUSSIAN; d <= LF_Z4; d++) {
        expect_ok(lf_spinor_noise(set, d, 2026));
        const cplx *z = values_of(set);
        cplx sums[4] = {0}, across = 0;
        for (int64_t i = 0; i < n; i++) {
            const double size2 = creal(z[i] * conj(z[i]));
            sums[0] += z[i], sums[1] += z[i] * z[i], sums[2] += size2, sums[3] += size2 * size2;
            across += (z[i] - moments[d][0]) * conj(z[(i + n / 2) % n] + z[(i + 1) % n] - 2 * moments[d][0]);
            expect_true(d < LF_Z2 || (size2 == 1 && creal(z[i]) * cimag(z[i]) == 0));
        }
        for (int k = 0; k < 4; k++)
            expect_below(cabs(sums[k] / (double)n - moments[d][k]), (k == 3 ? 20 : 5) / sqrt((double)n));
        expect_below(cabs(across) / (double)n, 8 / sqrt((double)n));
    }
    expect_error(lf_spinor_noise(set, 4, 1), LF_ERR_ARGUMENT, "distribution");
}

DEFINE_TEST(a_seed_gives_the_same_noise_in_any_format_and_on_any_backend)
{
    const uint64_t seed = 0xfedcba9876543210;
    lf_context *cpu;
    lf_lattice *on_cpu;
    expect_true(!lf_context_create(
        &(lf_context_params){sizeof(lf_context_params), LF_BACKEND_HOST, .tuning = LF_TUNING_OFF}, &cpu));
    expect_true(!lf_lattice_get(cpu, lf_lattice_dims(small_lattice()), &on_cpu));
    for (lf_distribution d = LF_GAUSSIAN; d <= LF_Z4; d++) {
        lf_field *exact = spinor_field(on_cpu, .nc = 10, .ns = 2);
        lf_field *single = spinor_field(small_lattice(), .nc = 10, .ns = 2, .precision = LF_SINGLE,
                                        .order = LF_QDP_JIT),
                 *odd;
        lf_field *same = spinor_field(small_lattice(), .nc = 10, .ns = 2, .order = LF_SPACE_COLOR_SPIN,
                                      .site_order = LF_ODD_EVEN);
        expect_ok(lf_spinor_noise(exact, d, seed) || lf_spinor_noise(single, d, seed) ||
                  lf_spinor_noise(same, d, seed));
        expect_below(distance_between(single, exact), 3e-7);
        expect_below(distance_between(same, exact), 2e-15);
        expect_ok(lf_field_parity_view(same, LF_ODD, &odd) || lf_spinor_noise(odd, d, seed));
        expect_below(distance_between(same, exact), 2e-15);
        expect_ok(lf_spinor_noise(odd, d, seed ^ 1ULL << 63));
        expect_true(distance_between(same, exact) > 0.5);
    }
    lf_context_destroy(cpu);
}

TEST_MAIN(TEST(the_named_updates), TEST(the_named_sums),
          TEST(mismatches_and_forbidden_aliases_are_refused_and_change_nothing),
          TEST(sets_that_meet_at_different_members_are_refused), TEST(blocks_of_any_shape),
          TEST(a_block_that_is_refused_changes_nothing), TEST(philox_gives_its_published_values),
          TEST(noise_has_its_moments), TEST(a_seed_gives_the_same_noise_in_any_format_and_on_any_backend))
