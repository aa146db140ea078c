/* Physics identities of the Wilson family and of the covariant shifts. */
#include "tests/support/support.h"

enum { FIRST_NC = SANITIZED ? 3 : 2, LAST_NC = SANITIZED ? 3 : 4 };

static lf_lattice *uneven_lattice(void)
{
    return lattice_of(4, 6, 2, 8);
}

static lf_field *rough_links(int nc, double roughness, uint64_t seed)
{
    return fill_gauge(link_field(uneven_lattice(), .nc = nc), roughness, seed);
}

static lf_field *random_spinor(int nc, uint64_t seed)
{
    return fill_random(spinor_field(uneven_lattice(), .nc = nc, .ns = 4), seed);
}

static lf_wilson *operator_of(const lf_field *gauge, double mu, bool periodic)
{
    lf_wilson *op;
    const lf_wilson_params params = {sizeof params, 0.12, 1.3, mu, periodic, .anisotropy = 1.5};
    expect_ok(lf_wilson_create(gauge, &params, &op));
    return op;
}

static lf_field *apply(lf_wilson *op, bool dagger, const lf_field *in)
{
    lf_field *out = blank_like(in);
    expect_ok(lf_wilson_apply(op, dagger, out, in));
    return out;
}

static lf_field *flipped(const lf_field *in)
{
    cplx *values = values_of(in);
    const int nc = lf_field_describe(in)->nc;
    for (int64_t i = 0; i < size_of(in); i += (int64_t)4 * nc)
        plain_gamma(nc, values + i, 4);
    return set_values(blank_like(in), values);
}

/* M(mu)^+ = gamma_5 M(-mu) gamma_5 */
DEFINE_TEST(the_operator_is_gamma5_hermitian)
{
    for (int nc = FIRST_NC; nc <= LAST_NC; nc++) {
        const lf_field *gauge = rough_links(nc, 0.7, 1), *x = random_spinor(nc, 2), *y = random_spinor(nc, 3);
        lf_wilson *op = operator_of(gauge, 0.3, false);
        const lf_field *adjoint = flipped(apply(operator_of(gauge, -0.3, false), false, flipped(x)));
        const cplx forward = inner_product(x, apply(op, false, y));
        expect_below(cabs(forward - inner_product(adjoint, y)) / cabs(forward), 1e-12);
        if (nc == 3)
            expect_below(distance_between(apply(op, true, x), adjoint), 1e-14);
    }
}

DEFINE_TEST(the_operator_and_smearing_are_gauge_covariant)
{
    for (int nc = FIRST_NC; nc <= LAST_NC; nc++) {
        const lf_field *gauge = rough_links(nc, 0.7, 1);
        const cplx *g = values_of(rough_links(nc, 10, 3));
        lf_field *x = random_spinor(nc, 2), *gx = transformed(x, g), *rotated = transformed(gauge, g);
        expect_below(distance_between(apply(operator_of(rotated, 0.3, false), false, gx),
                                      transformed(apply(operator_of(gauge, 0.3, false), false, x), g)),
                     1e-12);
        expect_ok(lf_spinor_wuppertal(x, gauge, 0.5, 3));
        expect_ok(lf_spinor_wuppertal(gx, rotated, 0.5, 3));
        expect_below(distance_between(gx, transformed(x, g)), 1e-13);
    }
}

static void find_momentum(bool periodic, double p[4])
{
    static const int modes[4] = {1, 2, 1, 3};
    for (int mu = 0; mu < 4; mu++)
        p[mu] = M_PI * (2 * modes[mu] + (mu == 3 && !periodic)) / lf_lattice_dims(uneven_lattice())[mu];
}

/* On unit links M^+ M takes exp(ipx) to (1 - sum k cos p)^2 + sum (k sin p)^2 + (2 kappa mu)^2 times itself,
 * where k is 2 kappa, over the anisotropy in space. */
