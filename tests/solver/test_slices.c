/* Heavy quarks: every time slice of a solution is right by default, or the solve says which are not. */
#include "tests/support/support.h"

#include <unistd.h>

static lf_quark *quark;
static lf_field *b;
static lf_solve_report report;

static void prepare(int nt, double roughness, lf_quark_params params)
{
    const lf_field *gauge = fill_gauge(link_field(lattice_of(2, 2, 2, nt), .nc = 3), roughness, 1);
    params.size = sizeof params;
    expect_ok(lf_quark_create(gauge, &params, &quark));
    b = spinor_field(lf_field_lattice(gauge), .ns = lf_fermion_spins(params.action));
    expect_ok(lf_spinor_point(b, (int[]){0, 0, 0, 2}, 0, 1));
}

static lf_status solve_with(lf_field **x, lf_solve_params params)
{
    params.size = sizeof params;
    report = (lf_solve_report){.size = sizeof report};
    return lf_quark_solve(quark, &params, x, b, &report);
}
#define solve(x, ...) solve_with(&(x), (lf_solve_params){__VA_ARGS__})

/* The largest |x - right| / |right| of any time slice. */
static double worst_slice(const lf_field *x, const lf_field *right)
{
    const int nt = lf_lattice_dims(lf_field_lattice(x))[3];
    const int64_t each = size_of(x) / nt;
    const cplx *got = values_of(x), *wanted = values_of(right);
    double worst = 0;
    for (int t = 0; t < nt; t++) {
        double miss = 0, size = 0;
        for (int64_t i = t * each; i < (t + 1) * each; i++) {
            miss = hypot(miss, cabs(got[i] - wanted[i]));
            size = hypot(size, cabs(wanted[i]));
        }
        expect_true(size > 0 && !isnan(miss));
        worst = fmax(worst, miss / size);
    }
    return worst;
}

/* The hopping expansion, which shares nothing with the solvers. Its rounding is relative to each site. */
static lf_field *expand(double mass, int orders)
{
    lf_field *x = copy_of(b), *product = copy_of(b);
    const double step = mass != 0 ? 1 / (2 * mass) : 1;
    expect_ok(lf_field_zero(x));
    for (int n = 0; n < orders; n++)
        expect_ok(lf_quark_apply(quark, mass, product, x) || lf_blas_xpay(b, -1, product) ||
                  lf_blas_axpy(step, product, x));
    return x;
}

DEFINE_TEST(every_slice_is_right_in_every_inner_precision)
{
    const struct {
        lf_quark_params quark;
        double mass;
    } cases[] = {{{.action = LF_FERMION_NAIVE}, 5},
                 {{.action = LF_FERMION_WILSON, .kappa = 0.09}, 0},
                 {{.action = LF_FERMION_HISQ, .naik_epsilon = -0.36}, 3.5},
                 {{.action = LF_FERMION_TWISTED_MASS, .kappa = 0.08, .mu = 0.3}, 0}};
    for (size_t i = 0; i < (SANITIZED ? 1 : COUNT(cases)); i++) {
        prepare(128, 0.4, cases[i].quark);
        const lf_field *right = expand(cases[i].mass, 400);
        lf_field *x = NULL;
        expect_ok(solve(x, .mass = cases[i].mass, .residual_only = true));
        expect_true(worst_slice(x, right) > 0.1 && report.slice_error == 0);
        for (lf_precision inner = LF_DOUBLE; inner <= (i < 2 && !SANITIZED ? LF_HALF : LF_DOUBLE);
             inner += 2) {
            expect_ok(solve(x, .mass = cases[i].mass, .inner = inner));
            expect_below(worst_slice(x, right), 1e-6);
            expect_true(report.residual <= 1e-10 && report.slice_error > 0 && report.slice_error <= 1e-6);
        }
        expect_ok(solve(x, .mass = cases[i].mass, .tolerance = 1e-13));
        expect_below(worst_slice(x, right), 1e-9);
        expect_true(!*warnings);
    }
}

DEFINE_TEST(a_guess_and_each_of_several_masses_are_held_to_the_same)
{
    prepare(64, 0.4, (lf_quark_params){.action = LF_FERMION_NAIVE});
    lf_field *x = NULL, *all = NULL, *heavy;
    const lf_field *right = expand(6, 300);
    expect_ok(solve(x, .mass = 6, .residual_only = true) || solve(x, .mass = 6, .has_guess = true));
    expect_below(worst_slice(x, right), 1e-6);
    expect_ok(solve(x, .mass = 6, .has_guess = true));
    expect_true(report.iterations == 0);
    const lf_solve_params masses = {sizeof masses, .masses = (double[]){0.05, 6, 0.8}, .mass_count = 3};
    expect_ok(lf_quark_solve(quark, &masses, &all, b, NULL) || lf_field_member_view(all, 1, &heavy));
    expect_below(worst_slice(heavy, right), 1e-6);
}

DEFINE_TEST(a_light_quark_pays_only_the_check)
{
    prepare(16, 0.9, (lf_quark_params){.action = LF_FERMION_NAIVE});
    lf_field *x = NULL, *unchecked = NULL;
    expect_ok(solve(unchecked, .mass = 0.01, .residual_only = true) || solve(x, .mass = 0.01));
    expect_true(same_bits(x, unchecked) && report.slice_error > 0);
}

DEFINE_TEST(slices_that_cannot_be_made_right_are_named)
{
    prepare(128, 0.4, (lf_quark_params){.action = LF_FERMION_NAIVE});
    lf_field *x = NULL;
    expect_error(solve(x, .mass = 5, .max_iterations = 20), LF_ERR_CONVERGENCE, "before the time slices");
    expect_true(!report.converged && report.residual <= 1e-10 && report.iterations == 20);
    expect_error(solve(x, .mass = 1000), LF_ERR_CONVERGENCE, "time slices 47 to 85");
    expect_text(lf_context_error(context), "range of a double");
}

