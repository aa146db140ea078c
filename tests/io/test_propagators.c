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
                add_field(&list, values + i, source_numbers, i % 3 == 2 ? -1 : 5, i % 3 == 1 ? 5 * SLICE : 0);
            add_field(&list, values + i * count * VOLUME, count, -1, 0);
        }
        expect_ok(read_records(list));
        const lf_field_params *b = lf_field_describe(sources);
        expect_true(same_bits(solutions, x) && b->ns * b->nc == source_numbers &&
                    b->count == (kind < 2 ? count : 1));
        if (!kind) {
            const cplx *first = values_of(sources);
            for (int i = 0; i < count * VOLUME; i++)
                expect_true(first[i] == (i / count / SLICE == 5 ? values[i % (count * SLICE)] : 0));
        }
        list.at[record_count(&list) - 3].type = NULL;
        expect_error(read_records(list), LF_ERR_INPUT, text("%d solutions of %d", count - 1, count));
        expect_ok(read_propagator(temporary("sample"), &lenient));
        expect_true(lf_field_describe(solutions)->count == count - 1);
        if (kind == 2)
            continue;
        /* A file may hold any number of pairs. */
        list.at[record_count(&list) - 3].type = NULL;
        expect_ok(read_records(list));
        expect_true(lf_field_describe(solutions)->count == count - 1 && !*warnings);
    }
}

/* The values of a propagator as one matrix a site: [sink spin][source spin][sink colour][source colour]. */
static cplx *as_matrices(const lf_field *x)
{
    const int ns = lf_field_describe(x)->ns, count = 3 * ns;
    const cplx *values = values_of(x);
    cplx *whole = scratch((size_t)size_of(x), sizeof *whole);
    for (int i = 0; i < size_of(x); i++) {
        const int each = count * count * VOLUME, source = i / 9 % ns * 3 + i % 3,
                  sink = i / (9 * ns) % ns * 3 + i / 3 % 3;
        whole[i] = values[i / each * each + (source * VOLUME + i % each / (count * count)) * count + sink];
    }
    return whole;
}

DEFINE_TEST(chromas_one_field_and_plain_vectors_are_read)
{
    for (int ns = 1; ns <= 4; ns += 3) {
        const int count = 3 * ns;
        const lf_field *x = random_set(ns, count, 2);
        const cplx *values = values_of(x);
        records chroma = file_start("<propagator/>"), plain = chroma;
        add_field(&chroma, as_matrices(x), count * count, -1, 0);
        for (int i = 0; i < count; i++)
            add_field(&plain, values + i * count * VOLUME, count, -1, 0);
        for (int i = 0; i < 2; i++) {
            expect_ok(read_records(i ? plain : chroma));
            expect_true(same_bits(solutions, x) && !sources && lf_field_describe(solutions)->count == count);
        }
    }
}

/* As Grid's ScidacWriter does. `numbers` are complex, and a site's. */
static void add_grids_field(records *list, const char *type, const cplx *values, int numbers, int bits)
{
    const blob data = stored_numbers(values, (size_t)numbers * VOLUME, bits, true);
    const int count = strstr(type, "Lorentz") ? 4 : 1;
    record *next = list->at + record_count(list);
    *next++ = text_record("grid-format",
                          "<FieldMetaData><nd>4</nd><dimension><elem>2</elem><elem>4</elem><elem>2</elem>"
                          "<elem>6</elem></dimension><boundary><elem>PERIODIC</elem></boundary>");
    *next++ = text_record("scidac-record-xml", "<emptyUserRecord><dummy>0</dummy></emptyUserRecord>");
    *next++ = text_record(
        "scidac-private-record-xml",
        text("<datatype>GRID_%c_%s</datatype><precision>%c</precision><colors>3</colors><spins>%d</spins>"
             "<typesize>%d</typesize><datacount>%d</datacount>",
             "FD"[bits / 64], type, "FD"[bits / 64], strstr(type, "Spin") ? 4 : 1, numbers * bits / 4 / count,
             count));
    *next++ = (record){"ildg-binary-data", 0, data};
    *next++ = text_record("FieldNormMetaData", "<norm2>0</norm2>");
    *next = checksum_record(data, (size_t)numbers * (size_t)bits / 4, 0);
}

DEFINE_TEST(grids_fields_are_told_by_their_description)
{
    /* The last has two propagators, and none of the records of a whole file. */
    for (int form = 0; form < 3; form++) {
        const int bits = form ? 64 : 32, propagators = form < 2 ? 1 : 2;
        const lf_field *x = random_set(4, 12 * propagators, 2);
        records list = form < 2 ? file_start("<dummy/>") : (records){0};
        for (int i = 0; i < propagators; i++)
            add_grids_field(&list, "SpinMatrix4_ColourMatrix3", as_matrices(x) + i * 144 * VOLUME, 144, bits);
        expect_ok(read_records(list));
        expect_true(lf_field_describe(solutions)->count == 12 * propagators && !sources && !*warnings);
        expect_below(distance_between(solutions, x), bits == 32 ? 3e-7 : 0);
        expect_unread(temporary("sample"), "no gauge configuration: its <datatype> is \"GRID_");
    }
    const lf_field *x = random_set(4, 1, 2), *u = random_links(3);
    records fermion = {0}, gauge = {0};
    add_grids_field(&fermion, "SpinVector4_ColourVector3", values_of(x), 12, 64);
    expect_ok(read_records(fermion));
    expect_true(same_bits(solutions, x));
    add_grids_field(&gauge, "LorentzVector4_ColourMatrix3", values_of(u), 36, 64);
    expect_error(read_records(gauge), LF_ERR_INPUT, "a gauge configuration, not a propagator");
    expect_read(temporary("sample"), u, 0, NULL);
}

