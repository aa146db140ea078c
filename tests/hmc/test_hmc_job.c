/* latforge hmc on quenched chains: its checkpoints, its ranks, its signals and its job files. */
#include "tests/support/dynamics.h"

#include <unistd.h>

#define LATTICE "\"dims\": [4, 4, 4, 4], \"nc\": 2"

/* Its steps are long enough that some trajectories are rejected. */
static const char wilson[] = "{" LATTICE ", \"gauge\": {\"beta\": 2.3}, \"steps\": 3, \"thermalise\": 2}";

static const json_t *trajectory_of(const json_t *result, size_t index)
{
    const json_t *trajectory = json_array_get(json_object_get(result, "trajectories"), index);
    expect_true(trajectory);
    return trajectory;
}

static void expect_same_file(const char *a, const char *b)
{
    size_t sizes[2];
    const char *bytes[] = {read_file(temporary(a), &sizes[0]), read_file(temporary(b), &sizes[1])};
    expect(sizes[0] == sizes[1] && memcmp(bytes[0], bytes[1], sizes[0]) == 0, "%s and %s differ", a, b);
}

static const char *flag(const char *name, const char *file)
{
    return text("--%s=%s", name, temporary(file));
}

DEFINE_TEST(a_resumed_chain_has_the_bits_of_an_unbroken_one)
{
    const json_t *whole =
        json_of(latforge("hmc", wilson, "--seed=7", flag("save", "whole"), "--save-every=4", "--json"), 0);
    const double acceptance = number_at(json_object_get(whole, "acceptance"), "mean");
    expect_true(acceptance > 0 && acceptance < 1 && number_at(whole, "measured") == 8);
    assert_int_equal(json_array_size(json_object_get(whole, "files")), 3);
    static const char *const formats[] = {"nersc", "ildg", "scidac"};
    for (size_t i = 0; i < COUNT(formats); i++) {
        expect_exit(latforge("hmc", wilson, "--seed=7", "--trajectories=1", flag("save", "part"), "--format",
                             formats[i]),
                    0, "");
        const json_t *rest = json_of(latforge("hmc", wilson, flag("start", "part"), "--trajectories=9",
                                              flag("save", "part"), "--save-every=4", "--json"),
                                     0);
        expect_true(number_at(trajectory_of(rest, 8), "number") == 10);
        expect_same_file("part", "whole");
        expect_same_file("part.000008", "whole.000008");
    }
    /* The second run of one trajectory found ten in its file. */
    expect_same_file("part.000010", "whole");
    expect_exit(latforge("hmc", wilson, flag("start", "whole.000004"), "--steps=4", flag("save", "whole"),
                         "--save-every=4"),
                2, "whole.000008 exists");
    expect_same_file("part", "whole");
}

DEFINE_TEST(a_new_chain_spares_the_numbered_files_of_another)
{
    static const char *const changes[] = {"--seed=2", "--steps=4", "--dims=4,4,4,2"};
    expect_exit(latforge("hmc", wilson, "--trajectories=2", flag("save", "copy")), 0, "");
    for (int again = 0; again < 2; again++)
        expect_exit(latforge("hmc", wilson, "--trajectories=2", flag("save", "first"), "--save-every=2"), 0,
                    "");
    for (size_t i = 0; i < COUNT(changes); i++)
        expect_exit(latforge("hmc", wilson, changes[i], flag("save", "first"), "--save-every=1"), 2,
                    "first.000002 exists");
    expect_exit(latforge("hmc", wilson, "--trajectories=1", flag("save", "early")), 0, "");
    const char *early = temporary("early");
    expect_exit(latforge("smear", early, "--steps=0", "-o", temporary("processed")), 0, "");
    expect_exit(latforge("convert", early, temporary("rounded"), "--format=nersc", "--precision=single"), 0,
                "");
    for (int i = 0; i < 2; i++)
        expect_exit(latforge("hmc", wilson, flag("start", i ? "rounded" : "processed"), flag("save", "first"),
                             "--save-every=2"),
                    2, "first.000002 exists");
    expect_same_file("first.000002", "copy");
    expect_text(latforge("hmc", wilson, flag("start", "first"), "--steps=4", "--trajectories=1").err,
                "goes on with another action or integrator");
}

