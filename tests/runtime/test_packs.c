/* Sites that share SIMD registers get the bits that they get one by one. */
#include "cli/check/judge.h"
#include "cli/check/trial.h"
#include "tests/support/support.h"

/* Rows of 10 sites give packs within a row, across rows and tiles, and short ones. */
static const int ragged[4] = {20, 2, 6, 4};
/* A hop of 3 passes two edges of an eighth along x, and at most one along y and z. */
static const int halved[4] = {4, 12, 8, 2};

static uint64_t fingerprint_with(const char *flags, const int dims[4], const char *spec)
{
    setenv("LATFORGE_CFLAGS", flags, 1);
    reopen_context(LF_TUNING_OFF, NULL);
    lf_variants *variants;
    expect_ok(lf_variants_create(context, &variants));
    expect_ok(lf_variants_add_file(variants, write_text("spec.json", spec)));
    trial t;
    verdict v = {0};
    const bool passed =
        trial_open(&t, context, lf_variants_get(variants, 0), dims, false, &v) && trial_judge(&t);
    const uint64_t fingerprint = t.fingerprint;
    trial_close(&t);
    expect(passed, "%s", v.failure);
    return fingerprint;
}

static void expect_same_bits(const int dims[4], const char *spec)
{
    if (test_backend() != LF_BACKEND_HOST)
        skip();
    const char *given = getenv("LATFORGE_CFLAGS"), *flags = text("%s", given ? given : "");
    const uint64_t alone = fingerprint_with(text("%s -U__AVX2__", flags), dims, spec);
    expect_true(fingerprint_with(flags, dims, spec) == alone);
}

DEFINE_TEST(hops_keep_their_bits)
{
    expect_same_bits(
        ragged, "{\"kernel\": \"staggered_dslash\", \"precision\": \"half\", \"reconstruct\": 9,"
                "\"divided\": \"xt\", \"options\": {\"improved\": true, \"xpay\": true, \"dot\": true}}");
    expect_same_bits(ragged, "{\"kernel\": \"link_staple\"}");
}

DEFINE_TEST(interleaved_fields_keep_their_bits_beside_native_ones)
{
    expect_same_bits(halved, "{\"kernel\": \"staggered_dslash\", \"precision\": \"single\","
                             "\"order\": \"interleaved\", \"fields\": {\"links\": {\"order\": \"native\"}},"
                             "\"options\": {\"improved\": true, \"norm\": true}}");
}

DEFINE_TEST(the_interleaved_order_is_as_the_manual_says)
{
    enum { NC = 2, REALS = 2 * NC };
    lf_lattice *lattice = lattice_of(halved[0], halved[1], halved[2], halved[3]);
    lf_field_params params = {
        .size = sizeof params, .nc = NC, .precision = LF_SINGLE, .order = LF_INTERLEAVED};
    float *stored = scratch((size_t)lf_lattice_volume(lattice) * REALS, sizeof *stored);
    lf_field *point = spinor_field(lattice, .nc = NC), *wrapped;
    params.location = LF_ON_HOST;
    expect_ok(lf_field_wrap(lattice, &params, (void *[]){stored},
                            (size_t)lf_lattice_volume(lattice) * REALS * sizeof *stored, &wrapped));
    /* An odd site in the eighth 1 + 4, where it is at 1,5,2,1 in a box of 2x6x4x2. */
    expect_ok(lf_spinor_point(point, (int[]){3, 5, 6, 1}, 0, 1) || lf_field_copy(wrapped, point));
    const int index = (1 + 2 * (5 + 6 * (2 + 4 * 1))) / 2,
              parity = (int)lf_lattice_volume(lattice) / 2 * REALS;
    for (int i = 0; i < 2 * parity; i++)
        expect_true(stored[i] == (i == parity + 8 * (REALS * index + 1) + 5));
    expect_error(lf_field_create(lattice_of(4, 6, 4, 4), &params, &wrapped), LF_ERR_ARGUMENT,
                 "multiples of 4");
    params.precision = LF_HALF;
    expect_error(lf_field_create(lattice, &params, &wrapped), LF_ERR_ARGUMENT, "single");
}

DEFINE_TEST(updates_and_sums_keep_their_bits)
{
    expect_same_bits(ragged,
                     "{\"kernel\": \"blas\", \"fields\": {\"x\": {\"precision\": \"single\"}},"
                     "\"expression\": \"y += x/(2i*a); d = cdot(x, y); m = max(y); h = heavy_quark(x, y)\","
                     "\"options\": {\"slices\": true}}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(updates_and_sums_keep_their_bits), TEST(the_interleaved_order_is_as_the_manual_says),
        TEST(hops_keep_their_bits), TEST(interleaved_fields_keep_their_bits_beside_native_ones)};
    return _cmocka_run_group_tests("packs", tests, SANITIZED ? 2 : COUNT(tests), NULL, NULL);
}
