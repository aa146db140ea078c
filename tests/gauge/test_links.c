/* Smearing, the projection to U(Nc), and reunitarisation. */
#include "tests/support/support.h"

/* Adds `weight` times the product along `steps`, each being +-(axis + 1), to `sum`. */
static void add_path(const int dims[4], const cplx *links, int64_t site, double weight, const int *steps,
                     cplx *sum)
{
    cplx product[9];
    plain_identity(3, product);
    for (; *steps; steps++) {
        const int mu = abs(*steps) - 1;
        const int64_t next = plain_neighbour(dims, site, mu, *steps > 0 ? 1 : -1);
        plain_multiply(3, product, links + 9 * (4 * (*steps > 0 ? site : next) + mu), *steps < 0);
        site = next;
    }
    for (int i = 0; i < 9; i++)
        sum[i] += weight * product[i];
}

static void asqtad_by_paths(const int dims[4], const cplx *u, int64_t site, int mu, double u0, cplx *fat)
{
    add_path(dims, u, site, 5.0 / 8, (int[]){mu, 0}, fat);
    for (int nu = -4; nu <= 4; nu++) {
        if (!nu || abs(nu) == mu)
            continue;
        add_path(dims, u, site, 1 / (16 * pow(u0, 2)), (int[]){nu, mu, -nu, 0}, fat);
        add_path(dims, u, site, -1 / (16 * pow(u0, 4)), (int[]){nu, nu, mu, -nu, -nu, 0}, fat);
        for (int rho = -4; rho <= 4; rho++) {
            if (!rho || abs(rho) == mu || abs(rho) == abs(nu))
                continue;
            add_path(dims, u, site, 1 / (64 * pow(u0, 4)), (int[]){nu, rho, mu, -rho, -nu, 0}, fat);
            const int last = 10 - mu - abs(nu) - abs(rho);
            for (int sigma = -last; sigma <= last; sigma += 2 * last)
                add_path(dims, u, site, 1 / (384 * pow(u0, 6)),
                         (int[]){nu, rho, sigma, mu, -sigma, -rho, -nu, 0}, fat);
        }
    }
}

/* Links that are not unitary show a path that steps back on itself. */
DEFINE_TEST(asqtad_is_the_sum_of_its_paths)
{
    lf_lattice *lattice = lattice_of(4, 6, 2, 8);
    const int *dims = lf_lattice_dims(lattice);
    const lf_field *gauge = fill_random(link_field(lattice, .nc = 3), 1);
    lf_staggered *op;
    expect_ok(lf_staggered_create(
        gauge, &(lf_staggered_params){sizeof(lf_staggered_params), LF_ASQTAD, .u0 = 0.9}, &op));
    const cplx *u = values_of(gauge), *fat = values_of(lf_staggered_fat_links(op)),
               *lng = values_of(lf_staggered_long_links(op));
    for (int64_t link = 0; link < size_of(gauge) / 9; link += 7) {
        const int mu = (int)(link % 4) + 1;
        cplx plain_fat[9] = {0}, plain_long[9] = {0};
        asqtad_by_paths(dims, u, link / 4, mu, 0.9, plain_fat);
        add_path(dims, u, link / 4, -1 / (24 * 0.81), (int[]){mu, mu, mu, 0}, plain_long);
        expect_below(plain_distance(9, fat + 9 * link, plain_fat), 1e-13);
        expect_below(plain_distance(9, lng + 9 * link, plain_long), 1e-14);
    }
}

DEFINE_TEST(hisq_on_unit_links_has_the_known_coefficients)
{
    const double epsilon = -0.3;
    lf_staggered *op;
    expect_ok(lf_staggered_create(
        fill_gauge(link_field(lattice_of(4, 6, 2, 8), .precision = LF_SINGLE), 0, 0),
        &(lf_staggered_params){sizeof(lf_staggered_params), .naik_epsilon = epsilon}, &op));
    double fat, lng, norm;
    expect_ok(lf_links_means(lf_staggered_fat_links(op), &fat, &norm, NULL));
    expect_ok(lf_links_means(lf_staggered_long_links(op), &lng, NULL, NULL));
    expect_near(fat, (9 + epsilon) / 8, 1e-14);
    expect_near(norm, fat * fat, 1e-14);
    expect_near(lng, -(1 + epsilon) / 24, 1e-14);
}

/* Projects V = A s B^+ for random A and B. W must be unitary, and W^+ V must be B s B^+: that pins down all
 * of W that V determines. Gives the share of links that took the SVD. */
