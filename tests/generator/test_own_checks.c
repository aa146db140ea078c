/* What check and bench make of a user's kernel, and what becomes of false promises in its signature. */
#include "cli/check/matrix.h"
#include "generator/spec/descriptor.h"
#include "tests/support/own_kernel.h"

#define COMPUTE                                                                                              \
    "LF_INLINE void lf_compute(const lf_args *a, lf_site x, int chunk, lf_spinor *out, double *terms)\n"
#define IN "{'name': 'in', 'kind': 'spinor'}"
#define RESULT "'results': [{'name': 's'}]"
#define COPY BODY "{ store_out(a, t->x, load_in(a, t->x)); }"

static const lf_variant *variant_of(const char *header, const char *signature)
{
    expect_ok(lf_kernel_define(context, spec_of(header, signature)));
    return only("{'kernel': 'mine'}");
}

/* Empty if it passes. */
static const char *failure_of(const char *header, const char *signature)
{
    verdict v;
    const bool passed = matrix_check(context, variant_of(header, signature), (int[]){4, 2, 2, 2}, &v);
    expect_true(passed == !*v.failure);
    return text("%s", v.failure);
}

DEFINE_TEST(an_output_that_is_never_or_only_partly_written_fails)
{
    static const char *const cases[][3] = {
        {BODY "{}", OUT_AND_IN, "\"out\" is never written"},
        {BODY "{}", "{'fields': [" IN "], " RESULT "}", "\"s\" is never written"},
        {COMPUTE "{ out->e[0] = load_in(a, x, chunk).e[0]; }",
         "{'pointwise': true, 'fields': [" OUT ", " IN "]}", "\"out\" has components that are never written"},
        {BODY "{ if (!t->x.parity) store_out(a, t->x, load_in(a, t->x)); }", OUT_AND_IN, "16 of 32 sites"},
        {BODY "{ store_u(a, t->x, 1, lf_link_diagonal(1)); }",
         "{'precisions': ['half'], 'fields': [{'name': 'u', 'kind': 'links', 'access': 'write'}]}, "
         "'precision': 'half'",
         "96 of 128 matrices"},
        {BODY "{}", "{'fields': [{'name': 'v', 'kind': 'spinor', 'access': 'update'}]}",
         "\"v\" is never written"},
        {BODY "{}", "{'fields': [" IN "]}", "no result and no field that is written"},
        {BODY "{ if (t->x.at[3]) add_s(t, 1); }", "{'per_slice': true, 'fields': [" IN "], " RESULT "}",
         "one or more time slices"},
        {COMPUTE "{}", "{'pointwise': true, 'fields': [" IN "], " RESULT "}", "\"s\" is never written"}};
    for (size_t i = 0; i < (SANITIZED ? 3 : COUNT(cases)); i++) {
        const char *failure = failure_of(cases[i][0], cases[i][1]);
        expect_text(failure, cases[i][2]);
    }
}

DEFINE_TEST(a_sum_of_zeros_and_an_update_that_an_integer_switches_off_do_not)
{
    assert_string_equal(
        failure_of(BODY "{ add_s(t, 0); if (get_mode(a) == 2) store_v(a, t->x, lf_spinor_zero()); }",
                   "{'fields': [{'name': 'v', 'kind': 'spinor', 'access': 'update'}], " RESULT
                   ", 'scalars': [{'name': 'mode', 'range': [0, 3]}]}"),
        "");
    assert_string_equal(
        failure_of(COMPUTE "{ terms[0] += 0; }", "{'pointwise': true, 'fields': [" IN "], " RESULT "}"), "");
    assert_string_equal(failure_of(BODY "{ store_u(a, t->x, t->role, lf_link_diagonal(2)); }",
                                   "{'fields': [{'name': 'u', 'kind': 'links', 'access': 'write'}], 'forms': "
                                   "[{'roles': 4}]}, 'parity': 'odd', 'precision': 'half'"),
                        "");
}

/* On a GPU, the plainest form on the CPU is another kernel. */
#define on_cpu(...) run(built("bin/latforge"), __VA_ARGS__, "--dims=2,2,2,2", "--backend=host")

DEFINE_TEST(a_comparison_with_itself_is_not_called_a_pass)
{
    const char *spec = spec_of(COPY, OUT_AND_IN ", 'precision': ['double', 'single']");
    const outcome said = on_cpu("check", spec);
    expect_exit(said, 0, "");
    expect_text(said.out, "ran     mine_double");
    expect_text(said.out, "ok      mine_single");
    expect_text(said.out, "1 passed, 0 failed, 1 not compared\n");
    const json_t *output = json_of(on_cpu("check", spec, "--json"), 0),
                 *plainest = json_array_get(json_object_get(output, "variants"), 0);
    expect_true(number_at(output, "passed") == 1 && number_at(output, "uncompared") == 1);
    expect_true(json_is_false(json_object_get(plainest, "passed")) &&
                json_is_null(json_object_get(plainest, "error")));
    assert_string_equal(string_at(plainest, "outcome"), "uncompared");
    const json_t *timed = json_of(on_cpu("bench", spec, "--json"), 0);
    expect_true(json_is_null(json_object_get(result_of(timed, 0), "error")) &&
                number_at(result_of(timed, 1), "error") > 0);
    spec = spec_of(BODY "{}", OUT_AND_IN);
    expect_exit(on_cpu("check", spec), 1, "1 of 1 variants failed");
    expect_exit(on_cpu("bench", spec), 1, "never written");
}

