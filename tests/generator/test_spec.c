/* Specs: expansion, defaults, errors, and the source that they give. */
#include "generator/expression/formula.h"
#include "generator/spec/descriptor.h"
#include "tests/support/specs.h"

static const char *const broad_spec =
    "[{'kernel': 'staggered_dslash', 'precision': ['double', 'single', 'half'], 'nc': 3, 'ns': 1,\n"
    "  'reconstruct': [18, 13, 9], 'order': 'native', 'options': {'improved': true, 'dagger': [false, true], "
    "'xpay': false}},\n"
    " {'kernel': 'copy_spinor', 'dims': [[4, 4, 4, 4], [2, 4, 6, 8]],\n"
    "  'fields': {'out': {'precision': ['half', 'quarter'], 'order': 'space-color-spin'}}}]";

DEFINE_TEST(lists_give_every_combination_once)
{
    assert_int_equal(lf_variants_count(expand(broad_spec)), 18 + 4);
    assert_int_equal(
        lf_variants_count(expand("{'kernel': 'plaquette', 'reconstruct': ['none', 18, 12, 12]}")), 2);
}

DEFINE_TEST(omitted_keys_take_their_defaults)
{
    const lf_variant *v = only("{'kernel': 'staggered_dslash'}");
    assert_ptr_equal(lf_variant_parameter(v, 4), NULL);
    assert_string_equal(v->name,
                        only("\xef\xbb\xbf{'kernel': 'staggered_dslash', 'precision': 'double', 'nc': 3, "
                             "'ns': 1, 'parity': 'even',"
                             "'reconstruct': 'none', 'order': 'native', 'options': {'improved': false}}")
                            ->name);
}

DEFINE_TEST(reconstruct_applies_to_the_long_links_when_improved)
{
    const lf_variant *v =
        only("{'kernel': 'staggered_dslash', 'reconstruct': 9, 'options': {'improved': true}}");
    assert_string_equal(lf_variant_parameter(v, 2)->name, "links");
    assert_int_equal(lf_variant_parameter(v, 2)->field.reconstruct, 0);
    assert_int_equal(lf_variant_parameter(v, 3)->field.reconstruct, 9);
}

DEFINE_TEST(flops_and_bytes_are_the_textbook_ones)
{
    expect_true(lf_variant_flops(only("{'kernel': 'staggered_dslash'}")) == 570);
    expect_true(lf_variant_flops(only(
                    "{'kernel': 'staggered_dslash', 'options': {'improved': true, 'xpay': true}}")) == 1158);
    const lf_variant *v = only("{'kernel': 'staggered_dslash', 'precision': 'half', 'reconstruct': 13, "
                               "'options': {'improved': true}}");
    expect_true(lf_variant_flops(v) == 1146);
    expect_true(lf_variant_bytes(v, LF_ODD) == 8 * (18 + 13) * 2 + 2 * 16);
    expect_true(lf_variant_bytes(v, LF_BOTH) == 4 * (18 + 13) * 2 + 2 * 16);
    expect_true(lf_variant_bytes(only("{'kernel': 'link_reunitarise'}"), LF_BOTH) == 2 * 4 * 144);
}

DEFINE_TEST(a_variants_own_json_gives_it_back)
{
    const lf_variants *variants = expand(broad_spec);
    for (size_t i = 0; i < lf_variants_count(variants); i++) {
        char *json, *source, *again;
        expect_ok(lf_variant_json(context, lf_variants_get(variants, i), &json));
        expect_ok(lf_variant_source(context, lf_variants_get(variants, i), &source));
        expect_ok(lf_variant_source(context, only(json), &again));
        assert_string_equal(source, again);
        expect_true(!strstr(source, "#include") && !strstr(source, "#error"));
        free(json);
        free(source);
        free(again);
    }
}

DEFINE_TEST(a_struct_and_json_give_the_same_kernel)
{
    lf_lattice *lattice = lattice_of(4, 4, 4, 4);
    const lf_field_params half = {.size = sizeof half, .precision = LF_HALF};
    lf_spec spec = {.size = sizeof spec,
                    .kernel = "staggered_dslash",
                    .precision = LF_SINGLE,
                    .reconstruct = 13,
                    .options = " dagger  improved",
                    .fields = (lf_spec_field[]){{"out", &half}, {0}}};
    lf_kernel *from_struct, *from_json;
    expect_ok(lf_kernel_from_spec(lattice, &spec, &from_struct));
    expect_ok(lf_kernel_from_json(
        lattice,
        quoted("{'kernel': 'staggered_dslash', 'precision': 'single', 'reconstruct': 13,"
               "'options': {'improved': true, 'dagger': true}, 'fields': {'out': {'precision': 'half'}}}"),
        &from_json));
    assert_ptr_equal(from_struct, from_json);
    expect_error(lf_kernel_from_json(lattice, quoted(broad_spec), &from_json), LF_ERR_SPEC, "22 variants");
    expect_error(
        lf_kernel_from_json(lattice, quoted("{'kernel': 'noise', 'dims': [2, 2, 2, 2]}"), &from_json),
        LF_ERR_ARGUMENT, "4x4x4x4");
    spec.options = "improved */ exit(1); /*";
    expect_error(lf_kernel_from_spec(lattice, &spec, &from_struct), LF_ERR_SPEC, "unknown option");
    spec.size = 0;
    expect_error(lf_kernel_from_spec(lattice, &spec, &from_struct), LF_ERR_ARGUMENT, "sizeof");
}