static double project_with(int n, const double *singular, double tolerance)
{
    lf_field *field = link_field(lattice_of(2, 2, 2, 4), .nc = n);
    const int64_t size = (int64_t)n * n, count = size_of(field) / size;
    cplx *v = scratch((size_t)size_of(field), sizeof *v),
         *positive = scratch((size_t)size_of(field), sizeof *v);
    cplx *b = scratch((size_t)size, sizeof *b), *one = scratch((size_t)size, sizeof *one);
    uint64_t seed = 5;
    for (int64_t i = 0; i < count; i++) {
        (i % 2 ? random_unitary : random_awkward_unitary)(&seed, n, false, v + i * size);
        (i % 4 < 2 ? random_unitary : random_awkward_unitary)(&seed, n, false, b);
        for (int k = 0; k < size; k++)
            positive[i * size + k] = b[k] * singular[k % n];
        plain_multiply(n, positive + i * size, b, true);
        plain_multiply(n, v + i * size, positive + i * size, false);
    }
    int64_t by_svd;
    expect_ok(lf_links_project(set_values(field, v), field, &by_svd));
    const cplx *w = values_of(field);
    plain_identity(n, one);
    for (int64_t i = 0; i < count; i++) {
        plain_multiply(n, memcpy(b, w + i * size, (size_t)size * sizeof *b), w + i * size, true);
        expect_below(plain_distance(size, b, one), 1e-14);
        plain_multiply(n, memcpy(b, w + i * size, (size_t)size * sizeof *b), positive + i * size, false);
        expect_below(plain_distance(size, b, v + i * size), tolerance * singular[0]);
    }
    return (double)by_svd / (double)count;
}

DEFINE_TEST(well_conditioned_links_take_the_closed_form)
{
    expect_true(project_with(3, (double[]){1.3, 0.7, 0.07}, 1e-13) == 0);
    expect_true(project_with(3, (double[]){1, 1, 1}, 1e-13) == 0);
    expect_true(project_with(3, (double[]){1 + 1e-7, 1, 1 - 1e-8}, 1e-13) == 0);
    expect_true(project_with(3, (double[]){2, 2, 0.5}, 1e-13) == 0);
    project_with(3, (double[]){1, 0.8, 3e-4}, 1e-11);
}

DEFINE_TEST(near_singular_links_take_the_svd)
{
    const double cases[][4] = {
        {1, 0.5, 1e-5},           {1, 1e-9, 1e-13},     {1, 1, 0}, {3, 0, 0}, {0, 0, 0},
        {1e-200, 1e-200, 1e-201}, {1e200, 1e199, 1e198}};
    for (size_t i = 0; i < COUNT(cases); i++)
        expect(project_with(3, cases[i], 1e-13) == 1, "case %zu", i);
    expect_true(project_with(2, cases[3], 1e-13) == 1);
    expect_true(project_with(4, cases[0], 1e-13) == 1);
}

DEFINE_TEST(links_that_cannot_be_reunitarised_are_counted_and_left)
{
    lf_field *links = fill_gauge(link_field(lattice_of(2, 2, 2, 4), .nc = 3), 1, 1);
    cplx *values = values_of(links);
    double change;
    values[8] += 1e-3;
    expect_ok(lf_links_reunitarise(set_values(links, values), &change));
    expect_near(change, 1e-3, 1e-9);
    memset(values, 0, 9 * sizeof *values);
    memcpy(values + 12, values + 9, 3 * sizeof *values);
    expect_error(lf_links_reunitarise(set_values(links, values), NULL), LF_ERR_NUMERIC, "2 of the links");
    expect_below(plain_distance(18, values_of(links), values), 0);
    values[26] = NAN;
    expect_error(lf_links_reunitarise(set_values(links, values), NULL), LF_ERR_NUMERIC, "3 of the links");
    lf_staggered *op;
    expect_error(lf_staggered_create(links, NULL, &op), LF_ERR_NUMERIC, "not all finite");
}

DEFINE_TEST(only_rounding_is_removed)
{
    const lf_field *exact = fill_gauge(link_field(lattice_of(2, 2, 2, 4), .nc = 3), 1, 1);
    lf_field *links = copy_of(exact);
    for (lf_precision precision = LF_SINGLE; precision <= LF_QUARTER; precision++) {
        lf_field *rounded = link_field(lf_field_lattice(exact), .precision = precision);
        double norm, change;
        expect_ok(lf_field_copy(rounded, exact) || lf_links_remove_rounding(links, rounded) ||
                  lf_links_means(links, NULL, &norm, NULL) || lf_links_reunitarise(links, &change));
        expect_true(fabs(norm - 1) < 1e-14 && change < 1e-14);
    }
    /* A phase leaves a link unitary, and only moves its determinant. */
    const cplx factors[] = {cexp(I * atan(1)), -1, 1.001, cexp(1e-3 * I)};
    for (size_t k = 0; k < COUNT(factors); k++) {
        cplx *values = values_of(exact);
        for (int i = 0; i < 9; i++)
            values[36 + i] *= factors[k];
        set_values(links, values);
        expect_error(lf_links_remove_rounding(links, links), LF_ERR_NUMERIC, "not in SU(3)");
        expect_text(lf_context_error(context), "--no-reunitarise");
        expect_below(plain_distance(size_of(links), values_of(links), values), 0);
    }
}

TEST_MAIN(TEST(only_rounding_is_removed), TEST(asqtad_is_the_sum_of_its_paths),
          TEST(hisq_on_unit_links_has_the_known_coefficients),
          TEST(well_conditioned_links_take_the_closed_form), TEST(near_singular_links_take_the_svd),
          TEST(links_that_cannot_be_reunitarised_are_counted_and_left))
