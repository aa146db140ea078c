#include "tests/support/dynamics.h"

lf_field *momenta_for(const lf_field *links)
{
    return field_of(lf_field_lattice(links),
                    (lf_field_params){.kind = LF_ALGEBRA, .nc = lf_field_describe(links)->nc});
}

lf_field *links_of_case(const json_t *c)
{
    lf_field *links;
    expect_true(json_is_true(json_object_get(c, "reunitarise")));
    expect_ok(
        lf_gauge_read(context, shared_path(text("gauge/%s", string_at(c, "gauge"))), NULL, &links, NULL));
    expect_ok(lf_links_reunitarise(links, NULL));
    return links;
}

lf_action_term gauge_term_of_case(const json_t *c)
{
    static const char *const kinds[] = {"wilson", "tree", "one_loop", "one_loop_hisq"};
    size_t kind = 0;
    while (kind < COUNT(kinds) && strcmp(kinds[kind], string_at(c, "gauge_action")) != 0)
        kind++;
    lf_gauge_action *action = scratch(1, sizeof *action);
    lf_action_term term = {.size = sizeof term};
    action->size = sizeof *action;
    expect_ok(lf_gauge_action_init(context, action, (lf_gauge_kind)kind, number_at(c, "beta"),
                                   kind == LF_GAUGE_WILSON ? 1 : number_at(c, "u0"),
                                   (int)json_integer_value(json_object_get(c, "flavours"))));
    expect_ok(lf_gauge_action_term(context, action, &term));
    return term;
}

/* z_k(j) */
static cplx test_phase(int k, int64_t j)
{
    return cexp(2 * M_PI * I * (double)((k + 1) * j * j % 1009) / 1009);
}

lf_field *test_direction(const lf_field *links)
{
    lf_field *x = momenta_for(links);
    const int nc = lf_field_describe(links)->nc, elements = nc * nc, parts = elements - 1;
    const size_t count = lf_field_reals(x);
    double *values = scratch(count, sizeof *values);
    SCRATCH(generator, elements);
    for (int part = 0; part < parts; part++) {
        plain_generator(nc, part, generator);
        for (int64_t link = 0; link < (int64_t)count / parts; link++)
            for (int i = 0; i < elements; i++)
                values[link * parts + part] += creal(conj(generator[i]) * test_phase(0, elements * link + i));
    }
    expect_ok(lf_field_load(x, values, count));
    return x;
}

lf_field *test_pseudofermion(const lf_field *links, int k)
{
    const int nc = lf_field_describe(links)->nc;
    lf_field *whole = spinor_field(lf_field_lattice(links), .nc = nc);
    lf_field *even = spinor_field(lf_field_lattice(links), .nc = nc, .parity = LF_EVEN);
    cplx *values = scratch((size_t)size_of(whole), sizeof *values);
    for (int64_t j = 0; j < size_of(whole); j++)
        values[j] = test_phase(k, j);
    expect_ok(lf_field_copy(even, set_values(whole, values)));
    return even;
}

double value_of(const lf_action_term *term, const lf_field *links)
{
    double value;
    expect_ok(term->value(term->data, links, &value));
    return value;
}

/* The step is not 1, and the momenta do not start at zero, so that a term which ignores either fails. */
lf_field *force_of(const lf_action_term *term, const lf_field *links)
{
    const double step = -1024;
    lf_field *before = momenta_for(links);
    expect_ok(lf_momenta_draw(before, 1));
    lf_field *force = copy_of(before);
    expect_ok(term->force(term->data, force, links, step));
    expect_ok(lf_blas_axpby(-1 / step, before, 1 / step, force));
    return force;
}

/* The sum of Re Tr(X F). Both are anti-Hermitian. */
static double derivative_along(const lf_field *x, const lf_field *force)
{
    double dot;
    expect_ok(lf_blas_real_dot(x, force, &dot));
    return -dot;
}

static void expect_probe(const json_t *place, const json_t *wanted, const int dims[4], const double *force,
                         double tolerance)
{
    int64_t link = 0;
    for (int mu = 3; mu >= 0; mu--)
        link = link * dims[mu] + (int64_t)number_in(place, (size_t)mu);
    link = 4 * link + (int64_t)number_in(place, 4);
    cplx f[9] = {0}, generator[9];
    for (int part = 0; part < 8; part++) {
        plain_generator(3, part, generator);
        for (int i = 0; i < 9; i++)
            f[i] += force[8 * link + part] * generator[i];
    }
    const double got[] = {creal(f[1]), cimag(f[1]), creal(f[2]), cimag(f[2]), creal(f[5]),
                          cimag(f[5]), cimag(f[0]), cimag(f[4]), cimag(f[8])};
    double miss = 0, size = 0;
    for (size_t i = 0; i < COUNT(got); i++) {
        miss = hypot(miss, got[i] - number_in(wanted, i));
        size = hypot(size, number_in(wanted, i));
    }
    expect_below(miss / size, tolerance);
}

void expect_force_of_case(const json_t *c, const lf_action_term *term, const lf_field *links)
{
    const json_t *values = json_object_get(c, "values"), *places = json_object_get(c, "probe_links");
    const double tolerance = number_at(c, "rel_tol");
    expect_near(value_of(term, links), number_at(values, "action"), tolerance);
    const lf_field *force = force_of(term, links);
    expect_near(-derivative_along(force, force), number_at(values, "force_norm2"), tolerance);
    expect_near(derivative_along(test_direction(links), force), number_at(values, "derivative"), tolerance);
    const double *parts = (const double *)values_of(force);
    expect_true(json_array_size(places) > 0);
    for (size_t i = 0; i < json_array_size(places); i++)
        expect_probe(json_array_get(places, i), json_array_get(json_object_get(values, "probes"), i),
                     lf_lattice_dims(lf_field_lattice(links)), parts, tolerance);
}

static double value_after(const lf_action_term *term, const lf_field *links, const lf_field *x, double step)
{
    lf_field *moved = copy_of(links);
    expect_ok(lf_links_update(moved, x, step));
    const double value = value_of(term, moved);
    lf_field_destroy(moved);
    return value;
}

/* A random direction alone gives a sum that nearly cancels, and the force alone would miss a lost piece. */
void expect_force_is_derivative(const lf_action_term *term, const lf_field *links, double tolerance)
{
    const lf_field *force = force_of(term, links);
    lf_field *x = momenta_for(links);
    expect_ok(lf_momenta_draw(x, 2));
    expect_ok(lf_blas_axpy(sqrt(derivative_along(x, x) / derivative_along(force, force)), force, x));
    const double h = 2e-4;
    const double near = value_after(term, links, x, h) - value_after(term, links, x, -h);
    const double far = value_after(term, links, x, 2 * h) - value_after(term, links, x, -2 * h);
    expect_near(derivative_along(x, force), (8 * near - far) / (12 * h), tolerance);
}
