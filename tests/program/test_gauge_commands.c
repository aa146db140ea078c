/* latforge gaugefix and latforge generate, on one rank and on several. */
#include "tests/support/stored.h"

#include <unistd.h>

#define on_ranks(ranks, ...)                                                                                 \
    json_of(mpirun(ranks, built("bin/latforge"), __VA_ARGS__, "--json", "--backend", test_backend_name()), 0)

DEFINE_TEST(the_fixed_links_and_their_transformation_are_written)
{
    const char *in = gauge_file(0.4), *out = temporary("out"), *g = temporary("g"),
               *again = temporary("again");
    const json_t *fixed = json_of(latforge("gaugefix", in, "--gauge=coulomb", "-o", out, "--format=nersc",
                                           "--save-transform", g, "--json"),
                                  0);
    expect_true(number_at(fixed, "theta") < number_at(fixed, "theta_worst_slice") &&
                number_at(fixed, "theta_worst_slice") < 1e-14);
    assert_string_equal(string_at(fixed, "method"), "fourier");
    expect_near(number_at(fixed, "plaquette"),
                number_at(json_of(latforge("info", in, "--json"), 0), "plaquette"), 1e-6);
    const json_t *read = json_of(
        latforge("gaugefix", out, "--gauge=coulomb", "--sweeps=0", "--no-reunitarise", "-o", out, "--json"),
        0);
    expect_true(number_at(read, "theta") == number_at(fixed, "theta") && number_at(read, "sweeps") == 0);
    assert_string_equal(string_at(json_of(latforge("info", out, "--json"), 0), "format"), "nersc");
    const json_t *applied = json_of(
        latforge("gaugefix", in, "--gauge=coulomb", "--sweeps=0", "--transform", g, "-o", again, "--json"),
        0);
    expect_near(number_at(applied, "functional"), number_at(fixed, "functional"), 1e-14);
    assert_string_equal(string_at(json_of(latforge("info", again, "--json"), 0), "format"), "milc");
}

DEFINE_TEST(a_miss_exits_1_and_writes_nothing)
{
    const char *in = gauge_file(0.4), *g = temporary("g");
    size_t count;
    const char *bytes = read_file(in, &count), *copy = write_file(temporary("copy"), bytes, count);
    const outcome missed = latforge("gaugefix", in, "--gauge=landau", "--max-sweeps=3", "-o", in,
                                    "--save-transform", g, "--json");
    const json_t *reached = json_of(missed, 1);
    expect_text(missed.err, text("theta %.3e", number_at(reached, "theta")));
    expect_true(json_is_false(json_object_get(reached, "converged")) && number_at(reached, "sweeps") == 3);
    expect_true(same_files(in, copy) && access(g, F_OK) != 0);
}

DEFINE_TEST(bad_usage_exits_2)
{
    const char *in = gauge_file(0.4), *out = temporary("out");
    const char *const boosts[] = {"--boost=2", "--boost=0.5", "--boost=0", "--boost=-1.5"};
    for (size_t i = 0; i < COUNT(boosts); i++)
        expect_exit(latforge("gaugefix", in, "--gauge=landau", boosts[i]), 2, "at least 1 and below 2");
    expect_exit(latforge("gaugefix", in), 2, "needs --gauge");
    expect_exit(latforge("gaugefix", in, "--gauge=axial"), 2, "landau|coulomb");
    expect_exit(latforge("gaugefix", in, "--gauge=landau", "--sweeps=-1"), 2, "from 0");
    expect_exit(latforge("gaugefix", in, "--gauge=landau", "--format=nersc"), 2, "--format needs -o FILE");
    expect_exit(latforge("gaugefix", in, "--gauge=landau", "--save-transform", in), 2, "a file of its own");
    expect_exit(latforge("gaugefix", in, "--gauge=landau", "-o", out, "--save-transform", temporary("./out")),
                2, "a file of its own");
    expect_exit(latforge("gaugefix", in, "--gauge=landau", "--transform", out, "-o", out), 2,
                "a file of its own");
    expect_exit(latforge("gaugefix", in, "--gauge=landau", "--transform", in), 2, in);
    expect_exit(latforge("generate", out, "--dims=4,4,4,4"), 2, "--beta");
    expect_exit(latforge("generate", out, "--dims=4,4,4,4", "--beta=-1"), 2, "0 to 1e6");
    expect_exit(latforge("generate", out, "--dims=4,4,4,3", "--beta=1"), 2, "odd");
    expect_exit(latforge("generate", out, "--dims=4,4,4,4", "--beta=1", "--nc=1"), 2, "from 2");
    expect_exit(latforge("generate", out, "--dims=4,4,4,4", "--beta=1", "--seed=-1"), 2, "--seed");
    expect_exit(latforge("generate", out, "--dims=4,4,4,4", "--beta=1", "--sweeps=2", "--thermalise=3"), 2,
                "--thermalise");
    expect_exit(latforge("generate", out, "--dims=4,4,4,4", "--beta=1", "--nc=2", "--format=milc"), 2,
                "nc 3");
    /* These would take days if the output were not tried first. */
    expect_exit(
        latforge("generate", temporary("no/out"), "--dims=4,4,4,4", "--beta=1", "--sweeps=2000000000"), 1,
        "no/out");
    expect_exit(latforge("gaugefix", in, "--gauge=landau", "--sweeps=2000000000", "-o", temporary("no/out")),
                1, "no/out");
}

