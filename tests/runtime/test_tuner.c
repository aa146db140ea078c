/* The autotuner: on the real backend, and on a mock GPU whose timings are known. */
#include "runtime/core/context.h"
#include "runtime/kernel/kernel.h"
#include "tests/support/support.h"

static lf_kernel *advance_once(lf_lattice *lattice, lf_field **x, lf_field **p)
{
    *x = fill_random(spinor_field(lattice, .nc = 3), 1);
    *p = fill_random(spinor_field(lattice, .nc = 3), 2);
    const lf_arg args[] = {lf_arg_field("x", *x),
                           lf_arg_field("p", *p),
                           lf_arg_field("r", fill_random(spinor_field(lattice, .nc = 3), 3)),
                           lf_arg_real("alpha", 2),
                           lf_arg_real("beta", 3),
                           lf_arg_real("gamma", 4),
                           lf_arg_end()};
    lf_kernel *kernel;
    expect_ok(lf_kernel_from_spec(
        lattice, &(lf_spec){sizeof(lf_spec), "blas", .expression = "x += alpha*p; p = gamma*r + beta*p"},
        &kernel));
    expect_true(!lf_kernel_config(kernel, LF_EVEN));
    expect_ok(lf_kernel_launch(kernel, LF_EVEN, NULL, args));
    return kernel;
}

DEFINE_TEST(tuning_an_in_place_kernel_applies_it_once)
{
    lf_field *x, *p;
    advance_once(lattice_of(4, 4, 4, 6), &x, &p);
    const cplx *untuned_x = values_of(x), *untuned_p = values_of(p);
    assert_int_equal(lf_context_describe(context)->kernels_tuned, 0);
    reopen_context(LF_TUNING_ON, temporary("cache"));
    advance_once(lattice_of(4, 4, 4, 6), &x, &p);
    expect_true(lf_context_describe(context)->kernels_tuned > 0);
    expect_below(plain_distance(size_of(x), values_of(x), untuned_x), 0);
    expect_below(plain_distance(size_of(p), values_of(p), untuned_p), 0);
}

DEFINE_TEST(a_result_is_kept_on_disk_for_its_volume_and_device)
{
    lf_field *x, *p;
    reopen_context(LF_TUNING_ON, temporary("cache"));
    const lf_launch_config found = *lf_kernel_config(advance_once(lattice_of(4, 4, 4, 6), &x, &p), LF_EVEN);
    const int64_t searches = lf_context_describe(context)->kernels_tuned;

    reopen_context(LF_TUNING_ON, temporary("cache"));
    const lf_launch_config *recalled =
        lf_kernel_config(advance_once(lattice_of(4, 4, 4, 6), &x, &p), LF_EVEN);
    const lf_context_info *info = lf_context_describe(context);
    expect_true(info->kernels_tuned == 0 && info->kernels_compiled == 0);
    expect_true(recalled->block == found.block && recalled->grid == found.grid &&
                recalled->shared_bytes == found.shared_bytes);
    advance_once(lattice_of(4, 4, 6, 6), &x, &p);
    assert_int_equal(info->kernels_tuned, searches);

    reopen_context(LF_TUNING_ON, temporary("cache"));
    snprintf(context->device.name, sizeof context->device.name, "another card");
    advance_once(lattice_of(4, 4, 4, 6), &x, &p);
    assert_int_equal(lf_context_describe(context)->kernels_tuned, searches);
}

/* The mock runs nothing. A launch moves its clock on by a cost that is least for one configuration. */
static struct {
    lf_backend_table table;
    double clock;
    bool rewards_shared;
} mock;

enum { MOCK_PROCESSORS = 5, MOCK_STATIC_SHARED = 1000, MOCK_MAX_SHARED = 30000 };

static lf_status mock_compile(lf_device *device, lf_compilation *compilations, int count)
{
    (void)device;
    for (lf_compilation *c = compilations; c < compilations + count; c++) {
        if (!c->is_needed)
            continue;
        const char *source = c->key.data;
        const bool best = strstr(source, "#define LF_ROLES 4\n") && strstr(source, "(LF_MAX_THREADS, 3)") &&
                          strstr(source, "#define LF_MAX_THREADS 256\n");
        lf_text_print(&c->binary, "%s", best ? "best" : "other");
        c->is_done = true;
    }
    return LF_OK;
}

static lf_status mock_load(lf_device *device, const lf_text *binary, const char *name, lf_module *module)
{
    (void)device, (void)name;
    *module = (lf_module){.entry = strcmp(binary->data, "best") == 0 ? &mock : NULL,
                          .static_shared = MOCK_STATIC_SHARED};
    return LF_OK;
}

static lf_status mock_launch(lf_device *device, const lf_module *module, void *args, lf_launch_shape shape,
                             void *stream)
{
    (void)args, (void)stream;
    expect_true((int)shape.block <= device->max_block && shape.block % 32 == 0 &&
                shape.shared_bytes + MOCK_STATIC_SHARED <= MOCK_MAX_SHARED);
    const bool occupancy =
        mock.rewards_shared ? shape.shared_bytes > 20000 : shape.grid == 4 * MOCK_PROCESSORS;
    mock.clock += 1e-4 * (4 - (module->entry != NULL) - (shape.block == 256) - occupancy);
    return LF_OK;
}

