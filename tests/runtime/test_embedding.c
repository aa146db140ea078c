/* test_embedding [PATTERN]: the library inside another program, with its links, its memory and its CUDA
 * stream. */
#include "qcd/dirac/staggered.h"
#include "runtime/backend/cuda_driver.h"
#include "runtime/backend/library.h"
#include "tests/support/support.h"

#include <unistd.h>

static const int part[4] = {4, 2, 6, 4};

static lf_field *gauge_of(lf_lattice *lattice, uint64_t seed)
{
    return fill_gauge(link_field(lattice, .nc = 3), 0.3, seed);
}

static lf_staggered *hisq_of(const lf_field *gauge)
{
    lf_staggered *op;
    expect_ok(lf_staggered_create(gauge, NULL, &op));
    return op;
}

static lf_field *solved(lf_staggered *op, const lf_field *b, lf_precision inner, lf_solve_report *report)
{
    lf_field *x = blank_like(b);
    const lf_solve_params params = {.size = sizeof params, .mass = 0.5, .tolerance = 1e-6, .inner = inner};
    expect_ok(lf_staggered_solve(op, &params, x, b, report));
    return x;
}

/* The links as MILC holds them, written here without the library's help. */
static lf_field *as_in_milc(const lf_field *links, int hops)
{
    const cplx *bare = values_of(links);
    const int64_t sites = size_of(links) / 36;
    cplx *array = scratch((size_t)size_of(links), sizeof *array);
    for (int64_t n = 0; n < sites; n++) {
        const int x = plain_coordinate(part, n, 0), y = plain_coordinate(part, n, 1),
                  z = plain_coordinate(part, n, 2), t = plain_coordinate(part, n, 3),
                  signs[] = {t, t + x, t + x + y, t + hops >= part[3]};
        for (int i = 0; i < 36; i++)
            array[36 * ((x + y + z + t) % 2 * sites / 2 + n / 2) + i] =
                (signs[i / 9] % 2 ? -1 : 1) * bare[36 * n + i];
    }
    const lf_field_params params = {.size = sizeof params,
                                    .kind = LF_LINKS,
                                    .order = LF_MILC,
                                    .location = LF_ON_HOST,
                                    .phases = LF_MILC_PHASES,
                                    .boundary_sign = hops == 1 ? LF_ONE_HOP_SIGN : LF_THREE_HOP_SIGN};
    lf_field *field;
    expect_ok(lf_field_wrap(lf_field_lattice(links), &params, (void *[]){array},
                            36 * (size_t)sites * sizeof *array, &field));
    return field;
}

static lf_field *scaled(const lf_field *links, double factor)
{
    cplx *values = values_of(links);
    for (int64_t i = 0; i < size_of(links); i++)
        values[i] *= factor;
    return set_values(blank_like(links), values);
}

/* Any stale copy, scale or ghost would change the course of a solve, and so its bits. */
static void expect_same_operator(lf_staggered *op, lf_staggered *wanted, const lf_field *b)
{
    expect_true(op->gain == wanted->gain);
    for (lf_precision inner = LF_DOUBLE; inner <= LF_HALF; inner += 2)
        expect(same_bits(solved(op, b, inner, NULL), solved(wanted, b, inner, NULL)), "inner precision %d",
               inner);
}

DEFINE_TEST(staggered_links_of_the_callers_are_taken_and_replaced)
{
    for (int axes = 0; axes <= 8; axes += 8) {
        lf_lattice *lattice = divided_lattice(part, axes, LF_POLICY_AUTO);
        const lf_field *b = fill_random(spinor_field(lattice, .nc = 3), 3);
        lf_staggered *first = hisq_of(gauge_of(lattice, 1)), *second = hisq_of(gauge_of(lattice, 2)), *op,
                     *fresh;
        expect_ok(lf_staggered_create_from_links(as_in_milc(lf_staggered_fat_links(first), 1),
                                                 as_in_milc(lf_staggered_long_links(first), 3), NULL, &op));
        expect_same_operator(op, first, b);

        const lf_field *held = lf_staggered_fat_links(op), *fat = scaled(lf_staggered_fat_links(second), 2),
                       *lng = scaled(lf_staggered_long_links(second), 3);
        expect_ok(lf_staggered_replace_links(op, as_in_milc(fat, 1), lng) ||
                  lf_staggered_create_from_links(fat, lng, NULL, &fresh));
        expect_same_operator(op, fresh, b);
        expect_true(held == lf_staggered_fat_links(op) && same_bits(held, fat));

        expect_ok(lf_staggered_replace_gauge(op, gauge_of(lattice, 2)));
        expect_same_operator(op, second, b);
        const size_t live = lf_context_describe(context)->live_bytes;
        expect_ok(lf_staggered_replace_links(op, held, lf_staggered_long_links(op)));
        expect_true(lf_context_describe(context)->live_bytes < live &&
                    same_bits(held, lf_staggered_fat_links(second)));
    }
}