DEFINE_TEST(links_with_a_phase_are_not_reunitarised_away)
{
    const char *path = temporary("phased");
    expect_ok(read_path(shared_path("gauge/lat.sample.l4444"), NULL));
    const double plaquette = plaquette_of(links);
    cplx *values = values_of(links);
    for (int64_t i = 0; i < size_of(links); i++)
        values[i] *= i / 9 % 4 ? 1 : cexp(I * atan(1));
    expect_ok(lf_gauge_write(set_values(links, values), path, NULL));
    expect_exit(latforge("solve", path, "--action=naive", "--mass=0.5"), 2, "--no-reunitarise");
    expect_exit(latforge("gaugefix", path, "--gauge=landau", "-o", path), 2, "--no-reunitarise");
    const json_t *solved = json_of(latforge("solve", path, "--action=naive", "--mass=0.5", "--inner=double",
                                            "--no-reunitarise", "--json"),
                                   0);
    expect_near(number_at(solved, "plaquette"), plaquette, 1e-7);
}

DEFINE_TEST(generated_files_follow_the_seed_and_read_back)
{
    const char *paths[] = {temporary("a"), temporary("b"), temporary("c")};
    const json_t *made = NULL;
    for (int i = 0; i < 3; i++)
        made = json_of(latforge("generate", paths[i], "--dims=4,2,4,6", "--beta=2.3", "--nc=2", "--sweeps=16",
                                "--start=hot", i ? "--seed=18446744073709551615" : "--seed=0", "--json"),
                       0);
    expect_true(same_files(paths[1], paths[2]) && !same_files(paths[0], paths[1]));
    const json_t *info = json_of(latforge("info", paths[2], "--json"), 0);
    expect_true(number_at(info, "nc") == 2 && number_at(info, "plaquette") == number_at(made, "plaquette"));
    expect_true(number_at(made, "measured_sweeps") == 8 && number_at(made, "plaquette_error") > 0);
    expect_near(number_at(made, "plaquette_mean"), 0.603, 0.05);
}

DEFINE_TEST(a_hot_start_favours_no_element)
{
    expect_exit(
        latforge("generate", temporary("hot"), "--dims=6,6,6,6", "--beta=6", "--start=hot", "--sweeps=0"), 0,
        "");
    expect_ok(lf_gauge_read(context, temporary("hot"), NULL, &links, NULL));
    const cplx *values = values_of(links);
    double sums[9] = {0};
    for (int64_t i = 0; i < size_of(links); i++)
        sums[i % 9] += creal(values[i] * conj(values[i]));
    for (int i = 0; i < 9; i++)
        expect_near(sums[i], (double)size_of(links) / 27, 0.04);
}

DEFINE_TEST(the_heatbath_and_overrelaxation_have_the_same_bits_on_1_2_and_3_ranks)
{
    const char *const grids[] = {"--grid=1,1,1,1", "--grid=2,1,1,1", "--grid=1,1,1,3"};
    const char *files[3][3];
    const json_t *results[3][3];
    for (int r = 0; r < 3; r += SANITIZED ? 2 : 1) {
        for (int i = 0; i < 3; i++)
            files[r][i] = temporary(text("%d.%d", r, i));
        const char *in = files[0][0];
        results[r][0] = on_ranks(r + 1, "generate", files[r][0], "--dims=4,4,2,6", "--beta=6", "--sweeps=6",
                                 "--format=nersc", grids[r]);
        results[r][1] = on_ranks(r + 1, "gaugefix", in, "--gauge=coulomb", "--method=overrelax", "-o",
                                 files[r][1], grids[r]);
        results[r][2] = on_ranks(r + 1, "gaugefix", in, "--gauge=landau", "--form=reduce-4",
                                 "--reconstruct=12", "--sweeps=25", "-o", files[r][2], grids[r]);
        for (int i = 0; i < 3; i++) {
            const char *key = i ? "theta" : "plaquette_mean";
            expect_true(same_files(files[r][i], files[0][i]) &&
                        number_at(results[r][i], key) == number_at(results[0][i], key));
        }
    }
}

DEFINE_TEST(the_fourier_method_takes_the_same_steps_on_several_ranks)
{
    const char *in = temporary("in");
    expect_ok(lf_gauge_write(fill_gauge(link_field(lattice_of(4, 6, 2, 12), .nc = 3), 0.4, 1), in, &as_milc));
    const struct {
        int ranks;
        const char *gauge, *grid;
    } runs[] = {{4, "--gauge=landau", "--grid=2,1,1,2"},
                {3, "--gauge=coulomb", "--grid=1,1,1,3"},
                {3, "--gauge=coulomb", "--grid=1,3,1,1"}};
    for (size_t i = 0; i < (SANITIZED ? 1 : COUNT(runs)); i++) {
        const json_t *alone =
            json_of(latforge("gaugefix", in, runs[i].gauge, "--method=fourier", "--sweeps=5", "--json"), 0);
        const json_t *together = on_ranks(runs[i].ranks, "gaugefix", in, runs[i].gauge, "--method=fourier",
                                          "--sweeps=5", runs[i].grid);
        expect_near(number_at(together, "theta"), number_at(alone, "theta"), 1e-4);
    }
}

DEFINE_TEST(solve_plots_the_effective_mass)
{
    const outcome plotted =
        latforge("solve", gauge_file(0.2), "--action=naive", "--mass=0.5", "--inner=double", "--plot");
    expect_exit(plotted, 0, "");
    expect_text(plotted.out, "   3  |####");
}

TEST_MAIN(TEST(the_fixed_links_and_their_transformation_are_written), TEST(a_miss_exits_1_and_writes_nothing),
          TEST(bad_usage_exits_2), TEST(links_with_a_phase_are_not_reunitarised_away),
          TEST(generated_files_follow_the_seed_and_read_back), TEST(a_hot_start_favours_no_element),
          TEST(the_heatbath_and_overrelaxation_have_the_same_bits_on_1_2_and_3_ranks),
          TEST(the_fourier_method_takes_the_same_steps_on_several_ranks),
          TEST(solve_plots_the_effective_mass))
