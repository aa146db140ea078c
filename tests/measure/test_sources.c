/* Sources, twisted boundaries, spin-taste operators and contractions, held to their definitions. */
#include "tests/support/support.h"

static const int dims[4] = {4, 6, 2, 8};

static lf_lattice *lattice(void)
{
    return lattice_of(dims[0], dims[1], dims[2], dims[3]);
}

static lf_field *links_of(double roughness)
{
    return fill_gauge(link_field(lattice(), .nc = 3), roughness, 1);
}

static lf_field *sources_of(lf_source_params params)
{
    lf_field *made;
    params.size = sizeof params;
    expect_ok(lf_propagator_sources(links_of(0), &params, &made));
    return made;
}

/* exp(i p.x) */
static cplx wave_at(const int n[3], int64_t site)
{
    double turns = 0;
    for (int k = 0; k < 3; k++)
        turns += (double)n[k] * plain_coordinate(dims, site, k) / dims[k];
    return cexp(2 * M_PI * I * turns);
}

DEFINE_TEST(walls_have_their_phase_and_one_noise_for_all_spins_and_colours)
{
    const int64_t volume = lf_lattice_volume(lattice());
    for (lf_source_shape shape = LF_SOURCE_WALL; shape <= LF_SOURCE_Z4; shape++) {
        const lf_source_params params = {
            .shape = shape, .ns = 4, .position[3] = 5, .momentum = {1, -2, 0}, .seed = 9};
        const cplx *b = values_of(sources_of(params));
        int seen[4] = {0};
        for (int64_t i = 0; i < 144 * volume; i++) {
            const int64_t site = i / 12 % volume;
            const bool is_on_wall = i % 12 == i / 12 / volume && plain_coordinate(dims, site, 3) == 5;
            expect_true(b[i] == (is_on_wall ? b[12 * site] : 0));
            for (int k = 0; is_on_wall && k < 4; k++)
                seen[k] += cabs(b[i] - cpow(I, k) * wave_at(params.momentum, site)) < 1e-14;
        }
        assert_int_equal(seen[0] + seen[1] + seen[2] + seen[3], 12 * 48);
        expect_true(!seen[2] == (shape == LF_SOURCE_WALL) && !seen[1] == (shape != LF_SOURCE_Z4));
    }
    lf_field *one = spinor_field(lattice(), .ns = 4), *member;
    expect_ok(lf_spinor_wall(one, 5, (int[]){1, -2, 0}, 2, 1));
    expect_ok(
        lf_field_member_view(sources_of((lf_source_params){
                                 .shape = LF_SOURCE_WALL, .ns = 4, .position[3] = 5, .momentum = {1, -2, 0}}),
                             7, &member));
    expect_true(same_bits(one, member));
}

DEFINE_TEST(a_sequential_source_is_gamma_and_a_wave_times_one_slice)
{
    const int64_t volume = lf_lattice_volume(lattice());
    const lf_source_params params = {.shape = LF_SOURCE_SEQUENTIAL,
                                     .ns = 4,
                                     .position[3] = 2,
                                     .momentum = {0, 1, 1},
                                     .gamma = 9,
                                     .field = fill_random(spinor_field(lattice(), .ns = 4, .count = 12), 2)};
    const cplx *b = values_of(sources_of(params));
    cplx *wanted = values_of(params.field);
    for (int64_t i = 0; i < 12 * volume; i++) {
        plain_gamma(3, wanted + 12 * i, 3);
        plain_gamma(3, wanted + 12 * i, 0);
        for (int k = 0; k < 12; k++)
            wanted[12 * i + k] *=
                plain_coordinate(dims, i % volume, 3) == 2 ? wave_at(params.momentum, i % volume) : 0;
    }
    expect_below(plain_distance(144 * volume, b, wanted), 1e-14);
}

DEFINE_TEST(a_given_number_goes_into_each_colour_and_other_shapes_are_refused)
{
    const int64_t volume = lf_lattice_volume(lattice());
    lf_source_params params = {sizeof params, LF_SOURCE_GIVEN,
                               .field = fill_random(spinor_field(lattice(), .nc = 1), 3)};
    const cplx *b = values_of(sources_of(params)), *number = values_of(params.field);
    for (int64_t i = 0; i < 9 * volume; i++)
        expect_true(b[i] == (i % 3 == i / 3 / volume ? number[i / 3 % volume] : 0));
    lf_field *made;
    params.field = spinor_field(lattice(), .count = 2);
    expect_error(lf_propagator_sources(links_of(0), &params, &made), LF_ERR_ARGUMENT, "needs 3 spinors");
    params = (lf_source_params){sizeof params, LF_SOURCE_POINT, .momentum = {1}};
    expect_error(lf_propagator_sources(links_of(0), &params, &made), LF_ERR_ARGUMENT, "have a momentum");
}

