/* The set-up as an object, and what its levels must be. */
#include "runtime/field/layout.h"

#include "tests/support/multigrid.h"

#include <sys/resource.h>
#include <unistd.h>

static const lf_multigrid_params small = {.vectors = {6}};

static lf_field *links_of(double roughness, uint64_t seed)
{
    return fill_gauge(link_field(lattice_of(4, 4, 4, 8), .nc = 3), roughness, seed);
}

static lf_field *sources_on(const lf_field *links, int count)
{
    return fill_random(
        spinor_field(lf_field_lattice(links), .nc = lf_field_describe(links)->nc, .ns = 4, .count = count),
        7);
}

static double residual_of(const lf_linop *M, const lf_field *x, const lf_field *b)
{
    lf_field *product = blank_like(b);
    expect_ok(lf_linop_apply(M, false, product, x));
    return relative_miss(product, b);
}

/* Gives the iterations of the first source, after checking all solutions. */
static double solve(lf_multigrid *mg, const lf_linop *M, lf_field *x, const lf_field *b)
{
    lf_solve_report reports[16] = {{.size = sizeof *reports}};
    expect_ok(lf_multigrid_solve(mg, NULL, x, b, reports));
    expect_below(residual_of(M, x, b), 1.01e-10);
    expect_true(reports->method == LF_MULTIGRID && reports->converged);
    return (double)reports->iterations;
}

DEFINE_TEST(the_coarse_operators_are_those_of_galerkin)
{
    const lf_linop *M =
        clover_operator(fill_gauge(link_field(lattice_of(6, 6, 6, 4), .nc = 3), 0.5, 1), 0.12, 0.3);
    const lf_multigrid_params cases[] = {
        {.blocks = {{3, 3, 3, 2}, {2, 1, 2, 1}}, .vectors = {6, 4}},
        {.blocks = {{2, 3, 1, 4}, {3, 1, 2, 1}, {1, 2, 3, 1}}, .vectors = {2, 4, 2}}, /* odd extents, and 1 */
        {.blocks = {{3, 3, 3, 1}}, .vectors = {26}}};
    for (size_t i = 0; i < (SANITIZED ? 2 : COUNT(cases)); i++)
        expect_galerkin_identities(multigrid_for(M, cases[i]));
}

DEFINE_TEST(any_levels_give_the_solution)
{
    const lf_field *links = links_of(0.3, 1), *b = sources_on(links, 13);
    const lf_linop *M = clover_operator(links, 0.125, 0);
    const lf_multigrid_params cases[] = {
        {.blocks = {{4, 4, 4, 8}}, .vectors = {1}},
        {.blocks = {{1, 2, 4, 2}, {2, 1, 1, 2}}, .vectors = {5, 3}},
        {.blocks = {{2, 2, 2, 2}, {1, 1, 1, 2}, {2, 2, 1, 1}}, .vectors = {4, 8}}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        lf_multigrid *mg = multigrid_for(M, cases[i]);
        const lf_multigrid_info *info = lf_multigrid_describe(mg);
        expect_true(info->level_count == 2 + (int)i && info->levels[0].vectors == cases[i].vectors[0]);
        expect_true(info->levels[1].dims[3] == 8 / cases[i].blocks[0][3] && !info->levels[1 + i].vectors);
        expect_below(solve(mg, M, blank_like(b), b), 40);
    }
}

/* On smooth links with periodic time, kappa is critical a little above 1/8. */
static lf_linop *light_operator(const lf_field *links, double kappa)
{
    lf_wilson *op;
    lf_linop *M;
    expect_ok(lf_wilson_create(
        links, &(lf_wilson_params){sizeof(lf_wilson_params), kappa, .csw = 1, .periodic_time = true}, &op));
    expect_ok(lf_wilson_linop(op, LF_BOTH, LF_SYMMETRIC, &M));
    return M;
}

DEFINE_TEST(the_iterations_hardly_grow_toward_the_critical_kappa)
{
    const lf_field *links = links_of(0.1, 1), *b = sources_on(links, 1);
    const lf_linop *heavy = light_operator(links, 0.12), *light = light_operator(links, 0.1255);
    lf_field *x = blank_like(b);
    lf_multigrid *mg = multigrid_for(heavy, (lf_multigrid_params){.vectors = {12}});
    const double few = solve(mg, heavy, x, b);
    expect_ok(lf_multigrid_update(mg, light));
    const double more = solve(mg, light, x, b);
    expect_below(more, 2 * few);

    lf_solver *plain;
    lf_solve_report report = {.size = sizeof report};
    expect_ok(lf_solver_create(light, LF_BICGSTAB, NULL, NULL, &plain) ||
              lf_solver_apply(plain, x, b, &report));
    expect_below(4 * more, (double)report.iterations);
}

