/* Sites that share SIMD registers get the bits that they get one by one. */
#include "cli/check/trial.h"
#include "tests/support/support.h"

/* Rows of 10 sites give full and short packs, and some that cross a tile's end. */
static uint64_t fingerprint_with(const char *flags, const char *spec)
{
    setenv("LATFORGE_CFLAGS", flags, 1);
    reopen_context(LF_TUNING_OFF, NULL);
    lf_variants *variants;
    expect_ok(lf_variants_create(context, &variants));
    expect_ok(lf_variants_add_file(variants, write_text("spec.json", spec)));
    trial t;
    verdict v = {0};
    const bool passed =
        trial_open(&t, context, lf_variants_get(variants, 0), (int[]){20, 2, 6, 4}, false, &v) &&
        trial_judge(&t);
    const uint64_t fingerprint = t.fingerprint;
    trial_close(&t);
    expect(passed, "%s", v.failure);
    return fingerprint;
}

static void expect_same_bits(const char *spec)
{
    if (test_backend() != LF_BACKEND_HOST)
        skip();
    const char *given = getenv("LATFORGE_CFLAGS"), *flags = text("%s", given ? given : "");
    const uint64_t alone = fingerprint_with(text("%s -U__AVX2__", flags), spec);
    expect_true(fingerprint_with(flags, spec) == alone);
}

DEFINE_TEST(hops_keep_their_bits)
{

    expect_same_bits(
        "{\"kernel\": \"staggered_dslash\", \"precision\": \"half\", \"reconstruct\": 9,"
        "\"divided\": \"xt\", \"options\": {\"improved\": true, \"xpay\": true, \"dot\": true}}");
}

DEFINE_TEST(updates_and_sums_keep_their_bits)
{
    expect_same_bits("{\"kernel\": \"blas\", \"fields\": {\"x\": {\"precision\": \"single\"}},"
                     "\"expression\": \"y += x/(2i*a); d = cdot(x, y); m = max(y); h = heavy_quark(x, y)\","
                     "\"options\": {\"slices\": true}}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(updates_and_sums_keep_their_bits), TEST(hops_keep_their_bits)};
    return _cmocka_run_group_tests("packs", tests, SANITIZED ? 1 : COUNT(tests), NULL, NULL);
}
