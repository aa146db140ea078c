/* Users' kernels on fields that have an Nc or an Ns of their own. */
#include "cli/check/matrix.h"
#include "tests/support/own_kernel.h"

static const int dims[4] = {4, 2, 2, 4};
enum { VOLUME = 4 * 2 * 2 * 4 };

/* out[spin][k] = sum_c conj(basis[c] at x + t) (U_t in)[spin][c] phase_x[k][k], for a colour vector `basis`.
 */
static const char overlap[] =
    BODY "{\n"
         "    const lf_spinor v = lf_link_apply(load_u0(a, t->x, 3), load_in(a, t->x), lf_spinor_zero());\n"
         "    const type_basis w = load_basis(a, lf_step(&a->g, t->x, 3, 1));\n"
         "    const type_u1 phase = load_u1(a, lf_step(&a->g, t->x, 0, -1), 2);\n"
         "    type_out out = {{{0, 0}}};\n"
         "    for (int i = 0; i < LF_NS * nc_out; i++)\n"
         "        for (int c = 0; c < LF_NC; c++)\n"
         "            out.e[i] = lf_times_add(lf_times(lf_conj(w.e[c]), phase.e[i % (nc_u1 * nc_u1)]),\n"
         "                                    v.e[i / nc_out * LF_NC + c], out.e[i]);\n"
         "    store_out(a, t->x, out);\n"
         "    for (int mu = 0; mu < 4; mu++)\n"
         "        store_copy(a, t->x, mu, load_u1(a, t->x, mu));\n"
         "    add_last(t, element_basis(a, t->x, LF_NC - 1).im);\n"
         "}\n";

static const char overlap_signature[] =
    "{'fields': [{'name': 'out', 'kind': 'spinor', 'nc': 'any', 'access': 'write'}, {'name': 'in', 'kind': "
    "'spinor'},"
    " {'name': 'basis', 'kind': 'spinor', 'ns': 1, 'reach': 1}, {'name': 'u0', 'kind': 'links'},"
    " {'name': 'u1', 'kind': 'links', 'nc': 'nc - 1', 'reach': 1},"
    " {'name': 'copy', 'kind': 'links', 'nc': 'nc - 1', 'access': 'write'}], 'results': [{'name': 'last'}]}";

DEFINE_TEST(each_field_has_the_shape_that_the_signature_gives_it)
{
    expect_ok(lf_kernel_define(context, spec_of(overlap, overlap_signature)));
    lf_lattice *lattice = lattice_of(dims[0], dims[1], dims[2], dims[3]);
    lf_field *out = spinor_field(lattice, .nc = 5, .ns = 2),
             *in = fill_random(spinor_field(lattice, .ns = 2), 1),
             *basis = fill_random(spinor_field(lattice, .ns = 1), 2),
             *u0 = fill_random(link_field(lattice, .nc = 3), 3),
             *u1 = fill_random(link_field(lattice, .nc = 2), 4), *copy = blank_like(u1);
    double last, expected_last = 0;
    lf_arg args[] = {lf_arg_field("out", out),     lf_arg_field("basis", basis),
                     lf_arg_field("u1", u1),       lf_arg_field("in", in),
                     lf_arg_field("u0", u0),       lf_arg_field("copy", copy),
                     lf_arg_result("last", &last), lf_arg_end()};
    expect_ok(lf_kernel_run("mine", NULL, LF_BOTH, args));
    const cplx *got = values_of(out), *v = values_of(in), *w = values_of(basis), *u = values_of(u0),
               *phases = values_of(u1);
    for (int64_t site = 0; site < VOLUME; site++) {
        for (int i = 0; i < 10; i++) {
            cplx sum = 0;
            for (int c = 0; c < 9; c++)
                sum += conj(w[3 * plain_neighbour(dims, site, 3, 1) + c / 3]) * u[36 * site + 27 + c] *
                       v[6 * site + i / 5 * 3 + c % 3];
            expect_below(
                cabs(got[10 * site + i] - sum * phases[16 * plain_neighbour(dims, site, 0, -1) + 8 + i % 4]),
                1e-13);
        }
        expected_last += cimag(w[3 * site + 2]);
    }
    expect_true(same_bits(copy, u1));
    expect_near(last, expected_last, 1e-13);

    args[2] = lf_arg_field("u1", u0);
    expect_error(
        lf_kernel_run("mine", NULL, LF_BOTH, args), LF_ERR_ARGUMENT,
        "\"u1\" holds double native links of nc 3, but this variant takes double native links of nc 2");
}