DEFINE_TEST(tmlqcds_sources_and_flavours_are_read)
{
    const lf_field *b = random_set(4, 2, 1), *x = random_set(4, 2, 2);
    records list = {{text_record("propagator-type", "DiracFermion_Source_Sink_Pairs")}};
    record *next = list.at + 1;
    for (int i = 0; i < 4; i++) {
        const int bits = i < 2 ? 32 : 64;
        const blob data =
            stored_numbers(values_of(i < 2 ? b : x) + i % 2 * 12 * VOLUME, 12 * VOLUME, bits, true);
        if (i % 2 == 0)
            *next++ = text_record(
                i ? "etmc-propagator-format" : "etmc-source-format",
                text("<etmcFormat><field>diracFermion</field><precision>%d</precision><flavours>2</flavours>"
                     "<lx>2</lx><ly>4</ly><lz>2</lz><lt>6</lt></etmcFormat>",
                     bits));
        *next++ = (record){"scidac-binary-data", 0, data};
        *next++ = checksum_record(data, 3 * (size_t)bits, 0);
    }
    expect_ok(read_records(list));
    expect_true(same_bits(solutions, x) && !*warnings);
    expect_below(distance_between(sources, b), 3e-7);
    expect_unread(temporary("sample"), "a propagator in tmLQCD's layout");
    expect_error(read_records(edited_record(list, "etmc-propagator-format", ">64<", ">32<")), LF_ERR_INPUT,
                 "too long");

    const records bare = {{list.at[0], list.at[7], list.at[8]}};
    expect_error(read_records(bare), LF_ERR_INPUT, "supply them as dims");
    expect_ok(read_propagator(temporary("sample"),
                              &(lf_read_params){sizeof(lf_read_params), .dims = {2, 4, 2, 6}}));
    expect_below(plain_distance(12 * VOLUME, values_of(solutions), values_of(x)), 0);
}

/* The spin and colour of each solution in a file of ours, as two digits and a space. */
static const char *labels_in(const char *path)
{
    const blob file = blob_at(path);
    const char *labels = "", *end = file.bytes + file.count;
    for (const char *at = file.bytes; (at = memmem(at, (size_t)(end - at), "<spin>", 6)); at++)
        labels = text("%s%c%c ", labels, at[strlen("<spin>")], at[strlen("<spin>0</spin><color>")]);
    return labels;
}

#define COLOUR_FASTEST "00 01 02 10 11 12 20 21 22 30 31 32 "
#define SPIN_FASTEST "00 10 20 30 01 11 21 31 02 12 22 32 "

DEFINE_TEST(either_order_is_written_and_both_read_alike)
{
    const char *path = temporary("written"), *again = temporary("again");
    const lf_write_params for_milc = {.size = sizeof for_milc, .order = LF_SPIN_FASTEST},
                          for_chroma = {.size = sizeof for_chroma, .order = LF_COLOUR_FASTEST};
    const lf_field *b = random_set(4, 12, 1), *x = random_set(4, 24, 2), *one = random_set(4, 12, 3);
    expect_ok(lf_propagator_write(x, b, path, NULL, NULL));
    assert_string_equal(labels_in(path), COLOUR_FASTEST COLOUR_FASTEST);
    expect_ok(lf_propagator_write(x, b, path, "m < 1", &for_milc) || read_propagator(path, NULL));
    assert_string_equal(labels_in(path), SPIN_FASTEST SPIN_FASTEST);
    expect_true(same_bits(solutions, x));
    expect_below(plain_distance(size_of(b), values_of(sources) + size_of(b), values_of(b)), 0);

    expect_ok(lf_propagator_write(solutions, sources, again, NULL, NULL));
    expect_same_file(path, again);
    expect_ok(lf_propagator_write(solutions, sources, again, NULL, &for_chroma));
    assert_string_equal(labels_in(again), COLOUR_FASTEST COLOUR_FASTEST);

    /* The second in the file is for spin 1 and colour 0. */
    expect_ok(lf_propagator_write(one, b, path, NULL, &for_milc));
    const records list = records_at(path);
    for (int i = 0; i < 2; i++) {
        const blob wanted = stored_numbers(values_of(i ? one : b) + 3 * 12 * VOLUME, 12 * VOLUME, 64, true);
        assert_memory_equal(list.at[12 + 4 * i].data.bytes, wanted.bytes, wanted.count);
    }
    expect_error(lf_propagator_write(one, random_set(4, 1, 1), path, NULL, &for_milc), LF_ERR_ARGUMENT,
                 "no whole propagator");
}

