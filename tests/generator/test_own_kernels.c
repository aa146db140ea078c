/* Kernels from a user's header and signature. */
#include "cli/check/matrix.h"
#include "generator/spec/signature.h"
#include "tests/support/own_kernel.h"

static lf_field *random_vector(void)
{
    return fill_random(spinor_field(lattice_of(2, 4, 2, 6), .ns = 1), 1);
}

/* An example's spec with other keys. */
static const lf_variant *example(const char *name, const char *keys)
{
    json_t *spec = keep_json(json_load_file(text("examples/kernels/%s.json", name), 0, NULL));
    expect_true(!json_object_update(spec, keep_json(json_loads(quoted(keys), 0, NULL))) &&
                !json_object_set_new(spec, "header", json_sprintf("examples/kernels/%s.h", name)) &&
                !json_dump_file(spec, temporary("example.json"), 0));
    return only(read_file(temporary("example.json"), NULL));
}

static void expect_checked(const lf_variant *variant)
{
    verdict v;
    expect(matrix_check(context, variant, (int[]){6, 2, 4, 2}, &v), "%s: %s", variant->name, v.failure);
    expect_true(variant->is_own && v.error > 0);
}

DEFINE_TEST(an_own_kernel_takes_other_formats_and_ghosts)
{
    expect_checked(
        example("scalar", "{'precision': 'half', 'reconstruct': 8, 'ns': 2, 'divided': 'xt', 'parity': 'odd',"
                          " 'fields': {'in': {'order': 'space-color-spin'}, 'u': {'order': 'milc'}}}"));
    if (SANITIZED)
        return;
    expect_checked(
        example("wilson_loop", "{'precision': 'single', 'nc': 2, 'order': 'qdp', 'divided': 'xyzt'}"));
    expect_checked(example("adjoint_laplace", "{'precision': 'half', 'divided': 'y'}"));
}

DEFINE_TEST(the_program_generates_checks_and_times_one)
{
    const char *spec = "examples/kernels/scalar.json";
    const json_t *files =
        json_object_get(json_of(latforge("gen", spec, "-o", temporary("gen"), "--json"), 0), "files");
    expect_exit(run("cc", "-std=c11", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-x", "c",
                    json_string_value(json_array_get(files, 0))),
                0, "");
    expect_text(latforge("check", spec, "--dims=2,2,2,4", "--self-exchange=t").out,
                "against its plainest form; gauge covariant, linear, Hermitian)\n1 passed");
    expect_true(number_at(result_of(json_of(latforge("bench", spec, "--dims=2,2,2,4", "--json"), 0), 0),
                          "gflops") > 0);
}

/* With the guard on, these use every rule that it has. */
DEFINE_TEST(a_built_in_kernel_serves_as_a_users_own)
{
    for (size_t i = 0; lf_kernel_builtin_signature(i); i++) {
        json_t *given = keep_json(json_loads(lf_kernel_builtin_signature(i), 0, NULL)), *kept;
        lf_error error;
        expect(!lf_signature_respell(keep_json(json_deep_copy(given)), &kept, &error), "%s", error.message);
        expect_true(json_equal(keep_json(kept), given));
    }
    if (SANITIZED)
        return;
    json_t *signature = keep_json(json_load_file("templates/kernels/dirac/staggered_normal.json", 0, NULL));
    expect_true(!json_object_del(signature, "name") &&
                !json_dump_file(signature, temporary("signature.json"), 0));
    expect_ok(lf_kernel_define(
        context, spec_of("#include \"kernels/dirac/staggered_normal.h\"\n", "'signature.json'")));
    expect_checked(only("{'kernel': 'mine', 'precision': 'single', 'divided': 'z'}"));
}

