/* The matrix's own machinery: it must notice a wrong answer, and leave no kernel or pair out. */
#include "cli/check/judge.h"
#include "cli/check/matrix.h"
#include "tests/support/specs.h"

#include <glob.h>

DEFINE_TEST(a_wrong_field_or_sum_fails)
{
    const lf_variant *variant = lf_variants_get(
        expand("{\"kernel\": \"blas\", \"expression\": \"out = a*x; norm = norm2(out)\"}"), 0);
    verdict v = {0};
    trial t;
    expect_true(trial_open(&t, context, variant, (int[]){2, 2, 2, 4}, false, &v) && trial_judge(&t));
    t.call.arguments[0].after[0] += 1e-11;
    expect_true(!trial_judge(&t));
    expect_text(v.failure, "out is off by");
    t.call.arguments[0].after[0] -= 1e-11;
    t.expected[(variant->parameter_count - 1) * t.row] *= 1 + 1e-11;
    expect_true(!trial_judge(&t));
    expect_text(v.failure, "norm is off by");
    trial_close(&t);
    expect_true(!matrix_check(
        context, lf_variants_get(expand("{\"kernel\": \"blas\", \"expression\": \"y = x/0\"}"), 0),
        (int[]){2, 2, 2, 2}, &v));
    expect_text(v.failure, "y is off by inf");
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
    for (size_t k = 0; lf_kernel_builtin_signature(k); k++) {
        const char *name = string_at(keep_json(json_loads(lf_kernel_builtin_signature(k), 0, NULL)), "name");
        bool listed = false, needs_reference = true;
        for (size_t i = 0; i < lf_variants_count(variants); i++)
            if (strcmp(lf_variants_get(variants, i)->kernel, name) == 0) {
                listed = true;
                needs_reference = trial_is_possible(lf_variants_get(variants, i));
            }
        expect(listed && (reference_find(name) || !needs_reference), "%s lacks a spec or a reference", name);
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

/* How many different pairs of values two members of a copy's formats take, over a spec file. */
static int pairs_in(const lf_variants *variants, int first_field, size_t first, int second_field,
                    size_t second)
{
    bool seen[20][20] = {0};
    int count = 0;

    for (size_t i = 0; i < lf_variants_count(variants); i++) {
        const int a =
            *(const int *)((const char *)&lf_variant_parameter(lf_variants_get(variants, i), first_field)
                               ->field +
                           first);
        const int b =
            *(const int *)((const char *)&lf_variant_parameter(lf_variants_get(variants, i), second_field)
                               ->field +
                           second);
        count += !seen[a][b];
        seen[a][b] = true;
    }
    return count;
}

DEFINE_TEST(the_copy_specs_hold_every_pair_of_formats)
{
    const struct {
        size_t member;
        int values[2]; /* for spinors, and for links */
    } choices[] = {
        {offsetof(lf_field_params, precision), {4, 4}}, {offsetof(lf_field_params, order), {8, 9}},
        {offsetof(lf_field_params, basis), {4, 1}},     {offsetof(lf_field_params, reconstruct), {1, 5}},
        {offsetof(lf_field_params, phases), {1, 5}},    {offsetof(lf_field_params, boundary_sign), {1, 3}},
        {offsetof(lf_field_params, site_order), {3, 3}}};
    for (int links = 0; links < 2; links++) {
        lf_variants *variants;
        expect_ok(lf_variants_create(context, &variants) ||
                  lf_variants_add_file(variants, links ? "kernelspecs/copy_links.json"
                                                       : "kernelspecs/copy_spinor.json"));
        for (size_t a = 0; a < 2 * COUNT(choices); a++)
            for (size_t b = 0; b < a; b++) {
                const int found = pairs_in(variants, (int)(a % 2), choices[a / 2].member, (int)(b % 2),
                                           choices[b / 2].member);
                /* Not every order has every site order. */
                const bool constrained = a % 2 == b % 2 && a / 2 == 6 && b / 2 == 1;
                assert_int_equal(found, constrained
                                            ? (links ? 20 : 16)
                                            : choices[a / 2].values[links] * choices[b / 2].values[links]);
            }
    }
}

TEST_MAIN(TEST(the_copy_specs_hold_every_pair_of_formats), TEST(a_wrong_field_or_sum_fails),
          TEST(every_kernel_has_a_reference_and_a_spec), TEST(the_pairwise_set_is_small_and_holds_every_pair))
