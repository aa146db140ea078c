/* Smearing, the flow, paths and the jackknife, through the library. */
#include "tests/support/support.h"

/* Nc 2 compiles quickly, and shares its kernels with the reference cases. */
static lf_field *rough_links(int self_exchange)
{
    lf_lattice *lattice = divided_lattice((const int[]){4, 6, 2, 8}, self_exchange, LF_POLICY_AUTO);
    return fill_gauge(link_field(lattice, .nc = 2), 0.4, 1);
}

static lf_field *smeared(const lf_field *links, lf_smear_params params)
{
    lf_field *out = blank_like(links);
    params.size = sizeof params;
    expect_ok(lf_links_smear(out, links, &params));
    return out;
}

static lf_field *flowed(const lf_field *links, lf_flow_params params, lf_flow_point *points)
{
    lf_field *out = blank_like(links);
    params.size = sizeof params;
    expect_ok(lf_links_flow(out, links, &params, points));
    return out;
}

static cplx trace_of(const lf_field *links, const char *path)
{
    lf_complex trace;
    expect_ok(lf_links_path_trace(links, path, &trace));
    return trace.re + I * trace.im;
}

DEFINE_TEST(ghosts_change_no_bit)
{
    const lf_field *whole = rough_links(0), *divided = rough_links(15);
    const lf_smear_params hyp = {.method = LF_SMEAR_HYP, .steps = 1, .alpha = {0.75, 0.6, 0.3}};
    expect_true(same_bits(smeared(whole, hyp), smeared(divided, hyp)));
    const lf_flow_params symanzik = {.action = LF_FLOW_SYMANZIK, .step = 0.05, .steps = 2, .every = 2};
    lf_flow_point points[2][2];
    expect_true(same_bits(flowed(whole, symanzik, points[0]), flowed(divided, symanzik, points[1])));
    expect_true(points[0][1].charge == points[1][1].charge && points[0][1].flow_time == 0.1);
    expect_true(trace_of(whole, "xxxyyyztXXXZYYYT") == trace_of(divided, "xxxyyyztXXXZYYYT"));
}

DEFINE_TEST(spatial_smearing_leaves_the_time_links_alone)
{
    const lf_field *links = rough_links(0);
    const lf_smear_params methods[] = {{.method = LF_SMEAR_STOUT, .steps = 2, .rho = 0.1, .spatial = true},
                                       {.method = LF_SMEAR_APE, .steps = 2, .alpha = {0.5}, .spatial = true}};
    const cplx *before = values_of(links);
    for (size_t i = 0; i < COUNT(methods); i++) {
        const cplx *after = values_of(smeared(links, methods[i]));
        for (int64_t k = 0; k < size_of(links); k++)
            expect_true((after[k] == before[k]) == (k / 4 % 4 == 3));
    }
}

/* Re Tr of a link times its staples' conjugate adds up the loops through it. */
DEFINE_TEST(paths_give_the_plaquette_and_its_staples)
{
    const lf_field *links = rough_links(0);
    double sum = 0;
    for (const char *const *plane =
             (const char *const[]){"xyXY", "xzXZ", "xtXT", "yzYZ", "ytYT", "ztZT", NULL};
         *plane; plane++)
        sum += creal(trace_of(links, *plane));
    expect_near(sum / 6, plaquette_of(links), 1e-13);
    /* Both walks take several launches, and cut the loop in other places. */
    expect_below(cabs(trace_of(links, "xxxyyyyXXXYYYY") - trace_of(links, "yyXXXYYYYxxxyy")), 1e-14);
    expect_near(creal(trace_of(links, "yyyyyzZYYYYY")), 1.0, 1e-13);

    lf_field *staples = matrix_field(lf_field_lattice(links), .nc = 2);
    expect_ok(
        lf_links_path_sum(staples, links, (const char *[]){"yxY", "TTxtt"}, (const double[]){1, -0.25}, 2));
    const cplx *u = values_of(links), *s = values_of(staples);
    double loops = 0;
    for (int64_t i = 0; i < size_of(staples); i++)
        loops += creal(s[i] * conj(u[i / 4 * 16 + i % 4])) / (double)size_of(staples) * 2;
    expect_near(loops, creal(trace_of(links, "yxYX") - 0.25 * trace_of(links, "TTxttX")), 1e-13);
}

