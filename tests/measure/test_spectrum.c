/* The job "spectrum", but for its output: job files, quarks, means and masses. */
#include "tests/measure/ensemble.h"

#include <unistd.h>

#define SCHEMA "docs/spectrum.schema.json"

static json_t *spectrum_of(const char *job, const char *file)
{
    return json_of(latforge("spectrum", write_text("job.json", quoted(job)), file, "--json"), 0);
}

DEFINE_TEST(a_quark_is_that_of_solve_with_the_same_options)
{
    const char *file = configuration(1), *saved = temporary("saved");
    json_t *solved = json_of(latforge("solve", file, "--action=naive", "--mass=0.5", "--theta=0.5,0,0",
                                      "--source=z4:3,7", "--wuppertal=0.5,2", "--wuppertal-links=stout:1,0.1",
                                      "--smear-links=stout:2,0.1", "--save", saved, "--json"),
                             0);
    json_t *found = spectrum_of(
        naive_job("'theta': [0.5, 0, 0], 'source': 'z4:3,7', 'wuppertal': [0.5, 2], 'save': '{file}.q', "
                  "'wuppertal_links': 'stout:1,0.1', 'smear_links': 'stout:2,0.1'"),
        file);
    expect_exit(run("cmp", saved, text("%s.q", file)), 0, "");
    for (int t = 0; t < 8; t++)
        expect_near(number_of(found, text("configurations/0/correlators/0/pion5/0/%d/0", t)),
                    number_of(solved, text("results/0/correlator/%d", t)), 1e-14);
    /* A file's sources on links that were smeared first give the same solutions. Time then counts from 0. */
    expect_exit(latforge("smear", file, "--method=stout", "--steps=2", "--rho=0.1", "-o", temporary("stout")),
                0, "");
    json_t *again =
        spectrum_of(naive_job(text("'theta': [0.5, 0, 0], 'source': 'file:%s'", saved)), temporary("stout"));
    expect_near(number_of(again, "configurations/0/correlators/0/pion5/0/4/0"),
                number_of(solved, "results/0/correlator/1"), 1e-9);
}

/* dC/dm = -4 Re Tr[G G G^+] summed over the place of the insertion, here one slice at a time. */
DEFINE_TEST(scalar_insertions_add_up_to_the_derivative_by_the_mass)
{
    const char *quarks = "'q': {}, 'up': {'mass': 0.5001}, 'down': {'mass': 0.4999}";
    const char *entries = "{'quarks': 'up', 'channels': 'pion5'}, {'quarks': 'down', 'channels': 'pion5'}";
    for (int t = 0; t < 8; t++) {
        quarks = text("%s, 's%d': {'source': 'sequential:%d,0,0,0,0:q'}", quarks, t, t);
        entries = text("%s, {'quarks': ['s%d', 'q'], 'channels': 'pion5'}", entries, t);
    }
    json_t *found =
        member(spectrum_of(text("{'action': 'naive', 'mass': 0.5, 'source': 'point:1,0,1,2', 'quarks': {%s}, "
                                "'correlators': [%s]}",
                                quarks, entries),
                           configuration(1)),
               "configurations/0/correlators");
    double sum = 0;
    for (int t = 0; t < 8; t++)
        sum += number_of(found, text("%d/pion5/0/3/0", 2 + t));
    expect_near(-4 * sum, (number_of(found, "0/pion5/0/3/0") - number_of(found, "1/pion5/0/3/0")) / 2e-4,
                1e-5);
}

DEFINE_TEST(spin_taste_mesons_are_gauge_invariant_and_agree_with_the_local_ones)
{
    const char *job =
        "{'action': 'naive', 'mass': 0.5, 'tol': 1e-12, 'source': 'point:1,2,0,3', 'theta': [0.3, 0, 0], "
        "'quarks': {'q': {}, 'local': {'spin_taste': [1, 1]}, 'far': {'spin_taste': [15, 6]}}, "
        "'correlators': ["
        "{'quarks': 'q', 'channels': 'rhox'}, {'quarks': ['local', 'q'], 'channels': 'spin_taste_1_1'}, "
        "{'quarks': ['far', 'q'], 'channels': 'spin_taste_15_6'}]}";
    const char *file = configuration(1);
    lf_field *links;
    expect_ok(lf_gauge_read(context, file, NULL, &links, NULL));
    cplx *g = scratch(9 * 384, sizeof *g);
    for (uint64_t site = 0, random = 1; site < 384; site++)
        random_unitary(&random, 3, true, g + 9 * site);
    expect_ok(lf_gauge_write(transformed(links, g), temporary("turned"), NULL));
    json_t *plain = member(spectrum_of(job, file), "configurations/0/correlators"),
           *turned = member(spectrum_of(job, temporary("turned")), "configurations/0/correlators");
    for (int t = 0; t < 8; t++) {
        const char *far = text("2/spin_taste_15_6/0/%d/0", t);
        expect_near(number_of(plain, text("1/spin_taste_1_1/0/%d/0", t)),
                    number_of(plain, text("0/rhox/0/%d/0", t)), 1e-12);
        expect_near(number_of(turned, far), number_of(plain, far), 1e-7);
    }
}

