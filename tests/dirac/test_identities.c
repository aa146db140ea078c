/* Physics identities of the staggered operator, which catch what a kernel and its reference get wrong
 * together. */
#include "tests/support/support.h"

static lf_lattice *uneven_lattice(void)
{
    return SANITIZED ? lattice_of(4, 6, 2, 8) : lattice_of(8, 10, 4, 14);
}

static lf_staggered *operator_of(const lf_field *gauge, lf_staggered_action action, bool periodic)
{
    lf_staggered *op;
    expect_ok(lf_staggered_create(
        gauge, &(lf_staggered_params){sizeof(lf_staggered_params), action, .periodic_time = periodic}, &op));
    return op;
}

static lf_field *apply(lf_staggered *op, double mass, const lf_field *in)
{
    lf_field *out = blank_like(in);
    expect_ok(lf_staggered_apply(op, mass, out, in));
    return out;
}

DEFINE_TEST(the_hop_is_anti_hermitian)
{
    lf_lattice *lattice = uneven_lattice();
    const lf_field *x = fill_random(spinor_field(lattice, .nc = 3), 1),
                   *y = fill_random(spinor_field(lattice, .nc = 3), 2);
    for (lf_staggered_action action = LF_HISQ; action <= LF_NAIVE; action++) {
        lf_staggered *op = operator_of(fill_gauge(link_field(lattice, .nc = 3), 1, 3), action, false);
        const cplx forward = inner_product(x, apply(op, 0, y));
        expect_below(cabs(forward + inner_product(apply(op, 0, x), y)) / cabs(forward), 1e-12);
    }
}

DEFINE_TEST(hisq_is_gauge_covariant_for_any_nc)
{
    lf_lattice *lattice = uneven_lattice();
    for (int n = 2; n <= (SANITIZED ? 3 : 4); n++) {
        const lf_field *gauge = fill_gauge(link_field(lattice, .nc = n), 0.4, 1),
                       *x = fill_random(spinor_field(lattice, .nc = n), 2);
        const cplx *g = values_of(fill_gauge(link_field(lattice, .nc = n), 10, 3));
        const lf_field *rotated_first =
            apply(operator_of(transformed(gauge, g), LF_HISQ, false), 0.1, transformed(x, g));
        const lf_field *applied_first = transformed(apply(operator_of(gauge, LF_HISQ, false), 0.1, x), g);
        expect_below(distance_between(rotated_first, applied_first), 1e-12);
    }
}

/* On unit links D^2 takes exp(ipx) to -4 sum_mu (F sin p_mu + L sin 3 p_mu)^2 times itself. */
DEFINE_TEST(plane_waves_have_the_free_spectrum)
{
    lf_lattice *lattice = uneven_lattice();
    const int *dims = lf_lattice_dims(lattice), modes[4] = {1, 2, 1, 3};
    for (int periodic = 0; periodic < 2; periodic++)
        for (lf_staggered_action action = LF_HISQ; action <= LF_NAIVE; action++) {
            const double fat = action == LF_NAIVE ? 1 : 9.0 / 8, lng = action == LF_NAIVE ? 0 : -1.0 / 24;
            double p[4], eigenvalue = 0;
            for (int mu = 0; mu < 4; mu++) {
                p[mu] = M_PI * (2 * modes[mu] + (mu == 3 && !periodic)) / dims[mu];
                eigenvalue -= 4 * pow(fat * sin(p[mu]) + lng * sin(3 * p[mu]), 2);
            }
            const lf_field *wave = fill_wave(spinor_field(lattice, .nc = 3), p);
            lf_staggered *op = operator_of(fill_gauge(link_field(lattice, .nc = 3), 0, 0), action, periodic);
            expect_below(distance_from_multiple(apply(op, 0, apply(op, 0, wave)), eigenvalue, wave), 1e-12);
        }
}

TEST_MAIN(TEST(the_hop_is_anti_hermitian), TEST(hisq_is_gauge_covariant_for_any_nc),
          TEST(plane_waves_have_the_free_spectrum))
