/* The tables of options, the command lines that come from them, and the records in results and files. */
#include "tests/support/stored.h"

#include <fenv.h>
#include <unistd.h>

static const json_t *parameters_of(const json_t *result)
{
    return json_object_get(result, "parameters");
}

static void expect_json(const json_t *value, const char *expected)
{
    expect(json_equal(value, keep_json(json_loads(expected, JSON_DECODE_ANY, NULL))), "expected %s",
           expected);
}

/* The command line that a file records for a job. */
static const char *record_in(const char *path, const char *job)
{
    size_t count;
    const char *bytes = read_file(path, &count), *start = text("latforge %s ", job);
    const char *line = memmem(bytes, count, start, strlen(start));
    expect(line, "%s has no record of %s", path, job);
    return text("%.*s", (int)strcspn(line, "\n<"), line);
}

/* Runs a record again, with more words. */
static void repeat(const char *line, const char *words)
{
    const char *comment = strstr(line, " # version ");
    expect_true(comment);
    assert_string_equal(comment + strlen(" # version "), lf_version());
    const char *script = text("\"$0\" %.*s --backend %s %s", (int)(comment - line - strlen("latforge ")),
                              line + strlen("latforge "), test_backend_name(), words);
    const outcome again = run("sh", "-c", script, built("bin/latforge"));
    expect_exit(again, 0, "");
    assert_string_equal(again.err, "");
}

DEFINE_TEST(every_result_has_its_input_its_parameters_and_the_version)
{
    const char *file = gauge_file(0.4);
    const json_t *solved =
        json_of(latforge("solve", file, "--action=NAIVE", "--mass=5e-1,0.7", "--probe=1x0x0x2", "--json"), 0);
    assert_string_equal(string_at(solved, "version"), lf_version());
    assert_string_equal(string_at(solved, "command"), "solve");
    expect_json(json_object_get(solved, "input"), text("[\"%s\"]", file));
    expect_json(parameters_of(solved),
                text("{\"action\": \"naive\", \"mass\": [0.5, 0.7], \"time_bc\": \"antiperiodic\", "
                     "\"theta\": null, \"smear_links\": null, \"spin_taste\": null, \"wuppertal\": null, "
                     "\"deflate\": null, \"eigenvectors\": null, "
                     "\"source\": \"point:0,0,0,0\", \"tol\": 1e-10, \"residual_only\": false, "
                     "\"heavy_quark_tol\": null, \"inner\": \"auto\", \"normal\": \"auto\", "
                     "\"max_iterations\": null, \"deflate\": null, \"eigenvectors\": null, \"probe\": [[1, "
                     "0, 0, 2]], \"save\": null, "
                     "\"no_reunitarise\": false, \"dims\": [4, 6, 2, 8], \"ignore_checksum\": false, "
                     "\"plot\": false, \"backend\": \"%s\", \"grid\": null, \"self_exchange\": \"none\", "
                     "\"policy\": \"auto\", \"profile\": false, \"log\": \"warning\", "
                     "\"keep_source\": null, \"json\": true}",
                     test_backend_name()));

    const json_t *missed =
        json_of(latforge("gaugefix", file, "--gauge=landau", "--max-sweeps=1", "--json"), 1);
    expect_json(json_object_get(parameters_of(missed), "theta"), "1e-14");
    expect_json(json_object_get(parameters_of(missed), "method"), "\"fourier\"");
    const json_t *listed = json_of(latforge("cache", "--json"), 0);
    expect_json(json_object_get(listed, "input"), "[]");
    expect_json(json_object_get(parameters_of(listed), "operation"), "\"list\"");
    assert_string_equal(string_at(json_of(latforge("slove", "--json"), 2), "version"), lf_version());
}

