/* Chains of configurations, and the commands that measure them. */
#include "tests/support/support.h"

#include <unistd.h>

#define generate(name, ...) latforge("generate", temporary(name), "--json", __VA_ARGS__)
#define NEW_CHAIN "--dims=4,2,2,4", "--beta=5.5", "--seed=18446744073709551615", "--overrelax=1"

static const lf_field *links_in(const char *name)
{
    lf_field *links;
    expect_ok(lf_gauge_read(context, temporary(name), NULL, &links, NULL));
    return links;
}

static const char *from(const char *name)
{
    return text("--start=%s", temporary(name));
}

DEFINE_TEST(a_resumed_chain_has_the_bits_of_an_unbroken_one)
{
    const json_t *files =
        json_object_get(json_of(generate("a", NEW_CHAIN, "--sweeps=7", "--save-every=3"), 0), "files");
    expect_true(json_array_size(files) == 2);
    assert_string_equal(json_string_value(json_array_get(files, 1)), temporary("a.000006"));
    json_of(generate("b", from("a.000003"), "--sweeps=2", "--format=ildg"), 0);
    expect_true(number_at(json_of(generate("b", from("b"), "--sweeps=2", "--save-every=3"), 0),
                          "measured_sweeps") == 2);
    expect_true(same_bits(links_in("a"), links_in("b")) &&
                same_bits(links_in("a.000006"), links_in("b.000006")));

    json_of(generate("c", NEW_CHAIN, "--sweeps=4", "--thermalise=2", "--save-every=2"), 0);
    expect_true(access(temporary("c.000002"), F_OK) && !access(temporary("c.000004"), F_OK));
    expect_exit(generate("a", from("a.000003"), "--seed=2", "--save-every=3"), 2, "a.000006 exists");
    expect_exit(generate("a", "--dims=4,2,2,4", "--beta=6", "--save-every=3"), 2, "a.000003 exists");
    expect_exit(generate("a", NEW_CHAIN, "--nc=2", "--save-every=3"), 2, "a.000003 exists");
    json_of(generate("a", NEW_CHAIN, "--sweeps=7", "--save-every=3"), 0);
    expect_true(same_bits(links_in("a.000006"), links_in("b.000006")));
    expect_exit(generate("d", from("a"), "--nc=2"), 2, "has nc 3");
    expect_exit(generate("d", from("a"), "--dims=4,4,4,4"), 2, "4x4x4x4");
    expect_exit(generate("d", "--beta=6"), 2, "needs --dims");
    size_t count;
    char *bytes = read_file(temporary("a"), &count);
    strstr(bytes, "CHAIN = version 1")[strlen("CHAIN = version ")] = '2';
    write_file(temporary("later"), bytes, count);
    expect_exit(generate("d", from("later")), 2, "LATFORGE_CHAIN, version");
}

DEFINE_TEST(links_that_have_left_their_chain_spare_its_files)
{
    json_of(generate("kept", NEW_CHAIN, "--sweeps=2", "--save-every=1"), 0);
    const char *first = temporary("kept.000001");
    expect_exit(latforge("smear", first, "--method=stout", "--steps=1", "-o", temporary("smeared")), 0, "");
    expect_exit(latforge("convert", first, temporary("rounded"), "--format=nersc", "--precision=single"), 0,
                "");
    expect_exit(generate("kept", NEW_CHAIN, from("smeared"), "--save-every=2"), 2, "kept.000002 exists");
    expect_exit(generate("kept", from("rounded"), "--save-every=2"), 2, "kept.000002 exists");
    expect_true(same_bits(links_in("kept.000002"), links_in("kept")));
}

/* Both start from unit links with one seed, so only the numbers of their sweeps tell them apart. */
DEFINE_TEST(a_start_without_a_chain_gets_fresh_random_numbers)
{
    json_of(generate("unit", NEW_CHAIN, "--sweeps=0"), 0);
    json_of(generate("cold", NEW_CHAIN, "--sweeps=1"), 0);
    const outcome result = generate("again", NEW_CHAIN, "--sweeps=1", from("unit"));
    expect_exit(result, 0, "");
    expect_text(result.err, "a new one begins");
    expect_true(distance_between(links_in("cold"), links_in("again")) > 0.1);
    expect_exit(generate("again", from("unit")), 2, "needs --beta");
}

