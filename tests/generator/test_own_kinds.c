/* Fields of numbers and of su(Nc), BLAS on them and on links, and the mathematics that goes with them. */
#include "cli/check/matrix.h"
#include "tests/support/own_kernel.h"

static const int dims[4] = {4, 2, 2, 4};
enum { VOLUME = 4 * 2 * 2 * 4, MOST = 25 };

static lf_lattice *lattice(void)
{
    return lattice_of(dims[0], dims[1], dims[2], dims[3]);
}

#define field_of_kind(...) field_of(lattice(), (lf_field_params){.kind = __VA_ARGS__})

static const double *reals_of(const lf_field *field)
{
    return (const double *)values_of(field);
}

/* A step of molecular dynamics, with some traces on the way. */
static const char step[] =
    "#include \"math/exponential.h\"\n" BODY "{\n"
    "    const lf_site up = lf_step(&a->g, t->x, 3, 1);\n"
    "    for (int mu = 0; mu < 4; mu++) {\n"
    "        const lf_link u = load_u(a, t->x, mu), h = lf_adjoint_matrix(load_h(a, up, mu));\n"
    "        store_moved(a, t->x, mu, lf_exponential(lf_link_scale(load_size(a, up), h)));\n"
    "        store_force(a, t->x, mu, lf_adjoint_of(u));\n"
    "    }\n"
    "    const lf_link u = load_u(a, t->x, 0), w = load_u(a, t->x, 1);\n"
    "    const lf_spinor v = load_v(a, t->x), uv = lf_link_apply(u, v, lf_spinor_zero());\n"
    "    store_part(a, t->x, 0, lf_link_axpy(1, lf_traceless_antihermitian(w), lf_outer(uv, v)));\n"
    "    store_z(a, t->x, lf_times_add(load_y(a, up), lf_trace(u), lf_link_dot(u, w)));\n"
    "    store_x(a, t->x, lf_spinor_dot(v, uv).im);\n"
    "}\n";

static const char step_signature[] =
    "{'ns': 2, 'fields': [{'name': 'u', 'kind': 'links'}, {'name': 'h', 'kind': 'algebra', 'reach': 1},"
    " {'name': 'size', 'kind': 'real', 'reach': 1}, {'name': 'y', 'kind': 'complex', 'reach': 1},"
    " {'name': 'v', 'kind': 'spinor'}, {'name': 'moved', 'kind': 'links', 'access': 'write'},"
    " {'name': 'force', 'kind': 'algebra', 'access': 'write'}, {'name': 'part', 'kind': 'matrices', "
    "'access': 'write'},"
    " {'name': 'z', 'kind': 'complex', 'access': 'write'}, {'name': 'x', 'kind': 'real', 'access': "
    "'write'}]}";

/* factor times the element of su(n) that has these parts. */
static void algebra_matrix(int n, double factor, const double *parts, cplx *m)
{
    cplx generator[MOST];
    memset(m, 0, (size_t)(n * n) * sizeof *m);
    for (int part = 0; part < n * n - 1; part++) {
        plain_generator(n, part, generator);
        for (int i = 0; i < n * n; i++)
            m[i] += factor * parts[part] * generator[i];
    }
}

/* The bare series, whose cancellations the longer type absorbs. */
static void exponential_series(int n, const cplx *x, cplx *u)
{
    long double complex sum[MOST] = {0}, next[MOST];
    for (int k = 80; k > 0; k--) {
        for (int i = 0; i < n * n; i++) {
            next[i] = i % (n + 1) == 0;
            for (int j = 0; j < n; j++)
                next[i] += x[i - i % n + j] * sum[j * n + i % n] / k;
        }
        memcpy(sum, next, sizeof sum);
    }
    for (int i = 0; i < n * n; i++)
        u[i] = (cplx)sum[i];
}

static cplx traceless_antihermitian(int n, const cplx *u, int i)
{
    return (u[i] - conj(u[i % n * n + i / n])) / 2 - (i % (n + 1) ? 0 : I * cimag(plain_trace(n, u)) / n);
}