DEFINE_TEST(a_bad_spec_names_its_file_line_key_and_what_is_allowed)
{
    static const char *const cases[][3] = {
        {"{'kernel': 'noise',\n'precison': 'half'}", ":2: unknown key 'precison'", "'precision'"},
        {"{'nc': 3}", ":1: 'kernel' is missing", "'staggered_dslash'"},
        {"{'kernel': '../target'}", "'kernel' is '../target'", "'copy_spinor'"},
        {"[{'kernel': 'noise', 'precision': 'half'},\n{'kernel': 'noise',\n'precision': 'quad'}]",
         ":3: 'precision' is 'quad'", "'quarter'"},
        {"{'kernel': 'staggered_dslash', 'nc': [3, 4],\n\n'reconstruct': 12}",
         ":3: field links: 'reconstruct' is 12", "nc is 4"},
        {"{'kernel': 'staggered_dslash', 'nc': 2, 'reconstruct': 18}", "'reconstruct' is 18", "needs nc 3"},
        {"{'kernel': 'staggered_dslash', 'reconstruct': 12, 'options': {'improved': true}}",
         "'reconstruct' is 12", "18, 13, 9"},
        {"{'kernel': 'staggered_dslash', 'reconstruct': 10}", "'reconstruct' is 10", "13, 12, 9, 8"},
        {"{'kernel': 'staggered_dslash', 'options': {'improved': true}, 'fields': {'links': {'reconstruct': "
         "13}}}",
         "'reconstruct' is 13", "'none'"},
        {"{'kernel': 'copy_spinor', 'reconstruct': 12}", "'reconstruct' is 12", "compresses no field"},
        {"{'kernel': 'staggered_dslash', 'ns': 4}", "'ns'", "must be 1"},
        {"{'kernel': 'noise', 'ns': 3}", "'ns' is 3", "1, 2, 4"},
        {"{'kernel': 'plaquette', 'ns': 4}", "'ns' is 4", "no spinors"},
        {"{'kernel': 'noise', 'nc': 0}", "'nc' is 0", "from 1"},
        {"{'kernel': 'noise', 'nc': 2.5}", "'nc' is 2.5", "whole number"},
        {"{'kernel': 'plaquette', 'nc': 2000000000}", "'nc' is 2000000000", "1 to 64"},
        {"{'kernel': 'noise', 'nc': []}", "'nc' is []", "at least one"},
        {"{'kernel': 'noise', 'order': 'milc'}", "'order' is 'milc'", "space-spin-color"},
        {"{'kernel': 'noise', 'site_order': 'lexicographic'}", "'site_order'", "'even-odd'"},
        {"{'kernel': 'link_project', 'precision': 'half'}", "'precision' is 'half'", "'double'"},
        {"{'kernel': 'noise', 'dims': [4, 4, 5, 4]}", "'dims'", "z extent of 4x4x5x4 is odd"},
        {"{'kernel': 'noise', 'dims': [4, 4, 4]}", "'dims' is [4, 4, 4]", "four even"},
        {"{'kernel': 'noise', 'dims': [1024, 1024, 1024, 1024]}", "'dims'", "at most"},
        {"{'kernel': 'staggered_dslash', 'options': {'daggger': true}}", "unknown option 'daggger'",
         "'dagger'"},
        {"{'kernel': 'staggered_dslash', 'options': {'dagger': 1}}", "'dagger' is 1", "true, false"},
        {"{'kernel': 'staggered_dslash', 'options': {'dot': true}}", "'dot'", "'xpay'"},
        {"{'kernel': 'staggered_dslash', 'options': 3}", "'options' is 3", "an object"},
        {"{'kernel': 'copy_spinor', 'fields': {'output': {}}}", "unknown field 'output'", "'out', 'in'"},
        {"{'kernel': 'copy_spinor', 'fields': {'out': {'dims': 2}}}", "unknown key 'dims'", "'precision'"},
        {"{'kernel': 'copy_spinor', 'fields': {'out': 'half'}}", "'out' is 'half'", "an object"},
        {"{'kernel': 'noise',\n'nc': 3,\n'nc': 4}", ":3: not valid JSON", "duplicate"},
        {"{'kernel': 'noise',}", ":1: not valid JSON", ""},
        {"{'kernel': 'noise', 'basis': 'ukqcd'}", "'basis' is 'ukqcd'", "ns 4"},
        {"{'kernel': 'noise', 'expression': 'x = 0'}", "unknown key 'expression'", "'options'"},
        {"{'kernel': 'blas'}", "'expression' is missing", "norm2"},
        {"{'kernel': 'blas', 'expression': 'y = x', 'ns': 4, 'fields': {'x': {'basis': 'chiral'}}}",
         "'basis' differs", "y and x"},
        {"{'kernel': 'copy_spinor', 'fields': {'out': {'phases': 'milc'}}}", "'phases'", "only to links"},
        {"{'kernel': 'copy_links', 'fields': {'out': {'anisotropy': -1}}}", "'anisotropy' is -1", "positive"},
        {"{'kernel': 'copy_links', 'order': 'bqcd', 'site_order': 'lexicographic'}", "'site_order'",
         "'odd-even'"},
        {"", "not valid JSON", ""},
        {"[]", "a spec is an object", "'kernel'"},
        {"[3]", "a spec is an object", "'kernel'"},
    };
    lf_variants *variants = expand("{'kernel': 'source'}");
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *path = write_text("bad.json", quoted(cases[i][0]));
        expect_error(lf_variants_add_file(variants, path), LF_ERR_SPEC, path);
        expect_text(lf_context_error(context), quoted(cases[i][1]));
        expect_text(lf_context_error(context), quoted(cases[i][2]));
        assert_int_equal(lf_variants_count(variants), 1);
    }
    expect_error(lf_variants_add_file(variants, temporary("absent.json")), LF_ERR_INPUT,
                 "absent.json: cannot read the spec: No such");
    expect_error(lf_variants_add_file(variants, temporary("")), LF_ERR_INPUT, "directory");
    const char *many = "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22]";
    expect_error(
        lf_variants_add_json(variants, quoted(text("{'nc': %s, 'ns': %s, 'order': %s}", many, many, many))),
        LF_ERR_SPEC, "too many variants");
}