/* A coarse correction spreads its errors over all time, where a Krylov method's fall off as the solution
 * does. */
DEFINE_TEST(every_time_slice_is_right)
{
    enum { NT = 64 };
    if (SANITIZED)
        skip();
    const double kappas[] = {0.08, 0.124};
    const lf_field *links = fill_gauge(link_field(lattice_of(4, 4, 4, NT), .nc = 3), 0.1, 1);
    lf_field *b = spinor_field(lf_field_lattice(links), .ns = 4), *x = blank_like(b), *wanted = blank_like(b);
    expect_ok(lf_spinor_point(b, (int[]){0, 0, 0, 0}, 0, 0));
    for (size_t i = 0; i < COUNT(kappas); i++) {
        const lf_linop *M = light_operator(links, kappas[i]);
        double errors[NT], norms[NT];
        lf_solver *exact;
        solve(multigrid_for(M, small), M, x, b);
        expect_ok(lf_solver_create(M, LF_BICGSTAB, NULL,
                                   &(lf_solve_params){sizeof(lf_solve_params), .tolerance = 1e-13}, &exact) ||
                  lf_solver_apply(exact, wanted, b, NULL));
        expect_ok(lf_blas_run_slices("e = norm2(x - y); n = norm2(y)", LF_BOTH,
                                     (lf_arg[]){lf_arg_field("x", x), lf_arg_field("y", wanted),
                                                lf_arg_result("e", errors), lf_arg_result("n", norms),
                                                lf_arg_end()}));
        for (int t = 0; t < NT; t++)
            expect_below(sqrt(errors[t] / norms[t]), 1e-6);
    }
}

DEFINE_TEST(a_lack_of_memory_says_how_much_is_needed)
{
    if (SANITIZED || test_backend() != LF_BACKEND_HOST)
        skip();
    const lf_linop *M =
        clover_operator(fill_gauge(link_field(lattice_of(8, 8, 8, 8), .nc = 3), 0.3, 1), 0.01, 0);
    const lf_context_info *info = lf_context_describe(context);
    /* The kernels that make the operator's single-precision fields must be at hand. */
    lf_multigrid *mg = multigrid_for(M, (lf_multigrid_params){.vectors = {2}});
    const double before = (double)info->live_bytes;

    struct rlimit usual, tight;
    expect_true(!getrlimit(RLIMIT_AS, &usual));
    FILE *sizes = fopen("/proc/self/statm", "r");
    char line[128];
    expect_true(sizes && fgets(line, sizeof line, sizes) && !fclose(sizes));
    tight = (struct rlimit){strtoul(line, NULL, 10) * (rlim_t)getpagesize(), usual.rlim_max};
    const lf_multigrid_params many = {sizeof many, .vectors = {512}};
    expect_true(!setrlimit(RLIMIT_AS, &tight));
    const lf_status status = lf_multigrid_create(M, &many, &mg);
    expect_true(!setrlimit(RLIMIT_AS, &usual) && (double)info->live_bytes == before);
    expect_error(status, LF_ERR_MEMORY, "multigrid needs about 2.");
}

DEFINE_TEST(a_refresh_follows_the_links)
{
    const lf_field *before = links_of(0.1, 1), *b = sources_on(before, 1);
    const lf_linop *M = light_operator(before, 0.1255);
    const lf_linop *moved = light_operator(
        transformed(before, values_of(fill_gauge(matrix_field(lf_field_lattice(b), .nc = 3), 0.3, 2))),
        0.1255);
    lf_field *x = blank_like(b);
    lf_multigrid *mg = multigrid_for(M, (lf_multigrid_params){.vectors = {12}});
    const double fresh = solve(mg, M, x, b);
    expect_ok(lf_multigrid_update(mg, moved));
    const double stale = solve(mg, moved, x, b);
    expect_ok(lf_multigrid_refresh(mg, moved));
    const double refreshed = solve(mg, moved, x, b);
    expect_true(refreshed <= fresh + 1 && refreshed + 3 < stale);
}