DEFINE_TEST(plane_waves_have_the_free_spectrum)
{
    for (int nc = FIRST_NC; nc <= LAST_NC; nc++)
        for (int periodic = 0; periodic < 2; periodic++) {
            double p[4], mass = 1, eigenvalue = pow(0.24 * 0.3, 2);
            find_momentum(periodic, p);
            for (int mu = 0; mu < 4; mu++) {
                const double k = mu < 3 ? 0.24 / 1.5 : 0.24;
                mass -= k * cos(p[mu]);
                eigenvalue += pow(k * sin(p[mu]), 2);
            }
            const lf_field *unit = rough_links(nc, 0, 0), *wave = fill_wave(random_spinor(nc, 0), p);
            const lf_field *once = apply(operator_of(unit, 0.3, periodic), false, wave);
            expect_below(distance_from_multiple(
                             flipped(apply(operator_of(unit, -0.3, periodic), false, flipped(once))),
                             eigenvalue + mass * mass, wave),
                         1e-12);
        }
}

DEFINE_TEST(shifts_and_laplacians_multiply_plane_waves_by_their_symbols)
{
    const lf_field *unit = rough_links(3, 0, 0);
    for (int periodic = 0; periodic < 2; periodic++) {
        double p[4], neighbours = 0;
        find_momentum(periodic, p);
        lf_field *wave = fill_wave(spinor_field(uneven_lattice(), .ns = periodic ? 1 : 4), p),
                 *out = blank_like(wave);
        for (int mu = 0; mu < 4; mu++) {
            const cplx symbols[] = {cexp(I * p[mu]), cexp(-I * p[mu]), cos(p[mu])};
            for (lf_shift_way way = LF_FORWARD; way <= LF_BOTH_WAYS; way++) {
                expect_ok(lf_spinor_shift(out, unit, mu, way, periodic, wave));
                expect_below(distance_from_multiple(out, symbols[way], wave), 1e-12);
            }
            neighbours += 2 * cos(p[mu]);
            if (mu < 2)
                continue;
            expect_ok(lf_spinor_laplace(out, unit, mu + 1, 0.1, periodic, wave));
            expect_below(distance_from_multiple(out, 1 - 0.1 * neighbours, wave), 1e-12);
        }
    }
}

/* Where M x is zero on the odd sites, it is S x on the even ones. */
DEFINE_TEST(the_even_odd_forms_are_schur_complements_with_their_adjoints)
{
    lf_wilson *op = operator_of(rough_links(3, 0.7, 1), 0.3, false);
    lf_field *x = random_spinor(3, 2), *y = view_of(random_spinor(3, 3), LF_EVEN), *odd = view_of(x, LF_ODD),
             *inverse = copy_of(lf_wilson_clover(op));
    const lf_site_term undo = {sizeof undo, lf_wilson_clover(op), inverse, 0.24 * 0.3, .inverse = true};
    expect_ok(lf_clover_invert(inverse, undo.clover, undo.twist, 0));
    expect_ok(lf_wilson_hop(op, false, odd, view_of(x, LF_EVEN)));
    expect_ok(lf_site_term_apply(odd, &undo, odd));
    expect_ok(lf_blas_scale(0.12, odd));
    lf_field *wanted = view_of(apply(op, false, x), LF_EVEN), *got = blank_like(y), *adjoint = blank_like(y);
    for (int symmetric = 0; symmetric < 2; symmetric++) {
        const lf_schur_form form = symmetric ? LF_SYMMETRIC : LF_ASYMMETRIC;
        if (symmetric)
            expect_ok(lf_site_term_apply(wanted, &undo, wanted));
        expect_ok(lf_wilson_apply_schur(op, form, false, got, view_of(x, LF_EVEN)));
        expect_below(distance_between(got, wanted), 1e-13);
        expect_ok(lf_wilson_apply_schur(op, form, true, adjoint, y));
        expect_below(cabs(inner_product(y, got) - inner_product(adjoint, view_of(x, LF_EVEN))), 1e-11);
    }
}

