/* Propagator files: our own, those of other codes, and solve --save. */
#include "tests/support/stored.h"

#include <unistd.h>

enum { VOLUME = 96, SLICE = 16 };

#define NOTES "scidac-file-xml"

static lf_field *solutions, *sources;

static lf_status read_propagator(const char *path, const lf_read_params *params)
{
    *warnings = 0;
    report = (lf_read_report){.size = sizeof report};
    return lf_propagator_read(context, path, params, &solutions, &sources, &report);
}

static lf_field *random_set(int ns, int count, uint64_t seed)
{
    return fill_random(spinor_field(usual_lattice(), .ns = ns, .count = count), seed);
}

static records file_start(const char *notes)
{
    return (records){
        {text_record("scidac-private-file-xml", "<dims>2 4 2 6 </dims>"), text_record(NOTES, notes)}};
}

static records usqcd_start(int ns, const char *suffix)
{
    return file_start(text(ns == 1 ? "<usqcdKSPropFile><type>USQCD_ColorVector_%s</type>"
                                   : "<usqcdPropFile><type>USQCD_DiracFermion_%s</type>",
                           suffix));
}

/* `numbers` are complex, and a site's. With a `slice` from 0, `values` has only that one. */
static void add_field(records *list, const cplx *values, int numbers, int slice, size_t first_site)
{
    const blob data = stored_numbers(values, (size_t)numbers * (slice < 0 ? VOLUME : SLICE), 64, true);
    record *next = list->at + record_count(list);
    *next++ = text_record(
        "scidac-private-record-xml",
        text("<datatype>Lattice</datatype><precision>D</precision><colors>3</colors><typesize>%d</typesize>"
             "<datacount>1</datacount>%s",
             16 * numbers,
             slice < 0
                 ? ""
                 : text("<recordtype>2</recordtype><hyperlower>0 0 0 %d </hyperlower><hyperupper>1 3 1 %d "
                        "</hyperupper>",
                        slice, slice)));
    *next++ = (record){"scidac-binary-data", 0, data};
    *next = checksum_record(data, 16 * (size_t)numbers, first_site);
}

static lf_status read_records(records list)
{
    return read_propagator(saved(packed(&list)), NULL);
}

DEFINE_TEST(a_written_propagator_has_usqcds_layout_and_reads_back)
{
    const char *path = temporary("written");
    for (int ns = 1; ns <= 4; ns += 3) {
        const int count = 3 * ns;
        const lf_field *b = random_set(ns, count, 1), *x = random_set(ns, count, 2);
        expect_ok(lf_propagator_write(x, b, path, "m < 1", NULL) || read_propagator(path, NULL));
        expect_true(same_bits(solutions, x) && same_bits(sources, b) &&
                    lf_field_describe(solutions)->ns == ns);
        expect_true(strcmp(report.checksum, "ok") == 0 && strcmp(report.format, "scidac") == 0 && !*warnings);

        const records list = records_at(path);
        expect_true(record_count(&list) == 2 + 8 * (size_t)count);
        expect_text(list.at[1].data.bytes, ns == 1 ? "<usqcdKSPropFile>" : "<usqcdPropFile>");
        expect_text(list.at[1].data.bytes,
                    ns == 1 ? "USQCD_ColorVector_Source_Sink_Pairs" : "USQCD_DiracFermion_Source_Sink_Pairs");
        expect_text(list.at[1].data.bytes, "m &lt; 1");
        const record *last = list.at + record_count(&list) - 4;
        expect_text(last[0].data.bytes, text("<typesize>%d</typesize><datacount>1<", 16 * count));
        expect_text(last[1].data.bytes, ns == 1
                                            ? "<usqcdKSPropInfo><version>1.0</version><color>2<"
                                            : "<usqcdPropInfo><version>1.0</version><spin>3</spin><color>2<");
        const size_t each = (size_t)count * VOLUME;
        const blob wanted = stored_numbers(values_of(x) + (size_t)(count - 1) * each, each, 64, true);
        expect_true(last[2].data.count == wanted.count);
        assert_memory_equal(last[2].data.bytes, wanted.bytes, wanted.count);

        const lf_write_params single = {.size = sizeof single, .precision = LF_SINGLE, .buffer_bytes = 1};
        expect_ok(lf_propagator_write(x, b, path, NULL, &single) ||
                  lf_propagator_read(context, path, NULL, &solutions, NULL, &report));
        expect_true(report.precision == LF_SINGLE && !same_bits(solutions, x));
        expect_below(distance_between(solutions, x), 3e-7);
        expect_unread(path, ns == 1 ? "USQCD_F3_ColorVector" : "USQCD_F3_DiracFermion");
    }
}