DEFINE_TEST(a_name_means_its_latest_definition_and_a_handle_keeps_its_own)
{
    lf_field *in = random_vector(), *out = blank_like(in);
    const lf_arg args[] = {lf_arg_field("out", out), lf_arg_field("in", in), lf_arg_end()};
    const char *spec = spec_of("#pragma once\r\n/*\n#include <stdio.h>\n*/\n  # include \"factor.h\"\r\n" BODY
                               "{ store_out(a, t->x, lf_spinor_scale(FACTOR, load_in(a, t->x))); }",
                               OUT_AND_IN);
    lf_context *other;
    lf_variants *variants;
    lf_kernel *first;
    write_text("factor.h", "\xef\xbb\xbf#include \"mine.h\"\n#include \"math/link.h\"\n#define FACTOR 2");
    expect_true(!lf_context_create(
                    &(lf_context_params){sizeof(lf_context_params), .backend = LF_BACKEND_HOST}, &other) &&
                !lf_variants_create(other, &variants) && !lf_variants_add_file(variants, spec));
    expect_ok(lf_kernel_from_variant(lf_field_lattice(in), lf_variants_get(variants, 0), &first));
    lf_context_destroy(other);
    for (int factor = 2; factor <= 3; factor++) {
        expect_ok(run_mine(out, in));
        expect_below(distance_from_multiple(out, factor, in), 0);
        write_text("factor.h", "#define FACTOR 3\n");
        expect_ok(lf_kernel_define(context, spec));
    }
    expect_ok(lf_kernel_launch(first, LF_BOTH, NULL, args));
    expect_below(distance_from_multiple(out, 2, in), 0);
}

DEFINE_TEST(a_compile_error_names_the_users_file_and_line_whatever_its_path)
{
    const char *folder = "it's \"odd\" \\ ?\?/*/*";
    expect_exit(run("mkdir", "-p", temporary(folder)), 0, "");
    write_text(text("%s/inner.h", folder), "\n\nLF_INLINE int broken(void) { return misspelt(); }\n");
    write_text(text("%s/mine.h", folder),
               "#include \"inner.h\"\n\n" BODY "{ store_out(a, t->x, nothing); }\n");
    expect_ok(lf_kernel_define(
        context, write_text(text("%s/mine.json", folder), read_file(spec_of("", OUT_AND_IN), NULL))));
    lf_field *in = random_vector();
    const bool on_gpu = test_backend() == LF_BACKEND_CUDA;
    expect_error(run_mine(blank_like(in), in), LF_ERR_COMPILE,
                 text("%s/inner.h%s", folder, on_gpu ? "(3)" : ":3:"));
    expect_text(lf_context_error(context), on_gpu ? "/mine.h(4)" : "/mine.h:4:");
    if (SANITIZED || lf_variant_compile(context, only("{'kernel': 'mine'}"), "sm_90") == LF_ERR_UNAVAILABLE)
        return;
    expect_text(lf_context_error(context), "/mine.h(4)");
    expect_ok(lf_variant_compile(context, example("wilson_loop", "{'divided': 't'}"), "sm_80"));
}

DEFINE_TEST(a_kernel_that_breaks_its_signature_is_an_error_on_any_grid)
{
    static const char *const complaints[] = {"\"in\" further away than its \"reach\"",
                                             "\"in\" off the axes",
                                             "\"in\" on a parity",
                                             "\"out\" to store at another site",
                                             "\"u\" at a link that does not lead",
                                             "\"u\" at a direction"};
    expect_ok(lf_kernel_define(
        context,
        spec_of(
            BODY
            "{ const int sin = (int)get_sin(a); const lf_site up = lf_step(&a->g, t->x, 3, 1);\n"
            "  const lf_site x = lf_step(&a->g, up, sin == 1 ? 0 : 3, sin == 0 ? 100 : sin == 1 ? 2 : sin == "
            "2);\n"
            "  const lf_link u = load_u(a, sin == 4 ? up : t->x, sin == 5 ? 400 : 3);\n"
            "  store_out(a, sin == 3 ? up : t->x, lf_link_apply(u, load_in(a, x), lf_spinor_zero())); }\n",
            "{'fields': [" OUT ", {'name': 'in', 'kind': 'spinor', 'reach': 2, 'sites': 'opposite'},"
            " {'name': 'u', 'kind': 'links', 'reach': 1, 'arriving': true}], 'scalars': [{'name': 'sin', "
            "'range': [0, 6]}]}")));
    for (int divided = 0; divided <= LF_ALL_AXES; divided += LF_ALL_AXES) {
        lf_lattice *lattice = divided_lattice((int[]){2, 2, 2, 4}, divided, LF_STAGED);
        lf_arg args[] = {lf_arg_field("out", spinor_field(lattice, .parity = LF_EVEN)),
                         lf_arg_field("in", spinor_field(lattice, .parity = LF_ODD)),
                         lf_arg_field("u", link_field(lattice, .nc = 3)), lf_arg_integer("sin", 0),
                         lf_arg_end()};
        expect_error(lf_kernel_run("mine", NULL, LF_EVEN, args), LF_ERR_SPEC, "mine.h: mine uses the field");
        for (size_t sin = 0; sin < COUNT(complaints); sin++, args[3].as.integer++) {
            const lf_status status = lf_kernel_run("mine", NULL, LF_EVEN, args);
            expect_error(status ? status : lf_context_wait(context), LF_ERR_SPEC, complaints[sin]);
        }
        expect_ok(lf_kernel_run("mine", NULL, LF_EVEN, args) || lf_context_wait(context));
    }
}