DEFINE_TEST(ranks_change_no_bit)
{
    static const char job[] = "{" LATTICE ", \"steps\": 2, \"length\": 0.3, \"start\": \"hot\","
                              "\"gauge\": {\"action\": \"symanzik\", \"beta\": 3, \"twisted\": 0.01}}";
    const json_t *alone =
        json_of(latforge("hmc", job, "--trajectories=3", flag("save", "alone"), "--json"), 0);
    for (int i = 0; i < 3; i++) {
        const json_t *shared =
            json_of(mpirun(i == 1 ? 2 : 4, built("bin/latforge"), "hmc", job, "--trajectories=1",
                           i ? flag("start", "shared") : "--start=hot", flag("save", "shared"), "--json",
                           "--backend", test_backend_name()),
                    0);
        const json_t *wanted = trajectory_of(alone, (size_t)i), *got = trajectory_of(shared, 0);
        expect_true(number_at(got, "delta_h") == number_at(wanted, "delta_h"));
        expect_true(json_equal(json_object_get(got, "forces"), json_object_get(wanted, "forces")));
    }
    expect_same_file("shared", "alone");
}

/* The signal is sent once the first trajectory has been printed. */
DEFINE_TEST(sigterm_ends_the_run_at_a_checkpoint)
{
    static const char script[] = "pipe=$1; shift; mkfifo \"$pipe\"; \"$@\" >\"$pipe\" & "
                                 "{ grep -q accepted; kill -TERM $!; cat; } <\"$pipe\"; wait $!";
    static const char lead[] = "has the chain up to trajectory ";
    const outcome stopped =
        run("sh", "-c", script, "sh", temporary("pipe"), built("bin/latforge"), "hmc", wilson,
            "--trajectories=1000000", flag("save", "stopped"), "--backend", test_backend_name());
    expect_exit(stopped, 143, lead);
    const long done = strtol(strstr(stopped.err, lead) + strlen(lead), NULL, 10);
    expect_text(stopped.out, text("%ld trajectories in", done));
    expect_exit(
        latforge("hmc", wilson, flag("start", "stopped"), "--trajectories=2", flag("save", "stopped")), 0,
        "");
    expect_exit(latforge("hmc", wilson, text("--trajectories=%ld", done + 2), flag("save", "whole")), 0, "");
    expect_same_file("stopped", "whole");
}

static lf_status no_action(void *data, const lf_field *links, double *action)
{
    (void)data, (void)links;
    *action = 0;
    return LF_OK;
}

static lf_status fail_in_the_end(void *forces_left, lf_field *momenta, const lf_field *links, double step)
{
    (void)momenta, (void)links, (void)step;
    return (*(int *)forces_left)-- > 0 ? LF_OK : LF_ERR_CONVERGENCE;
}

static const lf_hmc_result *run_until_failure(int forces, const char *part)
{
    const lf_action_term term = {sizeof term, "frail", &forces, NULL, no_action, fail_in_the_end, NULL};
    const lf_job_params params = {
        .size = sizeof params, .terms = &(lf_hmc_term){.term = &term}, .term_count = 1};
    lf_options *options;
    lf_job *job;
    expect_ok(lf_job_options("hmc", LF_AS_KEYWORDS, &options));
    expect_true(!lf_options_set(options, "job", wilson) &&
                !lf_options_set(options, "save", temporary("failed")));
    expect_ok(lf_job_create(context, options, &params, &job));
    expect_error(lf_job_run(job), LF_ERR_CONVERGENCE, part);
    lf_options_destroy(options);
    return lf_job_hmc_result(job);
}

DEFINE_TEST(a_failure_stops_the_run_and_keeps_what_came_before)
{
    assert_int_equal(run_until_failure(5, "nothing was written")->count, 0);
    expect_true(access(temporary("failed"), F_OK) != 0);
    assert_int_equal(run_until_failure(20, "trajectory 4: the force of the term frail failed")->count, 3);
    expect_exit(latforge("hmc", wilson, "--trajectories=3", flag("save", "whole")), 0, "");
    expect_same_file("failed", "whole");
}

DEFINE_TEST(a_file_without_a_chain_starts_one_of_its_own)
{
    double delta_h[2];
    for (int i = 0; i < 2; i++) {
        lf_field *links = fill_gauge(link_field(lattice_of(4, 4, 4, 4), .nc = 2), i ? 1e-4 : 0, 1);
        expect_ok(lf_gauge_write(links, temporary("start"), NULL));
        const json_t *result =
            json_of(latforge("hmc", wilson, flag("start", "start"), "--trajectories=1", "--json"), 0);
        delta_h[i] = number_at(trajectory_of(result, 0), "delta_h");
    }
    /* With the same momenta, links so alike would give nearly the same. */
    expect_true(fabs(delta_h[0] - delta_h[1]) > 1e-2);
    expect_exit(latforge("hmc", wilson, flag("start", "start"), "--nc=3"), 2, "has nc 2, not 3");
}

