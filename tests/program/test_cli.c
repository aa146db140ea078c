/* The program, as scripts and people use it. */
#include "tests/support/support.h"

#include <fcntl.h>
#include <unistd.h>

DEFINE_TEST(help_and_usage)
{
    const char *const commands[] = {"gen",  "kernels", "check",      "bench",
                                    "info", "solve",   "precompile", "cache"};
    for (size_t i = 0; i < COUNT(commands); i++) {
        expect_exit(latforge(commands[i], "--help"), 0, "--backend");
        expect_exit(run(built("bin/latforge"), "--help"), 0, commands[i]);
        expect_text(string_at(json_of(latforge(commands[i], "--bogus", "--json"), 2), "error"),
                    "unknown option --bogus");
    }
    expect_exit(run(built("bin/latforge")), 2, "no command");
    expect_exit(latforge("slove"), 2, "unknown command slove");
    expect_exit(latforge("solve"), 2, "needs FILE");
    expect_exit(latforge("info", "--grid", "1,1,1,1"), 0, lf_version());
    expect_exit(latforge("info", "--grid", "1,1,2"), 2, "--grid");
    expect_exit(run("LATFORGE_TUNE=no", built("bin/latforge"), "info"), 2, "LATFORGE_TUNE");
}

DEFINE_TEST(info_and_kernels_describe_the_program_and_a_file)
{
    const json_t *program = json_of(latforge("info", "--json"), 0),
                 *file = json_of(latforge("info", gauge_file(0), "--json"), 0);
    assert_string_equal(string_at(program, "version"), lf_version());
    expect_true(json_array_size(json_object_get(program, "backends")) >= 1);
    expect_true(number_at(file, "plaquette") == 1 && number_at(file, "link_trace") == 1 &&
                number_at(file, "nc") == 3);
    expect_true(json_equal(json_object_get(file, "dims"), keep_json(json_pack("[iiii]", 4, 6, 2, 8))));
    assert_string_equal(string_at(file, "format"), "milc");
    assert_string_equal(string_at(file, "checksum"), "ok");
    expect_exit(latforge("kernels"), 0, "option   dagger");
    const char *described = latforge("kernels", "Shift", "examples/kernels/meson.json").out;
    expect_text(described, "field    in: spinor, read, reach 1, on the opposite parity\n");
    expect_text(described, "scalar   mu: integer from 0 to 3\n");
    expect_text(described, "result   c: complex, an array of 16 x momenta, for each time slice\n");
    expect_exit(latforge("kernels", "shfit"), 2, "did you mean \"shift\"?");
    expect_true(json_array_size(json_object_get(json_of(latforge("kernels", "--json"), 0), "kernels")) > 10);
}

DEFINE_TEST(check_and_bench_report_each_variant)
{
    const json_t *check = json_of(latforge("check", two_hops(), "--dims", "4,6,2,8", "--json"), 0);
    expect_true(number_at(check, "passed") == 2 && number_at(check, "failed") == 0 &&
                json_array_size(json_object_get(check, "variants")) == 2);
    const json_t *bench = json_of(latforge("bench", two_hops(), "--dims=4x6x2x8", "--json"), 0),
                 *result = result_of(bench, 1);
    expect_true(number_at(bench, "copy_gbs") > 0);
    expect_text(string_at(result, "name"), "dagger");
    expect_near(number_at(result, "gflops") * number_at(result, "us"), 192 * 570e-3, 1e-12);
    expect_near(number_at(result, "gbs") * number_at(result, "us"), 192 * (8 * 144 + 96) * 1e-3, 1e-12);
}

