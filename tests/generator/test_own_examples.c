/* The three examples with kernels of their own, against known answers, on one rank and on two. */
#include "tests/support/support.h"

static const int dims[4] = {4, 6, 2, 8};
enum { VOLUME = 4 * 6 * 2 * 8 };

/* U_t = diag(e^ia, e^-ia, 1) with a = angle + flux x, and the other links 1; in a random gauge if asked. */
static const char *abelian_file(int nc, double angle, double flux, bool is_disguised)
{
    lf_field *links = link_field(lattice_of(dims[0], dims[1], dims[2], dims[3]), .nc = nc);
    cplx *u = values_of(fill_gauge(links, 0, 1)), *g = scratch((size_t)VOLUME * nc * nc, sizeof *g);
    uint64_t state = 7;
    for (int64_t site = 0; site < VOLUME; site++) {
        cplx *in_time = u + (4 * site + 3) * nc * nc;
        in_time[0] = cexp(I * (angle + flux * plain_coordinate(dims, site, 0)));
        in_time[nc + 1] = conj(in_time[0]);
        random_unitary(&state, nc, true, g + site * nc * nc);
    }
    set_values(links, u);
    const lf_write_params params = {.size = sizeof params, .precision = LF_DOUBLE};
    expect_ok(lf_gauge_write(is_disguised ? transformed(links, g) : links, temporary("gauge"), &params));
    return temporary("gauge");
}

static double number_after(const char *output, const char *label)
{
    expect_text(output, label);
    return strtod(strstr(output, label) + strlen(label), NULL);
}

static outcome run_example(int ranks, const char *name, const char *kernel, const char *file)
{
    const char *program = built(text("examples/%s", name)), *spec = text("examples/kernels/%s.json", kernel);
    const char *hiding = test_backend() == LF_BACKEND_HOST ? "CUDA_VISIBLE_DEVICES=" : "LATFORGE_TUNE=0";
    const outcome result =
        ranks == 1 ? run(hiding, program, spec, file) : mpirun(ranks, "env", hiding, program, spec, file);
    expect_exit(result, 0, "");
    return result;
}

DEFINE_TEST(wilson_loops_enclose_their_flux)
{
    const double flux = 2 * M_PI / dims[0];
    const char *file = abelian_file(3, 0.3, flux, true),
               *alone = run_example(1, "wilson_loop", "wilson_loop", file).out;
    for (int r = 1; r <= 3; r++)
        for (int t = 1; t <= 3; t++)
            expect_near(number_after(alone, text("W(%d,%d) = ", r, t)),
                        (2 + (1 + 2 * cos(flux * r * t)) / 3) / 3, 1e-13);
    assert_string_equal(run_example(2, "wilson_loop", "wilson_loop", file).out, alone);
}

DEFINE_TEST(an_adjoint_wave_feels_twice_the_angle)
{
    const char *file = abelian_file(2, 0.2, 0, false);
    for (int ranks = 1; ranks <= 2; ranks++)
        expect_near(
            number_after(run_example(ranks, "adjoint_laplace", "adjoint_laplace", file).out, "eigenvalue = "),
            2 * cos(2 * M_PI / dims[3] + 2 * 0.2) - 2, 1e-13);
}

DEFINE_TEST(a_scalar_in_a_pure_gauge_has_the_free_propagator)
{
    double norm = 0;
    for (int64_t mode = 0; mode < VOLUME; mode++) {
        double eigenvalue = 0.5 * 0.5;
        for (int mu = 0; mu < 4; mu++) {
            const double p = 2 * M_PI * plain_coordinate(dims, mode, mu) / dims[mu];
            eigenvalue += 2.5 - 8 * cos(p) / 3 + cos(2 * p) / 6;
        }
        norm += 1 / (eigenvalue * eigenvalue * VOLUME);
    }
    const char *file = abelian_file(3, 0, 0, true),
               *alone = run_example(1, "scalar_solve", "scalar", file).out;
    expect_near(number_after(alone, "|x|^2 = "), norm, 1e-9);
    assert_string_equal(run_example(2, "scalar_solve", "scalar", file).out, alone);
}

TEST_MAIN(TEST(wilson_loops_enclose_their_flux), TEST(an_adjoint_wave_feels_twice_the_angle),
          TEST(a_scalar_in_a_pure_gauge_has_the_free_propagator))
