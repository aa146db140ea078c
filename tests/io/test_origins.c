/* What links keep of the file that they came from: its format, its precision and its metadata. */
#include "tests/support/stored.h"

static const char *copy_of_shared(const char *name)
{
    return saved(blob_at(shared_path(text("gauge/%s", name))));
}

static bool has(const char *path, const char *part)
{
    const blob file = blob_at(path);
    return memmem(file.bytes, file.count, part, strlen(part));
}
#define expect_has(path, part) expect(has(path, part), "%s lacks \"%s\"", path, part)

static void convert(const char *path, lf_file_format format)
{
    const lf_write_params params = {.size = sizeof params, .format = format};
    expect_ok(read_path(path, NULL) || lf_gauge_write(links, path, &params));
}

static void expect_form(const char *path, const char *format, lf_precision precision)
{
    expect_ok(read_path(path, NULL));
    assert_string_equal(report.format, format);
    expect_true(report.precision == precision);
}

static blob data_of(const char *path, const char *type)
{
    const records list = records_at(path);
    for (const record *r = list.at; r->type; r++)
        if (strcmp(r->type, type) == 0)
            return r->data;
    stop_test(__FILE__, __LINE__, "%s has no record %s", path, type);
}

DEFINE_TEST(links_go_back_in_their_format_and_precision)
{
    const char *const names[] = {
        "weak_field.lime",    "lat.sample.l4444.ildg", "lat.sample.l4444.scidac", "lat.sample.l4448",
        "test.nersc",         "lat.test.archive",      "glu_6x4x4x8.nersc",       "unity.lime",
        "ym1_open_8x6x4x4_n1"};
    for (size_t i = 0; i < COUNT(names); i++) {
        const char *path = copy_of_shared(names[i]);
        expect_ok(read_path(path, NULL));
        const lf_field *first = links;
        const lf_read_report before = report;
        lf_field *clone;
        expect_ok(lf_field_clone(first,
                                 &(lf_field_params){sizeof(lf_field_params), LF_LINKS, .order = LF_MILC},
                                 &clone) ||
                  lf_gauge_write(i % 2 ? clone : first, path, NULL));
        expect_form(path, before.format, before.precision);
        expect(same_bits(links, first), "%s has changed", names[i]);
    }
}

DEFINE_TEST(precision_is_lost_only_on_request)
{
    const char *path = copy_of_shared("lat.test.archive");
    expect_ok(read_path(path, NULL) || lf_links_remove_rounding(links, links) ||
              lf_gauge_write(links, path, NULL));
    const lf_field *changed = links;
    expect_form(path, "nersc", LF_DOUBLE);
    expect_true(same_bits(links, changed));

    /* These have been through an array, and know nothing of the file. */
    const lf_field *bare = set_values(link_field(lf_field_lattice(links), .nc = 3), values_of(links));
    expect_ok(lf_gauge_write(bare, path, NULL));
    expect_form(path, "nersc", LF_DOUBLE);

    expect_ok(
        lf_gauge_write(links, path, &(lf_write_params){sizeof(lf_write_params), .precision = LF_SINGLE}));
    expect_true(!*warnings);
    expect_form(path, "nersc", LF_SINGLE);

    path = copy_of_shared("weak_field.lime");
    const outcome rounded =
        latforge("gaugefix", path, "--gauge=landau", "--sweeps=0", "-o", temporary("out"), "--format=milc");
    expect_exit(rounded, 0, "");
    expect_text(rounded.err, "rounded to single precision");

    expect_ok(read_path(path, NULL) || lf_links_unit(links) || lf_gauge_write(links, temporary("out"), NULL));
    expect_form(temporary("out"), "milc", LF_SINGLE);
}