/* Antiperiodic time makes a free staggered propagator vanish half way round. */
DEFINE_TEST(a_slice_that_vanishes_by_symmetry_is_no_failure)
{
    prepare(32, 0, (lf_quark_params){.action = LF_FERMION_NAIVE});
    lf_field *x = NULL;
    double slices[32];
    expect_ok(solve(x, .mass = 1.3));
    expect_ok(lf_blas_run_slices("s = norm2(x)", LF_BOTH,
                                 (lf_arg[]){lf_arg_field("x", x), lf_arg_result("s", slices), lf_arg_end()}));
    expect_true(slices[17] > 0 && slices[18] < 1e-12 * slices[17]);
}

DEFINE_TEST(the_program_needs_no_option_for_it)
{
    const char *file = temporary("long");
    expect_exit(latforge("generate", file, "--dims=2,2,2,64", "--beta=5.8", "--sweeps=3", "--seed=3"), 0, "");
    const json_t *plain =
        result_of(json_of(latforge("solve", file, "--action=naive", "--mass=1.5", "--json"), 0), 0);
    const json_t *heavy = result_of(json_of(latforge("solve", file, "--action=naive", "--mass=1.5", "--json",
                                                     "--residual-only", "--heavy-quark-tol=1e-9"),
                                            0),
                                    0);
    for (size_t t = 0; t < 64; t++)
        expect_near(number_in(json_object_get(plain, "correlator"), t),
                    number_in(json_object_get(heavy, "correlator"), t), 1e-6);
    expect_near(number_in(json_object_get(plain, "correlator"), 32), 6.77e-37, 1e-3);
    const char *saved = temporary("saved");
    expect_exit(
        latforge("solve", file, "--action=naive", "--mass=1.5", "--max-iterations=20", "--save", saved), 1,
        "time slices");
    expect_true(access(saved, F_OK) != 0);
}

/* Within these iterations, a solve that is cut short meets both tolerances. */
static int64_t iterations_that_suffice(lf_solve_params params)
{
    lf_field *x = NULL;
    for (params.max_iterations = 1; solve_with(&x, params); params.max_iterations++)
        expect_below((double)params.max_iterations, 200);
    return params.max_iterations;
}

DEFINE_TEST(a_heavy_quark_tolerance_wastes_few_iterations)
{
    for (int is_wilson = 0; is_wilson <= !SANITIZED; is_wilson++) {
        prepare(16, 0.6,
                is_wilson ? (lf_quark_params){.action = LF_FERMION_WILSON, .kappa = 0.13}
                          : (lf_quark_params){.action = LF_FERMION_NAIVE});
        for (int digits = 3; digits <= 7; digits += 4) {
            const lf_solve_params params = {
                .mass = is_wilson ? 0 : 0.3, .tolerance = 1e-3, .heavy_quark_tolerance = pow(10, -digits)};
            const int64_t least = iterations_that_suffice(params);
            lf_field *x = NULL;
            expect_ok(solve_with(&x, params));
            expect_below((double)report.iterations, 1.3 * (double)least);
        }
    }
}

/* Rounding near the source holds up the residual long before the far sites are right. */
DEFINE_TEST(a_heavy_quark_tolerance_is_met_below_the_rounding_near_the_source)
{
    if (SANITIZED)
        skip();
    const char *file = temporary("long");
    expect_exit(latforge("generate", file, "--dims=2,2,2,128", "--beta=5.8", "--sweeps=3", "--seed=3"), 0,
                "");
    const char *const masses[][2] = {{"--mass=0.85", "--naik-epsilon=-0.36"},
                                     {"--mass=0.4", "--naik-epsilon=0"}};
    for (size_t i = 0; i < COUNT(masses); i++) {
        const char *mass = masses[i][0], *naik = masses[i][1];
        const json_t *plain =
            result_of(json_of(latforge("solve", file, "--action=hisq", mass, naik, "--json"), 0), 0);
        const json_t *heavy = result_of(json_of(latforge("solve", file, "--action=hisq", mass, naik, "--json",
                                                         "--residual-only", "--heavy-quark-tol=1e-8"),
                                                0),
                                        0);
        for (size_t t = 0; t < 128; t++)
            expect_near(number_in(json_object_get(plain, "correlator"), t),
                        number_in(json_object_get(heavy, "correlator"), t), 1e-6);
    }
}

DEFINE_TEST(a_loose_tolerance_still_reaches_every_slice)
{
    prepare(64, 0.4, (lf_quark_params){.action = LF_FERMION_NAIVE});
    lf_field *x = NULL, *right = NULL;
    expect_ok(solve(right, .mass = 1.5));
    expect_ok(solve(x, .mass = 1.5, .tolerance = 1e-3));
    expect_below(worst_slice(x, right), 0.5);
}

TEST_MAIN(TEST(a_heavy_quark_tolerance_is_met_below_the_rounding_near_the_source),
          TEST(a_loose_tolerance_still_reaches_every_slice),
          TEST(every_slice_is_right_in_every_inner_precision),
          TEST(a_guess_and_each_of_several_masses_are_held_to_the_same),
          TEST(a_light_quark_pays_only_the_check), TEST(slices_that_cannot_be_made_right_are_named),
          TEST(a_slice_that_vanishes_by_symmetry_is_no_failure), TEST(the_program_needs_no_option_for_it),
          TEST(a_heavy_quark_tolerance_wastes_few_iterations))
