/* latforge hmc with HISQ quarks. */
#include "tests/support/support.h"

/* Only a full run takes mixed precision, which has many more kernels to compile. */
static const char *job_with(const char *quarks)
{
    const char *inner = is_full_run() ? "auto" : "double";
    char *job =
        text("{\"dims\": [4, 2, 4, 4], \"start\": \"hot\", \"gauge\": {\"beta\": 3}, \"length\": 0.1, "
             "\"steps\": 1, \"trajectories\": 1, \"quarks\": [");
    for (const char *quark = quarks; *quark; quark += strcspn(quark, ";") + 1)
        job = text("%s%s{\"action\": \"hisq\", \"flavours\": 1, \"inner\": \"%s\", %.*s}", job,
                   quark == quarks ? "" : ",", inner, (int)strcspn(quark, ";"), quark);
    return text("%s]}", job);
}

static json_t *first_trajectory(outcome result)
{
    json_t *trajectory = json_array_get(json_object_get(json_of(result, 0), "trajectories"), 0);
    expect_true(trajectory && !json_object_del(trajectory, "seconds"));
    return trajectory;
}

static const char *term_at(const json_t *trajectory, size_t index)
{
    return string_at(json_array_get(json_object_get(trajectory, "forces"), index), "term");
}

static const char light_and_charm[] = "\"mass\": 0.08; \"mass\": 0.6, \"naik_epsilon\": -0.2;";

/* Random links would set off the force filter. */
DEFINE_TEST(quarks_share_a_term_that_conserves_the_energy)
{
    const char *job = job_with(light_and_charm);
    const json_t *coarse = first_trajectory(latforge("hmc", job, "--start=cold", "--length=0.04", "--json"));
    const json_t *fine =
        first_trajectory(latforge("hmc", job, "--start=cold", "--length=0.04", "--steps=2", "--json"));
    expect_true(json_array_size(json_object_get(fine, "forces")) == 2);
    expect_text(term_at(fine, 1), "hisq 0.08,0.6");
    expect_near(number_at(coarse, "delta_h") / number_at(fine, "delta_h"), 4.0, 0.1);
}

DEFINE_TEST(a_quark_with_other_options_has_its_own_term)
{
    const json_t *t = first_trajectory(
        latforge("hmc", job_with("\"mass\": 0.5; \"mass\": 0.6, \"steps\": 2; \"mass\": 0.7;"), "--json"));
    expect_text(term_at(t, 1), "hisq 0.5,0.7");
    expect_text(term_at(t, 2), "hisq 0.6");
}

DEFINE_TEST(ranks_change_no_bit)
{
    const char *job = job_with(light_and_charm);
    const json_t *alone = first_trajectory(latforge("hmc", job, "--json"));
    for (int ranks = SANITIZED ? 4 : 2; ranks <= 4; ranks += 2) {
        const outcome shared =
            mpirun(ranks, built("bin/latforge"), "hmc", job, "--json",
                   ranks == 2 ? "--grid=1,1,1,2" : "--grid=2,1,2,1", "--backend", test_backend_name());
        expect_true(json_equal(first_trajectory(shared), alone));
    }
}

DEFINE_TEST(a_failure_ends_the_run)
{
    expect_exit(latforge("hmc", job_with("\"mass\": 0.5, \"spectrum_top\": 5;")), 1, "only up to 5");
    expect_exit(latforge("hmc", job_with("\"mass\": 0.5, \"max_iterations\": 3;")), 1, "iteration limit");
    expect_exit(latforge("hmc", job_with("\"mass\": 0.5, \"rationals\": \"absent\";")), 2,
                "absent: cannot read");
    expect_exit(latforge("hmc", job_with("\"mass\": 0.5, \"rationals\": \"absent\", \"regulator\": 1;")), 2,
                "regulator does not apply");
}

TEST_MAIN(TEST(quarks_share_a_term_that_conserves_the_energy),
          TEST(a_quark_with_other_options_has_its_own_term), TEST(ranks_change_no_bit),
          TEST(a_failure_ends_the_run))