static lf_status mock_record(lf_device *device, void *event, void *stream)
{
    (void)device, (void)stream;
    *(double *)event = mock.clock;
    return LF_OK;
}

static lf_kernel *hop_on_mock(bool rewards_shared)
{
    lf_context_destroy(context);
    const lf_context_params params = {sizeof params, LF_BACKEND_HOST, .tuning = LF_TUNING_ON,
                                      .cache_dir = temporary(rewards_shared ? "a" : "b")};
    expect_ok(lf_context_create(&params, &context));
    mock.table = lf_host_backend;
    mock.table.compile = mock_compile;
    mock.table.load = mock_load;
    mock.table.launch = mock_launch;
    mock.table.event_record = mock_record;
    mock.rewards_shared = rewards_shared;
    lf_device *device = &context->device;
    *device = (lf_device){&mock.table,
                          .name = "mock",
                          .processors = MOCK_PROCESSORS,
                          .max_block = 512,
                          .max_shared = MOCK_MAX_SHARED,
                          .unit_shared = 120000,
                          .unit_threads = 768,
                          .error = device->error};
    lf_lattice *lattice = lattice_of(8, 8, 8, 8);
    const lf_arg args[] = {lf_arg_field("out", spinor_field(lattice, .nc = 3)),
                           lf_arg_field("in", spinor_field(lattice, .nc = 3)),
                           lf_arg_field("links", link_field(lattice, .nc = 3)),
                           lf_arg_integer("antiperiodic", 1), lf_arg_end()};
    lf_kernel *kernel;
    expect_ok(lf_kernel_from_args("staggered_dslash", NULL, args, &kernel));
    expect_ok(lf_kernel_launch(kernel, LF_EVEN, NULL, args));
    return kernel;
}

DEFINE_TEST(the_search_finds_form_bounds_block_grid_and_shared_memory)
{
    const lf_launch_config *c = lf_kernel_config(hop_on_mock(false), LF_EVEN);
    expect_true(c->form == 1 && c->max_threads == 256 && c->min_blocks == 3 && c->block == 256);
    expect_true(c->grid == 4 * MOCK_PROCESSORS && c->shared_bytes == 0);
    c = lf_kernel_config(hop_on_mock(true), LF_EVEN);
    expect_true(c->grid == 0 && c->shared_bytes > 20000);
}

DEFINE_TEST(a_configuration_beyond_the_limits_is_refused)
{
    lf_kernel *kernel = hop_on_mock(false);
    const size_t size = sizeof(lf_launch_config);
    const struct {
        lf_launch_config config;
        const char *message;
    } cases[] = {{{size, .form = 2}, "form is 2"},
                 {{size, .block = 1024}, "up to 512"},
                 {{size, .form = 1, .block = 64}, "multiples of 128"},
                 {{size, .block = 256, .max_threads = 128}, "max_threads is 128"},
                 {{size, .min_blocks = 4}, "min_blocks is 4"},
                 {{size, .grid = -1}, "grid is -1"},
                 {{size, .shared_bytes = MOCK_MAX_SHARED}, "up to 29000"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_error(lf_kernel_configure(kernel, &cases[i].config), LF_ERR_ARGUMENT, cases[i].message);
    assert_int_equal(lf_kernel_config(kernel, LF_EVEN)->min_blocks, 3);
}

DEFINE_TEST(a_large_kernel_is_built_only_with_the_registers_that_it_needs)
{
    const struct {
        const char *keys;
        int builds, most_threads; /* in a multiprocessor, under the tightest bounds */
    } cases[] = {{"", 8, 1024},
                 {", \"options\": {\"clover\": true}", 1, 256},
                 {", \"options\": {\"clover\": true}, \"precision\": \"half\"", 1, 512},
                 {", \"options\": {\"clover\": true}, \"precision\": \"half\", \"nc\": 4", 1, 384}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        lf_kernel *kernel;
        lf_build builds[LF_MAX_BUILDS];
        expect_ok(lf_kernel_from_json(lattice_of(2, 2, 2, 2),
                                      text("{\"kernel\": \"wilson_dslash\"%s}", cases[i].keys), &kernel));
        assert_int_equal(lf_tuning_builds(&kernel->compiled, true, builds), cases[i].builds);
        const lf_build last = builds[cases[i].builds - 1];
        assert_int_equal(last.max_threads * last.min_blocks, cases[i].most_threads);
    }
}

TEST_MAIN(TEST(a_large_kernel_is_built_only_with_the_registers_that_it_needs),
          TEST(tuning_an_in_place_kernel_applies_it_once),
          TEST(a_result_is_kept_on_disk_for_its_volume_and_device),
          TEST(the_search_finds_form_bounds_block_grid_and_shared_memory),
          TEST(a_configuration_beyond_the_limits_is_refused))
