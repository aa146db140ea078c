/* The life of fields: copies, views, sets, the caller's memory, the pool, and the way between host and
 * device. */
#include "runtime/core/context.h"
#include "tests/support/support.h"

static lf_lattice *small_lattice(void)
{
    return lattice_of(4, 2, 2, 6);
}

DEFINE_TEST(a_clone_has_the_values_in_the_format_asked_for)
{
    const lf_field *original =
        fill_random(spinor_field(small_lattice(), .precision = LF_HALF, .ns = 2, .count = 2), 1);
    lf_field *same, *changed;
    lf_field_params params = *lf_field_describe(original);
    params.precision = LF_DOUBLE;
    params.order = LF_FLOAT4;
    expect_ok(lf_field_clone(original, NULL, &same));
    expect_ok(lf_field_clone(original, &params, &changed));
    expect_true(same_bits(same, original) && same_bits(changed, original) &&
                lf_field_data(same, 0) != lf_field_data(original, 0));
    char line[200];
    assert_string_equal(lf_field_print(changed, line, sizeof line),
                        "double float4 spinors of nc 3 and ns 2; 2 x all sites of 4x2x2x6; 18432 bytes of "
                        "its own device memory");
    params.nc = 4;
    expect_error(lf_field_clone(original, &params, &changed), LF_ERR_ARGUMENT, "cannot copy");
}

DEFINE_TEST(parity_views_share_storage_and_outlive_their_field)
{
    const lf_field_params formats[] = {
        {.precision = LF_HALF},
        {.order = LF_QDP_JIT},
        {.order = LF_PADDED, .site_order = LF_ODD_EVEN},
        {.order = LF_SPACE_SPIN_COLOR, .site_order = LF_LEXICOGRAPHIC, .location = LF_ON_HOST}};
    for (size_t f = 0; f < COUNT(formats); f++) {
        lf_field *field = fill_random(field_of(small_lattice(), formats[f]), 1),
                 *even = view_of(field, LF_EVEN), *odd = view_of(field, LF_ODD);
        const cplx *before = values_of(field);
        expect_ok(lf_field_zero(even));
        const cplx *after = values_of(field);
        lf_field_destroy(field);
        fill_random(field_of(small_lattice(), formats[f]), 2);
        const cplx *odd_values = values_of(odd);
        for (int64_t i = 0; i < 2 * size_of(odd); i++) {
            const bool is_odd = plain_parity(lf_lattice_dims(small_lattice()), i / 3);
            expect_true(after[i] == (is_odd ? before[i] : 0) &&
                        (!is_odd || odd_values[i / 6 * 3 + i % 3] == before[i]));
        }
        lf_field *clone;
        expect_ok(lf_field_clone(odd, lf_field_describe(odd), &clone));
        expect_true(same_bits(clone, odd));
        expect_error(lf_field_parity_view(odd, LF_EVEN, &even), LF_ERR_ARGUMENT, "must have them");
    }
}

DEFINE_TEST(a_set_is_its_members_one_after_another)
{
    lf_field *set = fill_random(spinor_field(small_lattice(), .count = 3), 1), *member;
    const cplx *all = values_of(set);
    double norms[3], norm;
    expect_ok(lf_field_member_view(set, 2, &member));
    expect_below(plain_distance(size_of(member), values_of(member), all + 2 * size_of(member)), 0);
    expect_ok(lf_blas_norm2(set, norms));
    expect_ok(lf_blas_norm2(member, &norm));
    expect_true(norms[2] == norm && norms[0] != norm);
    expect_ok(lf_field_zero(view_of(set, LF_ODD)));
    expect_ok(lf_blas_norm2(view_of(member, LF_ODD), &norm));
    expect_ok(lf_blas_norm2(set, norms));
    expect_true(norm == 0 && norms[0] > 0 && norms[2] > 0);
    expect_error(lf_field_member_view(set, 3, &member), LF_ERR_ARGUMENT, "no member 3");
    expect_error(lf_spinor_point(set, (int[]){0, 0, 0, 0}, 0, 0), LF_ERR_ARGUMENT, "is a set of 3");
    expect_error(lf_field_copy(set, spinor_field(small_lattice(), .nc = 3)), LF_ERR_ARGUMENT,
                 "set of 1 vectors to one of 3");
}

