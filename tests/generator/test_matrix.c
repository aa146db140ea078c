/* test_matrix pairwise|full SPEC...: one test for each variant, and one that compiles it with NVRTC. That
 * takes longer than the rest, so the pairwise set does it for every tenth. */
#include "cli/check/matrix.h"
#include "tests/support/support.h"

static lf_variants *variants;

static void matches_reference(void **state)
{
    verdict v;
    expect(SANITIZED ? matrix_check_briefly(context, *state, &v) : matrix_check(context, *state, NULL, &v),
           "%s", v.failure);
}

static void compiles_for_gpus(void **state)
{
    const lf_variant *variant = *state;
    const lf_status status =
        lf_variant_compile(context, variant, strlen(variant->name) % 2 ? "sm_80" : "sm_90");
    if (status == LF_ERR_UNAVAILABLE)
        skip();
    expect_ok(status);
}

int main(int argc, char **argv)
{
    test_setup(NULL);
    expect_true(argc > 2);
    expect_ok(lf_variants_create(context, &variants));
    for (int i = 2; i < argc; i++)
        expect_ok(lf_variants_add_file(variants, argv[i]));
    const size_t count = lf_variants_count(variants);
    bool *chosen = memset(scratch(count, sizeof(bool)), true, count);
    const bool is_full = strcmp(argv[1], "full") == 0;
    if (!is_full)
        expect_true(matrix_choose_pairwise(context, variants, chosen));

    struct CMUnitTest *tests = scratch(2 * count, sizeof *tests), *next = tests;
    for (size_t i = 0, taken = 0; i < count; i++) {
        lf_variant *variant = (lf_variant *)lf_variants_get(variants, i);
        if (!chosen[i] || (SANITIZED && count > 24 && taken++ % 9 != 3))
            continue;
        if (matrix_can_check(variant))
            *next++ = (struct CMUnitTest){variant->name, matches_reference, NULL, NULL, variant};
        if (!SANITIZED && test_backend() == LF_BACKEND_HOST && (is_full || taken++ % 10 == 0))
            *next++ =
                (struct CMUnitTest){text("NVRTC %s", variant->name), compiles_for_gpus, NULL, NULL, variant};
    }
    const int failed = _cmocka_run_group_tests("matrix", tests, (size_t)(next - tests), NULL, NULL);
    test_teardown(NULL);
    return failed != 0;
}