DEFINE_TEST(means_have_jackknife_errors_and_give_masses)
{
    const char *svg = temporary("masses.svg");
    json_t *found = json_of(latforge("spectrum", naive_job(""), configuration(1), configuration(2),
                                     configuration(3), "--fit=1,2", "--plot", svg, "--json"),
                            0);
    json_t *pion = member(found, "correlators/0/pion5");
    double mean = 0, squares = 0;
    for (int i = 0; i < 3; i++) {
        const double c = number_of(found, text("configurations/%d/correlators/0/pion5/1/2/0", i));
        mean += c / 3;
        squares += c * c / 3;
    }
    expect_near(number_of(pion, "mean/1/2/0"), mean, 1e-14);
    expect_near(number_of(pion, "error/1/2/0"), sqrt((squares - mean * mean) / 2), 1e-8);
    double sum = 0, weights = 0;
    for (int t = 1; t <= 2; t++) {
        const double m = number_of(pion, text("effective_mass/0/%d", t));
        const double near =
            number_of(pion, text("mean/0/%d/0", t)) + number_of(pion, text("mean/0/%d/0", 8 - t));
        const double far =
            number_of(pion, text("mean/0/%d/0", t + 2)) + number_of(pion, text("mean/0/%d/0", 6 - t));
        expect_near(cosh(m * (t - 4)) / cosh(m * (t - 2)), near / far, 1e-12);
        const double weight = pow(number_of(pion, text("effective_mass_error/0/%d", t)), -2);
        sum += weight * m;
        weights += weight;
    }
    expect_near(number_of(pion, "mass/0"), sum / weights, 1e-13);
    expect_true(number_of(pion, "mass_error/0") > 0);
    expect_text(read_file(svg, NULL), "pion5 (q, q)");
}

DEFINE_TEST(a_job_is_read_as_people_type_it)
{
    const char *file = configuration(1);
    json_t *typed = spectrum_of(
        "\xef\xbb\xbf{'Quarks': {'q': {'Action': 'NAIVE', 'mass': '5e-1', 'Time-BC': 'Anti Periodic', "
        "'source': 'Corner_Wall:2', 'theta': null}},\r\n'correlators': {'quarks': ['Q'], 'Channels': "
        "['Pion 5', 'NUCLEON', 'pion5'], 'momenta': [[0, 0, 0], ['0', 1.0, 0]]}}",
        file);
    expect_true(json_equal(member(typed, "job"),
                           member(spectrum_of(naive_job("'source': 'corner-wall:2'"), file), "job")));
}

