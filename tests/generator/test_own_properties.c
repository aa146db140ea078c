/* The properties that a signature declares, and the reference that a spec names, as check tests them. */
#include "cli/check/matrix.h"
#include "tests/support/own_kernel.h"

/* Empty if the kernel of the spec passes. */
static const char *failure_in(const char *spec)
{
    lf_variants *variants;
    verdict v;
    expect_ok(lf_variants_create(context, &variants));
    expect_ok(lf_variants_add_file(variants, spec));
    const bool passed = matrix_check(context, lf_variants_get(variants, lf_variants_count(variants) - 1),
                                     (int[]){4, 2, 2, 4}, &v);
    expect_true(passed == !*v.failure);
    return text("%s", v.failure);
}

static void expect_failure(const char *spec, const char *cause)
{
    const char *failure = failure_in(spec);
    expect(*cause ? strstr(failure, cause) != NULL : !*failure, "\"%s\" in place of \"%s\"", failure, cause);
}

DEFINE_TEST(a_dropped_dagger_in_the_mesons_is_caught)
{
    const outcome right = latforge("check", "examples/kernels/meson.json", "--dims=2,2,2,2");
    expect_exit(right, 0, "");
    expect_text(right.out, "gauge invariant, linear)\n1 passed");
    if (SANITIZED)
        return;
    char *header = read_file("examples/kernels/meson.h", NULL);
    memset(strstr(header, "lf_spin_dagger"), ' ', strlen("lf_spin_dagger"));
    write_text("meson.h", header);
    const outcome wrong = latforge(
        "check", write_text("meson.json", read_file("examples/kernels/meson.json", NULL)), "--dims=2,2,2,2");
    expect_exit(wrong, 1, "1 of 1 variants failed");
    expect_text(wrong.out, "it is not gauge invariant: \"c\" is off by");
}

/* A hop along t. Its integer, which check takes at the top of its range, puts in one mistake or another. */
static const char hop[] =
    BODY "{\n"
         "    const lf_site up = lf_step(&a->g, t->x, 3, 1), down = lf_step(&a->g, t->x, 3, -1);\n"
         "    const lf_link back = load_links(a, get_mistake(a) == 1 ? t->x : down, 3);\n"
         "    lf_spinor sum = lf_link_apply(lf_dagger(back), load_in(a, down), lf_spinor_zero());\n"
         "    sum = lf_link_apply(load_links(a, t->x, 3), load_in(a, up), lf_spinor_scale(-1, sum));\n"
         "    store_out(a, t->x, get_mistake(a) == 2 ? lf_spinor_conj(sum) : sum);\n"
         "}\n";

static const char *hop_spec(int mistake, const char *properties, const char *keys)
{
    return spec_of(hop, text("{'fields': [" OUT
                             ", {'name': 'in', 'kind': 'spinor', 'reach': 1, 'sites': 'opposite'},"
                             " {'name': 'links', 'kind': 'links', 'reach': 1}], 'scalars': [{'name': "
                             "'mistake', 'range': [%d, %d]}],"
                             " 'properties': [%s]}, 'nc': 2%s",
                             mistake, mistake, properties, keys));
}

DEFINE_TEST(each_property_holds_of_a_right_hop_and_not_of_a_wrong_one)
{
    expect_failure(hop_spec(0, "'gauge covariant', 'linear', 'anti-Hermitian'",
                            ", 'parity': 'odd', 'precision': 'quarter'"),
                   "");
    if (SANITIZED)
        return;
    expect_failure(hop_spec(1, "'linear', 'gauge covariant'", ", 'precision': 'quarter'"),
                   "not gauge covariant: \"out\" is off");
    expect_failure(hop_spec(0, "'Hermitian'", ""), "not Hermitian");
    expect_failure(hop_spec(2, "{'is': 'Hermitian', 'when': 'nc > 2'}, 'linear'", ""), "not linear");
    expect_failure(hop_spec(0, "'gauge invariant'", ""), "not gauge invariant");
}