DEFINE_TEST(a_nersc_header_lasts_through_lime_and_gauge_fixing)
{
    const char *const lines[] = {
        "\nENSEMBLE_ID = 141\n", "\nSEQUENCE_NUMBER = 630\n", "\nCREATOR = RBC\n",
        "\nENSEMBLE_LABEL = IWASAKI_Nf2p1_32c64s16_b2.25M1.80mu0.004ms0.03_rhmc_H_R_G\n",
        "\nCREATION_DATE = Thu Jan  1 13:42:15 1970\n"};
    const char *path = copy_of_shared("test.nersc");
    expect_exit(latforge("convert", path, path, "--format=nersc"), 0, "");
    const char *first = write_file(temporary("first"), blob_at(path).bytes, blob_at(path).count);
    convert(path, LF_FORMAT_ILDG);
    convert(path, LF_FORMAT_SCIDAC);
    convert(path, LF_FORMAT_NERSC);
    expect_same_file(path, first);
    expect_exit(latforge("gaugefix", path, "--gauge=landau", "--sweeps=0", "-o", path), 0, "");
    for (size_t i = 0; i < COUNT(lines); i++)
        expect_has(path, lines[i]);
    expect_true(!has(path, "unknown") && !has(path, "SEQUENCE_NUMBER = 1"));
    convert(path, LF_FORMAT_MILC);
    assert_string_equal(blob_at(path).bytes + 20, "Thu Jan  1 13:42:15 1970");

    convert(path = copy_of_shared("lat.test.archive"), LF_FORMAT_NERSC);
    expect_has(path, "\ngauge.beta11 = 7.000000\n");
    expect_has(path, "\nSEQUENCE_NUMBER = 1\n");
    convert(path = copy_of_shared("lat.sample.l4448"), LF_FORMAT_MILC);
    assert_string_equal(blob_at(path).bytes + 20, blob_at(shared_path("gauge/lat.sample.l4448")).bytes + 20);
}

DEFINE_TEST(lime_records_last_through_nersc)
{
    const char *const kept[] = {"ildg-data-lfn", "scidac-file-xml", "scidac-record-xml", "xlf-info",
                                "odd = type"};
    const blob bytes = {scratch(3000, 1), 3000};
    for (size_t i = 0; i < bytes.count; i++)
        bytes.bytes[i] = (char)(i < 256 ? i : ' ');
    memcpy(bytes.bytes + 300, "\nEND_HEADER\n%41", sizeof "\nEND_HEADER\n%41");
    records list = records_at(shared_path("gauge/lat.sample.l4444.ildg"));
    list = with_record(list, 0, text_record("xlf-info", "trajectory nr = 7\n"));
    list = with_record(list, 0, (record){"odd = type", 0, bytes});
    const blob file = packed(&list);
    const char *path = saved(file), *original = write_file(temporary("original"), file.bytes, file.count);
    const lf_file_format steps[] = {LF_FORMAT_ILDG, LF_FORMAT_SCIDAC, LF_FORMAT_NERSC};
    for (size_t step = 0; step < COUNT(steps); step++) {
        convert(path, steps[step]);
        expect_has(path, "lfn://USQCD/MILC/test/lat.sample.l4444");
        convert(path, LF_FORMAT_ILDG);
        for (size_t i = 0; i < COUNT(kept); i++) {
            const blob got = data_of(path, kept[i]), wanted = data_of(original, kept[i]);
            expect(got.count == wanted.count && memcmp(got.bytes, wanted.bytes, got.count) == 0,
                   "%s has changed", kept[i]);
        }
    }
}

DEFINE_TEST(what_describes_the_old_bytes_is_not_carried)
{
    const char *path = temporary("sample");
    const lf_write_params ildg = {.size = sizeof ildg, .format = LF_FORMAT_ILDG};
    expect_ok(lf_gauge_write(random_links(3), path, &ildg));
    records list =
        edited_record(records_at(path), "scidac-record-xml", "<info>latforge", "<info><info>beta 6</info>");
    list = with_record(list, 0, text_record("FieldNormMetaData", "<norm2>1152</norm2>"));
    list = with_record(
        list, 0,
        text_record("grid-format",
                    "<sequence_number>20</sequence_number><floating_point>IEEE64BIG</floating_point>"));
    expect_ok(read_path(saved(packed(&list)), NULL));
    const lf_field *other = fill_by_place(links, 2);
    expect_ok(lf_gauge_write(other, path, NULL));
    expect_read(path, other, 0, NULL);
    expect_has(path, "</linktr><info><info>beta 6</info></info></usqcdInfo>");
    expect_true(!has(path, "IEEE64BIG") && !has(path, "norm2"));
    convert(path, LF_FORMAT_NERSC);
    expect_has(path, "\nSEQUENCE_NUMBER = 20\n");
}