DEFINE_TEST(fixed_point_never_wraps_and_zero_stays_zero)
{
    for (int turn = 0; turn < 4; turn++) {
        const int nc = turn < 2 ? 3 : 40;
        lf_field *field = spinor_field(small_lattice(), .nc = nc,
                                       .precision = turn % 2 ? LF_QUARTER : LF_HALF, .contents = LF_POISONED);
        cplx *values = scratch((size_t)size_of(field), sizeof *values);
        uint64_t seed = 1;
        for (int64_t i = nc; i < size_of(field); i++)
            values[i] = pow(10, (double)(i / nc % 60) - 30) *
                        (i % nc == i / nc % nc ? 7 - 7 * I : random_complex(&seed));
        const cplx *stored = values_of(set_values(field, values));
        for (int64_t i = 0; i < size_of(field); i += nc)
            expect_below(plain_distance(nc, stored + i, values + i),
                         plain_distance(nc, values + i, NULL) * (turn % 2 ? 0.51 / 127 : 0.51 / 32767));
    }
}

DEFINE_TEST(wrapped_device_memory_is_the_same_memory)
{
    lf_field *owner = fill_random(spinor_field(small_lattice(), .order = LF_FLOAT2), 1), *wrapped, *shifted;
    lf_field_params params = *lf_field_describe(owner);
    char *data = lf_field_data(owner, 0);
    size_t bytes;
    double norm;
    expect_ok(lf_field_bytes(small_lattice(), &params, &bytes));
    expect_ok(lf_field_wrap(small_lattice(), &params, (void *[]){data}, bytes, &wrapped));
    expect_ok(lf_blas_axpy(-1, owner, wrapped));
    lf_field_destroy(wrapped);
    expect_ok(lf_blas_norm2(owner, &norm));
    expect_true(norm == 0);

    expect_error(lf_field_wrap(small_lattice(), &params, (void *[]){data}, bytes - 1, &wrapped),
                 LF_ERR_ARGUMENT, "the field needs");
    expect_error(lf_field_wrap(small_lattice(), &params, (void *[]){data + 4}, bytes, &wrapped),
                 LF_ERR_ARGUMENT, "misaligned");
    params.parity = LF_EVEN;
    expect_ok(lf_field_wrap(small_lattice(), &params, (void *[]){data + 16}, bytes - 16, &shifted));
    expect_error(lf_blas_axpy(1, view_of(owner, LF_EVEN), shifted), LF_ERR_ARGUMENT, "another arrangement");
    expect_error(lf_field_copy(shifted, owner), LF_ERR_ARGUMENT, "share memory");
    if (test_backend() != LF_BACKEND_CUDA)
        return;
    expect_error(lf_field_wrap(small_lattice(), &params, (void *[]){scratch(bytes, 1)}, bytes, &wrapped),
                 LF_ERR_ARGUMENT, "not in the GPU's");
    params.location = LF_ON_HOST;
    expect_error(lf_field_wrap(small_lattice(), &params, (void *[]){data}, bytes, &wrapped), LF_ERR_ARGUMENT,
                 "not in host");
}

/* Telling the CPU backend that its memory is apart sends it the way of a GPU. */
DEFINE_TEST(copies_cross_between_host_and_device_in_many_pieces)
{
    context->device.has_own_memory = true;
    lf_lattice *lattice = lattice_of(16, 14, 14, 32);
    lf_field *host = spinor_field(lattice, .ns = 4, .location = LF_ON_HOST, .order = LF_PADDED),
             *device = spinor_field(lattice, .ns = 4);
    lf_field *other_host = spinor_field(lattice, .ns = 4, .location = LF_ON_HOST, .order = LF_QDP_JIT),
             *back = spinor_field(lattice, .ns = 4);
    double norm, miss;
    expect_ok(lf_spinor_noise(device, LF_Z4, 1));
    expect_ok(lf_field_copy(host, device));
    expect_true(!context->cpu);
    expect_ok(lf_field_copy(other_host, host));
    expect_true(context->cpu);
    expect_ok(lf_field_copy(back, other_host));
    expect_ok(
        lf_blas_run("norm = norm2(y); miss = max(x - y)", LF_BOTH,
                    (lf_arg[]){lf_arg_field("x", device), lf_arg_field("y", back),
                               lf_arg_result("norm", &norm), lf_arg_result("miss", &miss), lf_arg_end()}));
    expect_true(miss == 0 && norm == (double)size_of(device));
    expect_error(lf_blas_scale(2, host), LF_ERR_ARGUMENT, "in host memory");
}