DEFINE_TEST(stray_sites_races_and_links_that_do_not_fit_are_errors)
{
    static const char *const complaints[] = {"\"v\" at a site that is not", "\"v\" at a site that is not",
                                             "\"v\" at a site of the same parity",
                                             "\"fixed\" to store an element", "\"short\" to store a link"};
    expect_ok(lf_kernel_define(
        context, spec_of("LF_TABLE int axes[6] = {4, 0, 0, 0, 0, 0};\n" BODY
                         "{ const int sin = (int)get_sin(a); const lf_site x = lf_step(&a->g, t->x, "
                         "axes[sin], 1 + (sin == 2));\n"
                         "  store_v(a, t->x, load_v(a, sin == 1 ? lf_site_at(&a->g, 1, 0) : x));\n"
                         "  store_fixed(a, t->x, 0, lf_link_diagonal(sin == 3 ? 1.1 : 1));\n"
                         "  store_short(a, t->x, 0, lf_link_diagonal(sin == 4 ? 0.9 : 1)); }\n",
                         "{'fields': [{'name': 'v', 'kind': 'spinor', 'access': 'update', 'reach': 2.0}, "
                         "{'name': 'fixed', 'kind': 'links', 'access': 'write'},"
                         " {'name': 'short', 'kind': 'links', 'access': 'write', 'reconstruct': ['12']}], "
                         "'scalars': [{'name': 'sin', 'range': [0, 5]}]}")));
    lf_field *v = random_vector();
    lf_arg args[] = {lf_arg_field("v", v),
                     lf_arg_field("fixed", link_field(lf_field_lattice(v), .precision = LF_HALF)),
                     lf_arg_field("short", link_field(lf_field_lattice(v), .reconstruct = 12)),
                     lf_arg_integer("sin", 0), lf_arg_end()};
    for (size_t sin = 0; sin < COUNT(complaints); sin++, args[3].as.integer++) {
        const lf_status status = lf_kernel_run("mine", NULL, LF_EVEN, args);
        expect_error(status ? status : lf_context_wait(context), LF_ERR_SPEC, complaints[sin]);
    }
    expect_ok(lf_kernel_run("mine", NULL, LF_EVEN, args) || lf_context_wait(context));
}

static const char *fingerprint_of(const lf_variant *variant)
{
    return strstr(source_of(variant), "_fingerprint");
}

DEFINE_TEST(a_variants_name_follows_its_options_but_not_its_folder)
{
    const char *spec =
        spec_of(BODY "{}", "{'fields': [" OUT "], 'options': {'a': 'x', 'b': 'y', 'a_b': 'z', 'odd': 'w'}}");
    expect_ok(lf_kernel_define(context, spec));
    assert_int_equal(lf_variants_count(expand(
                         "{'kernel': 'mine', 'parity': ['even', 'odd'], 'options': {'a': [true, false],"
                         " 'b': [true, false], 'a_b': [true, false], 'odd': [true, false]}}")),
                     32);
    const lf_variant *before = only("{'kernel': 'mine'}");
    expect_exit(run("sh", "-c", "cd \"$0\" && mkdir moved && mv mine.* moved", temporary(".")), 0, "");
    expect_ok(lf_kernel_define(context, temporary("moved/mine.json")));
    assert_string_equal(only("{'kernel': 'mine'}")->name, before->name);
    assert_string_equal(fingerprint_of(only("{'kernel': 'mine'}")), fingerprint_of(before));
    /* A refused spec defines nothing. */
    expect_error(lf_kernel_define(context, spec_of(BODY "{ }", OUT_AND_IN ", 'nc': 0")), LF_ERR_SPEC,
                 "\"nc\" is 0");
    assert_string_equal(fingerprint_of(only("{'kernel': 'mine'}")), fingerprint_of(before));
}