/* `labels` has a spin, a colour and a space for each pair. The pair's fields are its member of `x`. */
static lf_status read_labelled(const lf_field *x, const char *labels)
{
    records list = usqcd_start(4, "Source_Sink_Pairs");
    for (const cplx *values = values_of(x); *labels; labels += 3, values += 12 * VOLUME) {
        add_field(&list, values, 12, -1, 0);
        list.at[record_count(&list)] =
            text_record("scidac-record-xml",
                        text("<usqcdPropInfo><spin>%c</spin><color>%c</color>", labels[0], labels[1]));
        add_field(&list, values, 12, -1, 0);
    }
    return read_records(list);
}

DEFINE_TEST(any_choice_of_pairs_is_placed_by_its_labels_and_keeps_them)
{
    const lf_field *x = random_set(4, 4, 1);
    const char *const cases[][2] = {{"30 00 20 10 ", "1320"}, {"21 21 01 01 ", "2031"}, {"01 00 02 ", "102"}};
    for (size_t c = 0; c < COUNT(cases); c++) {
        expect_ok(read_labelled(x, cases[c][0]));
        expect_true(same_bits(solutions, sources) &&
                    lf_field_describe(solutions)->count == (int)strlen(cases[c][1]));
        for (int i = 0; cases[c][1][i]; i++)
            expect_below(plain_distance(12 * VOLUME, values_of(solutions) + i * 12 * VOLUME,
                                        values_of(x) + (cases[c][1][i] - '0') * 12 * VOLUME),
                         0);
        expect_ok(lf_propagator_write(solutions, sources, temporary("again"), NULL, NULL));
        assert_string_equal(labels_in(temporary("again")), cases[c][0]);
        const lf_field *first = solutions;
        expect_ok(read_propagator(temporary("again"), NULL));
        expect_true(same_bits(solutions, first));
    }
    expect_error(read_labelled(x, "00 00 02 "), LF_ERR_INPUT, "no whole propagators");
    expect_error(read_labelled(x, "40 "), LF_ERR_INPUT, "<spin> is \"4\"");
}

DEFINE_TEST(the_check_refuses_what_a_write_would)
{
    const char *path = temporary("written");
    const lf_write_params half = {.size = sizeof half, .precision = LF_HALF};
    expect_ok(lf_propagator_check_write(context, path, 4, 4, 16, 16384, NULL));
    expect_error(lf_propagator_check_write(context, path, 3, 1, 3, 16386, NULL), LF_ERR_ARGUMENT,
                 "up to 16384");
    expect_error(lf_propagator_check_write(context, path, 3, 1, 0, 3, NULL), LF_ERR_ARGUMENT,
                 "the 0 sources");
    expect_error(lf_propagator_check_write(context, path, 3, 2, 6, 6, NULL), LF_ERR_ARGUMENT, "ns is 2");
    expect_error(lf_propagator_check_write(context, path, 3, 1, 3, 3, &half), LF_ERR_ARGUMENT, "half");
    expect_error(lf_propagator_check_write(context, temporary("no/folder"), 3, 1, 3, 3, NULL), LF_ERR_OUTPUT,
                 "cannot write");
    expect_entries(temporary(""), "");
    const outcome many =
        run("sh", "-c", "exec \"$@\" --mass \"$(seq -s, 5 5466)\"", "sh", built("bin/latforge"), "solve",
            gauge_file(0.2), "--action=naive", "--save", path, "--backend", test_backend_name());
    expect_exit(many, 2, "16386 solutions");
    expect_true(!strstr(many.out, "Mass"));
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
    expect_error(read_records(swapped), LF_ERR_INPUT, "the labels make no whole propagators");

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
    expect_exit(staggered("--mass=0.5", "--file-order=spin-fastest"), 2, "--file-order needs --save");
    if (SANITIZED)
        return;
    const outcome wilson = latforge("solve", in, "--action=wilson", "--kappa=0.1", save,
                                    "--file-order=spin-fastest", "--probe=1,0,0,0", "--json");
    expect_saved(path, json_of(wilson, 0), 1, 12);
    assert_string_equal(labels_in(path), SPIN_FASTEST);
}

TEST_MAIN(TEST(a_written_propagator_has_usqcds_layout_and_reads_back),
          TEST(spinors_are_written_in_the_basis_of_degrand_and_rossi),
          TEST(masses_of_one_source_are_not_labelled_as_colours), TEST(each_arrangement_of_sources_is_read),
          TEST(chromas_one_field_and_plain_vectors_are_read),
          TEST(grids_fields_are_told_by_their_description), TEST(tmlqcds_sources_and_flavours_are_read),
          TEST(either_order_is_written_and_both_read_alike),
          TEST(any_choice_of_pairs_is_placed_by_its_labels_and_keeps_them),
          TEST(the_check_refuses_what_a_write_would), TEST(damage_and_misuse_are_named),
          TEST(solve_saves_what_it_found))