DEFINE_TEST(an_ensemble_gives_means_and_a_plot)
{
    json_of(generate("e", NEW_CHAIN, "--sweeps=2", "--save-every=1"), 0);
    const char *first = temporary("e.000001"), *second = temporary("e.000002"), *plot = temporary("flow.svg");
    const json_t *got = json_of(latforge("flow", first, second, "--step=0.05", "--steps=5", "--every=2",
                                         "--level=0.01", "--plot", plot, "--json"),
                                0);
    double energy[2], t0[2];
    for (size_t i = 0; i < 2; i++) {
        const json_t *one = json_array_get(json_object_get(got, "configurations"), i);
        energy[i] = number_in(json_object_get(one, "energy_clover"), 2);
        t0[i] = number_at(one, "t0");
    }
    expect_true(json_array_size(json_object_get(got, "flow_time")) == 3);
    expect_true(json_array_size(json_object_get(got, "input")) == 2);
    expect_near(number_in(json_object_get(got, "energy_clover"), 2), (energy[0] + energy[1]) / 2, 1e-14);
    expect_near(number_in(json_object_get(got, "energy_clover_error"), 2), fabs(energy[0] - energy[1]) / 2,
                1e-12);
    expect_near(number_at(got, "t0_error"), fabs(t0[0] - t0[1]) / 2, 1e-11);
    expect_text(read_file(plot, NULL), "<circle");
    expect_exit(latforge("flow", first, "--step=0.01", "--steps=1"), 0, "t0/a^2 was not reached");
    const outcome repeated = latforge("flow", first, second, first, "--step=0.05", "--steps=5", "--every=2",
                                      "--level=0.01", "--json");
    expect_text(repeated.err, "count it once");
    expect_true(number_at(json_of(repeated, 0), "t0") == number_at(got, "t0"));
    expect_true(number_at(json_of(repeated, 0), "t0_error") == number_at(got, "t0_error"));

    expect_exit(latforge("flow", first, second, "--step=0.1", "--steps=1", "--plot", second), 2, second);
    expect_exit(latforge("flow", first, second, "--step=0.1", "--steps=1", "-o", plot), 2, "one file");
    expect_exit(latforge("flow", first, temporary("absent"), "--step=0.1", "--steps=100000"), 2, "absent");
    expect_exit(latforge("flow", first, gauge_file(0.1), "--step=0.1", "--steps=1"), 2, "files before it");
}

DEFINE_TEST(smear_saves_what_it_measures)
{
    const char *in = gauge_file(0.3), *out = temporary("smeared");
    const json_t *made = json_of(latforge("smear", in, "--method=stout", "--steps=2", "-o", out,
                                          "--format=nersc", "--json"),
                                 0),
                 *read = json_of(latforge("smear", out, "--steps=0", "--path=tttttttt", "--json"), 0);
    expect_near(number_at(read, "charge"), number_at(made, "charge"), 1e-11);
    expect_true(json_equal(json_array_get(json_object_get(read, "path_traces"), 0),
                           json_object_get(read, "polyakov")));
    expect_text(read_file(out, NULL), "--method stout --steps 2 --rho 0.1");
    expect_exit(latforge("smear", in, "--steps=1"), 2, "needs --method");
    expect_exit(latforge("smear", in, "--steps=1", "--method=ape", "--rho=0.1"), 2, "it takes --alpha");
    expect_exit(latforge("smear", in, "--steps=1", "--method=hyp", "--alpha=0.5"), 2, "takes 3 numbers");
    expect_exit(latforge("smear", in, "--steps=0", "--path=xyX"), 2, "not closed");
}

/* Nc 2 has the kernels that tests/gauge/test_flow.c compiles. */
DEFINE_TEST(the_flow_has_the_same_bits_on_several_ranks)
{
    const char *in = temporary("in");
    expect_ok(lf_gauge_write(fill_gauge(link_field(lattice_of(4, 6, 2, 8), .nc = 2), 0.4, 1), in, NULL));
#define FLOW "flow", in, "--action=symanzik", "--step=0.05", "--steps=2", "--json"
    const json_t *divided = json_of(mpirun(4, built("bin/latforge"), FLOW, "--grid=2,1,1,2", "--backend",
                                           test_backend_name()),
                                    0),
                 *whole = json_of(latforge(FLOW), 0);
    expect_true(json_equal(json_object_get(divided, "charge"), json_object_get(whole, "charge")));
}

TEST_MAIN(TEST(the_flow_has_the_same_bits_on_several_ranks),
          TEST(a_resumed_chain_has_the_bits_of_an_unbroken_one),
          TEST(links_that_have_left_their_chain_spare_its_files),
          TEST(a_start_without_a_chain_gets_fresh_random_numbers), TEST(an_ensemble_gives_means_and_a_plot),
          TEST(smear_saves_what_it_measures))
