/* Quarks between open boundaries in time. */
#include "tests/support/support.h"

enum { NT = 8 };

/* The pion of shared/conventions/wilson.md, on the slices 1 to 6. */
static const struct {
    const char *cf;
    double pion[NT - 2];
} published[] = {
    {"1",
     {15.9776030224, 0.917292304109, 0.128262749154, 0.0177261893848, 0.00272817817372, 0.000403252932835}},
    {"0.9",
     {17.0819744, 0.993955271876, 0.140435253356, 0.0195600651672, 0.00302936656069, 0.000498364866435}}};

#define solve_open(...) latforge("solve", shared_path("gauge/ym1_open_8x6x4x4_n1"), "--json", __VA_ARGS__)

DEFINE_TEST(the_pion_is_that_of_openqcd_in_absolute_time)
{
    for (size_t n = 0; n < (SANITIZED ? 1 : 2) * COUNT(published); n++) {
        const size_t i = n % COUNT(published);
        const double *pion = published[i].pion;
        const json_t *result = result_of(
            json_of(solve_open("--action=clover", "--kappa=0.12", "--csw=1.5", "--source=point:0,0,0,1",
                               "--cf", published[i].cf, "--solver", n == i ? "auto" : "multigrid"),
                    0),
            0);
        const json_t *correlator = json_object_get(result, "correlator"),
                     *masses = json_object_get(result, "effective_mass");
        expect_true(number_in(correlator, 0) == 0 && number_in(correlator, NT - 1) == 0);
        for (size_t t = 1; t < NT - 1; t++)
            expect_near(number_in(correlator, t), pion[t - 1], 1e-8);
        for (size_t t = 0; t < NT; t++)
            if (t >= 1 && t < NT - 2)
                expect_near(number_in(masses, t), log(pion[t - 1] / pion[t]), 1e-8);
            else
                expect_true(json_is_null(json_array_get(masses, t)));
    }
}

DEFINE_TEST(the_program_refuses_what_has_no_meaning_there)
{
    expect_exit(solve_open("--action=wilson", "--kappa=0.12"), 2, "time slice 0");
    expect_exit(solve_open("--action=wilson", "--kappa=0.12", "--source=corner-wall:7"), 2, "time slice 7");
    expect_exit(solve_open("--action=naive", "--mass=0.1", "--source=corner-wall:2"), 2, "open boundary");
    expect_exit(latforge("solve", gauge_file(0.3), "--action=wilson", "--kappa=0.1", "--cf=0.9"), 2,
                "no open boundary");
    expect_exit(latforge("solve", gauge_file(0.3), "--action=naive", "--mass=0.1", "--cf=0.9"), 2,
                "does not apply");
}

/* They come from no file, so nothing but their values says that they are open. */
static lf_field *open_links(void)
{
    lf_field *links = fill_gauge(link_field(lattice_of(4, 2, 2, NT), .nc = 3), 0.4, 1);
    cplx *values = values_of(links);
    for (int64_t site = 16 * (NT - 1); site < 16 * NT; site++)
        memset(values + 36 * site + 27, 0, 9 * sizeof *values);
    return set_values(links, values);
}

static lf_field *within_boundaries(lf_field *spinor)
{
    expect_ok(lf_spinor_zero_slices(spinor, 0, 0) || lf_spinor_zero_slices(spinor, NT - 1, NT - 1));
    return spinor;
}

DEFINE_TEST(openness_is_measured_on_the_links)
{
    const lf_field *open = open_links(), *periodic = fill_gauge(copy_of(open), 0.4, 1);
    bool is_open;
    expect_true(!lf_links_have_open_time(open, &is_open) && is_open);
    expect_true(!lf_links_have_open_time(periodic, &is_open) && !is_open);
    lf_staggered *op;
    for (lf_staggered_action action = LF_HISQ; action <= LF_NAIVE; action++)
        expect_error(lf_staggered_create(
                         open, &(lf_staggered_params){sizeof(lf_staggered_params), action, .u0 = 1}, &op),
                     LF_ERR_NUMERIC, "open boundary");
    expect_ok(lf_staggered_create(periodic, NULL, &op));
    expect_error(lf_staggered_replace_gauge(op, open), LF_ERR_NUMERIC, "open boundary");
}

/* With P for the slices between the boundaries, and the same links in a periodic operator M. */
DEFINE_TEST(the_operator_is_p_m_p_and_follows_its_links)
{
    const lf_field *open = open_links(), *periodic = fill_gauge(copy_of(open), 0.4, 1);
    const lf_wilson_params params = {sizeof params, .kappa = 0.11, .csw = 1.2, .mu = 0.1};
    lf_field *in = fill_random(spinor_field(lf_field_lattice(open), .ns = 4), 2);
    lf_field *out = blank_like(in), *wanted = blank_like(in), *x = copy_of(in);
    lf_wilson *op;
    expect_ok(lf_wilson_create(periodic, &params, &op));
    expect_ok(lf_wilson_apply(op, false, wanted, within_boundaries(copy_of(in))));
    expect_ok(lf_wilson_replace_gauge(op, open, NULL) || lf_wilson_apply(op, false, out, in));
    expect_below(relative_miss(out, within_boundaries(wanted)), 1e-14);

    const lf_solve_params from_noise = {sizeof from_noise, .has_guess = true};
    expect_error(lf_wilson_solve(op, NULL, x, in, NULL), LF_ERR_ARGUMENT, "time slice 0");
    expect_ok(lf_wilson_solve(op, &from_noise, x, out, NULL));
    expect_below(relative_miss(x, within_boundaries(in)), 1e-9);
    expect_true(distance_between(x, within_boundaries(copy_of(x))) == 0);
    expect_error(lf_spinor_zero_slices(x, 3, NT), LF_ERR_ARGUMENT, "3 to 8");
}

DEFINE_TEST(the_empty_slices_do_not_count_in_a_heavy_quark_residual)
{
    const lf_field *open = open_links();
    lf_field *b = within_boundaries(fill_random(spinor_field(lf_field_lattice(open), .ns = 4), 2));
    lf_wilson *op;
    lf_solve_report report = {.size = sizeof report};
    const lf_solve_params params = {sizeof params, .heavy_quark_tolerance = 1e-11};
    expect_ok(lf_wilson_create(open, &(lf_wilson_params){sizeof(lf_wilson_params), .kappa = 0.11}, &op));
    expect_ok(lf_wilson_solve(op, &params, blank_like(b), b, &report));
    expect_true(report.heavy_quark_residual > 0 && report.heavy_quark_residual <= 1e-11);
}

TEST_MAIN(TEST(the_empty_slices_do_not_count_in_a_heavy_quark_residual),
          TEST(the_pion_is_that_of_openqcd_in_absolute_time),
          TEST(the_program_refuses_what_has_no_meaning_there), TEST(openness_is_measured_on_the_links),
          TEST(the_operator_is_p_m_p_and_follows_its_links))
