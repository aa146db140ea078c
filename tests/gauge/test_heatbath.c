/* The heatbath against known plaquettes, and projection onto SU(Nc). */
#include "tests/support/support.h"

static lf_field *cold_links(int extent, int nc)
{
    lf_field *links = link_field(lattice_of(extent, extent, extent, extent), .nc = nc);
    expect_ok(lf_links_unit(links));
    return links;
}

static double mean_plaquette(lf_field *links, double beta, int reflections, int thermalising, int measured)
{
    double sum = 0;
    for (int sweep = 0; sweep < thermalising + measured; sweep++) {
        for (int i = 0; i < reflections; i++)
            expect_ok(lf_links_overrelax(links));
        expect_ok(lf_links_heatbath(links, beta, 11, sweep));
        sum += sweep < thermalising ? 0 : plaquette_of(links);
    }
    return sum / measured;
}

/* The tolerances are about four standard deviations. So small a lattice as 6^4 also adds 0.001. */
DEFINE_TEST(su3_at_beta_6_has_the_known_plaquette)
{
    if (test_backend() == LF_BACKEND_CUDA)
        expect_below(fabs(mean_plaquette(cold_links(16, 3), 6, 4, 200, 500) - 0.5937), 0.0002);
    else
        expect_below(fabs(mean_plaquette(cold_links(6, 3), 6, 1, 30, 100) - 0.5937), 0.004);
}

/* To fourth order in it, the plaquette is that of one free link: I_2(beta) / I_1(beta). */
DEFINE_TEST(su2_follows_the_strong_coupling_series)
{
    expect_below(fabs(mean_plaquette(cold_links(6, 2), 0.5, 0, 10, 200) - 0.123718), 0.0016);
    expect_below(fabs(mean_plaquette(cold_links(6, 2), 0, 0, 0, 200)), 0.0016);
}

/* Equipartition: each of 3 (Nc^2 - 1) modes a site has an action of a half. */
DEFINE_TEST(su4_follows_weak_coupling)
{
    expect_near(1 - mean_plaquette(cold_links(4, 4), 4000, 0, 20, 60), 15 / (4 * 4000.0), 0.015);
}

DEFINE_TEST(a_reflection_moves_the_links_and_keeps_the_action)
{
    lf_field *links = fill_gauge(link_field(lattice_of(4, 2, 6, 4), .nc = 3), 0.4, 1);
    const lf_field *before = copy_of(links);
    expect_ok(lf_links_overrelax(links));
    expect_near(plaquette_of(links), plaquette_of(before), 1e-13);
    expect_true(distance_between(links, before) > 0.3);
}

DEFINE_TEST(the_heatbath_refuses_bad_input)
{
    lf_field *links = cold_links(2, 3);
    expect_error(lf_links_heatbath(links, -1, 1, 0), LF_ERR_ARGUMENT, "beta");
    expect_error(lf_links_heatbath(links, NAN, 1, 0), LF_ERR_ARGUMENT, "beta");
    expect_error(lf_links_heatbath(links, 6, 1, -1), LF_ERR_ARGUMENT, "sweep");
    expect_error(lf_links_heatbath(link_field(lf_field_lattice(links), .contents = LF_POISONED), 6, 1, 0),
                 LF_ERR_NUMERIC, "not finite");
    cplx *values = values_of(links);
    values[9] *= 1.1;
    const lf_field *before = copy_of(set_values(links, values));
    expect_error(lf_links_heatbath(links, 6, 1, 0), LF_ERR_NUMERIC, "needs links in SU(3)");
    expect_true(same_bits(links, before));
}

DEFINE_TEST(projection_recovers_su3_and_counts_what_it_cannot)
{
    lf_field *links = fill_by_place(link_field(lattice_of(2, 2, 2, 4), .nc = 3), 1);
    const cplx *wanted = values_of(links);
    cplx *values = values_of(links), stretch[9];
    uint64_t seed = 1;
    /* A positive matrix and a phase within a sixth of a turn are what the projection takes out. */
    for (cplx *u = values; u < values + size_of(links); u += 9) {
        const cplx phase = cexp(I * random_uniform(&seed));
        for (int i = 0; i < 9; i++)
            stretch[i] = (i % 4 == 0) + 0.2 * random_complex(&seed);
        plain_multiply(3, u, stretch, false);
        plain_multiply(3, u, stretch, true);
        for (int i = 0; i < 9; i++)
            u[i] *= phase;
    }
    memset(values, 0, sizeof stretch);
    memcpy(values + 9, values + 12, 3 * sizeof *values);
    values[20] = NAN;
    values[30] = INFINITY;
    int64_t failed;
    expect_error(lf_links_project_special(set_values(links, values), 1e-14, &failed), LF_ERR_NUMERIC,
                 "4 of the links");
    expect_true(failed == 4 && memcmp((char *)values_of(links), (char *)values, 4 * sizeof stretch) == 0);
    expect_below(plain_distance(size_of(links) - 36, values_of(links) + 36, wanted + 36), 1e-13);
    expect_ok(lf_links_project_special(set_values(links, wanted), 1e-14, &failed));
    expect_true(failed == 0);
    expect_error(lf_links_project_special(links, 1e-18, &failed), LF_ERR_NUMERIC, "tolerance");
    expect_true(failed > 100);
    expect_error(lf_links_project_special(links, -1, NULL), LF_ERR_ARGUMENT, "tolerance");
}

TEST_MAIN(TEST(su3_at_beta_6_has_the_known_plaquette), TEST(su2_follows_the_strong_coupling_series),
          TEST(su4_follows_weak_coupling), TEST(a_reflection_moves_the_links_and_keeps_the_action),
          TEST(the_heatbath_refuses_bad_input), TEST(projection_recovers_su3_and_counts_what_it_cannot))