DEFINE_TEST(solve_gives_a_result_for_each_mass)
{
    const char *file = gauge_file(0.4);
    const json_t *both = json_of(
        latforge("solve", file, "--action", "naive", "--mass", "0.4,0.2", "--time-bc", "periodic", "--json"),
        0);
    const json_t *one = json_of(
        latforge("solve", file, "--action", "naive", "--mass", "0.2", "--time-bc", "periodic", "--json"), 0);
    const json_t *anti = json_of(latforge("solve", file, "--action", "naive", "--mass", "0.2", "--json"), 0);
    const json_t *correlator = json_object_get(result_of(both, 1), "correlator");
    assert_string_equal(string_at(both, "backend"), test_backend_name());
    expect_true(json_equal(correlator, json_object_get(result_of(one, 0), "correlator")));
    expect_true(!json_equal(correlator, json_object_get(result_of(anti, 0), "correlator")));
    for (size_t t = 0; t < 2; t++) {
        const double m =
            json_number_value(json_array_get(json_object_get(result_of(both, 1), "effective_mass"), t));
        expect_near(cosh(m * (4 - (double)t)) / cosh(m * (3 - (double)t)),
                    json_number_value(json_array_get(correlator, t)) /
                        json_number_value(json_array_get(correlator, t + 1)),
                    1e-12);
    }
    const outcome plain = latforge("solve", file, "--action", "naive", "--mass", "0.2");
    expect_exit(plain, 0, "effective mass");
    expect_text(plain.out, "compiling");
    assert_string_equal(plain.err, "");
}

DEFINE_TEST(solve_shows_progress_on_a_terminal)
{
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    expect_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const int held_open = open(ptsname(terminal), O_RDWR | O_NOCTTY);
    expect_exit(run("sh", "-c", "\"$@\" 2>\"$0\"", ptsname(terminal), built("bin/latforge"), "solve",
                    gauge_file(0.4), "--action=naive", "--mass=1", "--tol=1e-3", "--backend",
                    test_backend_name()),
                0, "pion correlator");
    char shown[4096] = "";
    expect_true(read(terminal, shown, sizeof shown - 1) > 0);
    close(held_open);
    close(terminal);
    expect_text(shown, "iteration 0, residual");
}

DEFINE_TEST(a_solve_that_falls_short_exits_1_with_its_residual)
{
    const outcome cut =
        latforge("solve", gauge_file(0.4), "--action=naive", "--mass=0.2", "--max-iterations=3", "--json");
    const json_t *result = result_of(json_of(cut, 1), 0);
    expect_true(number_at(result, "residual") > 1e-3 && json_is_false(json_object_get(result, "converged")));
    expect_text(cut.err, "iteration limit");
    expect_exit(latforge("solve", gauge_file(0.4), "--action=naive", "--mass=0.2", "--tol=1e-25"), 1,
                "stagnated");
}

DEFINE_TEST(bad_input_exits_2_and_names_the_cause)
{
    const char *file = gauge_file(0.4);
    const char *const options[][2] = {{"--tol=0", "--tol"},
                                      {"--tol=1e-3x", "--tol"},
                                      {"--inner=quarter", "double|single|half"},
                                      {"--source=point:1,2", "--source"},
                                      {"--source=point:0,0,2,0", "z runs from 0 to 1"},
                                      {"--source=corner-wall:8", "t runs from 0 to 7"},
                                      {"--probe=4,0,0,0", "--probe 4,0,0,0"},
                                      {"--probe=-1,0,0,0", "--probe"},
                                      {"--u0=0.9", "asqtad"},
                                      {"--max-iterations=0", "--max-iterations"},
                                      {"--mass=1", "twice"},
                                      {"--dims=4,4,4,4", "not the 4x4x4x4"},
                                      {"--tol", "needs a value"},
                                      {"extra", "unexpected argument"}};
    for (size_t i = 0; i < COUNT(options); i++)
        expect_exit(latforge("solve", file, "--action=hisq", "--mass=0.1", options[i][0]), 2, options[i][1]);
    const char *const masses[] = {"0", "-0.1", "nan", "0.1,", "0,1", "light", ""};
    for (size_t i = 0; i < COUNT(masses); i++)
        expect_exit(latforge("solve", file, "--action=hisq", "--mass", masses[i]), 2, "--mass");
    expect_exit(latforge("solve", file, "--mass=0.1"), 2, "--action");
    expect_exit(latforge("solve", file, "--action=wilsen"), 2, "hisq|asqtad|naive");
    expect_exit(latforge("solve", write_text("cut", "\x87\x4e"), "--action=hisq", "--mass=0.1"), 2,
                "cut: the file is cut short");
    expect_text(string_at(json_of(latforge("info", temporary("absent\xff"), "--json"), 2), "error"),
                "absent?: cannot open");
    expect_exit(latforge("check", two_hops(), "--dims=4,4,3,4"), 2, "z extent of 4x4x3x4 is odd");
    expect_exit(latforge("bench", write_text("bad.json", "{\"kernel\": \"noise\", \"nc\": -1}")), 2,
                "bad.json:1: \"nc\" is -1");
    expect_ok(lf_gauge_write(link_field(lattice_of(2, 2, 2, 2), .nc = 3), temporary("zeros"), NULL));
    expect_exit(latforge("solve", temporary("zeros"), "--action=hisq", "--mass=0.1"), 2,
                "zeros: 64 of the links cannot be reunitarised");
}