DEFINE_TEST(the_keys_of_the_gauge_action_add_up)
{
    static const char *const actions[] = {
        "\"action\": \"symanzik\", \"beta\": 2", "\"beta\": 2, \"rectangle\": -0.05",
        "\"beta\": 2, \"loops\": {\"xxyXXY\": -0.05, \"xxzXXZ\": -0.05, \"xxtXXT\": -0.05, \"yyxYYX\": -0.05,"
        "\"yyzYYZ\": -0.05, \"yytYYT\": -0.05, \"zzxZZX\": -0.05, \"zzyZZY\": -0.05, \"zztZZT\": -0.05,"
        "\"ttxTTX\": -0.05, \"ttyTTY\": -0.05, \"ttzTTZ\": -0.05}"};
    double delta_h[COUNT(actions)];
    for (size_t i = 0; i < COUNT(actions); i++) {
        const char *job =
            text("{" LATTICE ", \"steps\": 2, \"trajectories\": 1, \"gauge\": {%s}}", actions[i]);
        delta_h[i] = number_at(trajectory_of(json_of(latforge("hmc", job, "--json"), 0), 0), "delta_h");
        expect_near(delta_h[i], delta_h[0], 1e-10);
    }
}

DEFINE_TEST(the_example_of_an_own_term_conserves_its_energy)
{
    double delta_h[2];
    for (int i = 0; i < 2; i++) {
        const outcome result =
            run(test_backend() == LF_BACKEND_HOST ? "CUDA_VISIBLE_DEVICES=" : "LATFORGE_TUNE=0",
                built("examples/adjoint_action"), "examples/kernels/adjoint_plaquette.json",
                text("{" LATTICE ", \"gauge\": {\"beta\": 0}, \"trajectories\": 1, \"steps\": %d}", 32 << i));
        expect_exit(result, 0, "");
        delta_h[i] = strtod(result.out + strlen("dH = "), NULL);
    }
    expect_near(delta_h[0] / delta_h[1], 4.0, 0.02);
}

DEFINE_TEST(a_mistake_is_named_with_its_line)
{
    static const char *const mistakes[][2] = {
        {"[]", "job.json:1: a job is an object"},
        {"{\"steps\": 2}", "\"gauge\" is missing"},
        {"{\"gauge\": {\"beta\": 6},\n\"lenght\": 1}", "job.json:2: unknown key \"lenght\""},
        {"{\"steps\": 2,\n\"gauge\": {\"beta\": 6,\n\"steps\": 0}}", "job.json:3: steps is 0"},
        {"{\"gauge\":\n{}}", "job.json:2: the gauge action needs beta"},
        {"{\"gauge\": {\"beta\": 6, \"u0\": 0.9}}", "u0 does not apply to the gauge action wilson"},
        {"{\"gauge\": {\"beta\": 6, \"loops\": {\"xyzw\": 1}}}", "\"loops\" is"},
        {"{" LATTICE ", \"gauge\": {\"beta\": 6, \"loops\": {\"xyX\": 1}}}", "xyX is not closed"},
        {"{\"gauge\": {\"beta\": 6}, \"quarks\": [\n{\"action\": \"naive\"}]}",
         "job.json:2: \"action\" is \"naive\""},
        {"{\"gauge\": {\"beta\": 6}, \"quarks\": {\"action\": \"hisq\", \"flavours\": 1,\n\"mass\": [1, 2]}}",
         "job.json:2: \"mass\" is [1, 2]; allowed: one mass"},
        {"{\"gauge\": {\"beta\": 6},\n\"save_every\": 2}", "job.json:2: save_every needs save"},
        {"{\"gauge\": {\"beta\": 6}}", "\"dims\" for a cold or hot start"},
        {"{\"gauge\": {\"beta\": 6}, \"start\": \"warm\"}", "warm: "},
    };
    for (size_t i = 0; i < COUNT(mistakes); i++)
        expect_exit(latforge("hmc", write_text("job.json", mistakes[i][0])), 2, mistakes[i][1]);
    expect_exit(latforge("hmc", "\n  {\"gauge\": {}}"), 2, "job:2: the gauge action needs beta");
    const outcome unwritable = latforge("hmc", wilson, flag("save", "no/such/folder"));
    expect_true(unwritable.exit_status && !strstr(unwritable.out, "accepted"));
}

TEST_MAIN(TEST(a_resumed_chain_has_the_bits_of_an_unbroken_one),
          TEST(a_new_chain_spares_the_numbered_files_of_another), TEST(ranks_change_no_bit),
          TEST(sigterm_ends_the_run_at_a_checkpoint),
          TEST(a_failure_stops_the_run_and_keeps_what_came_before),
          TEST(a_file_without_a_chain_starts_one_of_its_own), TEST(the_keys_of_the_gauge_action_add_up),
          TEST(the_example_of_an_own_term_conserves_its_energy), TEST(a_mistake_is_named_with_its_line))
