/* Users' kernels with propagators, and with scalars and results that are arrays. */
#include "cli/check/matrix.h"
#include "runtime/algebra/launch.h"
#include "tests/support/own_kernel.h"

static const int dims[4] = {4, 6, 2, 4};
enum { VOLUME = 4 * 6 * 2 * 4, NT = 4 };

static lf_lattice *lattice(void)
{
    return lattice_of(dims[0], dims[1], dims[2], dims[3]);
}

/* v = Gamma_n v or Gamma_n^+ v, in the DeGrand-Rossi basis. */
static void apply_numbered(int n, bool dagger, cplx v[12])
{
    for (int i = 0; i < 4; i++)
        if (n >> (dagger ? i : 3 - i) & 1)
            plain_gamma(3, v, dagger ? i : 3 - i);
}

/* -Tr[Gamma_n S_a (gamma_4 Gamma_n^+ gamma_4) gamma_5 S_b^+ gamma_5], applied to each unit vector in turn. */
static cplx meson_density(int n, const cplx *a, const cplx *b, int64_t site)
{
    cplx trace = 0;
    for (int unit = 0; unit < 12; unit++) {
        cplx v[12] = {0}, at_source[12] = {0}, at_sink[12] = {0};
        v[unit] = 1;
        plain_gamma(3, v, 4);
        for (int i = 0; i < 144; i++)
            at_source[i / 12] += conj(b[(i / 12 * VOLUME + site) * 12 + i % 12]) * v[i % 12];
        plain_gamma(3, at_source, 4);
        plain_gamma(3, at_source, 3);
        apply_numbered(n, true, at_source);
        plain_gamma(3, at_source, 3);
        for (int i = 0; i < 144; i++)
            at_sink[i % 12] += a[(i / 12 * VOLUME + site) * 12 + i % 12] * at_source[i / 12];
        apply_numbered(n, false, at_sink);
        trace -= at_sink[unit];
    }
    return trace;
}

enum { MOMENTA = 3 };
static const int64_t momenta[MOMENTA][3] = {{0, 0, 0}, {1, -2, 0}, {-1, 7, 1}}, origin[3] = {1, 4, 0};

static lf_status run_meson(const lf_field *a, const lf_field *b, lf_arg result)
{
    return lf_kernel_run("meson", NULL, LF_BOTH,
                         (lf_arg[]){lf_arg_field("quark", a), lf_arg_field("antiquark", b),
                                    lf_arg_integer("momenta", MOMENTA),
                                    lf_arg_integer_array("p", *momenta, 3 * MOMENTA),
                                    lf_arg_integer_array("origin", origin, 3), result, lf_arg_end()});
}

DEFINE_TEST(all_mesons_and_momenta_take_one_launch)
{
    expect_ok(lf_kernel_define(context, "examples/kernels/meson.json"));
    lf_field *both = fill_random(spinor_field(lattice(), .ns = 4, .count = 24), 1), *a, *b;
    expect_ok(lf_field_members_view(both, 0, 12, &a));
    expect_ok(lf_field_members_view(both, 12, 12, &b));
    cplx got[16][MOMENTA][NT], again[16][MOMENTA][NT], expected[16][MOMENTA][NT] = {0};
    expect_ok(run_meson(a, b, lf_arg_complex_result("c", (lf_complex *)got)));
    const cplx *values = values_of(both);
    for (int64_t site = 0; site < VOLUME; site++)
        for (int n = 0; n < 16; n++) {
            const cplx density = meson_density(n, values, values + 144 * VOLUME, site);
            for (int k = 0; k < MOMENTA; k++) {
                double turns = 0;
                for (int mu = 0; mu < 3; mu++)
                    turns +=
                        (double)(momenta[k][mu] * (plain_coordinate(dims, site, mu) - origin[mu])) / dims[mu];
                expected[n][k][plain_coordinate(dims, site, 3)] += cexp(-2 * M_PI * I * turns) * density;
            }
        }
    expect_below(plain_distance(16 * MOMENTA * NT, **got, **expected), 1e-12);

    /* A halo's sites do not count. */
    lf_lattice *extended;
    expect_ok(lf_lattice_extend(lattice(), (int[]){2, 0, 0, 2}, &extended));
    lf_field *wide[] = {spinor_field(extended, .ns = 4, .count = 12),
                        spinor_field(extended, .ns = 4, .count = 12)};
    expect_ok(lf_field_copy(wide[0], a));
    expect_ok(lf_field_copy(wide[1], b));
    expect_ok(run_meson(wide[0], wide[1], lf_arg_complex_result("c", (lf_complex *)again)));
    assert_memory_equal(again, got, sizeof got);

    lf_scalars *scalars;
    const size_t doubles = sizeof got / sizeof(double);
    expect_ok(lf_scalars_create(context, doubles, &scalars));
    expect_ok(run_meson(a, b, lf_arg_device_complex_result("c", scalars, 0)));
    memset(again, 0, sizeof again);
    expect_ok(lf_scalars_save(scalars, 0, (double *)again, doubles));
    assert_memory_equal(again, got, sizeof got);
    expect_error(run_meson(a, b, lf_arg_device_complex_result("c", scalars, 2)), LF_ERR_ARGUMENT,
                 "needs 384 doubles");
    expect_error(run_meson(a, both, lf_arg_complex_result("c", NULL)), LF_ERR_ARGUMENT,
                 "each of 12 spins and colours, but has 24");
    expect_error(lf_field_members_view(both, 13, 12, &b), LF_ERR_ARGUMENT, "1 to 11");
}