DEFINE_TEST(bad_input_is_refused_and_leaves_the_links)
{
    lf_field *links = rough_links(0), *matrices = matrix_field(lf_field_lattice(links), .nc = 2);
    const lf_field *before = copy_of(links);
    lf_complex trace;
    expect_error(lf_links_path_trace(links, "xxyXY", &trace), LF_ERR_ARGUMENT, "ends 1 along x");
    expect_error(lf_links_path_trace(links, "x.X", &trace), LF_ERR_ARGUMENT, "such as xyXY");
    expect_error(lf_links_path_sum(matrices, links, (const char *[]){"xxx"}, &(double){1}, 1),
                 LF_ERR_ARGUMENT, "more than 2 sites");
    lf_smear_params smear = {sizeof smear, LF_SMEAR_APE, 1, .alpha = {0.5, 0.5}};
    expect_error(lf_links_smear(links, links, &smear), LF_ERR_ARGUMENT, "alpha[1]");
    lf_flow_params flow = {sizeof flow, .steps = 1};
    expect_error(lf_links_flow(links, links, &flow, NULL), LF_ERR_ARGUMENT, "step is 0");
    expect_true(same_bits(links, before));

    smear.alpha[1] = 0;
    flow.step = 0.2;
    cplx *values = values_of(links);
    values[0] *= 2;
    expect_error(lf_links_flow(links, set_values(links, values), &flow, NULL), LF_ERR_NUMERIC, "in SU(2)");
    expect_text(warnings, "stable only up to 0.157");
    for (int64_t i = size_of(links) / 8 * 7; i < size_of(links); i++)
        values[i] *= i / 4 % 4 != 3;
    expect_error(lf_links_smear(links, set_values(links, values), &smear), LF_ERR_ARGUMENT,
                 "open boundaries");
    smear.spatial = true;
    expect_ok(lf_links_smear(links, links, &smear));
    memset(values, 0, (size_t)size_of(links) * sizeof *values);
    expect_error(lf_links_smear(links, set_values(links, values), &smear), LF_ERR_NUMERIC, "singular");
}

/* With E = 1/t, t^2 E and t d(t^2 E)/dt are both t. */
DEFINE_TEST(scales_are_interpolated_and_never_extrapolated)
{
    lf_flow_point points[5] = {{0}};
    for (int k = 1; k < 5; k++)
        points[k] = (lf_flow_point){0.1 * k, .energy_clover = 10.0 / k};
    expect_near(lf_flow_t0(points, 5, 0.27), 0.27, 1e-14);
    expect_near(lf_flow_w0(points, 5, 0.27), sqrt(0.27), 1e-14);
    expect_true(isnan(lf_flow_t0(points, 5, 0.41)) && isnan(lf_flow_w0(points, 5, 0.36)));
}

static void ratio(const double *means, double *values, void *unused)
{
    (void)unused;
    values[0] = means[0] / means[1];
}

DEFINE_TEST(the_jackknife_gives_standard_errors)
{
    static const double samples[] = {1, 2, 2, 4, 4, 8, 9, 18};
    double values[2], errors[2];
    lf_jackknife_params p = {sizeof p, .samples = 4, .width = 2};
    expect_ok(lf_jackknife(context, samples, &p, values, errors));
    expect_true(values[0] == 4 && values[1] == 8);
    expect_near(errors[0], sqrt(38.0 / 12), 1e-14);
    p.bin = 2;
    expect_ok(lf_jackknife(context, samples, &p, values, errors));
    expect_near(errors[1], 5.0, 1e-14);
    p.derive = ratio;
    p.derived = 1;
    expect_ok(lf_jackknife(context, samples, &p, values, errors));
    expect_true(values[0] == 0.5 && errors[0] == 0);
    p.bin = 3;
    expect_ok(lf_jackknife(context, samples, &p, values, errors));
    expect_true(isnan(errors[0]));
    p.samples = 0;
    expect_error(lf_jackknife(context, samples, &p, values, errors), LF_ERR_ARGUMENT, "0 samples");
}

TEST_MAIN(TEST(ghosts_change_no_bit), TEST(spatial_smearing_leaves_the_time_links_alone),
          TEST(paths_give_the_plaquette_and_its_staples), TEST(bad_input_is_refused_and_leaves_the_links),
          TEST(scales_are_interpolated_and_never_extrapolated), TEST(the_jackknife_gives_standard_errors))