static long resident_pages(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    expect_true(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    return strtol(strchr(line, ' '), NULL, 10);
}

DEFINE_TEST(five_thousand_cycles_leave_memory_flat)
{
    const lf_context_info *info = lf_context_describe(context);
    size_t pooled = 0, live = 0;
    long pages = 0;
    for (int cycle = 0; cycle < (SANITIZED ? 300 : 5000); cycle++) {
        lf_field *x = spinor_field(small_lattice(), .count = 1 + cycle % 3), *even = view_of(x, LF_EVEN);
        double norms[3];
        expect_ok(lf_spinor_noise(x, LF_Z2, (uint64_t)cycle));
        lf_field_destroy(x);
        expect_ok(lf_blas_norm2(even, norms));
        expect_true(norms[cycle % 3] == 48 * 3);
        lf_field_destroy(even);
        if (cycle == 100)
            pooled = info->pooled_bytes, live = info->live_bytes, pages = resident_pages();
        expect_true(cycle <= 100 || (info->pooled_bytes <= 2 * info->peak_bytes && info->live_bytes == live));
    }
    /* The sanitizers keep freed memory on purpose. */
    expect_true(pooled > 0 && (SANITIZED || resident_pages() - pages < 32));
    expect_ok(lf_context_trim(context));
    expect_true(info->pooled_bytes == 0 && info->live_bytes == 0);
}

DEFINE_TEST(freed_memory_is_used_again_and_zeroed)
{
    lf_field *first = fill_random(spinor_field(small_lattice(), .nc = 3), 1);
    const void *memory = lf_field_data(first, 0);
    lf_field_destroy(first);
    const lf_field *second = spinor_field(small_lattice(), .nc = 3);
    assert_ptr_equal(lf_field_data(second, 0), memory);
    expect_below(plain_distance(size_of(second), values_of(second), NULL), 0);
}

DEFINE_TEST(running_out_of_memory_leaves_the_context_usable)
{
    lf_field *field, *kept = fill_random(spinor_field(small_lattice(), .nc = 3), 1);
    const lf_field_params huge = {.size = sizeof huge, .nc = 1024, .ns = 4, .count = 1 << 15};
    expect_error(lf_field_create(lattice_of(64, 64, 64, 64), &huge, &field), LF_ERR_MEMORY,
                 "cannot allocate");
    expect_true(!field && lf_context_describe(context)->pooled_bytes == 0);
    expect_error(lf_field_create(lattice_of(128, 128, 128, 128), &huge, &field), LF_ERR_MEMORY, "out of");
    expect_ok(lf_field_clone(kept, NULL, &field));
    expect_true(same_bits(field, kept));
}

/* 64^3 x 96 sites of 96 reals are 2.4e9. A CPU would take minutes over them. */
DEFINE_TEST(a_field_of_over_2_to_the_31_reals_copies_and_sums)
{
    if (test_backend() != LF_BACKEND_CUDA)
        skip();
    lf_lattice *lattice = lattice_of(64, 64, 64, 96);
    lf_field *x = spinor_field(lattice, .nc = 12, .ns = 4, .precision = LF_SINGLE, .contents = LF_POISONED);
    lf_field *y = spinor_field(lattice, .nc = 12, .ns = 4, .precision = LF_HALF, .order = LF_SPACE_COLOR_SPIN,
                               .site_order = LF_LEXICOGRAPHIC, .contents = LF_POISONED);
    double norms[96], dot, miss;
    expect_true(lf_field_reals(x) > 1UL << 31);
    expect_ok(lf_spinor_noise(x, LF_Z4, 1));
    expect_ok(lf_field_copy(y, x));
    expect_ok(lf_blas_run_slices("s = norm2(x)", LF_BOTH,
                                 (lf_arg[]){lf_arg_field("x", x), lf_arg_result("s", norms), lf_arg_end()}));
    for (int t = 0; t < 96; t++)
        expect_true(norms[t] == 64 * 64 * 64 * 48);
    expect_ok(lf_blas_run("dot = redot(x, y); miss = max(x - y)", LF_BOTH,
                          (lf_arg[]){lf_arg_field("x", x), lf_arg_field("y", y), lf_arg_result("dot", &dot),
                                     lf_arg_result("miss", &miss), lf_arg_end()}));
    expect_near(dot, (double)size_of(x), 2e-7);
    expect_below(miss, 2e-7);
}

TEST_MAIN(TEST(a_clone_has_the_values_in_the_format_asked_for),
          TEST(parity_views_share_storage_and_outlive_their_field),
          TEST(a_set_is_its_members_one_after_another), TEST(fixed_point_never_wraps_and_zero_stays_zero),
          TEST(wrapped_device_memory_is_the_same_memory),
          TEST(copies_cross_between_host_and_device_in_many_pieces),
          TEST(five_thousand_cycles_leave_memory_flat), TEST(freed_memory_is_used_again_and_zeroed),
          TEST(running_out_of_memory_leaves_the_context_usable),
          TEST(a_field_of_over_2_to_the_31_reals_copies_and_sums))