DEFINE_TEST(two_ranks_give_the_bits_of_one)
{
    const json_t *output =
        json_of(mpirun(2, "env", "CUDA_VISIBLE_DEVICES=", built("bin/latforge"), "check",
                       "examples/kernels/meson.json", "--dims=2,2,2,4", "--backend=host", "--json"),
                0);
    const json_t *variant = json_array_get(json_object_get(output, "variants"), 0);
    expect_true(number_at(variant, "error") == 0 &&
                json_array_size(json_object_get(variant, "properties")) == 2);
}

/* Each site has its own bin, so the threads of a warp differ in their sums, and some have no term. */
static const char histogram[] = BODY
    "{\n"
    "    const lf_complex z = lf_times(get_twist(a, lf_step(&a->g, t->x, 3, -1)), load_v(a, t->x).e[0]);\n"
    "    const int bin = (int)(lf_global_number(&a->g, t->x) * 211 % (unsigned)(get_bins(a) + "
    "get_beyond(a)));\n"
    "    add_total(t, z.re);\n"
    "    if (z.im > 0)\n"
    "        add_counts(a, t, bin, get_weights(a, t->x, bin % 2) * z.im);\n"
    "    max_peaks(a, t, t->x.parity, 1, z.re);\n"
    "}\n";

static const char histogram_signature[] =
    "{'sets': true, 'per_slice': true, 'fields': [{'name': 'v', 'kind': 'spinor', 'reach': 1}],"
    " 'scalars': [{'name': 'weights', 'shape': [2], 'per_slice': true, 'between': ['-nc', 9]}, {'name': "
    "'bins', "
    "'range': [1, 30000]},"
    " {'name': 'twist', 'complex': true, 'per_slice': true}, {'name': 'beyond', 'range': [0, 0]}],"
    " 'results': [{'name': 'counts', 'shape': ['bins']}, {'name': 'total'}, {'name': 'peaks', 'shape': [2, "
    "'nc'], 'maximum': true}]}";

typedef struct {
    const lf_field *v;
    const double *weights;
    int64_t bins;
    const lf_complex *twist;
    int64_t beyond;
    double *counts, *total, *peaks;
} histogram_args;

/* As the build describes a built-in kernel. */
static const lf_kernel_type histogram_type = {
    .kernel = "mine",
    .options = (const lf_typed_option[]){{0}},
    .arguments = (const lf_typed_argument[]){
        {"v", LF_ARG_FIELD, .offset = offsetof(histogram_args, v)},
        {"weights", LF_ARG_REAL_ARRAY, .offset = offsetof(histogram_args, weights)},
        {"bins", LF_ARG_INTEGER, .offset = offsetof(histogram_args, bins)},
        {"twist", LF_ARG_COMPLEX_ARRAY, .offset = offsetof(histogram_args, twist)},
        {"beyond", LF_ARG_INTEGER, .offset = offsetof(histogram_args, beyond)},
        {"counts", LF_ARG_RESULT, .offset = offsetof(histogram_args, counts)},
        {"total", LF_ARG_RESULT, .offset = offsetof(histogram_args, total)},
        {"peaks", LF_ARG_RESULT, .offset = offsetof(histogram_args, peaks)},
        {0}}};

static const double weights[2][NT] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
static const cplx twists[NT] = {1, I, -2, 0.5 * I};