DEFINE_TEST(two_link_smearing_scales_a_free_wave)
{
    const double p[4] = {2 * M_PI / 4, 2 * M_PI / 6, 0, 0}, alpha = 0.3;
    const lf_field *wave = fill_wave(spinor_field(lattice(), .ns = 1), p);
    lf_field *smeared = copy_of(wave);
    expect_ok(lf_spinor_wuppertal_two_link(smeared, links_of(0), alpha, 3));
    const double step = (1 + 2 * alpha * (cos(2 * p[0]) + cos(2 * p[1]) + 1)) / (1 + 6 * alpha);
    expect_below(distance_from_multiple(smeared, pow(step, 3), wave), 1e-14);
}

static lf_field *applied(lf_quark *quark, double mass, const lf_field *in)
{
    lf_field *out = blank_like(in);
    expect_ok(lf_quark_apply(quark, mass, out, in));
    return out;
}

static lf_field *times_wave(const lf_field *field, const int n[3])
{
    cplx *values = values_of(field);
    const int64_t each = size_of(field) / lf_lattice_volume(lattice());
    for (int64_t i = 0; i < size_of(field); i++)
        values[i] *= wave_at(n, i / each);
    return set_values(blank_like(field), values);
}

/* The new links also show that a replacement keeps the twist. */
DEFINE_TEST(a_twist_of_two_pi_is_a_unit_of_momentum)
{
    const int n[3] = {1, -1, 0};
    const lf_field *links = links_of(0.3);
    for (int is_wilson = 0; is_wilson < 2; is_wilson++) {
        lf_quark_params params = {sizeof params, is_wilson ? LF_FERMION_CLOVER : LF_FERMION_HISQ,
                                  .kappa = 0.1 * is_wilson};
        lf_quark *plain, *twisted;
        expect_ok(lf_quark_create(links, &params, &plain));
        params.theta[0] = 2;
        params.theta[1] = -2;
        expect_ok(lf_quark_create(links_of(0), &params, &twisted));
        expect_ok(lf_quark_replace_gauge(twisted, links, false));
        const lf_field *v = fill_random(spinor_field(lattice(), .ns = is_wilson ? 4 : 1), 4);
        const double mass = is_wilson ? 0 : 0.1;
        expect_below(
            relative_miss(times_wave(applied(twisted, mass, v), n), applied(plain, mass, times_wave(v, n))),
            1e-14);
        params.theta[2] = NAN;
        expect_error(lf_quark_create(links, &params, &twisted), LF_ERR_ARGUMENT, "theta");
    }
}

static lf_field *spin_taste(const lf_field *links, int spin, int taste, bool dagger, const lf_field *in)
{
    lf_field *out = blank_like(in);
    expect_ok(lf_spinor_spin_taste(out, links, spin, taste, dagger, false, in));
    return out;
}

/* Without the antiquark's sign, which is the operator (0, 0). */
static lf_field *bare(const lf_field *links, int spin, int taste, const lf_field *in)
{
    return spin_taste(links, 0, 0, false, spin_taste(links, spin, taste, false, in));
}

DEFINE_TEST(tastes_commute_with_the_free_operator_and_a_gamma_has_the_phase_of_its_hop)
{
    const lf_field *unit = links_of(0), *rough = links_of(0.4),
                   *v = fill_random(spinor_field(lattice(), .ns = 1), 5);
    const lf_quark_params naive = {sizeof naive, .action = LF_FERMION_NAIVE};
    lf_quark *free_quark;
    expect_ok(lf_quark_create(unit, &naive, &free_quark));
    for (int taste = 1; taste < 16; taste++)
        expect_below(distance_between(bare(unit, 0, taste, applied(free_quark, 0.1, v)),
                                      applied(free_quark, 0.1, bare(unit, 0, taste, v))),
                     1e-13);
    for (int mu = 0; mu < 4; mu++) {
        lf_field *shifted = blank_like(v);
        expect_ok(lf_spinor_shift(shifted, rough, mu, LF_BOTH_WAYS, false, v));
        cplx *wanted = values_of(shifted);
        for (int64_t i = 0; i < size_of(v); i++)
            for (int nu = 3; nu != mu; nu = (nu + 1) % 4)
                wanted[i] *= plain_coordinate(dims, i / 3, nu) % 2 ? -1 : 1;
        expect_below(plain_distance(size_of(v), values_of(bare(rough, 1 << mu, 0, v)), wanted), 1e-15);
    }
}