DEFINE_TEST(long_links_are_compressed_only_while_they_allow_it)
{
    lf_lattice *lattice = divided_lattice(part, 0, LF_POLICY_AUTO);
    const lf_field *b = fill_random(spinor_field(lattice, .nc = 3), 3);
    lf_staggered *op = hisq_of(gauge_of(lattice, 1));
    const lf_field *fat = lf_staggered_fat_links(op),
                   *lng[] = {scaled(fat, -0.04), copy_of(lf_staggered_long_links(op))};
    lf_solve_report report = {.size = sizeof report};
    for (int turn = 1; turn <= 3; turn++) {
        expect_ok(lf_staggered_replace_links(op, fat, lng[turn % 2]));
        solved(op, b, LF_HALF, &report);
        assert_int_equal(report.inner_reconstruct, turn % 2 ? 9 : 0);
    }
}

DEFINE_TEST(links_that_do_not_fit_are_refused_and_change_nothing)
{
    lf_lattice *lattice = divided_lattice(part, 0, LF_POLICY_AUTO);
    const lf_field *u = gauge_of(lattice, 1), *b = fill_random(spinor_field(lattice, .nc = 3), 3);
    lf_staggered *op = hisq_of(u), *made;
    const lf_field *before = solved(op, b, LF_HALF, NULL),
                   *elsewhere = link_field(lattice_of(2, 2, 2, 2), .nc = 3);
    const struct {
        const lf_field *fat, *lng;
        const char *cause;
    } cases[] = {{NULL, u, "the fat links are NULL"},
                 {u, NULL, "choose the naive action"},
                 {b, u, "the fat links must be links"},
                 {u, link_field(lattice, .nc = 2), "the long links must be links of nc 3"},
                 {elsewhere, elsewhere, "another lattice"},
                 {u, elsewhere, "another lattice"},
                 {as_in_milc(u, 3), u, "fat links must be one-hop"},
                 {u, as_in_milc(u, 1), "long links must be three-hop"},
                 {u, link_field(lattice, .phases = LF_CPS_PHASES), "other phases than MILC's"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_error(lf_staggered_replace_links(op, cases[i].fat, cases[i].lng), LF_ERR_ARGUMENT,
                     cases[i].cause);
    expect_error(lf_staggered_replace_links(op, u, blank_like(u)), LF_ERR_NUMERIC, "not all finite");
    expect_error(lf_staggered_replace_gauge(op, elsewhere), LF_ERR_ARGUMENT, "another lattice");
    expect_true(same_bits(solved(op, b, LF_HALF, NULL), before));

    const lf_staggered_params naive = {.size = sizeof naive, .action = LF_NAIVE, .periodic_time = true};
    expect_error(lf_staggered_create_from_links(u, u, &naive, &made), LF_ERR_ARGUMENT, "has no long links");
    expect_error(lf_staggered_create_from_links(as_in_milc(u, 1), NULL, &naive, &made), LF_ERR_ARGUMENT,
                 "is periodic");
    expect_true(!made);
    expect_ok(lf_staggered_create_from_links(u, NULL, &naive, &made));
    expect_true(same_bits(lf_staggered_fat_links(made), u) && !lf_staggered_long_links(made));
}

DEFINE_TEST(phases_that_are_not_declared_are_refused)
{
    lf_lattice *lattice = divided_lattice(part, 0, LF_POLICY_AUTO);
    const lf_field *phased = as_in_milc(gauge_of(lattice, 1), 1);
    lf_field_params bare = *lf_field_describe(phased);
    bare.phases = LF_NO_PHASES;
    size_t bytes;
    lf_field *undeclared;
    expect_ok(lf_field_bytes(lattice, &bare, &bytes) ||
              lf_field_wrap(lattice, &bare, (void *[]){lf_field_data(phased, 0)}, bytes, &undeclared));
    const lf_staggered_params naive = {.size = sizeof naive, .action = LF_NAIVE};
    lf_staggered *op;
    lf_wilson *wilson;
    expect_ok(lf_staggered_create_from_links(phased, NULL, &naive, &op));
    expect_error(lf_staggered_replace_links(op, undeclared, NULL), LF_ERR_NUMERIC, "staggered phases");
    expect_error(lf_staggered_create(undeclared, NULL, &op), LF_ERR_NUMERIC, "staggered phases");
    expect_error(
        lf_wilson_create(undeclared, &(lf_wilson_params){sizeof(lf_wilson_params), .kappa = 0.1}, &wilson),
        LF_ERR_NUMERIC, "staggered phases");
}

typedef struct {
    lf_quark *quark;
    const lf_field *links;
    lf_status status;
} replacement;

static void replace_midway(int64_t iterations, double residual, void *data)
{
    (void)iterations, (void)residual;
    replacement *r = data;
    r->status = lf_quark_replace_gauge(r->quark, r->links, false);
}

DEFINE_TEST(links_are_not_replaced_under_a_solve)
{
    lf_lattice *lattice = divided_lattice(part, 0, LF_POLICY_AUTO);
    const lf_quark_params actions[] = {{.size = sizeof *actions, .action = LF_FERMION_HISQ},
                                       {.size = sizeof *actions, .action = LF_FERMION_CLOVER, .kappa = 0.1}};
    for (const lf_quark_params *p = actions; p < actions + COUNT(actions); p++) {
        replacement r = {.links = gauge_of(lattice, 2)};
        const lf_solve_params params = {.size = sizeof params,
                                        .mass = p->kappa != 0 ? 0 : 0.5,
                                        .tolerance = 1e-6,
                                        .inner = LF_HALF,
                                        .progress = replace_midway,
                                        .progress_data = &r};
        lf_field *b = fill_random(spinor_field(lattice, .ns = lf_fermion_spins(p->action)), 3), *x = NULL;
        expect_ok(lf_quark_create(gauge_of(lattice, 1), p, &r.quark) ||
                  lf_quark_solve(r.quark, &params, &x, b, NULL));
        expect_true(r.status == LF_ERR_STATE);
        expect_ok(lf_quark_replace_gauge(r.quark, r.links, false));
    }
}

static lf_field *wilson_solved(lf_wilson *op, const lf_field *b)
{
    lf_field *x = blank_like(b);
    const lf_solve_params params = {.size = sizeof params, .tolerance = 1e-6, .inner = LF_HALF};
    expect_ok(lf_wilson_solve(op, &params, x, b, NULL));
    return x;
}

DEFINE_TEST(a_wilson_operators_links_are_replaced)
{
    lf_lattice *lattice = divided_lattice(part, 0, LF_POLICY_AUTO);
    const lf_field *u = gauge_of(lattice, 1), *v = gauge_of(lattice, 2),
                   *b = fill_random(spinor_field(lattice, .ns = 4), 3);
    lf_wilson_params params = {.size = sizeof params, .kappa = 0.1, .csw = 1};
    lf_wilson *op, *fresh, *given;
    expect_ok(lf_wilson_create(u, &params, &op) || lf_wilson_create(v, &params, &fresh));
    const lf_field *before = wilson_solved(op, b), *wanted = wilson_solved(fresh, b),
                   *held = lf_wilson_clover(op);
    params = (lf_wilson_params){.size = sizeof params, .kappa = 0.1, .clover = held};
    expect_ok(lf_wilson_create(u, &params, &given));

    expect_error(lf_wilson_replace_gauge(op, v, held), LF_ERR_ARGUMENT, "takes none");
    expect_error(lf_wilson_replace_gauge(given, v, NULL), LF_ERR_ARGUMENT, "needs a new one");
    expect_error(lf_wilson_replace_gauge(op, b, NULL), LF_ERR_ARGUMENT, "must be links");
    expect_error(lf_wilson_replace_gauge(op, blank_like(v), NULL), LF_ERR_NUMERIC, "not all finite");
    expect_true(same_bits(wilson_solved(op, b), before) && same_bits(wilson_solved(given, b), before));

    expect_ok(lf_wilson_replace_gauge(op, v, NULL) || lf_wilson_replace_gauge(given, v, held));
    expect_true(held == lf_wilson_clover(op) && same_bits(held, lf_wilson_clover(fresh)));
    expect_true(same_bits(wilson_solved(op, b), wanted) && same_bits(wilson_solved(given, b), wanted));
}

static lf_field *applied(lf_quark *quark, double mass, const lf_field *in)
{
    lf_field *out = blank_like(in);
    expect_ok(lf_quark_apply(quark, mass, out, in));
    return out;
}

DEFINE_TEST(a_quark_of_either_family_takes_other_links)
{
    lf_lattice *lattice = divided_lattice(part, 0, LF_POLICY_AUTO);
    const lf_field *u = gauge_of(lattice, 1), *v = gauge_of(lattice, 2);
    const lf_quark_params actions[] = {{.size = sizeof *actions, .action = LF_FERMION_HISQ},
                                       {.size = sizeof *actions, .action = LF_FERMION_CLOVER, .kappa = 0.1}};
    for (const lf_quark_params *p = actions; p < actions + COUNT(actions); p++) {
        const double mass = p->action == LF_FERMION_HISQ ? 0.5 : 0;
        const lf_field *b = fill_random(spinor_field(lattice, .ns = lf_fermion_spins(p->action)), 3);
        lf_quark *quark, *fresh;
        expect_ok(lf_quark_create(u, p, &quark) || lf_quark_create(v, p, &fresh));
        const lf_field *before = applied(quark, mass, b), *wanted = applied(fresh, mass, b);
        expect_error(lf_quark_replace_gauge(quark, b, false), LF_ERR_ARGUMENT, "must be links");
        if (p->action == LF_FERMION_HISQ)
            expect_error(lf_quark_replace_gauge(quark, v, true), LF_ERR_NUMERIC, "open boundary");
        expect_true(same_bits(applied(quark, mass, b), before) && !same_bits(before, wanted));
        expect_ok(lf_quark_replace_gauge(quark, v, false));
        expect_true(same_bits(applied(quark, mass, b), wanted));
    }
}

DEFINE_TEST(a_context_changes_its_stream_and_goes_back)
{
    const lf_field *x = fill_random(spinor_field(lattice_of(2, 2, 2, 2), .nc = 3), 1);
    void *own = lf_context_cuda_stream(context);
    lf_stream *legacy, *foreign;
    lf_context *other;
    expect_ok(lf_stream_wrap(context, NULL, &legacy) || lf_context_set_stream(context, legacy));
    expect_true(same_bits(copy_of(x), x) &&
                (lf_context_cuda_stream(context) != own) == (test_backend() == LF_BACKEND_CUDA));
    lf_stream_destroy(legacy);
    expect_true(same_bits(copy_of(x), x) && lf_context_cuda_stream(context) == own);

    expect_ok(lf_context_create(&(lf_context_params){sizeof(lf_context_params), .backend = LF_BACKEND_HOST},
                                &other));
    expect_true(lf_stream_wrap(other, &own, &foreign) == LF_ERR_ARGUMENT && !foreign);
    expect_text(lf_context_error(other), "use the cuda backend");
    expect_ok(lf_stream_create(other, &foreign) || lf_context_set_stream(other, foreign));
    expect_error(lf_context_set_stream(context, foreign), LF_ERR_ARGUMENT, "another context");
    lf_context_destroy(other);
}

/* The program that the library is inside. */
static struct {
    lf_cuda_driver driver;
    int (*call_on_host)(void *stream, void (*function)(void *), void *data);
    _Atomic bool has_woken;
} caller;

#define expect_cuda(function, ...) expect_true(caller.driver.function(__VA_ARGS__) == 0)

static void doze(void *unused)
{
    (void)unused;
    usleep(100000);
    caller.has_woken = true;
}

static lf_field *in_callers_memory(lf_lattice *lattice, size_t *bytes)
{
    void *memory;
    lf_field *field;
    expect_ok(lf_field_bytes(lattice, NULL, bytes));
    expect_cuda(cuMemAlloc, &memory, *bytes);
    expect_ok(lf_field_wrap(lattice, NULL, &memory, *bytes, &field));
    return field;
}

/* The source is NaN until the caller's stream, after a long pause, fills it. */
static void fill_late(void *stream, const lf_field *to, const lf_field *from, size_t bytes)
{
    caller.has_woken = false;
    expect_cuda(cuMemsetD8Async, lf_field_data(to, 0), 0xff, bytes, stream);
    expect_cuda(cuStreamSynchronize, stream);
    expect_true(caller.call_on_host(stream, doze, NULL) == 0);
    expect_cuda(cuMemcpyAsync, lf_field_data(to, 0), lf_field_data(from, 0), bytes, stream);
}

static void work_on(void *cuda_stream, int axes)
{
    lf_lattice *lattice = divided_lattice(part, axes, LF_POLICY_AUTO);
    size_t bytes;
    lf_field *b = in_callers_memory(lattice, &bytes), *x = in_callers_memory(lattice, &bytes);
    lf_field *source = fill_random(spinor_field(lattice, .nc = 3), 3), *product = blank_like(source),
             *seen = blank_like(source);
    lf_staggered *op = hisq_of(gauge_of(lattice, 1));
    const lf_field *wanted = solved(op, source, LF_HALF, NULL);
    expect_ok(lf_staggered_apply(op, 0.5, product, source) || lf_context_wait(context));
    lf_stream *stream;
    expect_ok(lf_stream_wrap(context, cuda_stream, &stream) || lf_context_set_stream(context, stream));

    fill_late(cuda_stream, b, source, bytes);
    expect_ok(lf_staggered_apply(op, 0.5, x, b));
    expect(axes || !caller.has_woken, "a launch waited for the caller's stream");
    expect_cuda(cuMemcpyAsync, lf_field_data(seen, 0), lf_field_data(x, 0), bytes, cuda_stream);
    expect_true(same_bits(seen, product));

    fill_late(cuda_stream, b, source, bytes);
    const lf_solve_params params = {.size = sizeof params, .mass = 0.5, .tolerance = 1e-6, .inner = LF_HALF};
    expect_ok(lf_staggered_solve(op, &params, x, b, NULL));
    expect_true(same_bits(x, wanted));

    /* What was queued on the caller's stream still comes first after a change of stream. */
    fill_late(cuda_stream, b, source, bytes);
    expect_ok(lf_context_set_stream(context, NULL) || lf_staggered_apply(op, 0.5, x, b));
    expect_true(same_bits(x, product));

    lf_stream_destroy(stream);
    expect_cuda(cuStreamSynchronize, cuda_stream);
    expect_cuda(cuMemFree, lf_field_data(b, 0));
    expect_cuda(cuMemFree, lf_field_data(x, 0));
}

DEFINE_TEST(work_is_ordered_with_the_callers_cuda_streams)
{
    if (test_backend() != LF_BACKEND_CUDA)
        skip();
    void *primary, *streams[4] = {NULL, (void *)CU_STREAM_PER_THREAD}; /* NOLINT(performance-no-int-to-ptr) */
    int device;
    bool absent;
    lf_error why;
    expect(!lf_cuda_driver_open(&caller.driver, &absent, &why), "%s", why.message);
    expect_true(lf_library_function(caller.driver.library, "cuLaunchHostFunc", &caller.call_on_host));
    expect_cuda(cuDeviceGet, &device, 0);
    expect_cuda(cuDevicePrimaryCtxRetain, &primary, device);
    expect_cuda(cuCtxPushCurrent, primary);
    expect_cuda(cuStreamCreateWithPriority, &streams[2], 0, 0);
    expect_cuda(cuStreamCreateWithPriority, &streams[3], CU_STREAM_NON_BLOCKING, 0);
    for (size_t i = 0; i < 2 * COUNT(streams); i++)
        work_on(streams[i / 2], i % 2 ? 8 : 0);
    expect_cuda(cuStreamDestroy, streams[2]);
    expect_cuda(cuStreamDestroy, streams[3]);
    expect_cuda(cuCtxPopCurrent, &primary);
    expect_cuda(cuDevicePrimaryCtxRelease, device);
    lf_cuda_driver_close(&caller.driver);
}

DEFINE_TEST(the_mpi_example_gets_the_exact_answer_on_one_rank_and_two)
{
    for (int ranks = SANITIZED ? 2 : 1; ranks <= 2; ranks++) {
        const outcome result = mpirun(ranks, built("examples/mpi_own_arrays"));
        expect_exit(result, 0, "angle 0.4: |x|^2 = ");
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(staggered_links_of_the_callers_are_taken_and_replaced),
                                       TEST(long_links_are_compressed_only_while_they_allow_it),
                                       TEST(links_that_do_not_fit_are_refused_and_change_nothing),
                                       TEST(phases_that_are_not_declared_are_refused),
                                       TEST(links_are_not_replaced_under_a_solve),
                                       TEST(a_wilson_operators_links_are_replaced),
                                       TEST(a_quark_of_either_family_takes_other_links),
                                       TEST(a_context_changes_its_stream_and_goes_back),
                                       TEST(work_is_ordered_with_the_callers_cuda_streams),
                                       TEST(the_mpi_example_gets_the_exact_answer_on_one_rank_and_two)};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