DEFINE_TEST(mistakes_are_named_before_any_solve)
{
    const char *file = configuration(1),
               *const quarks[][2] = {
                   {"\n\n'kapa': 1",
                    "job.json:3: quark \"q\": unknown key \"kapa\" (did you mean \"kappa\"?)"},
                   {"'kappa': 0.1", "kappa does not apply to the action naive"},
                   {"'mass': [0.1, 0.2]", "give each a quark of its own"},
                   {"'theta': [1, 2]", "theta has 2 numbers"},
                   {"'tol': {}", "allowed: a positive number"},
                   {"'smear_links': 'hyp:1,0.6,0.3'", "three weights"},
                   {"'source': 'sequential:1,0,0,0,0:q'", "an earlier quark"},
                   {"'source': 'wall:8'", "t runs from 0 to 7"},
                   {text("'save': '%s'", file), "would be saved over"},
                   {"'mass': 1,", "a trailing comma"}};
    for (size_t i = 0; i < COUNT(quarks); i++)
        expect_exit(latforge("spectrum", write_text("job.json", naive_job(quarks[i][0])), file), 2,
                    quarks[i][1]);
    const char *const entries[][2] = {
        {"'quarks': ['q', 'x'], 'channels': 'pion5'", "one or two names"},
        {"'quarks': ['q', 'w'], 'channels': 'pion5'", "one quark is staggered"},
        {"'quarks': ['q', 'far'], 'channels': 'pion5'", "different places"},
        {"'quarks': 'q', 'channels': []", "at least one"},
        {"'quarks': 'w', 'channels': 'pion5'", "correlators[0]: unknown channel"},
        {"'quarks': 'q', 'channels': 'spin_taste_15_7'", "\"spin_taste\": [15, 7]"},
        {"'quarks': 'q', 'channels': 'pion5', 'momenta': [[0, 0.5, 0]]", "whole numbers"},
        {"'quarks': 'q', 'channels': 'pion5', 'sink': {}", "\"wuppertal\" is missing"}};
    for (size_t i = 0; i < COUNT(entries); i++)
        expect_exit(
            latforge("spectrum",
                     quoted(text("{'quarks': {'q': {'action': 'naive', 'mass': 1}, 'w': {'action': 'wilson', "
                                 "'kappa': 0.1}, 'far': {'action': 'naive', 'mass': 1, 'source': 'wall:1'}}, "
                                 "'correlators': [{%s}]}",
                                 entries[i][0])),
                     file),
            2, entries[i][1]);
    expect_exit(latforge("spectrum",
                         quoted("{'quarks': {'q': {'action': 'naive', 'mass': 1}}, 'correlators': [\n"
                                "{'quarks': 'q', 'channels': 'pion5'},\n{'quarks': 'q',\n'channels': 5}]}"),
                         file),
                2, "job:4: correlators[1]");
    const char *job = naive_job("");
    expect_exit(latforge("spectrum", job), 2, "needs gauge files");
    expect_exit(latforge("spectrum", job, file, temporary("absent")), 2, "absent: cannot read it");
    expect_exit(latforge("spectrum", job, file, "--fit=2,8"), 2, "t runs from 0 to 7");
    expect_exit(latforge("spectrum", job, file, "--plot", file), 2, "one file");
    const char *other = configuration(2);
    const outcome repeated = latforge("spectrum", job, file, other, file, "--json");
    expect_text(repeated.err, "count it once");
    expect_true(json_equal(
        json_object_get(json_of(repeated, 0), "correlators"),
        json_object_get(json_of(latforge("spectrum", job, file, other, "--json"), 0), "correlators")));
    expect_exit(latforge("spectrum", naive_job(text("'save': '%s'", temporary("x"))), file, configuration(2)),
                2, "{file}");
    expect_true(access(temporary("x"), F_OK) != 0);
}

DEFINE_TEST(the_schema_is_current_and_takes_what_the_parser_takes)
{
    expect_exit(latforge("gen", "--schema", "-o", temporary("out")), 0, "spectrum.schema.json");
    expect(strcmp(read_file(temporary("out/spectrum.schema.json"), NULL), read_file(SCHEMA, NULL)) == 0,
           SCHEMA " is out of date; run make schema");
    if (SANITIZED || run("sh", "-c", "command -v jsonschema").exit_status)
        skip();
    const char *all = write_text(
        "all.json", naive_job("'theta': [0, 1, 0], 'source': 'momentum:1,-1,0,2', 'spin_taste': [1, 0], "
                              "'residual_only': true, 'smear_links': 'hyp:1,0.75,0.6,0.3', 'tol': null"));
    expect_exit(run("jsonschema", "-i", "examples/hadrons.json", "-i", "examples/clover_masses.json", "-i",
                    all, SCHEMA),
                0, "");
    const outcome refusal =
        run("jsonschema", "-i", write_text("bad.json", naive_job("'kapa': 1, 'theta': [7, 7]")), SCHEMA);
    expect_exit(refusal, 1, "kapa");
    expect_exit(refusal, 1, "[7, 7]");
}

TEST_MAIN(TEST(a_quark_is_that_of_solve_with_the_same_options),
          TEST(scalar_insertions_add_up_to_the_derivative_by_the_mass),
          TEST(spin_taste_mesons_are_gauge_invariant_and_agree_with_the_local_ones),
          TEST(means_have_jackknife_errors_and_give_masses), TEST(a_job_is_read_as_people_type_it),
          TEST(mistakes_are_named_before_any_solve),
          TEST(the_schema_is_current_and_takes_what_the_parser_takes))
