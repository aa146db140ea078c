/* Where a user's kernel runs, and with which options, when the caller does not say. */
#include "tests/support/own_kernel.h"

/* An even site counts 1 and an odd one 1000, times 2 with the option. */
#define COUNTER BODY "{ add_n(t, (t->x.parity ? 1000 : 1) * (1 + LF_OPTION_TWICE)); }"
#define COUNTING(field, keys)                                                                                \
    "{'fields': [{'name': 'q', " field "}], 'results': [{'name': 'n'}], 'options': {'twice': 'x 2'}" keys "}"
#define ON_LINKS(keys) COUNTING("'kind': 'links'", keys)

enum { EVEN = 256, ODD = 256000 };

static double n;

static lf_lattice *lattice(void)
{
    return lattice_of(4, 4, 4, 8);
}

#define ARGS(q) ((lf_arg[]){lf_arg_field("q", q), lf_arg_result("n", &n), lf_arg_end()})

static int count_by_name(const char *options, lf_parity parity, const lf_field *q)
{
    expect_ok(lf_kernel_run("mine", options, parity, ARGS(q)));
    return (int)n;
}

static int count_by_spec(const char *spec, const lf_field *q)
{
    lf_kernel *kernel;
    expect_ok(lf_kernel_from_json(lattice(), quoted(spec), &kernel));
    expect_ok(lf_kernel_launch(kernel, LF_PARITY_DEFAULT, NULL, ARGS(q)));
    expect_true(lf_kernel_config(kernel, LF_PARITY_DEFAULT));
    return (int)n;
}

DEFINE_TEST(fields_that_cover_both_parities_run_on_both)
{
    const lf_field *links = link_field(lattice(), .nc = 3);
    lf_kernel *kernel;
    expect_ok(lf_kernel_define(context, spec_of(COUNTER, ON_LINKS(""))));
    assert_int_equal(count_by_name(NULL, LF_PARITY_DEFAULT, links), EVEN + ODD);
    assert_int_equal(count_by_spec("{'kernel': 'mine'}", links), EVEN + ODD);
    expect_ok(lf_kernel_from_args("mine", NULL, ARGS(links), &kernel));
    expect_ok(lf_kernel_launch(kernel, LF_PARITY_DEFAULT, NULL, ARGS(links)));
    expect_true(n == EVEN + ODD && lf_kernel_variant(kernel)->parity == LF_BOTH);
    assert_int_equal(count_by_name(NULL, LF_ODD, links), ODD);
    assert_int_equal(count_by_spec("{'kernel': 'mine', 'parity': 'even'}", links), EVEN);
    expect_ok(lf_kernel_define(context, spec_of(COUNTER, ON_LINKS(", 'parity': 'odd'"))));
    assert_int_equal(count_by_name(NULL, LF_PARITY_DEFAULT, links), ODD);
}

DEFINE_TEST(a_field_of_one_parity_chooses_the_sites)
{
    const lf_field *odd = spinor_field(lattice(), .parity = LF_ODD),
                   *even = spinor_field(lattice(), .parity = LF_EVEN);
    expect_ok(lf_kernel_define(context, spec_of(COUNTER, COUNTING("'kind': 'spinor'", ""))));
    assert_int_equal(count_by_name(NULL, LF_PARITY_DEFAULT, even), EVEN);
    assert_int_equal(count_by_spec("{'kernel': 'mine'}", odd), ODD);
    /* A spec that says both is another variant, and means it. */
    lf_kernel *kernel;
    expect_ok(lf_kernel_from_json(lattice(), quoted("{'kernel': 'mine', 'parity': 'both'}"), &kernel));
    expect_error(lf_kernel_launch(kernel, LF_PARITY_DEFAULT, NULL, ARGS(odd)), LF_ERR_ARGUMENT,
                 "no even sites");
    expect_ok(lf_kernel_define(
        context, spec_of(COUNTER, COUNTING("'kind': 'spinor', 'reach': 1, 'sites': 'opposite'", ""))));
    assert_int_equal(count_by_name(NULL, LF_PARITY_DEFAULT, even), ODD);
}

DEFINE_TEST(an_update_from_neighbours_is_not_run_on_half_of_its_field_unasked)
{
    expect_ok(lf_kernel_define(
        context, spec_of(COUNTER, COUNTING("'kind': 'spinor', 'access': 'update', 'reach': 1", ""))));
    expect_error(lf_kernel_run("mine", NULL, LF_PARITY_DEFAULT, ARGS(spinor_field(lattice(), .nc = 3))),
                 LF_ERR_ARGUMENT, "one parity at a time");
    assert_int_equal(only("{'kernel': 'mine'}")->parity, LF_EVEN);
}

DEFINE_TEST(the_keys_beside_a_definition_are_the_defaults_of_its_name)
{
    const lf_field *links = link_field(lattice(), .nc = 3);
    expect_ok(lf_kernel_define(
        context, spec_of(COUNTER, ON_LINKS("") ", 'Parity': 'odd', 'options': {'twice': true}, 'colors': 2,"
                                               " 'precision': ['single', 'half'], 'order': 'milc'")));
    assert_int_equal(count_by_name(NULL, LF_PARITY_DEFAULT, links), 2 * ODD);
    assert_int_equal(count_by_name("", LF_EVEN, links), EVEN);
    const lf_variant *v = only("{'kernel': 'mine'}");
    const lf_field_params *f = &lf_variant_parameter(v, 0)->field;
    expect_true(v->parity == LF_ODD && lf_variant_option(v, "twice") && v->nc == 2 && f->order == LF_MILC &&
                f->precision == LF_DOUBLE);
    assert_int_equal(only("{'kernel': 'mine', 'nc': 4}")->nc, 4);
    /* A refused file changes none of them, and the next good one replaces all. */
    expect_error(lf_kernel_define(context, spec_of(COUNTER, ON_LINKS("") ", 'nc': [3, 0]")), LF_ERR_SPEC,
                 "\"nc\" is 0");
    assert_int_equal(only("{'kernel': 'mine'}")->nc, 2);
    expect_ok(lf_kernel_define(context, spec_of(COUNTER, ON_LINKS("") ", 'parity': ['even', 'odd']")));
    assert_int_equal(count_by_name(NULL, LF_PARITY_DEFAULT, links), EVEN + ODD);
    expect_ok(
        lf_kernel_define(context, spec_of(COUNTER, ON_LINKS(", 'parity': 'odd'") ", 'parity': 'both'")));
    assert_int_equal(count_by_name(NULL, LF_PARITY_DEFAULT, links), EVEN + ODD);
}

DEFINE_TEST(every_built_in_signature_states_its_parity)
{
    for (size_t i = 0; lf_kernel_builtin_signature(i); i++) {
        const json_t *signature = keep_json(json_loads(lf_kernel_builtin_signature(i), 0, NULL));
        expect(json_object_get(signature, "parity"), "%s has no parity", string_at(signature, "name"));
    }
    assert_int_equal(only("{'kernel': 'staggered_dslash'}")->parity, LF_EVEN);
    assert_string_equal(only("{'kernel': 'wilson_dslash', 'parity': 'both'}")->name,
                        "wilson_dslash_double_nc3_ns4_both");
}

TEST_MAIN(TEST(fields_that_cover_both_parities_run_on_both), TEST(a_field_of_one_parity_chooses_the_sites),
          TEST(an_update_from_neighbours_is_not_run_on_half_of_its_field_unasked),
          TEST(the_keys_beside_a_definition_are_the_defaults_of_its_name),
          TEST(every_built_in_signature_states_its_parity))
