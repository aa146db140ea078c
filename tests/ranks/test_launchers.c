/* The program under launchers: which it recognises, and ranks whose command lines differ. */
#include "tests/support/support.h"

#include <sys/stat.h>
#include <unistd.h>

/* The program in an environment such as a launcher makes. */
#define launched(...)                                                                                        \
    run("ASAN_OPTIONS=detect_leaks=0", __VA_ARGS__, built("bin/latforge"), "gen", "--schema", "-o",          \
        temporary("out"))

/* Each string is a rank's command line, split at spaces. They run in the test's folder. */
static outcome on_two_ranks(const char *first, const char *second)
{
    need_mpi();
    const char *script = "cd \"$1\" && exec mpirun -np 1 \"$0\" $2 : -np 1 \"$0\" $3";
    /* Otherwise mpirun lingers for two seconds after a failure. */
    const char *promptly = "OMPI_MCA_odls_base_sigkill_timeout=0";
    return run_among_ranks("env", promptly, "sh", "-c", script, built("bin/latforge"), temporary(""), first,
                           second);
}

DEFINE_TEST(ranks_that_mpi_does_not_see_never_run_the_job)
{
    const char *refusal = "each would do the whole job";
    expect_exit(launched("PMI_ID=1"), 1, refusal);
    expect_exit(launched("PMI_RANK=1"), 1, refusal);
    expect_exit(launched("PMIX_RANK=1"), 1, refusal);
    expect_exit(launched("PALS_RANKID=3"), 1, "at least 4 ranks");
    expect_exit(launched("PALS_RANKID=0", "PALS_LOCAL_SIZE=2", "PMIX_RANK=0"), 1, refusal);
    /* Hydra within one task of srun. */
    expect_exit(launched("PMI_ID=0", "MPI_LOCALNRANKS=2", "SLURM_STEP_NUM_TASKS=1", "PMI_SIZE=1"), 1,
                refusal);
    expect_true(access(temporary("out"), F_OK) != 0);
}

DEFINE_TEST(one_process_works_under_any_launcher)
{
    expect_exit(launched("PMIX_RANK=0"), 0, "spec.schema.json");
    expect_exit(launched("PALS_RANKID=0", "PALS_LOCAL_SIZE=1"), 0, "spec.schema.json");
    /* These must leave MPI alone, which the last setting would make Open MPI's start fail. */
    const char *broken = "OMPI_MCA_pml=none";
    expect_exit(launched("SLURM_STEP_NUM_TASKS=1", "PMIX_RANK=0", "PMIX_NAMESPACE=slurm.pmix.7.0", broken), 0,
                "spec.schema.json");
    expect_exit(launched("PMI_SIZE=1", "PMI_RANK=0", broken), 0, "spec.schema.json");
    /* mpirun -np 1 within a task of srun; the child of an MPI program that had no launcher. */
    expect_exit(launched("OMPI_COMM_WORLD_SIZE=1", "SLURM_STEP_NUM_TASKS=4", "PMI_RANK=3", broken), 0,
                "spec.schema.json");
    expect_exit(launched("OMPI_MCA_ess=singleton", "PMIX_RANK=0", "PMIX_NAMESPACE=1", broken), 0,
                "spec.schema.json");
}

/* Open MPI's mpirun is a PMIx launcher too. */
DEFINE_TEST(a_launcher_that_gives_no_size_makes_one_job)
{
    const json_t *output =
        json_of(mpirun(2, "env", "-u", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS=1",
                       built("bin/latforge"), "info", gauge_file(0.1), "--json", "--backend=host"),
                0);
    expect_true(number_at(output, "ranks") == 2);
}

DEFINE_TEST(bad_usage_on_any_one_rank_is_reported_once)
{
    gauge_file(0.1);
    const char *const cases[][3] = {
        {"info gauge", "info gauge --bad", "rank 1: unknown option --bad"},
        {"info gauge --bad", "info gauge", "unknown option --bad"},
        {"info gauge", "inf gauge", "rank 1: unknown command inf"},
        {"--version", "info --log=all", "rank 1: --log is \"all\""},
        {"solve gauge --action=naive --mass=1", "solve gauge --action=naive --mass=-1", "rank 1: --mass is"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const outcome result = on_two_ranks(cases[i][0], cases[i][1]);
        expect_exit(result, 2, cases[i][2]);
        expect_true(!*result.out && !strstr(strstr(result.err, "latforge: ") + 1, "latforge: "));
    }
}

/* As on nodes that share no disk. The first rank has no failure of its own, and would say nothing. */
DEFINE_TEST(a_failure_that_only_another_rank_meets_is_reported)
{
    const char *program = built("bin/latforge"), *folder = temporary("elsewhere");
    two_hops();
    expect_true(mkdir(folder, 0700) == 0);
    expect_exit(mpirun(1, "-wdir", temporary(""), program, "gen", "hops.json", "-o", "out", ":", "-np", "1",
                       "-wdir", folder, program, "gen", "hops.json", "-o", "out"),
                2, "rank 1 has left the job; its last error was: hops.json: cannot read");
}

DEFINE_TEST(command_lines_that_differ_are_refused_before_any_work)
{
    gauge_file(0.1);
    const char *const cases[][4] = {
        {"", "info gauge", "solve gauge --action=naive --mass=1", "differ: info and solve"},
        {"info gauge", "--help", "", "differ: --help and info"},
        {"info gauge", "", "--json", "differ in --json"},
        {"solve gauge --action=naive --mass=0.5", "", "--source point:0,0,0,2", "differ in --source"},
        {"solve gauge --action=naive --mass=0.5", "--probe=0,0,0,1 --probe=0,0,0,2",
         "--probe=0,0,0,2 --probe=0,0,0,1", "differ in --probe"},
        {"gaugefix gauge --gauge=landau", "-o out", "-o OUT", "differ in -o"},
        {"generate --dims=2,2,2,4 --beta=6 --sweeps=1000000000", "out", "other", "differ in the files"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const outcome result =
            on_two_ranks(text("%s %s", cases[i][0], cases[i][1]), text("%s %s", cases[i][0], cases[i][2]));
        expect_exit(result, 1, cases[i][3]);
        expect_true(!*result.out && access(temporary("out"), F_OK) != 0);
    }
}

DEFINE_TEST(ranks_may_differ_in_spelling_and_in_their_own_settings)
{
    const char *first = "generate out --dims 2,2,2,4 --beta 6 --sweeps 0 --start=cold --json --backend=host "
                        "--log=debug --profile --keep-source=kept",
               *second =
                   "generate --json --start COLD --sweeps=00 --beta=0.60e1 --dims=2x2x2x4 out --backend host";
    const json_t *output = json_of(on_two_ranks(first, second), 0);
    expect_true(number_at(output, "ranks") == 2 && access(temporary("out"), F_OK) == 0 &&
                access(temporary("kept"), F_OK) == 0);
    const outcome help = on_two_ranks("info --help", "info -h");
    expect_exit(help, 0, "Usage: latforge info");
    expect_exit(on_two_ranks("cache list", "cache list"), 0, "entr");
}

TEST_MAIN(TEST(ranks_that_mpi_does_not_see_never_run_the_job), TEST(one_process_works_under_any_launcher),
          TEST(a_launcher_that_gives_no_size_makes_one_job), TEST(bad_usage_on_any_one_rank_is_reported_once),
          TEST(a_failure_that_only_another_rank_meets_is_reported),
          TEST(command_lines_that_differ_are_refused_before_any_work),
          TEST(ranks_may_differ_in_spelling_and_in_their_own_settings))
