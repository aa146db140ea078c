/* test_ranks [PART PARTS]: real ranks, under mpirun. */
#include "tests/support/support.h"

static const char *seeded_file(int x, int y, int z, int t)
{
    const char *path = temporary("gauge");
    expect_ok(
        lf_gauge_write(fill_gauge(link_field(lattice_of(x, y, z, t), .nc = 3), 0.4, 1), path, &as_milc));
    return path;
}

/* `method` and `choice` are options. What may differ from run to run is taken out. */
static json_t *solve_on(int ranks, const char *file, const char *method, const char *choice)
{
    json_t *output =
        json_of(mpirun(ranks, built("bin/latforge"), "solve", file, "--action=hisq", "--mass=0.5,0.3",
                       "--source=point:1,0,3,5", "--probe=0,1,0,0", "--probe=3,3,2,4", "--inner=half", method,
                       choice, "--json", "--backend", test_backend_name()),
                0);
    expect_true(number_at(output, "ranks") == ranks);
    for (size_t mass = 0; mass < 2; mass++)
        json_object_del(result_of(output, mass), "seconds");
    return output;
}

static void expect_same_results(const json_t *a, const json_t *b, const char *choice)
{
    expect(json_equal(json_object_get(a, "results"), json_object_get(b, "results")) &&
               number_at(a, "plaquette") == number_at(b, "plaquette"),
           "%s gives other bits", choice);
}

typedef struct {
    int ranks;
    const char *choice;
} division;

static void a_solve_gives_the_bits_of_one_rank(void **state)
{
    const division *job = *state;
    const char *file = seeded_file(4, 4, 8, 12),
               *form = job->ranks == 2 ? "--normal=gather" : "--normal=fused";
    const json_t *alone = solve_on(1, file, form, "--json");
    /* On a CPU that compiles the kernels of any grid, while no ranks spin and wait for them. */
    if (test_backend() == LF_BACKEND_HOST)
        expect_same_results(alone, solve_on(1, file, form, "--self-exchange=t"), "self-exchange");
    expect_same_results(alone, solve_on(job->ranks, file, form, job->choice), job->choice);
}

DEFINE_TEST(three_hops_cross_parts_that_are_two_sites_thick)
{
    const char *file = seeded_file(6, 6, 6, 6);
    const json_t *results[2];
    for (int periodic = 0; periodic < 2; periodic++) {
        const char *boundary = periodic ? "--time-bc=periodic" : "--time-bc=antiperiodic";
        results[periodic] = solve_on(1, file, boundary, "--json");
        expect_same_results(results[periodic], solve_on(3, file, boundary, "--grid=1,1,1,3"), "1,1,1,3");
    }
    expect_true(!json_equal(result_of(results[0], 0), result_of(results[1], 0)));
}

static json_t *solve_clover_on(int ranks, const char *file, const char *choice)
{
    json_t *output =
        json_of(mpirun(ranks, built("bin/latforge"), "solve", file, "--action=clover", "--kappa=0.1",
                       "--wuppertal=0.5,2", "--source=point:1,0,3,5", "--probe=3,3,2,0", "--tol=1e-5", choice,
                       "--json", "--backend", test_backend_name()),
                0);
    json_object_del(result_of(output, 0), "seconds");
    return output;
}

DEFINE_TEST(a_clover_solve_gives_the_bits_of_one_rank)
{
    const char *file = seeded_file(4, 4, 4, 8);
    const json_t *alone = solve_clover_on(1, file, "--json");
    expect_same_results(alone, solve_clover_on(1, file, "--self-exchange=xyzt"), "self-exchange");
    expect_same_results(alone, solve_clover_on(2, file, "--grid=1,1,1,2"), "1,1,1,2");
    expect_same_results(alone, solve_clover_on(4, file, "--grid=2,1,1,2"), "2,1,1,2");
}

/* The files hold the values and the vectors. */
DEFINE_TEST(eigenvectors_and_deflated_solutions_have_the_bits_of_one_rank)
{
    const char *file = seeded_file(4, 2, 2, 12), *program = built("bin/latforge"),
               *backend = test_backend_name();
    const json_t *alone = NULL;
    for (int ranks = 1; ranks <= 3; ranks++) {
        const char *grid = ranks == 2 ? "--grid=2,1,1,1" : text("--grid=1,1,1,%d", ranks);
        const char *actions[] = {"naive", "laplace"};
        for (size_t i = 0; i < COUNT(actions); i++) {
            const char *modes = temporary(text("%s.%d", actions[i], ranks));
            expect_exit(mpirun(ranks, program, "eigen", file, "--action", actions[i], "--count=9",
                               "--tol=1e-5", "-o", modes, grid, "--backend", backend),
                        0, "single");
            expect_exit(run("cmp", modes, temporary(text("%s.1", actions[i]))), 0, "");
        }
        json_t *output =
            json_of(mpirun(ranks, program, "solve", file, "--action=naive", "--mass=0.01", "--probe=3,1,0,7",
                           "--eigenvectors", temporary("naive.1"), grid, "--json", "--backend", backend),
                    0);
        json_object_del(result_of(output, 0), "seconds");
        alone = alone ? alone : output;
        expect_same_results(alone, output, grid);
    }
}