DEFINE_TEST(every_kind_of_field_transforms_in_its_own_way)
{
    static const char header[] =
        BODY "{\n"
             "    const lf_link g = load_g(a, t->x, 0), h = lf_adjoint_matrix(load_h(a, t->x, 1));\n"
             "    const lf_link m = lf_link_times(colours_s(a, t->x, 1, 2), lf_dagger(colours_s(a, t->x, 0, "
             "3)));\n"
             "    lf_site y = t->x;\n"
             "    lf_link path = lf_link_times(lf_link_times(m, h), lf_link_times(g, lf_dagger(g)));\n"
             "    store_q(a, t->x, lf_adjoint_of(lf_link_scale(load_r(a, t->x), path)));\n"
             "    for (int hops = 0; hops < 3; hops++, y = lf_step(&a->g, y, 0, 1))\n"
             "        path = lf_link_times(path, load_u(a, y, 0));\n"
             "    for (int mu = 0; mu < 4; mu++)\n"
             "        store_l(a, t->x, mu, mu ? lf_link_diagonal(0) : path);\n"
             "}\n";
    expect_failure(spec_of(header,
                           "{'ns': 4, 'fields': [{'name': 'g', 'kind': 'matrices', 'transforms': 'vectors'},"
                           " {'name': 'h', 'kind': 'algebra'}, {'name': 's', 'kind': 'propagator'}, {'name': "
                           "'r', 'kind': 'real'},"
                           " {'name': 'u', 'kind': 'links', 'reach': 2}, {'name': 'q', 'kind': 'adjoint', "
                           "'access': 'write'},"
                           " {'name': 'l', 'kind': 'links', 'access': 'write', 'transforms': 'long links'}],"
                           " 'properties': ['gauge covariant', {'is': 'linear', 'from': 'h'}]}, 'nc': 2"),
                   "");
    json_t *signature = keep_json(json_load_file("templates/kernels/dirac/clover.json", 0, NULL));
    expect_true(
        !json_object_del(signature, "name") &&
        !json_object_set_new(signature, "properties", json_pack("[ss]", "gauge covariant", "Hermitian")) &&
        !json_dump_file(signature, temporary("clover.json"), 0));
    if (!SANITIZED)
        expect_failure(spec_of("#include \"kernels/dirac/clover.h\"\n", "'clover.json', 'nc': 2"), "");
}

static const char *product_spec(int sign, const char *reference)
{
    return spec_of(
        text(
            BODY
            "{\n"
            "    const lf_spinor v = lf_link_apply(load_g(a, t->x, 0), load_in(a, t->x), lf_spinor_zero());\n"
            "    if (t->role == 1)\n"
            "        store_out(a, t->x, lf_spinor_scale(%d, v));\n"
            "}\n",
            sign),
        text("{'fields': [" OUT ", {'name': 'in', 'kind': 'spinor'}, {'name': 'g', 'kind': 'matrices'}],"
             " 'forms': [{'roles': 2}]}, 'nc': 2, 'reference': %s",
             reference));
}

DEFINE_TEST(a_spec_may_name_a_reference)
{
    write_text(
        "plain.h", BODY
        "{ store_out(a, t->x, lf_link_apply(load_g(a, t->x, 0), load_in(a, t->x), lf_spinor_zero())); }");
    const outcome said = latforge("check", product_spec(1, "'transform_spinor'"), "--dims=2,2,2,2");
    expect_exit(said, 0, "");
    expect_text(said.out, "against its reference)\n1 passed");
    expect_failure(product_spec(-1, "{'header': 'plain.h'}"), "out is off by 2");
    expect_failure(product_spec(1, "{'kernel': 'transform_spinor', 'options': {'dagger': true}}"),
                   "out is off by");
    expect_failure(product_spec(1, "'noise'"), "its reference: it takes \"distribution\", which mine lacks");
    expect_failure(product_spec(1, "'link_unit'"), "its reference: its \"out\" has another kind");
    expect_error(lf_kernel_define(context, product_spec(1, "'transform_spinnor'")), LF_ERR_SPEC,
                 "did you mean \"transform_spinor\"");
    expect_error(lf_kernel_define(context, product_spec(1, "{'header': 'absent.h'}")), LF_ERR_SPEC,
                 "\"reference\": cannot read");

    /* The canonical spec names the same variant, reference and all. */
    char *json;
    expect_ok(lf_kernel_define(context, product_spec(1, "{'header': 'plain.h'}")));
    const lf_variant *variant = only("{'kernel': 'mine'}");
    expect_ok(lf_variant_json(context, variant, &json));
    const char *again = write_text("again.json", json);
    assert_string_equal(only(json)->name, variant->name);
    free(json);
    expect_failure(again, "");
}