DEFINE_TEST(arrays_of_any_length_are_summed_for_each_vector_and_slice)
{
    expect_ok(lf_kernel_define(context, spec_of(histogram, histogram_signature)));
    lf_field *v = fill_random(spinor_field(divided_lattice(dims, 8, LF_STAGED), .count = 2), 1);
    const cplx *values = values_of(v);
    /* The longer has more than a CPU thread keeps to itself. */
    for (int bins = 5; bins < 20000; bins += 17000) {
        const size_t count = 2 * (size_t)bins * NT;
        double *counts = scratch(count, sizeof *counts), *expected = scratch(count, sizeof *expected);
        double total[2][NT], peaks[2][2][3][NT], expected_total[2][NT] = {0},
                                                 expected_peaks[2][2][3][NT] = {0};
        const histogram_args args = {v, *weights, bins,   (const lf_complex *)twists,
                                     0, counts,   *total, ***peaks};
        expect_ok(lf_launch_typed(&histogram_type, &args, lf_on(LF_BOTH)));
        for (int64_t i = 0; i < 2 * VOLUME; i++) {
            const int64_t k = i / VOLUME, site = i % VOLUME, t = plain_coordinate(dims, site, 3),
                          bin = site * 211 % bins;
            const cplx z = twists[(t + NT - 1) % NT] * values[3 * i];
            double *peak = &expected_peaks[k][plain_parity(dims, site)][1][t];
            expected[(k * bins + bin) * NT + t] += weights[bin % 2][t] * fmax(cimag(z), 0);
            expected_total[k][t] += creal(z);
            *peak = fmax(*peak, fabs(creal(z)));
        }
        expect_below(plain_distance((int64_t)count / 2, (cplx *)counts, (cplx *)expected), 1e-13);
        expect_below(plain_distance(NT, (cplx *)total, (cplx *)expected_total), 1e-14);
        assert_memory_equal(peaks, expected_peaks, sizeof peaks);
    }
}

DEFINE_TEST(arrays_keep_their_bits_in_any_form)
{
    expect_ok(lf_kernel_define(context, spec_of(histogram, histogram_signature)));
    const lf_variant *variant = only("{'kernel': 'mine'}");
    verdict v;
    expect(matrix_check(context, variant, dims, &v), "%s", v.failure);
    for (int i = 0; i < 2; i++) {
        const lf_status status = lf_variant_compile(context, variant, i ? "sm_75" : "sm_90");
        expect(!status || status == LF_ERR_UNAVAILABLE, "%s", lf_context_error(context));
    }
}

static lf_status run_histogram(const lf_field *v, lf_arg given_weights, int64_t beyond)
{
    double total[NT];
    return lf_kernel_run("mine", NULL, LF_BOTH,
                         (lf_arg[]){lf_arg_field("v", v), given_weights, lf_arg_integer("bins", 2),
                                    lf_arg_integer("beyond", beyond),
                                    lf_arg_complex("twist", (lf_complex){1, 0}),
                                    lf_arg_result("total", total), lf_arg_end()});
}

DEFINE_TEST(a_wrong_length_value_or_index_is_refused)
{
    char *loose = text("%s", histogram_signature);
    strstr(loose, "[0, 0]")[4] = '1';
    expect_ok(lf_kernel_define(context, spec_of(histogram, loose)));
    const lf_field *v = fill_random(spinor_field(lattice(), .ns = 1), 1);
    const lf_arg right = lf_arg_real_array("weights", *weights, 2 * NT);
    expect_ok(run_histogram(v, right, 0));
    expect_error(run_histogram(v, lf_arg_real_array("weights", *weights, 2), 0), LF_ERR_ARGUMENT,
                 "needs 8 values, but its array has 2");
    expect_error(run_histogram(v, lf_arg_real_array("weights", (double[8]){[5] = 10}, 8), 0), LF_ERR_ARGUMENT,
                 "at index 5, \"weights\" is 10; allowed: -3 to 9");
    expect_error(run_histogram(v, lf_arg_real("weights", 1), 0), LF_ERR_ARGUMENT, "it takes an array");
    expect_error(run_histogram(v, right, 1), LF_ERR_SPEC,
                 "the array \"counts\" at an index beyond its shape");
#define WITH(keys) "{'fields': [" OUT "], " keys "}"
    static const char *const cases[][2] = {
        {WITH("'results': [{'name': 's', 'shape': []}]"), "1 to 4 extents"},
        {WITH("'results': [{'name': 's', 'shape': ['n']}]"), "the name of an integer scalar"},
        {WITH("'scalars': [{'name': 'n', 'range': [0, 3]}], 'results': [{'name': 's', 'shape': ['n']}]"),
         "starts at 1"},
        {WITH("'results': [{'name': 's', 'shape': [4096, 4096, 4096, 4096]}]"), "1,048,576 elements"},
        {WITH("'scalars': [{'name': 's', 'shape': [2], 'each': true}]"), "excludes \"each\""},
        {"{'fields': [{'name': 's', 'kind': 'propagator', 'tile': 2}]}", "a propagator has"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_error(lf_kernel_define(context, spec_of(BODY "{}", cases[i][0])), LF_ERR_SPEC, cases[i][1]);
}

TEST_MAIN(TEST(all_mesons_and_momenta_take_one_launch), TEST(two_ranks_give_the_bits_of_one),
          TEST(arrays_of_any_length_are_summed_for_each_vector_and_slice),
          TEST(arrays_keep_their_bits_in_any_form), TEST(a_wrong_length_value_or_index_is_refused))