DEFINE_TEST(a_set_up_carries_no_state)
{
    const lf_field *links = links_of(0.3, 1), *b = sources_on(links, 2);
    const lf_linop *M = clover_operator(links, 0.125, 0), *other = clover_operator(links_of(0.2, 2), 0.1, 0);
    lf_field *first = blank_like(b), *x = blank_like(b);
    lf_multigrid *mg = multigrid_for(M, small);
    solve(mg, M, first, b);
    solve(multigrid_for(other, small), other, x, b);
    solve(multigrid_for(M, small), M, x, b);
    expect_true(same_bits(x, first));
    expect_ok(lf_multigrid_update(mg, other) || lf_multigrid_update(mg, M));
    solve(mg, M, x, b);
    expect_true(same_bits(x, first));
}

DEFINE_TEST(a_file_gives_the_set_up_back_unless_it_is_damaged_or_for_another_lattice)
{
    const lf_field *links = links_of(0.3, 1), *b = sources_on(links, 1);
    const lf_linop *M = clover_operator(links, 0.125, 0);
    lf_field *first = blank_like(b), *x = blank_like(b);
    lf_multigrid *mg = multigrid_for(
                     M, (lf_multigrid_params){.blocks = {{2, 2, 2, 2}, {1, 2, 1, 2}}, .vectors = {5}}),
                 *again;
    const char *path = temporary("setup");
    expect_ok(lf_multigrid_write(mg, path, "<blocks> in words") || lf_multigrid_read(M, path, NULL, &again));
    expect_true(solve(mg, M, first, b) == solve(again, M, x, b) &&
                lf_multigrid_describe(again)->level_count == 3);
    /* Half precision goes through single, which may move its last bit. */
    expect_true(same_bits(x, first) || test_backend() == LF_BACKEND_CUDA);

    size_t size;
    char *bytes = read_file(path, &size),
         *places[] = {bytes + size / 2, (char *)memmem(bytes, size, "<blocks>", 8) + 8};
    expect_error(lf_multigrid_read(M, write_file(temporary("cut"), bytes, size - 1000), NULL, &again),
                 LF_ERR_INPUT, "cut short");
    for (size_t i = 0; i < COUNT(places); i++) {
        *places[i] ^= 1;
        expect_error(lf_multigrid_read(M, write_file(temporary("damaged"), bytes, size), NULL, &again),
                     LF_ERR_INPUT, "checksum mismatch");
    }
    const lf_read_params lenient = {sizeof lenient, .ignore_checksum = true};
    expect_error(lf_multigrid_read(M, temporary("damaged"), &lenient, &again), LF_ERR_INPUT,
                 "3,2,2,2 does not divide");
    expect_error(lf_multigrid_read(M, gauge_file(0.3), NULL, &again), LF_ERR_INPUT,
                 "not a file of null vectors");
    const lf_linop *other =
        clover_operator(fill_gauge(link_field(lattice_of(4, 4, 8, 4), .nc = 3), 0, 1), 0.1, 0);
    expect_error(lf_multigrid_read(other, path, NULL, &again), LF_ERR_INPUT, "is for 4x4x4x8 and Nc 3");
    expect_true(!again);
}

DEFINE_TEST(a_solve_takes_the_parameters_of_a_job_a_guess_and_a_zero_source)
{
    const lf_field *links = links_of(0.3, 1);
    const lf_linop *M = clover_operator(links, 0.125, 0);
    lf_multigrid *mg = multigrid_for(M, small);
    lf_field *b = sources_on(links, 2), *x = sources_on(links, 2), second = lf_field_member(b, 1);
    lf_solve_params params = {sizeof params, .method = LF_MULTIGRID, .schur = LF_ASYMMETRIC,
                              .has_guess = true};
    lf_solve_report reports[2] = {{.size = sizeof *reports}};
    expect_ok(lf_field_zero(&second));
    for (int is_solved = 0; is_solved < 2; is_solved++) {
        expect_ok(lf_multigrid_solve(mg, &params, x, b, reports));
        expect_below(residual_of(M, x, b), 1.01e-10);
        expect_true((reports[0].iterations == 0) == is_solved && !reports[1].iterations);
    }
    params.method = LF_CG;
    expect_error(lf_multigrid_solve(mg, &params, x, b, NULL), LF_ERR_ARGUMENT, "no other method");
}