DEFINE_TEST(members_and_roles_keep_their_arguments_straight)
{
    expect_ok(lf_kernel_define(context,
                               spec_of(BODY "{ store_g5q(a, t->x, t->role, load_in(a, t->x)); }",
                                       "{'members': 2, 'forms': [{'roles': 'members'}], 'fields': [{'name': "
                                       "'g5q', 'kind': 'spinor', 'access': 'write', 'each': true},"
                                       " {'name': 'in', 'kind': 'spinor'}]}")));
    lf_field *in = random_vector(), *second = blank_like(in);
    lf_arg args[] = {lf_arg_field("g5q0", blank_like(in)), lf_arg_field("g5q1", second),
                     lf_arg_field("in", in), lf_arg_end()};
    expect_ok(lf_kernel_run("mine", NULL, LF_BOTH, args));
    expect_true(same_bits(second, in));
    args[0].as.field = in;
    expect_error(lf_kernel_run("mine", NULL, LF_BOTH, args), LF_ERR_ARGUMENT,
                 "another of the site's threads");
}

DEFINE_TEST(what_would_read_or_write_out_of_bounds_does_not_compile)
{
    lf_field *in = random_vector();
    expect_ok(
        lf_kernel_define(context, spec_of("#include \"math/gamma.h\"\n" BODY
                                          "{ store_out(a, t->x, lf_gamma(basis_in, 4, load_in(a, t->x))); }",
                                          OUT_AND_IN)));
    expect_error(run_mine(blank_like(in), in), LF_ERR_COMPILE, "lf_gamma");
    expect_ok(
        lf_kernel_define(context, spec_of("typedef struct { char bytes[1 << 24]; } lf_shared;\n" BODY
                                          "{ ((volatile lf_shared *)t->shared)->bytes[t->slot] = 0; }",
                                          "{'fields': [" OUT
                                          ", {'name': 'in', 'kind': 'spinor'}], 'forms': [{'phases': 2}]}")));
    expect_error(run_mine(blank_like(in), in), LF_ERR_COMPILE, "shared");
}

DEFINE_TEST(a_long_hop_wraps_as_often_as_it_must)
{
    expect_ok(lf_kernel_define(
        context,
        spec_of(BODY
                "{ store_out(a, t->x, load_in(a, lf_step(&a->g, lf_step(&a->g, t->x, 0, -14), 3, 12))); }",
                "{'fields': [" OUT ", {'name': 'in', 'kind': 'spinor', 'reach': 14, 'corners': true}]}")));
    lf_field *in = random_vector(), *out = blank_like(in);
    expect_ok(run_mine(out, in));
    expect_true(same_bits(out, in));
}