DEFINE_TEST(spinors_are_written_in_the_basis_of_degrand_and_rossi)
{
    const lf_field *x = random_set(4, 1, 1);
    lf_field *other = spinor_field(usual_lattice(), .ns = 4, .basis = LF_UKQCD);
    expect_ok(lf_field_copy(other, x) || lf_propagator_write(other, x, temporary("written"), NULL, NULL) ||
              read_propagator(temporary("written"), NULL));
    expect_below(distance_between(solutions, x), 1e-14);
}

DEFINE_TEST(masses_of_one_source_are_not_labelled_as_colours)
{
    const lf_field *x = random_set(1, 3, 1);
    expect_ok(lf_propagator_write(x, random_set(1, 1, 2), temporary("written"), NULL, NULL) ||
              read_propagator(temporary("written"), NULL));
    const blob file = blob_at(temporary("written"));
    expect_true(same_bits(solutions, x) && !memmem(file.bytes, file.count, "<color>", 7));
}

DEFINE_TEST(each_arrangement_of_sources_is_read)
{
    for (int form = 0; form < 6; form++) {
        const int ns = form % 2 ? 4 : 1, count = 3 * ns, kind = form / 2, source_numbers = kind ? 1 : count;
        const char *const suffixes[] = {"Source_Sink_Pairs", "ScalarSource_Sink_Pairs",
                                        ns == 1 ? "ScalarSource_ThreeSink" : "ScalarSource_TwelveSink"};
        const lf_field *x = random_set(ns, count, 2);
        const cplx *values = values_of(x);
        records list = usqcd_start(ns, suffixes[kind]);
        for (int i = 0; i < count; i++) {
            /* The sums of a slice are numbered in either way. */
            if (kind < 2 || !i)
                add_field(&list, values + i, source_numbers, i % 3 == 2 ? -1 : 4, i % 3 == 1 ? 4 * SLICE : 0);
            add_field(&list, values + i * count * VOLUME, count, -1, 0);
        }
        expect_ok(read_records(list));
        const lf_field_params *b = lf_field_describe(sources);
        expect_true(same_bits(solutions, x) && b->ns * b->nc == source_numbers &&
                    b->count == (kind < 2 ? count : 1));
        if (!kind) {
            const cplx *first = values_of(sources);
            for (int i = 0; i < count * VOLUME; i++)
                expect_true(first[i] == (i / count / SLICE == 4 ? values[i % (count * SLICE)] : 0));
        }
        list.at[record_count(&list) - (kind < 2 ? 6 : 3)].type = NULL;
        expect_error(read_records(list), LF_ERR_INPUT, text("%d solutions of %d", count - 1, count));
        expect_ok(read_propagator(temporary("sample"), &lenient));
        expect_true(lf_field_describe(solutions)->count == count - 1);
    }
}

DEFINE_TEST(chromas_one_field_and_plain_vectors_are_read)
{
    for (int ns = 1; ns <= 4; ns += 3) {
        const int count = 3 * ns;
        const lf_field *x = random_set(ns, count, 2);
        const cplx *values = values_of(x);
        cplx *whole = scratch((size_t)size_of(x), sizeof *whole);
        for (int i = 0; i < size_of(x); i++) {
            const int source = i / 9 % ns * 3 + i % 3, sink = i / (9 * ns) % ns * 3 + i / 3 % 3;
            whole[i] = values[(source * VOLUME + i / (count * count)) * count + sink];
        }
        records chroma = file_start("<propagator/>"), plain = chroma;
        add_field(&chroma, whole, count * count, -1, 0);
        for (int i = 0; i < count; i++)
            add_field(&plain, values + i * count * VOLUME, count, -1, 0);
        for (int i = 0; i < 2; i++) {
            expect_ok(read_records(i ? plain : chroma));
            expect_true(same_bits(solutions, x) && !sources && lf_field_describe(solutions)->count == count);
        }
    }
}

