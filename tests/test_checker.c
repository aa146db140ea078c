/* The matrix's own machinery: it must notice a wrong answer, and leave no kernel or pair out. */
#include "tests/matrix/matrix.h"
#include "tests/support/support.h"

#include <glob.h>

static lf_variants *expand(const char *json)
{
    lf_variants *variants;
    expect_ok(lf_variants_create(context, &variants));
    expect_ok(lf_variants_add_json(variants, json));
    return variants;
}

DEFINE_TEST(a_wrong_field_or_sum_fails)
{
    const lf_variant *variant =
        lf_variants_get(expand("{\"kernel\": \"axpby\", \"options\": {\"norm\": true}}"), 0);
    verdict v = {0};
    trial t;
    expect_true(trial_open(&t, context, variant, (int[]){2, 2, 2, 4}, false, &v) && trial_judge(&t));
    t.call.arguments[0].after[0] += 1e-11;
    expect_true(!trial_judge(&t));
    expect_text(v.failure, "out is off by");
    t.call.arguments[0].after[0] -= 1e-11;
    t.expected[(variant->parameter_count - 1) * t.call.dims[3]] *= 1 + 1e-11;
    expect_true(!trial_judge(&t));
    expect_text(v.failure, "norm is off by");
    trial_close(&t);
}

DEFINE_TEST(every_kernel_has_a_reference_and_a_spec)
{
    glob_t files;
    lf_variants *variants;
    expect_true(glob("kernelspecs/*.json", 0, NULL, &files) == 0);
    expect_ok(lf_variants_create(context, &variants));
    for (size_t i = 0; i < files.gl_pathc; i++)
        expect_ok(lf_variants_add_file(variants, files.gl_pathv[i]));
    globfree(&files);
    for (size_t k = 0; lf_builtin_signature(k); k++) {
        const char *name = string_at(keep_json(json_loads(lf_builtin_signature(k), 0, NULL)), "name");
        bool listed = false;
        for (size_t i = 0; i < lf_variants_count(variants); i++)
            listed |= strcmp(lf_variants_get(variants, i)->kernel, name) == 0;
        expect(listed && reference_find(name), "%s lacks a spec or a reference", name);
    }
}

DEFINE_TEST(the_pairwise_set_is_small_and_holds_every_pair)
{
    const lf_variants *variants =
        expand("{\"kernel\": \"staggered_dslash\", \"nc\": [1, 2, 3], \"precision\": [\"double\", "
               "\"single\", \"half\"],"
               "\"parity\": [\"even\", \"odd\", \"both\"], \"options\": {\"dagger\": [false, true]}}");
    bool chosen[54], seen[4][4][4][4] = {0};
    int taken = 0, pairs = 0;
    expect_true(lf_variants_count(variants) == COUNT(chosen) &&
                matrix_choose_pairwise(context, variants, chosen));
    for (size_t i = 0; i < COUNT(chosen); i++) {
        const lf_variant *v = lf_variants_get(variants, i);
        const int value[4] = {v->nc, (int)lf_variant_parameter(v, 0)->field.precision, (int)v->parity,
                              lf_variant_option(v, "dagger")};
        taken += chosen[i];
        for (int a = 0; a < 4 && chosen[i]; a++)
            for (int b = 0; b < a; b++) {
                pairs += !seen[a][b][value[a]][value[b]];
                seen[a][b][value[a]][value[b]] = true;
            }
    }
    assert_int_equal(pairs, 3 * 9 + 3 * 6);
    expect_below(taken, 14);
}

TEST_MAIN(TEST(a_wrong_field_or_sum_fails), TEST(every_kernel_has_a_reference_and_a_spec),
          TEST(the_pairwise_set_is_small_and_holds_every_pair))