DEFINE_TEST(a_kernel_on_arrays_refuses_both_parities)
{
    static const char *const kernels[] = {"block_orthonormalise", "block_restrict", "block_prolong",
                                          "coarse_hop",           "coarse_invert",  "coarse_links",
                                          "coarse_pack"};
    lf_variants *variants = expand("{'kernel': 'wilson_block_term', 'parity': 'both'}");
    for (size_t i = 0; i < COUNT(kernels); i++) {
        expect_error(
            lf_variants_add_json(variants, quoted(text("{'kernel': '%s',\n'parity': 'both'}", kernels[i]))),
            LF_ERR_SPEC, quoted("spec:2: 'parity' is 'both'"));
        expect_text(lf_context_error(context), text("%s works on arrays", kernels[i]));
        assert_int_equal(only(text("{'kernel': '%s'}", kernels[i]))->parity, LF_EVEN);
    }
}

DEFINE_TEST(the_line_is_that_of_the_key_at_fault)
{
    static const char *const cases[][2] = {
        {"{'kernel': 'noise',\n'ns': 3}", "spec:2: "},
        {"{'kernel': 'noise',\n'nc': 70000}", "spec:2: "},
        {"{'kernel': 'noise',\n'members': 2}", "spec:2: "},
        {"{'kernel': 'noise',\n'dims': [4, 4, 5, 4]}", "spec:2: "},
        {"{'kernel': 'noise',\n'basis': 'ukqcd'}", "spec:2: "},
        {"{'kernel': 'noise',\n'site_order': 'lexicographic'}", "spec:2: "},
        {"{'kernel': 'link_project',\n'prec': 'half'}", "spec:2: "},
        {"{'kernel': 'staggered_dslash',\n'ns': 4}", "spec:2: "},
        {"{'kernel': 'staggered_dslash', 'options': {'dagger': true,\n'dot': true}}", "spec:2: "},
        {"{'kernel': 'blas',\n'expression': 'y = x +'}", "spec:2: "},
        {"{'kernel': 'copy_spinor', 'precision': 'half', 'fields': {\n'in': {'precision': 'single'},\n"
         "'out': {'precision': 'quad'}}}",
         "spec:3: "},
        {"{'kernel': 'noise',\n'pr\xc3\xa9"
         "cision': 'half'}",
         "spec:2: "},
        /* A key that is missing has no line, so the spec's own is given. */
        {"[{'kernel': 'noise'},\n{'nc': 3,\n'ns': 1}]", "spec:2: "},
    };
    lf_variants *variants = expand("{'kernel': 'source'}");
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_error(lf_variants_add_json(variants, quoted(cases[i][0])), LF_ERR_SPEC, cases[i][1]);
}