DEFINE_TEST(a_cycle_preconditions_any_gcr)
{
    const lf_field *links = links_of(0.3, 1), *b = sources_on(links, 1);
    const lf_linop *M = clover_operator(links, 0.125, 0);
    lf_field *x = blank_like(b);
    lf_multigrid *mg = multigrid_for(M, small);
    const double usual = solve(mg, M, x, b);
    lf_solver *solver;
    lf_solve_report report = {.size = sizeof report};
    expect_ok(lf_solver_create(M, LF_GCR, lf_multigrid_as_linop(mg), NULL, &solver) ||
              lf_solver_apply(solver, x, b, &report));
    expect_below(residual_of(M, x, b), 1.01e-10);
    expect_below((double)report.iterations, usual + 2);
}

DEFINE_TEST(other_colours_and_bases_work)
{
    if (SANITIZED)
        skip();
    const lf_field *links = fill_gauge(link_field(lattice_of(4, 2, 6, 4), .nc = 2), 0.3, 1);
    const lf_field *b =
        fill_random(spinor_field(lf_field_lattice(links), .nc = 2, .ns = 4, .basis = LF_UKQCD), 7);
    const lf_wilson_params params = {sizeof params, 0.15, .anisotropy = 1.5};
    lf_wilson *op;
    lf_linop *M;
    expect_ok(lf_wilson_create(links, &params, &op) || lf_wilson_linop(op, LF_BOTH, LF_ASYMMETRIC, &M));
    expect_below(solve(multigrid_for(M, (lf_multigrid_params){0}), M, blank_like(b), b), 12);
}

DEFINE_TEST(what_cannot_work_is_refused_by_name)
{
    const lf_field *links = links_of(0.3, 1), *b = sources_on(links, 1);
    const lf_linop *M = clover_operator(links, 0.125, 0);
    const struct {
        lf_multigrid_params params;
        const char *reason;
    } cases[] = {{{.blocks = {{2, 2, 3, 2}}}, "2,2,3,2 does not divide level 0, which is 4x4x4x8, along z"},
                 {{.blocks = {{2, 2, 2, 2}, {1, 1, 1, 8}}}, "level 1, which is 2x2x2x4, along t"},
                 {{.blocks = {{-2, 2, 2, 2}}}, "along x"},
                 {{.blocks = {{1, 1, 1, 2}}, .vectors = {13}}, "1 to 12"},
                 {{.vectors = {-1}}, "-1 null vectors"}};
    lf_multigrid *mg;
    for (size_t i = 0; i < COUNT(cases); i++) {
        lf_multigrid_params params = cases[i].params;
        params.size = sizeof params;
        expect_error(lf_multigrid_create(M, &params, &mg), LF_ERR_ARGUMENT, cases[i].reason);
        expect_true(!mg);
    }
    lf_staggered *staggered;
    lf_linop *D;
    lf_solver *solver;
    expect_ok(lf_staggered_create(links,
                                  &(lf_staggered_params){sizeof(lf_staggered_params), LF_NAIVE, .u0 = 1},
                                  &staggered) ||
              lf_staggered_linop(staggered, LF_BOTH, &D));
    expect_error(lf_multigrid_create(D, NULL, &mg), LF_ERR_ARGUMENT, "Wilson family");
    expect_error(lf_solver_create(M, LF_MULTIGRID, NULL, NULL, &solver), LF_ERR_ARGUMENT, "needs a set-up");
    mg = multigrid_for(M, small);
    expect_error(
        lf_multigrid_update(
            mg, clover_operator(fill_gauge(link_field(lattice_of(2, 2, 2, 2), .nc = 3), 0, 1), 0.1, 0)),
        LF_ERR_ARGUMENT, "the lattice and the Nc");
    expect_error(lf_multigrid_solve(mg, &(lf_solve_params){sizeof(lf_solve_params), .max_iterations = 2},
                                    blank_like(b), b, NULL),
                 LF_ERR_CONVERGENCE, "iteration limit after 2");
}

TEST_MAIN(TEST(the_coarse_operators_are_those_of_galerkin), TEST(any_levels_give_the_solution),
          TEST(the_iterations_hardly_grow_toward_the_critical_kappa), TEST(every_time_slice_is_right),
          TEST(a_lack_of_memory_says_how_much_is_needed), TEST(a_refresh_follows_the_links),
          TEST(a_set_up_carries_no_state),
          TEST(a_file_gives_the_set_up_back_unless_it_is_damaged_or_for_another_lattice),
          TEST(a_solve_takes_the_parameters_of_a_job_a_guess_and_a_zero_source),
          TEST(a_cycle_preconditions_any_gcr), TEST(other_colours_and_bases_work),
          TEST(what_cannot_work_is_refused_by_name))