static bool runs_in_packs(const char *header, const char *field)
{
    return lf_descriptor_of(variant_of(header, text("{'packs': true, 'fields': [" OUT ", %s]}", field)))
        ->packs;
}

DEFINE_TEST(a_false_promise_of_packs_changes_no_number)
{
    const char *hop = "{'name': 'in', 'kind': 'spinor', 'reach': 1}";
    expect_true(runs_in_packs(COPY, IN) && runs_in_packs(BODY "{ int at = t->x.at[3]; }", hop) &&
                runs_in_packs(BODY "{ int time = t->x.at[3]; }", IN));
    expect_true(!runs_in_packs(BODY "{ int z = t->x.at[2]; }", IN) &&
                !runs_in_packs(BODY "{ int along = t->x . at[0]; }", hop));
    expect_true(!runs_in_packs(BODY "{ store_out(a, t->x, lf_spinor_scale((lf_real)lf_global_number(&a->g, "
                                    "t->x), load_in(a, t->x))); }",
                               IN));
    lf_field *in = fill_random(spinor_field(lattice_of(8, 2, 2, 2), .nc = 3), 1), *out = blank_like(in);
    expect_ok(run_mine(out, in));
    cplx *expected = values_of(in);
    for (int64_t site = 0; site < 64; site++)
        for (int c = 0; c < 3; c++)
            expected[3 * site + c] *= (double)site;
    expect_below(plain_distance(size_of(out), values_of(out), expected), 0);
}

DEFINE_TEST(links_keep_their_phases_in_a_kernel_that_packs_across_rows)
{
    assert_string_equal(
        failure_of(
            BODY
            "{ store_out(a, t->x, lf_link_apply(load_u(a, t->x, 2), load_in(a, t->x), lf_spinor_zero())); }",
            "{'packs': true, 'fields': [" OUT ", " IN ", {'name': 'u', 'kind': 'links'}]},"
            " 'fields': {'u': {'phases': 'milc'}}"),
        "");
}

DEFINE_TEST(a_pointwise_kernel_runs_in_packs)
{
    assert_string_equal(
        failure_of(
            "LF_INLINE void lf_compute(const lf_args *a, lf_site x, int chunk, lf_spinor *out, lf_term "
            "*terms)\n{ *out = load_in(a, x, chunk); terms[0] += lf_spinor_real_dot(*out, *out); }",
            "{'pointwise': true, 'packs': true, 'fields': [" OUT ", " IN "], " RESULT "}"),
        "");
    const lf_status status = lf_variant_compile(context, only("{'kernel': 'mine'}"), "sm_80");
    expect(!status || status == LF_ERR_UNAVAILABLE, "%s", lf_context_error(context));
}

/* out = the sum of what `accessor` gives of the neighbours ahead along x and behind along t. */
static const cplx *hopped(const char *accessor, int projected, int divided)
{
    const lf_variant *v = variant_of(
        text(BODY "{ store_out(a, t->x, lf_spinor_axpy(1, %s_in(a, lf_step(&a->g, t->x, 0, 1)),\n"
                  "                                       %s_in(a, lf_step(&a->g, t->x, 3, -1)))); }",
             accessor, accessor),
        text("{'ns': 4, 'fields': [" OUT ", {'name': 'in', 'kind': 'spinor', 'reach': 1, 'projected': %d}]}",
             projected));
    assert_int_equal(lf_descriptor_of(v)->slots[1].projected,
                     strcmp(accessor, "projected") == 0 ? projected : 0);
    lf_field *in =
        fill_random(spinor_field(divided_lattice((int[]){4, 2, 2, 4}, divided, LF_STAGED), .ns = 4), 1);
    lf_field *out = blank_like(in);
    expect_ok(run_mine(out, in));
    return values_of(out);
}

DEFINE_TEST(half_spinors_travel_only_to_a_kernel_that_cannot_tell)
{
    const int dims[4] = {4, 2, 2, 4};
    expect_below(plain_distance(64 * 12, hopped("load", 1, 9), hopped("load", 1, 0)), 0);
    const cplx *in = values_of(fill_random(spinor_field(lattice_of(4, 2, 2, 4), .ns = 4), 1));
    for (int projected = 1; projected <= (SANITIZED ? 1 : 2); projected++) {
        const cplx *out = hopped("projected", projected, 9);
        for (int64_t site = 0; site < 64; site++) {
            cplx ahead[12], behind[12];
            memcpy(ahead, in + 12 * plain_neighbour(dims, site, 0, 1), sizeof ahead);
            memcpy(behind, in + 12 * plain_neighbour(dims, site, 3, -1), sizeof behind);
            plain_project(3, ahead, 0, projected == 1 ? -1 : 1);
            plain_project(3, behind, 3, projected == 1 ? 1 : -1);
            for (int i = 0; i < 12; i++)
                expect_below(cabs(out[12 * site + i] - ahead[i] - behind[i]), 2e-15);
        }
    }
    const lf_status status = lf_variant_compile(context, only("{'kernel': 'mine'}"), "sm_80");
    expect(!status || status == LF_ERR_UNAVAILABLE, "%s", lf_context_error(context));
}

TEST_MAIN(TEST(an_output_that_is_never_or_only_partly_written_fails),
          TEST(a_sum_of_zeros_and_an_update_that_an_integer_switches_off_do_not),
          TEST(a_comparison_with_itself_is_not_called_a_pass),
          TEST(a_false_promise_of_packs_changes_no_number),
          TEST(links_keep_their_phases_in_a_kernel_that_packs_across_rows),
          TEST(a_pointwise_kernel_runs_in_packs), TEST(half_spinors_travel_only_to_a_kernel_that_cannot_tell))