DEFINE_TEST(the_algebra_of_spins_and_arrays_agrees_with_that_of_spinors)
{
    if (SANITIZED)
        return;
#define FOR_EACH_COLUMN(statements)                                                                          \
    BODY "{ for (int k = 0; k < count_s(a); k++) {\n"                                                        \
         "    const lf_link u = load_u(a, t->x, 0);\n"                                                       \
         "    const lf_spin_matrix m = spins_s(a, t->x, 0, 1), n = spins_s(a, t->x, k % 2, 0);\n"            \
         "    lf_spinor v = load_s(a, t->x, k), w = lf_spinor_zero();\n" statements                          \
         "    store_out(a, t->x, k, w);\n    add_z(a, t, k, z.re, z.im);\n} }\n"
    write_text("plain.h",
               FOR_EACH_COLUMN("w = lf_spinor_caxpy(m.e[1], v, lf_link_apply(lf_dagger(u), v, w));\n"
                               "const lf_complex z = lf_spin_trace_add(m, n, lf_spinor_dot(v, w));\n"
                               "w = lf_gamma(basis_s, 0, lf_gamma(basis_s, 1, lf_gamma(basis_s, 3, w)));\n"));
    const char *header = FOR_EACH_COLUMN(
        "for (int i = 0; i < 8; i += 2) lf_array_apply(2, u.e, 1, v.e + i, w.e + i);\n"
        "lf_array_caxpy(8, element_s(a, t->x, 3, 0), v.e, w.e);\n"
        "const lf_complex z = lf_axpy(1, lf_spin_trace(lf_spin_times(m, n)), lf_array_dot(8, v.e, w.e));\n"
        "w = lf_dirac_apply(lf_dirac_numbered(basis_s, 11), w);\n");
    expect_failure(spec_of(header,
                           "{'ns': 4, 'fields': [{'name': 'out', 'kind': 'propagator', 'access': 'write'},"
                           " {'name': 's', 'kind': 'propagator'}, {'name': 'u', 'kind': 'matrices'}],"
                           " 'results': [{'name': 'z', 'complex': true, 'shape': ['ns * nc']}]},"
                           " 'nc': 2, 'basis': 'ukqcd', 'reference': {'header': 'plain.h'}"),
                   "");
}

DEFINE_TEST(a_property_that_cannot_be_tested_is_refused)
{
    static const char *const cases[][2] = {
        {"'covariant'", "did you mean \"gauge_covariant\""},
        {"{'is': 'linear', 'from': 'out'}", "\"out\", which is no field that it reads"},
        {"{'is': 'linear', 'to': ['out', 'in']}", "\"in\", which is no output"},
        {"{'is': 'Hermitian', 'from': 'links'}", "the same kind and shape"},
        {"{'is': 'gauge invariant', 'from': 'in'}", "takes no \"from\""},
        {"{'is': 'linear', 'from': []}", "the name of an argument"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_error(lf_kernel_define(context, hop_spec(0, cases[i][0], "")), LF_ERR_SPEC, cases[i][1]);
    expect_error(
        lf_kernel_define(
            context,
            spec_of(BODY "{}", "{'fields': [{'name': 'v', 'kind': 'spinor', 'transforms': 'links'}]}")),
        LF_ERR_SPEC, "cannot transform as \"links\"");
}

TEST_MAIN(TEST(a_dropped_dagger_in_the_mesons_is_caught),
          TEST(each_property_holds_of_a_right_hop_and_not_of_a_wrong_one),
          TEST(every_kind_of_field_transforms_in_its_own_way), TEST(a_spec_may_name_a_reference),
          TEST(the_algebra_of_spins_and_arrays_agrees_with_that_of_spinors),
          TEST(a_property_that_cannot_be_tested_is_refused))