DEFINE_TEST(a_nul_in_a_header_smuggles_no_key_into_the_next)
{
    const char *path = copy_of_shared("test.nersc");
    const blob file = blob_at(path);
    memcpy(strstr(file.bytes, "ENSEMBLE_ID"), "CHECKSUM \0x", sizeof "CHECKSUM \0x" - 1);
    convert(saved(file), LF_FORMAT_NERSC);
    expect_ok(read_path(path, NULL));
}

DEFINE_TEST(the_boundary_is_measured_on_the_links)
{
    const lf_write_params nersc = {.size = sizeof nersc, .format = LF_FORMAT_NERSC};
    const char *path = temporary("written");
    expect_ok(read_path(shared_path("gauge/ym1_open_8x6x4x4_n1"), NULL));
    expect_ok(lf_gauge_write(set_values(link_field(lf_field_lattice(links), .nc = 3), values_of(links)), path,
                             &nersc));
    expect_has(path, "\nBOUNDARY_3 = PERIODIC\nBOUNDARY_4 = OPEN\n");
    expect_ok(read_path(path, NULL) || lf_gauge_write(fill_by_place(links, 1), path, NULL));
    expect_true(has(path, "\nBOUNDARY_4 = PERIODIC\n") && !has(path, "OPEN"));
}

DEFINE_TEST(links_from_the_callers_arrays_keep_the_metadata_of_the_file_that_they_replace)
{
    const char *path = copy_of_shared("test.nersc");
    expect_ok(read_path(path, NULL));
    lf_field *unrelated = link_field(lf_field_lattice(links), .nc = 3);
    expect_ok(lf_gauge_write(set_values(unrelated, values_of(links)), path, NULL));
    expect_has(path, "\nSEQUENCE_NUMBER = 630\n");
    expect_form(path, "nersc", LF_DOUBLE);
}

DEFINE_TEST(a_file_with_more_metadata_than_can_be_carried_is_not_replaced)
{
    const char *path = temporary("sample");
    const lf_write_params ildg = {.size = sizeof ildg, .format = LF_FORMAT_ILDG};
    const lf_field *original = random_links(3);
    expect_ok(lf_gauge_write(original, path, &ildg));
    const records sound = records_at(path);
    /* The first fits a record of text, but not a header once it is encoded. */
    for (size_t bytes = 100000; bytes <= 300000; bytes += 200000) {
        const records list = with_record(sound, 0, (record){"rng-state", 0, {scratch(bytes, 1), bytes}});
        expect_read(saved(packed(&list)), original, 0, "more metadata than can be carried");
        expect_error(lf_gauge_write(links, path, NULL), LF_ERR_ARGUMENT, "which replacing it would lose");
        expect_ok(lf_gauge_write(links, temporary("other"), NULL));
        expect_read(temporary("other"), original, 0, NULL);
    }
}

TEST_MAIN(TEST(links_go_back_in_their_format_and_precision), TEST(precision_is_lost_only_on_request),
          TEST(a_nersc_header_lasts_through_lime_and_gauge_fixing), TEST(lime_records_last_through_nersc),
          TEST(what_describes_the_old_bytes_is_not_carried),
          TEST(a_nul_in_a_header_smuggles_no_key_into_the_next), TEST(the_boundary_is_measured_on_the_links),
          TEST(links_from_the_callers_arrays_keep_the_metadata_of_the_file_that_they_replace),
          TEST(a_file_with_more_metadata_than_can_be_carried_is_not_replaced))