static void check_step(int n)
{
    const int elements = n * n;
    lf_field *u = fill_random(field_of_kind(LF_LINKS, .nc = n), 1),
             *h = fill_random(field_of_kind(LF_ALGEBRA, .nc = n), 2), *size = field_of_kind(LF_REAL),
             *y = fill_random(field_of_kind(LF_COMPLEX), 3),
             *v = fill_random(field_of_kind(LF_SPINOR, .nc = n, .ns = 2), 4), *moved = blank_like(u),
             *force = blank_like(h), *part = field_of_kind(LF_MATRICES, .nc = n), *z = blank_like(y),
             *x = blank_like(size);
    double sizes[VOLUME] = {0};
    for (int site = 1; site < VOLUME; site++)
        sizes[site] = 3 * pow(0.7, site - 1);
    expect_ok(lf_field_load(size, sizes, VOLUME));
    expect_ok(
        lf_kernel_run("mine", NULL, LF_BOTH,
                      (lf_arg[]){lf_arg_field("size", size), lf_arg_field("u", u), lf_arg_field("h", h),
                                 lf_arg_field("y", y), lf_arg_field("v", v), lf_arg_field("moved", moved),
                                 lf_arg_field("force", force), lf_arg_field("part", part),
                                 lf_arg_field("z", z), lf_arg_field("x", x), lf_arg_end()}));
    const cplx *links = values_of(u), *exponentials = values_of(moved), *spinors = values_of(v),
               *parts = values_of(part), *ys = values_of(y), *zs = values_of(z);
    const double *momenta = reals_of(h), *forces = reals_of(force), *xs = reals_of(x);
    for (int64_t link = 0; link < 4 * VOLUME; link++) {
        const int64_t up = plain_neighbour(dims, link / 4, 3, 1);
        cplx m[MOST], expected[MOST];
        algebra_matrix(n, sizes[up], momenta + (4 * up + link % 4) * (elements - 1), m);
        exponential_series(n, m, expected);
        expect_below(plain_distance(elements, exponentials + link * elements, expected),
                     2e-15 * (1 + 2 * sizes[up]));
        algebra_matrix(n, 1, forces + link * (elements - 1), m);
        for (int i = 0; i < elements; i++)
            expect_below(cabs(m[i] - traceless_antihermitian(n, links + link * elements, i)), 2e-15);
    }
    for (int64_t site = 0; site < VOLUME; site++) {
        const cplx *first = links + 4 * site * elements, *second = first + elements,
                   *own = spinors + site * 2 * n;
        cplx uv[2 * MOST] = {0}, dot = 0, overlap = 0;
        for (int i = 0; i < 2 * elements; i++)
            uv[i / n] += first[i % elements] * own[i / elements * n + i % n];
        for (int i = 0; i < 2 * n; i++)
            overlap += conj(own[i]) * uv[i];
        for (int i = 0; i < elements; i++) {
            const cplx outer = uv[i / n] * conj(own[i % n]) + uv[n + i / n] * conj(own[n + i % n]);
            expect_below(cabs(parts[site * elements + i] - outer - traceless_antihermitian(n, second, i)),
                         1e-14);
            dot += conj(first[i]) * second[i];
        }
        expect_below(cabs(zs[site] - dot - ys[plain_neighbour(dims, site, 3, 1)] * plain_trace(n, first)),
                     1e-14);
        expect_below(fabs(xs[site] - cimag(overlap)), 1e-14);
    }
}

DEFINE_TEST(the_exponential_and_the_traces_are_exact_to_rounding)
{
    expect_ok(lf_kernel_define(context, spec_of(step, step_signature)));
    for (int n = SANITIZED ? 4 : 2; n <= 4; n++)
        check_step(n);
}