DEFINE_TEST(such_fields_take_every_order_and_precision_and_have_ghosts)
{
    static const char *const formats[] = {
        "'out': {'nc': 5, 'precision': 'half'}, 'basis': {'order': 'qdp-jit', 'precision': 'half'},"
        " 'u1': {'order': 'cps', 'anisotropy': 2, 'phases': 'milc'}, 'copy': {'precision': 'half', 'order': "
        "'qdp-jit'}",
        "'out': {'nc': 5, 'order': 'space-color-spin', 'precision': 'half'}, 'basis': {'order': 'float4'},"
        " 'u1': {'precision': 'half', 'boundary_sign': 'one-hop'}, 'copy': {'order': 'milc-site', "
        "'precision': 'single'}"};
    expect_ok(lf_kernel_define(context, spec_of(overlap, overlap_signature)));
    for (size_t i = 0; i < (SANITIZED ? 1 : COUNT(formats)); i++) {
        const lf_variant *variant =
            only(text("{'kernel': 'mine', 'ns': 2, 'divided': 'xt', 'fields': {%s}}", formats[i]));
        verdict v;
        expect(matrix_check(context, variant, dims, &v), "%s", v.failure);
        expect_true(v.error > 0 && lf_variant_parameter(variant, 0)->field.nc == 5);
        const lf_status status = lf_variant_compile(context, variant, "sm_80");
        expect(!status || status == LF_ERR_UNAVAILABLE, "%s", lf_context_error(context));
    }
}

DEFINE_TEST(the_defining_spec_gives_the_nc_that_no_field_does)
{
    expect_ok(lf_kernel_define(
        context,
        spec_of(BODY "{}", "{'fields': [{'name': 'v', 'kind': 'spinor', 'nc': 'nc * nc - 1'}]}, 'nc': 4")));
    const lf_field *v = spinor_field(lattice_of(2, 2, 2, 2), .nc = 15);
    lf_kernel *kernel;
    expect_ok(lf_kernel_from_args("mine", NULL, (lf_arg[]){lf_arg_field("v", v), lf_arg_end()}, &kernel));
    assert_int_equal(lf_kernel_variant(kernel)->nc, 4);
}

DEFINE_TEST(a_shape_that_cannot_be_is_refused)
{
#define WITH_FIELD(keys) "{'fields': [" OUT ", {'name': 'in', " keys "}]}"
    static const char *const cases[][2] = {
        {WITH_FIELD("'kind': 'spinor', 'ns': 3"), "field in: \"ns\" is 3"},
        {WITH_FIELD("'kind': 'spinor', 'nc': 'nc - 3', 'when': false"), "field in: \"nc\" is 0"},
        {WITH_FIELD("'kind': 'links', 'nc': 65"), "1 to 64"},
        {WITH_FIELD("'kind': 'clover', 'nc': 2"), "are for spinors, links and matrices"},
        {WITH_FIELD("'kind': 'spinor'") ", 'fields': {'in': {'nc': 2}}",
         "\"nc\" is 2, but the kernel needs 3 here"},
        {WITH_FIELD("'kind': 'links', 'nc': 3, 'reconstruct': [12]") ", 'nc': 2, 'fields': {'in': "
                                                                     "{'reconstruct': 12}}",
         "can be compressed"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_error(lf_kernel_define(context, spec_of(BODY "{}", cases[i][0])), LF_ERR_SPEC, cases[i][1]);
}

TEST_MAIN(TEST(each_field_has_the_shape_that_the_signature_gives_it),
          TEST(such_fields_take_every_order_and_precision_and_have_ghosts),
          TEST(the_defining_spec_gives_the_nc_that_no_field_does), TEST(a_shape_that_cannot_be_is_refused))