DEFINE_TEST(another_basis_or_the_callers_clover_term_gives_the_same_operator)
{
    const lf_field *gauge = rough_links(3, 0.7, 1), *x = random_spinor(3, 2);
    lf_wilson *op = operator_of(gauge, 0.3, false), *theirs;
    const lf_wilson_params params = {
        .size = sizeof params, .kappa = 0.12, .mu = 0.3, .anisotropy = 1.5, .clover = lf_wilson_clover(op)};
    expect_ok(lf_wilson_create(gauge, &params, &theirs));
    const lf_field *wanted = apply(op, false, x);
    lf_wilson_destroy(op);
    expect_true(same_bits(apply(theirs, false, x), wanted));
    lf_field *other = spinor_field(uneven_lattice(), .ns = 4, .basis = LF_UKQCD), *back = blank_like(x);
    expect_ok(lf_field_copy(other, x));
    expect_ok(lf_field_copy(back, apply(theirs, false, other)));
    expect_below(distance_between(back, wanted), 1e-14);
}

DEFINE_TEST(bad_arguments_are_refused)
{
    const lf_field *gauge = rough_links(3, 0.7, 1);
    lf_field *x = random_spinor(3, 2), *y = copy_of(x);
    lf_wilson *op = operator_of(gauge, 0.3, false), *other;
    const struct {
        lf_wilson_params params;
        const char *cause;
    } cases[] = {{{.kappa = 0}, "kappa"},
                 {{.kappa = NAN}, "kappa"},
                 {{.kappa = 0.1, .mu = INFINITY}, "mu inf"},
                 {{.kappa = 0.1, .anisotropy = -1}, "anisotropy"},
                 {{.kappa = 0.1, .csw = 1, .clover = lf_wilson_clover(op)}, "either"},
                 {{.kappa = 0.1, .clover = gauge}, "clover"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        lf_wilson_params params = cases[i].params;
        params.size = sizeof params;
        expect_error(lf_wilson_create(gauge, &params, &other), LF_ERR_ARGUMENT, cases[i].cause);
        expect_true(!other);
    }
    expect_error(lf_wilson_apply(op, false, x, x), LF_ERR_ARGUMENT, "different");
    expect_error(lf_wilson_apply(op, false, x, NULL), LF_ERR_ARGUMENT, "in is NULL");
    expect_error(lf_wilson_apply(op, false, x, random_spinor(2, 1)), LF_ERR_ARGUMENT, "spinors of nc 2");
    expect_error(lf_wilson_hop(op, false, x, x), LF_ERR_ARGUMENT, "different fields");
    expect_error(lf_wilson_apply_schur(op, LF_ASYMMETRIC + 1, false, x, y), LF_ERR_ARGUMENT, "form");
    expect_error(lf_spinor_shift(x, gauge, 4, LF_FORWARD, false, y), LF_ERR_ARGUMENT, "\"mu\" is 4");
    expect_error(lf_spinor_shift(x, gauge, 0, LF_FORWARD, false, x), LF_ERR_ARGUMENT, "different fields");
    expect_error(lf_spinor_laplace(x, gauge, 2, 0.1, false, y), LF_ERR_ARGUMENT, "axes");
    expect_error(lf_spinor_wuppertal(x, gauge, -0.1, 1), LF_ERR_ARGUMENT, "negative");
    expect_error(lf_spinor_wuppertal(view_of(x, LF_EVEN), gauge, 1, 1), LF_ERR_ARGUMENT, "both parities");
    expect_true(same_bits(x, y));
}

TEST_MAIN(TEST(the_operator_is_gamma5_hermitian), TEST(the_operator_and_smearing_are_gauge_covariant),
          TEST(plane_waves_have_the_free_spectrum),
          TEST(shifts_and_laplacians_multiply_plane_waves_by_their_symbols),
          TEST(the_even_odd_forms_are_schur_complements_with_their_adjoints),
          TEST(another_basis_or_the_callers_clover_term_gives_the_same_operator),
          TEST(bad_arguments_are_refused))