DEFINE_TEST(damage_and_misuse_are_named)
{
    const char *path = temporary("written");
    lf_field *b = random_set(1, 3, 1), *x = random_set(1, 6, 2);
    expect_ok(lf_propagator_write(x, b, path, NULL, NULL));
    expect_damage_caught(path, read_propagator);
    expect_true(!solutions && !sources);
    const records list = records_at(path);
    const char *const edits[][4] = {
        {NOTES, "Source_Sink_Pairs", "LHPC", "<type> is \"USQCD_ColorVector_LHPC\""},
        {NOTES, "usqcdKSPropFile", "other", "no <usqcdKSPropFile>"},
        {"scidac-private-file-xml", "2 4 2 6", "1024 1024 1024 1024", "cut short"},
        {"scidac-private-record-xml", ">48<", ">144<", "no part of a propagator"},
        {"scidac-private-record-xml", "</date>", "</date><hyperupper>0 0 0 0</hyperupper>",
         "only whole time"}};
    for (size_t i = 0; i < COUNT(edits); i++)
        expect_error(read_records(edited_record(list, edits[i][0], edits[i][1], edits[i][2])), LF_ERR_INPUT,
                     edits[i][3]);
    records swapped = list;
    swapped.at[7] = list.at[15];
    expect_error(read_records(swapped), LF_ERR_INPUT, "solution 0 is for spin 0 and colour 1");

    const lf_write_params ildg = {.size = sizeof ildg, .format = LF_FORMAT_ILDG};
    expect_ok(lf_gauge_write(random_links(3), temporary("ildg"), &ildg));
    expect_error(read_propagator(temporary("ildg"), NULL), LF_ERR_INPUT, "a gauge configuration");
    expect_error(read_propagator(gauge_file(0), NULL), LF_ERR_INPUT, "not a SciDAC propagator");
    expect_error(lf_propagator_write(x, b, path, NULL, &ildg), LF_ERR_ARGUMENT, "only as SciDAC");
    expect_error(lf_propagator_write(b, x, path, NULL, NULL), LF_ERR_ARGUMENT, "a multiple of the 6");
    expect_error(lf_propagator_write(x, random_links(3), path, NULL, NULL), LF_ERR_ARGUMENT,
                 "one lattice, kind");
    cplx *values = values_of(x);
    values[size_of(x) - 1] = NAN;
    expect_error(lf_propagator_write(set_values(x, values), b, path, NULL, NULL), LF_ERR_NUMERIC,
                 "the spinor at site 1,3,1,5");
    expect_ok(read_propagator(path, NULL));
}

/* The file must give the correlators and the probes that the program printed. */
static void expect_saved(const char *path, const json_t *output, int masses, int count)
{
    expect_ok(read_propagator(path, NULL));
    expect_true(lf_field_describe(solutions)->count == masses * count);
    const int volume = (int)lf_lattice_volume(lf_field_lattice(solutions));
    const cplx *x = values_of(solutions), *b = values_of(sources);
    for (int m = 0; m < masses; m++, x += count * count * volume) {
        const json_t *result = result_of(output, (size_t)m),
                     *probe = json_array_get(json_object_get(result, "probes"), 0);
        double correlator[8] = {0};
        for (int i = 0; i < count * count * volume; i++, b++) {
            correlator[i / count % volume / (volume / 8)] += creal(x[i] * conj(x[i]));
            expect_true(*b == (i % (count * volume) == i / (count * volume)));
        }
        for (size_t t = 0; t < 8; t++)
            expect_near(correlator[t],
                        json_real_value(json_array_get(json_object_get(result, "correlator"), t)), 1e-13);
        for (int i = 0; i < count; i++)
            expect_true(cimag(x[count + i]) ==
                        json_real_value(json_array_get(json_array_get(probe, (size_t)i), 1)));
    }
}

DEFINE_TEST(solve_saves_what_it_found)
{
    const char *in = gauge_file(0.2), *path = temporary("saved"), *save = text("--save=%s", path);
#define staggered(...) latforge("solve", in, "--action=naive", "--inner=double", __VA_ARGS__)
    expect_exit(staggered("--mass=0.5", save, "--max-iterations=2"), 1, "nothing was written");
    expect_true(access(path, F_OK) != 0);
    expect_exit(staggered("--mass=0.5", "--save", in), 2, "a file of its own");
    expect_exit(staggered("--mass=0.5", "--save", temporary("no/folder"), "--tol=1e-300"), 1, "no/folder");
    expect_exit(staggered("--mass=0.5", "--file-precision=single"), 2, "needs --save");
    expect_saved(path, json_of(staggered("--mass=0.5,0.7", save, "--probe=1,0,0,0", "--json"), 0), 2, 3);
    expect_text(records_at(path).at[1].data.bytes, "--action naive --mass 0.5,0.7");
    if (!SANITIZED)
        expect_saved(path,
                     json_of(latforge("solve", in, "--action=wilson", "--kappa=0.1", save, "--probe=1,0,0,0",
                                      "--json"),
                             0),
                     1, 12);
}

TEST_MAIN(TEST(a_written_propagator_has_usqcds_layout_and_reads_back),
          TEST(spinors_are_written_in_the_basis_of_degrand_and_rossi),
          TEST(masses_of_one_source_are_not_labelled_as_colours), TEST(each_arrangement_of_sources_is_read),
          TEST(chromas_one_field_and_plain_vectors_are_read), TEST(damage_and_misuse_are_named),
          TEST(solve_saves_what_it_found))