DEFINE_TEST(a_damaged_spec_is_taken_or_refused_whole)
{
    static const char replacements[] = "{}[]\",:\\ 0123456789-.etrufalsn\n\xff";
    uint64_t seed = 1;
    int accepted = 0;
    for (int trial = 0; trial < 1500; trial++) {
        char *spec = quoted(broad_spec);
        for (int edits = 0; edits <= trial % 3; edits++) {
            const size_t at = random_bits(&seed) % strlen(spec);
            spec[at] = replacements[random_bits(&seed) % (sizeof replacements - 1)];
        }
        lf_variants *variants;
        expect_ok(lf_variants_create(context, &variants));
        const lf_status status = lf_variants_add_json(variants, spec);
        expect_true(status == LF_OK ||
                    (status == LF_ERR_SPEC && strncmp(lf_context_error(context), "spec:", 5) == 0));
        expect_true((lf_variants_count(variants) > 0) == !status);
        accepted += !status;
        lf_variants_destroy(variants);
    }
    expect_true(accepted > 0 && accepted < 500);
}

DEFINE_TEST(mathematics_for_single_sites_keeps_a_kernel_out_of_packs)
{
    static const struct {
        const char *include, *call;
        int nc;
        bool packs;
    } cases[] = {{"link", "lf_determinant(u)", 3, true},
                 {"link", "lf_determinant(u)", 2, false},
                 {"link", "lf_trace(u)", 2, true},
                 {"rows", "lf_gram_schmidt(&u)", 3, false},
                 {"polar", "lf_polar(u, &u)", 3, false}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *header = write_text(
            "own.h", text("#include \"math/%s.h\"\nLF_INLINE void lf_body(const lf_args *a, lf_thread *t)\n"
                          "{ lf_link u = load_u(a, t->x, 0); %s; store_u(a, t->x, 0, u); }\n",
                          cases[i].include, cases[i].call));
        const lf_variant *v =
            only(text("{'kernel': 'own', 'header': '%s', 'nc': %d, 'signature': {'packs': true, "
                      "'fields': [{'name': 'u', 'kind': 'matrices', 'access': 'update'}]}}",
                      header, cases[i].nc));
        expect(lf_descriptor_of(v)->packs == cases[i].packs, "%s with nc %d", cases[i].call, cases[i].nc);
    }
}

DEFINE_TEST(formulae_follow_the_rules_of_c)
{
    const lf_binding names[] = {{"nc", 3}, {"on", 1}, {0}};
    const struct {
        const char *formula;
        int64_t value;
    } cases[] = {{"2 + 3 * nc", 11},   {"10 - 3 - 2", 5},
                 {"24 / 4 / 2", 3},    {"!on ? 1 : nc <= 3 ? 2 : 3", 2},
                 {"on || on && 0", 1}, {"(nc != 3) + (nc >= 3) + (nc < 3) + (nc > 2 == 1)", 2}};
    int64_t value;
    for (size_t i = 0; i < COUNT(cases); i++)
        expect(lf_formula_evaluate(cases[i].formula, names, &value) && value == cases[i].value, "%s",
               cases[i].formula);
    const char *const bad[] = {"", "n", "(1", "1 +", "1 / 0", "1 ? 2", "1 2"};
    for (size_t i = 0; i < COUNT(bad); i++)
        expect(!lf_formula_evaluate(bad[i], names, &value), "%s", bad[i]);
}

TEST_MAIN(TEST(lists_give_every_combination_once), TEST(omitted_keys_take_their_defaults),
          TEST(reconstruct_applies_to_the_long_links_when_improved),
          TEST(flops_and_bytes_are_the_textbook_ones), TEST(a_variants_own_json_gives_it_back),
          TEST(a_struct_and_json_give_the_same_kernel),
          TEST(a_bad_spec_names_its_file_line_key_and_what_is_allowed),
          TEST(a_kernel_on_arrays_refuses_both_parities), TEST(the_line_is_that_of_the_key_at_fault),
          TEST(a_damaged_spec_is_taken_or_refused_whole),
          TEST(mathematics_for_single_sites_keeps_a_kernel_out_of_packs),
          TEST(formulae_follow_the_rules_of_c))
