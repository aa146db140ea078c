/* How the job "solve" chooses multigrid, and what it says of it. */
#include "tests/support/support.h"

#define solve_clover(file, ...) latforge("solve", file, "--action=clover", "--json", __VA_ARGS__)

DEFINE_TEST(the_options_choose_the_levels)
{
    const json_t *output = json_of(solve_clover(gauge_file(0.3), "--kappa=0.11", "--solver=multigrid",
                                                "--blocks=2,3,1,2", "--blocks=1x2x1x2", "--vectors=5,3"),
                                   0);
    const json_t *result = result_of(output, 0), *levels = json_object_get(result, "levels");
    const char *const dims[] = {"4,6,2,8", "2,2,2,4", "2,1,2,2"};
    const double vectors[] = {5, 3, 0};
    assert_string_equal(string_at(result, "solver"), "multigrid");
    assert_int_equal(json_array_size(levels), COUNT(dims));
    for (size_t i = 0; i < COUNT(dims); i++) {
        assert_string_equal(position_of(json_object_get(json_array_get(levels, i), "dims")), dims[i]);
        expect_true(number_at(json_array_get(levels, i), "vectors") == vectors[i]);
    }
    expect_true(number_at(result, "setup_seconds") > 0 && number_at(result, "residual") < 1e-10);
}

DEFINE_TEST(options_that_cannot_work_are_refused_before_any_solve)
{
    const char *file = gauge_file(0.3);
    expect_exit(solve_clover(file, "--kappa=0.11", "--blocks=3,3,1,2"), 2,
                "does not divide level 0, which is 4x6x2x8, along x");
    expect_exit(solve_clover(file, "--kappa=0.11", "--vectors=0"), 2, "positive whole numbers");
    expect_exit(solve_clover(file, "--kappa=0.11", "--vectors=4,"), 2, "positive whole numbers");
    expect_exit(solve_clover(file, "--kappa=0.11", "--vectors=2,2,2,2,2"), 2, "up to 4");
    expect_exit(solve_clover(file, "--kappa=0.11", "--vectors=2000000000"), 2, "null vectors; allowed");
    expect_exit(solve_clover(file, "--kappa=0.11", "--vectors=4", "--solver=cg"), 2,
                "--vectors is for multigrid");
    expect_exit(latforge("solve", file, "--action=naive", "--mass=0.1", "--blocks=2,2,2,2"), 2,
                "does not apply");
}

/* Few null vectors make the set-up pay even on this small lattice. */
DEFINE_TEST(a_job_moves_to_multigrid_only_if_it_is_slow)
{
    if (SANITIZED)
        skip();
    const char *file = shared_path("gauge/lat.sample.l8888");
    for (int is_light = 0; is_light < 2; is_light++) {
        const json_t *result =
            result_of(json_of(solve_clover(file, is_light ? "--kappa=0.148" : "--kappa=0.03", "--vectors=8",
                                           "--tol=1e-6"),
                              0),
                      0);
        assert_string_equal(string_at(result, "solver"), is_light ? "multigrid" : "bicgstab");
        expect_true(!json_object_get(result, "levels") == !is_light && number_at(result, "residual") < 1e-6);
    }
}

/* This kappa is beyond the critical one. */
DEFINE_TEST(a_job_goes_back_if_multigrid_fails)
{
    if (SANITIZED)
        skip();
    const outcome failed = solve_clover(shared_path("gauge/lat.sample.l8888"), "--kappa=0.16", "--csw=1.769",
                                        "--vectors=1", "--max-iterations=81");
    const json_t *result = result_of(json_of(failed, 1), 0);
    expect_text(failed.err, "starts again without multigrid, which failed: it would not converge within 500");
    assert_string_equal(string_at(result, "solver"), "bicgstab");
    expect_true(!json_object_get(result, "levels") && number_at(result, "setup_seconds") > 0);
}

TEST_MAIN(TEST(the_options_choose_the_levels), TEST(options_that_cannot_work_are_refused_before_any_solve),
          TEST(a_job_moves_to_multigrid_only_if_it_is_slow), TEST(a_job_goes_back_if_multigrid_fails))