DEFINE_TEST(the_record_in_a_file_makes_that_file_again)
{
    const char *made = temporary("it's $new"), *fixed = temporary("fixed"), *g = temporary("g"),
               *saved = temporary("saved"), *again = temporary("again");
    const json_t *result = json_of(latforge("generate", made, "--dims=4,6,2,8", "--beta=6", "--sweeps=3",
                                            "--seed=18446744073709551615", "--format=nersc", "--json"),
                                   0);
    expect_json(json_object_get(parameters_of(result), "seed"), "\"18446744073709551615\"");
    expect_text(record_in(made, "generate"), "--nc 3 --sweeps 3 --thermalise 1 --overrelax 4 --start cold");
    repeat(record_in(made, "generate"), text("--format nersc '%s'", again));
    expect_true(same_files(made, again));

    const char *const methods[] = {"--sweeps=2", "--theta=1e-2"};
    for (size_t i = 0; i < COUNT(methods); i++) {
        expect_exit(latforge("gaugefix", made, "--gauge=landau", methods[i], "-o", fixed, "--format=ildg",
                             "--save-transform", g),
                    0, "");
        assert_string_equal(record_in(fixed, "generate"), record_in(made, "generate"));
        assert_string_equal(record_in(fixed, "gaugefix"), record_in(g, "gaugefix"));
        repeat(record_in(fixed, "gaugefix"), text("--format ildg -o '%s'", again));
        expect_true(same_files(fixed, again));
    }

    expect_exit(latforge("solve", fixed, "--action=naive", "--mass=0.5", "--save", saved), 0, "");
    repeat(record_in(saved, "solve"), text("--save '%s'", again));
    expect_true(same_files(saved, again));
}

DEFINE_TEST(solve_takes_and_names_every_method)
{
    const char *const methods[] = {"bicgstab", "cg", "gcr", "mr"}, *file = gauge_file(0.4);
    double first = 0;
    for (size_t i = 0; i < COUNT(methods); i++) {
        const json_t *result =
            result_of(json_of(latforge("solve", file, "--action=wilson", "--kappa=0.05", "--tol=1e-6",
                                       "--residual-only", "--inner=double", "--solver", methods[i], "--json"),
                              0),
                      0);
        const double pion = json_number_value(json_array_get(json_object_get(result, "correlator"), 0));
        assert_string_equal(string_at(result, "solver"), methods[i]);
        first = i ? first : pion;
        expect_near(pion, first, 1e-5);
    }
}

DEFINE_TEST(an_option_is_spelt_in_full)
{
    const char *const mistakes[][2] = {{"--gau=landau", "unknown option --gau;"},
                                       {"--f", "unknown option --f;"},
                                       {"--swee", "unknown option --swee;"},
                                       {"--no-re=1", "unknown option --no-re;"},
                                       {"--max_sweeps=1", "unknown option --max_sweeps;"},
                                       {"--output=x", "unknown option --output;"},
                                       {"-out", "unknown option -out;"},
                                       {"-x", "unknown option -x;"},
                                       {"-", "unknown option -;"},
                                       {"--no-reunitarise=1", "--no-reunitarise takes no value"},
                                       {"-o", "-o needs a value: FILE"},
                                       {"-o=", "-o is \"\""},
                                       {"--method", "--method needs a value: auto|overrelax|fourier"}};
    for (size_t i = 0; i < COUNT(mistakes); i++) {
        const outcome last = run(built("bin/latforge"), "gaugefix", "absent", mistakes[i][0]);
        expect_exit(last, 2, mistakes[i][1]);
        expect_true(strchr(last.err, '\n')[1] == 0);
        expect_exit(latforge("gaugefix", mistakes[i][0], "--profile", "absent"), 2, mistakes[i][1]);
    }
    expect_exit(latforge("gen", "--schema", text("-o=%s", temporary("out"))), 0,
                temporary("out/spec.schema.json"));
    expect_exit(run(built("bin/latforge"), "info", "--backend=host", "--", "--json"), 2,
                "--json: cannot open");
    expect_exit(run("POSIXLY_CORRECT=1", built("bin/latforge"), "info", "absent", "--backend=host"), 2,
                "absent: cannot open");
    expect_exit(
        latforge("solve", "absent", "--action=hisq", "--mass", "1", "--naik-epsilon", "-0.1", "--u0=1"), 2,
        "absent: cannot open");
}

DEFINE_TEST(help_has_every_row_of_a_job)
{
    const char *const jobs[] = {"solve", "gaugefix", "generate"};
    for (size_t j = 0; j < COUNT(jobs); j++) {
        const char *help = latforge(jobs[j], "--help").out;
        expect_true(lf_job_option(jobs[j], 0));
        const lf_option *row;
        for (int i = 0; (row = lf_job_option(jobs[j], i)); i++)
            if (!row->is_operand)
                expect_text(help, row->default_value ? text("%s; default %s", row->help, row->default_value)
                                                     : row->help);
    }
}