DEFINE_TEST(the_examples_run)
{
    expect_exit(run(built("examples/launch_kernel")), 0,
                "|D b|^2 = 8, one for each neighbour of the source\n|D b + 2 b|^2 = 12\n");
    expect_exit(run(built("examples/profile_kernels")), 0, " 10 calls of blas_");
    expect_exit(run(built("examples/fixed_gauge"), temporary("fixed")), 0, "functional 0.8");
    const json_t *info = json_of(latforge("info", temporary("fixed"), "--json"), 0);
    expect_near(number_at(info, "plaquette"), 0.594, 0.03);
    expect_true(number_at(info, "link_trace") > 0.8);
}

DEFINE_TEST(bench_times_a_solve_and_checks_it)
{
    const char *file = gauge_file(0.4);
    const json_t *many =
        json_of(latforge("bench", "--solve", file, "--mass=0.1,0.5", "--rhs=3", "--json"), 0);
    const json_t *one = json_of(latforge("bench", "--solve", file, "--mass=0.1", "--json"), 0);
    const json_t *solved = json_of(latforge("solve", file, "--action=hisq", "--mass=0.1", "--probe=0,0,0,0",
                                            "--no-reunitarise", "--json"),
                                   0);
    const json_t *probe =
        json_array_get(json_array_get(json_object_get(result_of(solved, 0), "probes"), 0), 0);
    expect_true(json_array_size(json_object_get(many, "overlaps")) == 3 && number_at(many, "seconds") > 0);
    for (int i = 0; i < 2; i++) {
        expect_below(number_at(i ? one : many, "residual"), 1e-10);
        expect_near(json_number_value(json_array_get(json_object_get(i ? one : many, "overlaps"), 0)),
                    json_number_value(json_array_get(probe, 0)) / 0.2, 1e-8);
    }
    expect_exit(latforge("bench", "--solve", file), 2, "bench needs --mass");
    expect_exit(latforge("bench", "--solve", file, "--mass=1", "--rhs=0"), 2, "--rhs");
    expect_exit(latforge("bench", two_hops(), "--mass=1"), 2, "needs --solve");
    expect_exit(latforge("bench"), 2, "SPEC");
    expect_exit(latforge("bench", two_hops(), "--dims=4,4,4,4", "--roofline", temporary("plot.svg")), 0,
                "Gflop/s");
    expect_text(read_file(temporary("plot.svg"), NULL), "<title>staggered_dslash_double_nc3_dagger</title>");
}

TEST_MAIN(TEST(bench_times_a_solve_and_checks_it), TEST(help_and_usage),
          TEST(info_and_kernels_describe_the_program_and_a_file), TEST(check_and_bench_report_each_variant),
          TEST(solve_gives_a_result_for_each_mass), TEST(solve_shows_progress_on_a_terminal),
          TEST(a_solve_that_falls_short_exits_1_with_its_residual),
          TEST(bad_input_exits_2_and_names_the_cause), TEST(the_examples_run))