DEFINE_TEST(a_kernel_is_compiled_and_tuned_once_a_job)
{
    const char *file = seeded_file(4, 2, 2, 4);
    const char *script =
        "LATFORGE_CACHE_DIR=$1/cache.$OMPI_COMM_WORLD_RANK exec \"$0\" solve \"$2\" --action=naive --mass=1 "
        "--inner=double --json --backend=$TEST_BACKEND";
    double compiled[2];
    /* Each rank has a cache of its own, as on nodes that share no disk. */
    for (int again = 0; again < 2; again++) {
        const json_t *output = json_of(mpirun(2, "env", "LATFORGE_TUNE=1", "LATFORGE_CFLAGS=-U__AVX2__",
                                              text("TEST_BACKEND=%s", test_backend_name()), "sh", "-c",
                                              script, built("bin/latforge"), temporary(""), file),
                                       0);
        compiled[again] = number_at(output, "kernels_compiled");
        expect_true((number_at(output, "kernels_tuned") > 0) == !again);
    }
    const outcome entries =
        run("sh", "-c", "cd \"$0\" && ls cache.*/*.code | sed 's|.*/||' | sort -u | wc -l", temporary(""));
    expect_true(compiled[0] > 10 && compiled[0] == strtod(entries.out, NULL) && compiled[1] == 0);
}

DEFINE_TEST(a_bad_grid_is_refused_once_with_grids_that_would_do)
{
    const char *file = seeded_file(4, 6, 2, 8), *program = built("bin/latforge");
    const outcome uneven = mpirun(2, program, "info", file, "--grid=1,2,1,1", "--backend=host");
    expect_exit(uneven, 2, "even extents along y; for 2 ranks use 1,1,1,2 or 2,1,1,1\n");
    expect_true(!strstr(strstr(uneven.err, "latforge: ") + 1, "latforge: "));
    expect_exit(mpirun(5, program, "gaugefix", file, "--gauge=landau", "--backend=host"), 2,
                "no grid of 5 ranks would do; for 4 ranks use");
    expect_exit(latforge("info", file, "--grid=1,1,1,2"), 2, "has 2 ranks, but the job has 1");
    expect_exit(latforge("info", file, "--self-exchange=tw"), 2, "xyzt");
    expect_exit(run("PMI_SIZE=4", "ASAN_OPTIONS=detect_leaks=0", program, "info", file, "--backend=host"), 1,
                "each would do the whole job");
}

DEFINE_TEST(kernels_match_their_references_on_several_ranks)
{
    const char *spec = write_text(
        "spec.json",
        "[{\"kernel\": [\"noise\", \"source\", \"plaquette\", \"link_staple\", \"staggered_dslash\"]},"
        "{\"kernel\": \"blas\", \"expression\": \"s = norm2(x)\", \"options\": {\"slices\": true}}]");
    expect_exit(mpirun(4, built("bin/latforge"), "check", spec, "--grid=1,2,1,2", "--dims=4,4,6,8",
                       "--backend", test_backend_name()),
                0, "6 passed");
    expect_exit(mpirun(2, built("bin/latforge"), "bench", two_hops(), "--dims=4,4,4,8", "--backend",
                       test_backend_name()),
                0, "staggered_dslash");
}

DEFINE_TEST(ghosts_travel_between_ranks)
{
    for (int ranks = SANITIZED ? 4 : 2; ranks <= 4; ranks++)
        expect_exit(mpirun(ranks, built("tests/test_ghosts")), 0, "");
}

DEFINE_TEST(the_library_works_inside_an_mpi_program)
{
    expect_exit(mpirun(3, built("tests/test_mpi")), 0, "");
}

int main(int argc, char **argv)
{
    static division jobs[] = {{4, "--grid=2,1,1,2"},  {3, "--policy=zero-copy"},   {2, "--grid=1,1,1,2"},
                              {2, "--grid=2,1,1,1"},  {2, "--grid=1,2,1,1"},       {2, "--grid=1,1,2,1"},
                              {2, "--policy=staged"}, {2, "--self-exchange=xyzt"}, {3, "--grid=1,1,1,3"},
                              {4, "--grid=1,2,2,1"},  {4, "--grid=1,1,4,1"},       {4, "--json"}};
    const struct CMUnitTest others[] = {TEST(ghosts_travel_between_ranks),
                                        TEST(the_library_works_inside_an_mpi_program),
                                        TEST(three_hops_cross_parts_that_are_two_sites_thick),
                                        TEST(a_clover_solve_gives_the_bits_of_one_rank),
                                        TEST(eigenvectors_and_deflated_solutions_have_the_bits_of_one_rank),
                                        TEST(a_kernel_is_compiled_and_tuned_once_a_job),
                                        TEST(a_bad_grid_is_refused_once_with_grids_that_would_do),
                                        TEST(kernels_match_their_references_on_several_ranks)};
    const size_t part = argc > 2 ? strtoul(argv[1], NULL, 10) : 0,
                 parts = argc > 2 ? strtoul(argv[2], NULL, 10) : 1;
    struct CMUnitTest tests[COUNT(others) + COUNT(jobs)], *next = tests;
    for (size_t i = part; i < COUNT(tests); i += parts) {
        division *job = i < COUNT(others) ? NULL : &jobs[i - COUNT(others)];
        /* The sanitizers take the first two, which reach all of comm/. */
        if (!SANITIZED || i < 2)
            *next++ = job ? (struct CMUnitTest){job->choice, a_solve_gives_the_bits_of_one_rank, test_setup,
                                                test_teardown, job}
                          : others[i];
    }
    return next > tests && _cmocka_run_group_tests("ranks", tests, (size_t)(next - tests), NULL, NULL);
}