DEFINE_TEST(the_tables_have_the_defaults_of_the_library)
{
    lf_options *options;
    lf_generate_params usual = {.size = sizeof usual};
    lf_generate_params_init(&usual);
    expect_ok(lf_job_options("generate", LF_AS_KEYWORDS, &options));
    expect_true(lf_options_integer(options, "seed") == usual.seed &&
                (int)lf_options_integer(options, "sweeps") == usual.sweeps &&
                (int)lf_options_integer(options, "overrelax") == usual.overrelax &&
                lf_options_integer(options, "start") == usual.start);
    lf_options_destroy(options);
    expect_ok(lf_job_options("solve", LF_AS_KEYWORDS, &options));
    expect_true(lf_options_real(options, "tol") == LF_DEFAULT_TOLERANCE);

    /* 0.1 is a little less than its nearest double. */
    fesetround(FE_DOWNWARD);
    const lf_status status = lf_options_set(options, "naik_epsilon", "0.1");
    fesetround(FE_TONEAREST);
    expect_true(!status && lf_options_real(options, "naik-epsilon") == 0.1);
    expect_true(lf_options_set(options, "masses", "1") == LF_ERR_ARGUMENT);
    assert_string_equal(lf_options_error(options), "solve has no option masses");
    lf_options_destroy(options);
    expect_true(lf_job_options("slove", LF_AS_FLAGS, &options) == LF_ERR_ARGUMENT && !options);
}

DEFINE_TEST(a_job_takes_its_steps_in_order_and_saves_only_a_success)
{
    const lf_job_params params = {.size = sizeof params, .input = gauge_file(0.4)};
    lf_options *options;
    lf_job *job;
    lf_field *x;
    expect_ok(lf_job_options("solve", LF_AS_KEYWORDS, &options));
    expect_true(lf_job_create(context, options, &params, &job) == LF_ERR_ARGUMENT && !job);
    assert_string_equal(lf_context_error(context), "solve needs action");
    const char *const settings[][2] = {
        {"action", "naive"}, {"mass", "0.1"}, {"max_iterations", "2"}, {"save", temporary("saved")}};
    for (size_t i = 0; i < COUNT(settings); i++)
        expect_ok(lf_options_set(options, settings[i][0], settings[i][1]));
    expect_true(lf_job_create(context, options, NULL, &job) == LF_ERR_ARGUMENT);
    expect_ok(lf_job_create(context, options, &params, &job));
    expect_true(lf_job_save(job) == LF_ERR_STATE && !lf_job_solve_result(job, 0));
    expect_true(lf_job_run(job) == LF_ERR_CONVERGENCE);
    expect_text(lf_context_error(context), "nothing was written");
    expect_true(lf_job_solve_result(job, 0)->correlator[0] > 0 && !lf_job_solve_result(job, 1) &&
                !lf_job_gaugefix_report(job));
    expect_true(lf_job_run(job) == LF_ERR_STATE && lf_job_save(job) == LF_ERR_STATE &&
                access(temporary("saved"), F_OK) != 0);
    expect_ok(lf_job_take_field(job, LF_JOB_SOLUTIONS, &x));
    expect_true(lf_job_take_field(job, LF_JOB_SOLUTIONS, &(lf_field *){NULL}) == LF_ERR_STATE);
    const size_t with_job = lf_context_describe(context)->live_bytes;
    lf_job_destroy(job);
    lf_options_destroy(options);
    expect_true(lf_field_describe(x)->count == 3 && lf_context_describe(context)->live_bytes < with_job);
}

TEST_MAIN(TEST(every_result_has_its_input_its_parameters_and_the_version),
          TEST(the_record_in_a_file_makes_that_file_again), TEST(solve_takes_and_names_every_method),
          TEST(an_option_is_spelt_in_full), TEST(help_has_every_row_of_a_job),
          TEST(the_tables_have_the_defaults_of_the_library),
          TEST(a_job_takes_its_steps_in_order_and_saves_only_a_success))
