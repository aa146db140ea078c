/* latforge hmc with Wilson and clover quarks. */
#include "tests/support/support.h"

#define EVERYTHING                                                                                           \
    "\"action\": \"clover\", \"kappa\": 0.125, \"csw\": 1.3, \"anisotropy\": 1.2, \"theta\": [0.3, 0, 0], "  \
    "\"time_bc\": \"periodic\", \"smear_links\": \"stout:2,0.11\", \"solver\": \"bicgstab\", "               \
    "\"tol\": 1e-11, \"force_tol\": 1e-5, \"hasenbusch\": [0.09], \"hasenbusch_steps\": [2], \"flavours\": " \
    "2"

#define PLAIN "\"action\": \"wilson\", \"kappa\": 0.125"

/* The lattice is that of test_wilson_sea.c, for the same kernels. Only a full run takes mixed precision,
 * which has many more to compile. */
static const char *job_with(const char *quark)
{
    return text("{\"dims\": [4, 6, 2, 8], \"nc\": 2, \"start\": \"hot\", \"gauge\": {\"beta\": 2},\n"
                "\"length\": 0.2, \"steps\": 1, \"thermalise\": 9, \"trajectories\": 1,\n"
                "\"quarks\": [{\"inner\": \"%s\",\n%s}]}",
                is_full_run() ? "auto" : "double", quark);
}

static json_t *trajectory_of(const json_t *result, size_t index)
{
    json_t *trajectory = json_array_get(json_object_get(result, "trajectories"), index);
    expect_true(trajectory && !json_object_del(trajectory, "seconds"));
    return trajectory;
}

/* The job's first trajectory has the number 0, and its gauge action three times the steps of the finest
 * factor. */
DEFINE_TEST(the_job_has_the_terms_of_its_keys)
{
    const char *job = job_with(EVERYTHING);
    const json_t *result = json_of(latforge("hmc", job, "--json"), 0);
    const lf_wilson_sea_params quarks = {.size = sizeof quarks,
                                         .kappa = 0.125,
                                         .csw = 1.3,
                                         .anisotropy = 1.2,
                                         .theta = {0.3},
                                         .periodic_time = true,
                                         .stout_steps = 2,
                                         .stout_rho = 0.11,
                                         .hasenbusch = (const double[]){0.09},
                                         .hasenbusch_count = 1,
                                         .tolerance = 1e-11,
                                         .force_tolerance = 1e-5,
                                         .inner = is_full_run() ? LF_PRECISION_DEFAULT : LF_DOUBLE,
                                         .method = LF_BICGSTAB};
    const lf_gauge_action gauge = {.size = sizeof gauge, .plaquette = 2};
    const lf_generate_params hot = {.size = sizeof hot, .seed = 1, .start = LF_START_HOT};
    lf_field *links = link_field(lattice_of(4, 6, 2, 8), .nc = 2);
    lf_action_term terms[3] = {{.size = sizeof *terms}, {.size = sizeof *terms}};
    expect_ok(lf_links_generate(links, &hot, NULL));
    expect_ok(lf_gauge_action_term(context, &gauge, &terms[0]));
    expect_ok(lf_wilson_sea_terms(links, &quarks, &terms[1]));
    const lf_hmc_term scales[] = {{&terms[0], .steps = 6}, {&terms[1], .steps = 1}, {&terms[2], .steps = 2}};
    const lf_hmc_params params = {sizeof params, scales, COUNT(scales), .length = 0.2, .seed = 1};
    lf_hmc_report report = {.size = sizeof report};
    expect_ok(lf_hmc_trajectory(links, &params, &report, NULL));
    expect_true(number_at(trajectory_of(result, 0), "delta_h") == report.delta_h);
}

DEFINE_TEST(each_pair_of_flavours_has_its_own_pseudofermion)
{
    const json_t *result = json_of(latforge("hmc", job_with(PLAIN ", \"flavours\": 4"), "--json"), 0);
    const json_t *forces = json_object_get(trajectory_of(result, 0), "forces");
    const json_t *first = json_array_get(forces, 1), *second = json_array_get(forces, 2);
    assert_int_equal(json_array_size(forces), 3);
    expect_text(string_at(second, "term"), "wilson 0.125");
    expect_true(number_at(first, "rms") != number_at(second, "rms"));
}

DEFINE_TEST(a_chain_goes_on_with_the_same_bits_on_other_ranks)
{
    const char *job = job_with(EVERYTHING), *save = text("--save=%s", temporary("links"));
    const json_t *alone = json_of(latforge("hmc", job, "--trajectories=2", "--json"), 0);
    for (int i = 0; i < 2; i++) {
        const outcome shared =
            mpirun(i ? 4 : 2, built("bin/latforge"), "hmc", job, save, "--json",
                   i ? text("--start=%s", temporary("links")) : "--start=hot",
                   i ? "--grid=2,1,1,2" : "--grid=1,1,1,2", "--backend", test_backend_name());
        expect_true(json_equal(trajectory_of(json_of(shared, 0), 0), trajectory_of(alone, (size_t)i)));
    }
}

DEFINE_TEST(a_solve_that_fails_ends_the_run)
{
    expect_exit(latforge("hmc", job_with(PLAIN ", \"flavours\": 2, \"max_iterations\": 3")), 1,
                "the term wilson 0.125 failed: BiCGStab reached its iteration limit");
    /* Another limit leaves the chain as it is. */
    expect_exit(latforge("hmc", job_with(PLAIN ", \"flavours\": 2, \"max_iterations\": 3"),
                         "--trajectories=0", "--save", temporary("stopped")),
                0, "");
    const outcome rest = latforge("hmc", job_with(PLAIN ", \"flavours\": 2"), "--trajectories=0", "--start",
                                  temporary("stopped"));
    expect_exit(rest, 0, "");
    expect_true(!strstr(rest.err, "another action"));
}

DEFINE_TEST(a_mistake_is_named)
{
    static const char *const mistakes[][2] = {
        {"\"flavours\": 3", "job.json:4: flavours is 3"},
        {"\"flavours\": 2, \"csw\": 1", "csw does not apply"},
        {"\"flavours\": 2, \"smear_links\": \"ape:1,0.5\"", "job.json:4: smear_links is ape"},
        {"\"flavours\": 2, \"solver\": \"multigrid\"", "job.json:4: solver is multigrid"},
        {"\"flavours\": 2, \"hasenbusch\": [0.1, 0.11]", "hasenbusch has 0.11 after a kappa of 0.1;"},
        {"\"flavours\": 2, \"hasenbusch\": 0.1, \"hasenbusch_steps\": [2, 3]", "has 2 numbers"},
        {"\"flavours\": 2, \"hasenbusch_steps\": 2", "needs hasenbusch"},
    };
    for (size_t i = 0; i < COUNT(mistakes); i++)
        expect_exit(latforge("hmc", write_text("job.json", job_with(text(PLAIN ", %s", mistakes[i][0])))), 2,
                    mistakes[i][1]);
}

TEST_MAIN(TEST(the_job_has_the_terms_of_its_keys), TEST(each_pair_of_flavours_has_its_own_pseudofermion),
          TEST(a_chain_goes_on_with_the_same_bits_on_other_ranks), TEST(a_solve_that_fails_ends_the_run),
          TEST(a_mistake_is_named))