DEFINE_TEST(a_bad_definition_is_refused_with_its_cause)
{
#define WITH_FIELD(keys) "{'fields': [" OUT ", {'name': 'in', " keys "}]}"
#define WITH(keys) "{'fields': [" OUT "], " keys "}"
    static const char *const signatures[][2] = {
        {"3", "mine.json:2: \"signature\" is 3"},
        {"'absent.json'", "absent.json: No such file"},
        {"'faulty.json'", "faulty.json:2: unknown key of a signature \"feilds\" (did you mean \"fields\"?)"},
        {"{}", "needs 1 to 32 \"fields\""},
        {"{'fields': [3]}", "a list of objects"},
        {"{'fields': [{'name': 'x); exit(1', 'kind': 'spinor'}]}", "small letters"},
        {"{'fields': [{'name': 'v1', 'kind': 'spinor', 'each': true}]}", "cannot end in a digit"},
        {"{'fields': [" OUT ", " OUT "]}", "used twice"},
        {WITH_FIELD("'reach': 1"), "\"kind\" is missing"},
        {WITH_FIELD("'kind': 'link'"), "did you mean \"links\"?"},
        {WITH_FIELD("'kind': 'spinor', 'reach': 17"), "0 to 16"},
        {WITH_FIELD("'kind': 'spinor', 'reach': 4294967297"), "0 to 16"},
        {WITH_FIELD("'kind': 'spinor', 'reach': 'wide ? 2 : 1'"), "a formula"},
        {WITH_FIELD("'kind': 'spinor', 'reach': '4000000000 * 4000000000'"), "a formula"},
        {WITH_FIELD("'kind': 'spinor', 'corners': true"), "need a \"reach\""},
        {WITH_FIELD("'kind': 'spinor', 'reach': 1, 'access': 'add'"), "counts"},
        {WITH_FIELD("'kind': 'spinor', 'reach': 1, 'projected': 1"), "ns 4"},
        {WITH_FIELD("'kind': 'links', 'each': true"), "for spinors"},
        {WITH_FIELD("'kind': 'links', 'reconstruct': [10]"), "18 13 12 9 8"},
        {WITH_FIELD("'kind': 'links', 'reach': 2, 'arriving': true, 'access': 'update'"), "a \"reach\" of 1"},
        {WITH("'forms': [{}, {}, {}, {}, {}]"), "up to 4"},
        {WITH("'scalars': [{'name': 'n', 'range': [0, 1], 'between': [0, 1]}]"), "give one"},
        {WITH("'name': 'other'"), "that of the spec's kernel"},
        {WITH("'options': {'nc': 'taken'}"), "not nc, ns or members"},
        {WITH("'precisions': [64]"), "\"double\""},
        {WITH("'scalars': [{'name': 'n', 'range': [3, 1]}]"), "backwards"},
        {WITH("'forms': [{'roles': 0}]"), "1 to 32 roles"},
        {WITH("'forms': [{'lanes': 8, 'roles': 3}]"), "whole warps"},
        {WITH("'forms': [{'lanes': 0}]"), "divide 32"},
        {WITH_FIELD("'kind': 'spinor', 'count': 0"), "1 to 1,024"},
        {WITH_FIELD("'kind': 'links', 'count': 2"), "for spinors"},
        {WITH("'raw': true"), "two if it is"},
        {WITH("'requires': [{'that': 'nc == 2', 'because': 'only SU(2)'}]"), "only SU(2)"}};
    write_text("faulty.json", "{\n\"feilds\": []}");
    for (size_t i = 0; i < COUNT(signatures); i++)
        expect_error(lf_kernel_define(context, spec_of(BODY "{}", signatures[i][0])), LF_ERR_SPEC,
                     signatures[i][1]);
    static const char *const headers[][2] = {{"", "does not define lf_body"},
                                             {"\n#include <math.h>\n", "mine.h:2: a kernel includes only"},
                                             {"#include \"absent.h\"\n", "absent.h: No such file"},
                                             {"#include \".\"\n", "Is a directory"},
                                             {BODY "{ *(int *)t->shared = 1; }", "need several phases"},
                                             {BODY "{} /* open", "ends inside a comment"}};
    for (size_t i = 0; i < COUNT(headers); i++)
        expect_error(lf_kernel_define(context, spec_of(headers[i][0], OUT_AND_IN)), LF_ERR_SPEC,
                     headers[i][1]);
    static const char *const specs[][2] = {
        {"{'kernel': 'noise', 'header': 'x.h'}", "no built-in kernel has"},
        {"{'kernel': 'a/b', 'header': 'x.h'}", "small letters"},
        {"{'kernel': 'mine', 'header': 'x.h'}", "\"signature\" is missing"},
        {"{'kernel': 'mine', 'signature': {}}", "\"header\" is missing"}};
    for (size_t i = 0; i < COUNT(specs); i++)
        expect_error(lf_kernel_define(context, write_text("spec", quoted(specs[i][0]))), LF_ERR_SPEC,
                     specs[i][1]);
}

TEST_MAIN(TEST(an_own_kernel_takes_other_formats_and_ghosts),
          TEST(the_program_generates_checks_and_times_one), TEST(a_built_in_kernel_serves_as_a_users_own),
          TEST(a_name_means_its_latest_definition_and_a_handle_keeps_its_own),
          TEST(a_compile_error_names_the_users_file_and_line_whatever_its_path),
          TEST(a_kernel_that_breaks_its_signature_is_an_error_on_any_grid),
          TEST(a_long_hop_wraps_as_often_as_it_must),
          TEST(stray_sites_races_and_links_that_do_not_fit_are_errors),
          TEST(a_variants_name_follows_its_options_but_not_its_folder),
          TEST(members_and_roles_keep_their_arguments_straight),
          TEST(what_would_read_or_write_out_of_bounds_does_not_compile),
          TEST(a_bad_definition_is_refused_with_its_cause))