DEFINE_TEST(spin_taste_operators_have_their_adjoints_and_unit_weight)
{
    const lf_field *links = links_of(0.4), *v = fill_random(spinor_field(lattice(), .ns = 1), 6),
                   *w = fill_random(blank_like(v), 7), *constant = fill_wave(blank_like(v), (double[4]){0});
    for (int n = 0; n < 256; n += 7)
        expect_below(cabs(inner_product(w, spin_taste(links, n / 16, n % 16, false, v)) -
                          inner_product(spin_taste(links, n / 16, n % 16, true, w), v)),
                     1e-11);
    const lf_field *shifted = spin_taste(links_of(0), 15, 8, false, constant);
    expect_near(creal(inner_product(shifted, shifted)), creal(inner_product(constant, constant)), 1e-14);
}

static const cplx *hadrons(const lf_field *a, const lf_field *b, const char *const *channels, int count,
                           lf_hadron_params params)
{
    lf_complex *values = scratch((size_t)count * (size_t)params.momentum_count * 8, sizeof *values);
    params.size = sizeof params;
    expect_ok(lf_propagator_hadrons(a, b, channels, count, &params, values));
    return (const cplx *)values;
}

DEFINE_TEST(a_correlator_has_the_same_bits_among_any_others)
{
    enum { MOMENTA = 130 };
    const lf_field *a = fill_random(spinor_field(lattice(), .count = 3), 8),
                   *b = fill_random(blank_like(a), 9);
    const char *const channels[] = {"rhoy0", "nucleon", "spin_taste_15_7", "Rho Y0", "spin_taste_10_10"};
    int momenta[MOMENTA][3];
    for (int k = 0; k < 3 * MOMENTA; k++)
        momenta[k / 3][k % 3] = k % 7 - 3;
    lf_hadron_params params = {0, {2, 1, 0, 3}, *momenta, MOMENTA, .links = links_of(0.4)};
    const cplx *all = hadrons(a, b, channels, 5, params);
    params.momenta = momenta[MOMENTA - 1];
    params.momentum_count = 1;
    for (int i = 0; i < 5; i++)
        assert_memory_equal(all + (i * MOMENTA + MOMENTA - 1) * 8, hadrons(a, b, channels + i, 1, params),
                            8 * sizeof *all);
    /* The sign of a local operator is + at the lattice's origin, as at this source. */
    expect_below(plain_distance(8 * MOMENTA, all, all + 4 * 8 * MOMENTA), 1e-12);
}

DEFINE_TEST(channels_that_the_quarks_lack_are_refused)
{
    const lf_field *a = spinor_field(lattice(), .nc = 2, .ns = 4, .count = 8),
                   *g = spinor_field(lattice(), .count = 3);
    lf_complex values[8];
    const struct {
        const lf_field *a, *b;
        const char *channel, *message;
    } cases[] = {{a, a, "nucleon_plus", "needs three colours"},
                 {a, a, "pion5", "unknown channel"},
                 {a, a, "meson_16_0", "unknown channel"},
                 {a, a, "meson_111", "unknown channel"},
                 {g, g, "spin_taste_15_7", "needs links"},
                 {a, g, "pion5", "differ"},
                 {g, spinor_field(lattice(), .count = 6), "pion5", "pass a view"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_error(lf_propagator_hadrons(cases[i].a, cases[i].b, &cases[i].channel, 1, NULL, values),
                     LF_ERR_ARGUMENT, cases[i].message);
}

TEST_MAIN(TEST(walls_have_their_phase_and_one_noise_for_all_spins_and_colours),
          TEST(a_sequential_source_is_gamma_and_a_wave_times_one_slice),
          TEST(a_given_number_goes_into_each_colour_and_other_shapes_are_refused),
          TEST(two_link_smearing_scales_a_free_wave), TEST(a_twist_of_two_pi_is_a_unit_of_momentum),
          TEST(tastes_commute_with_the_free_operator_and_a_gamma_has_the_phase_of_its_hop),
          TEST(spin_taste_operators_have_their_adjoints_and_unit_weight),
          TEST(a_correlator_has_the_same_bits_among_any_others),
          TEST(channels_that_the_quarks_lack_are_refused))