DEFINE_TEST(numbers_and_momenta_take_both_orders_and_have_ghosts)
{
    expect_ok(lf_kernel_define(context, spec_of(step, step_signature)));
    const lf_variant *variant =
        only("{'kernel': 'mine', 'nc': 2, 'precision': 'half', 'divided': 't', 'fields': {"
             "'h': {'order': 'milc'}, 'x': {'order': 'milc', 'site_order': 'odd-even'}}}");
    verdict v;
    expect(matrix_check(context, variant, dims, &v), "%s", v.failure);
    expect_true(lf_variant_parameter(variant, 1)->field.precision == LF_SINGLE);
    const lf_status status = lf_variant_compile(context, variant, "sm_80");
    expect(!status || status == LF_ERR_UNAVAILABLE, "%s", lf_context_error(context));
}

DEFINE_TEST(momenta_fill_the_halo_of_an_extended_lattice)
{
    lf_lattice *extended;
    expect_ok(lf_lattice_extend(lattice(), (int[]){0, 0, 0, 2}, &extended));
    lf_field *h = fill_random(field_of_kind(LF_ALGEBRA, .nc = 2), 1),
             *wide = field_of(extended, (lf_field_params){.kind = LF_ALGEBRA, .nc = 2});
    expect_ok(lf_field_copy(wide, h));
    const size_t slice = lf_field_reals(h) / 4;
    const double *own = reals_of(h), *all = reals_of(wide);
    for (size_t t = 0; t < 8; t++)
        assert_memory_equal(all + t * slice, own + (t + 2) % 4 * slice, slice * sizeof *own);
}

DEFINE_TEST(blas_acts_on_links_and_momenta)
{
    for (int is_algebra = 0; is_algebra < 2; is_algebra++) {
        const lf_field_kind kind = is_algebra ? LF_ALGEBRA : LF_LINKS;
        lf_field *x = fill_random(field_of_kind(kind, .nc = 2), 1),
                 *y = fill_random(field_of_kind(kind, .nc = 2), 2);
        cplx *expected = values_of(y);
        const cplx *added = values_of(x);
        double norm, expected_norm = 0;
        for (int64_t i = 0; i < size_of(y); i++) {
            expected[i] += 0.5 * added[i];
            expected_norm += creal(expected[i] * conj(expected[i]));
        }
        expect_ok(lf_blas_axpy(0.5, x, y));
        expect_ok(lf_blas_norm2(y, &norm));
        expect_below(plain_distance(size_of(y), values_of(y), expected), 0);
        expect_near(norm, expected_norm, 1e-14);
    }
}

DEFINE_TEST(what_a_kind_cannot_hold_is_refused)
{
    lf_field *made, *h = field_of_kind(LF_ALGEBRA), *u = field_of_kind(LF_LINKS),
                    *half = field_of_kind(LF_LINKS, .precision = LF_HALF);
    expect_error(lf_blas_caxpy((lf_complex){0, 1}, h, h), LF_ERR_SPEC, "takes no complex scalar");
    expect_error(lf_blas_axpy(1, u, half), LF_ERR_SPEC, "only whole, in double or single precision");
    expect_true(lf_blas_axpy(1, u, h) == LF_ERR_ARGUMENT);
    expect_error(lf_field_copy(u, h), LF_ERR_ARGUMENT,
                 "cannot copy double native elements of su(Nc) of nc 3");
    static const struct {
        lf_field_params params;
        const char *cause;
    } cases[] = {{{sizeof(lf_field_params), LF_REAL, .nc = 3}, "allowed for real numbers: 1 to 1"},
                 {{sizeof(lf_field_params), LF_ALGEBRA, .nc = 1}, "2 to 64"},
                 {{sizeof(lf_field_params), LF_ALGEBRA, .reconstruct = 8}, "only links can be compressed"},
                 {{sizeof(lf_field_params), LF_COMPLEX, .precision = LF_HALF}, "\"double\", \"single\""}};
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_error(lf_field_create(lattice(), &cases[i].params, &made), LF_ERR_ARGUMENT, cases[i].cause);
}

TEST_MAIN(TEST(the_exponential_and_the_traces_are_exact_to_rounding),
          TEST(numbers_and_momenta_take_both_orders_and_have_ghosts),
          TEST(momenta_fill_the_halo_of_an_extended_lattice), TEST(blas_acts_on_links_and_momenta),
          TEST(what_a_kind_cannot_hold_is_refused))
