/* ILDG and SciDAC gauge files, as other codes write them and as they get damaged. */
#include "tests/support/stored.h"

#define FILE_XML "scidac-private-file-xml"
#define FIELD_XML "scidac-private-record-xml"
#define NOTES "scidac-record-xml"
#define FORMAT "ildg-format"
#define SUMS "scidac-checksum"

static const lf_field *original;

/* All the records that QIO writes, but with no flags. */
static records sample_of(bool is_ildg, int nc, int rows, int bits)
{
    original = random_links(nc);
    const blob data = stored_links(original, rows, bits, true);
    const records list = {
        {text_record(FILE_XML,
                     "<?xml version=\"1.0\"?><scidacFile><version>1.1</version><spacetime>4</spacetime>"
                     "<dims>2 4 2 6</dims><volfmt>0</volfmt></scidacFile>"),
         text_record("scidac-file-xml", "free text"),
         text_record(
             FIELD_XML,
             text("<scidacRecord><recordtype>0</recordtype><datatype>QDP_F3_ColorMatrix</datatype>"
                  "<precision>%c</precision><colors>%d</colors><spins>1</spins><typesize>%d</typesize>"
                  "<datacount>4</datacount></scidacRecord>",
                  bits == 64 ? 'D' : 'F', nc, nc * nc * bits / 4)),
         text_record(NOTES, "<info>none</info>"),
         text_record(FORMAT, text("<?xml version=\"1.0\"?><ildgFormat><field>su%dgauge</field><precision>%d"
                                  "</precision><lx>2</lx><ly>4</ly><lz>2</lz><lt>6</lt></ildgFormat>",
                                  nc, bits)),
         {is_ildg ? "ildg-binary-data" : "scidac-binary-data", 0, data},
         checksum_record(data, (size_t)rows * nc * bits, 0)}};
    return is_ildg ? list : without_record(list, FORMAT);
}

static records only_ildg(records list)
{
    return without_record(without_record(list, FILE_XML), FIELD_XML);
}

static records flagged(records list, int flags)
{
    for (record *r = list.at; r->type; r++)
        r->flags = flags;
    return list;
}

static const char *save(records list)
{
    return saved(packed(&list));
}

static const char *written(lf_file_format format)
{
    const lf_write_params params = {.size = sizeof params, .format = format};
    expect_ok(lf_gauge_write(original = random_links(3), temporary("written"), &params));
    return temporary("written");
}

DEFINE_TEST(either_format_is_read_in_each_precision_and_group)
{
    for (int form = 0; form < 12; form++) {
        const int nc = 2 + form / 4, bits = form & 1 ? 32 : 64;
        const char *path = save(sample_of(form & 2, nc, nc, bits));
        expect_read(path, original, bits == 32 ? 5e-8 : 0, NULL);
        assert_string_equal(report.format, form & 2 ? "ildg" : "scidac");
        expect_true(report.precision == (bits == 32 ? LF_SINGLE : LF_DOUBLE));
    }
}

DEFINE_TEST(records_are_read_however_they_are_arranged_and_spelled)
{
    const records scidac = sample_of(false, 3, 3, 64), s = sample_of(true, 3, 3, 64), bare = only_ildg(s);
    const record name = text_record("ildg-data-lfn", "lfn://x");
    records with_nuls = s;
    for (record *r = with_nuls.at; r->type; r++)
        r->data.count += !strstr(r->type, "binary");
    const records spellings[] = {
        flagged(s, BEGINS),
        flagged(s, BEGINS | ENDS),
        with_nuls,
        with_record(s, 5, name),
        with_record(s, 6, name),
        with_record(s, 7, name),
        with_record(with_record(s, 0, text_record("private", "")), 5,
                    text_record("grid-format", "<lx>8</lx>")),
        with_record(s, 0, text_record(SUMS, "<suma>1</suma><sumb>2</sumb>")),
        with_record(without_record(bare, FORMAT), 4, s.at[4]),
        edited_record(bare, FORMAT, "<?xml", "\n<?xml"),
        edited_record(bare, FORMAT, ">", ">\r\n    "),
        edited_record(bare, FORMAT, "<ildgFormat>", "<ildgFormat xmlns=\"http://www.lqcd.org/ildg\">"),
        edited_record(bare, FORMAT, "<ildgFormat>", "<ildgFormat xmlns=\"never closed>"),
        edited_record(bare, FORMAT, "<lx>2</lx>", "<!-- <lx>8</lx> --><lxx>4</lxx><i:lx unit='a'>2</i:lx>"),
        edited_record(bare, FORMAT, "<field>su3gauge</field>", ""),
        edited_record(bare, FORMAT, "<field>su3gauge</field>", "<field/>"),
        edited_record(bare, FORMAT, "su3gauge", "SU3Gauge"),
        edited_record(bare, FORMAT, "<lx>", "<rows>3</rows><lx>"),
        edited_record(s, SUMS, "<suma>", "<suma> 00"),
        edited_record(scidac, FILE_XML, "6<", "6 <"),
        edited_record(scidac, FILE_XML, "</scidacFile>", "</ScidacFile>"),
        edited_record(edited_record(scidac, FILE_XML, "<volfmt>0</volfmt>", "<multifile>1</multifile>"),
                      FIELD_XML, "recordtype", "globaldata"),
        edited_record(scidac, FIELD_XML, "QDP_F3_ColorMatrix", "Lattice"),
        edited_record(scidac, FIELD_XML, "QDP_F3_ColorMatrix", "QUDA_DNc3_GaugeField"),
        edited_record(scidac, FIELD_XML, "<spins>1</spins>", ""),
        edited_record(scidac, FIELD_XML, "<spins>1", "<spins>4"),
        edited_record(scidac, FIELD_XML, "<colors>3</colors>", ""),
        edited_record(scidac, NOTES, "<info>", "<usqcdInfo><plaq></plaq><linktr/><info>"),
    };
    for (size_t i = 0; i < COUNT(spellings); i++)
        expect_read(save(spellings[i]), original, 0, NULL);

    const records ending_oddly = with_record(s, 7, name);
    const blob file = packed(&ending_oddly);
    expect_read(saved(joined(file, (blob){"\n", 1})), original, 0, NULL);
    expect_read(saved((blob){file.bytes, file.count - 1}), original, 0, NULL);
    expect_unread(saved((blob){file.bytes, file.count - 2}), "\"ildg-data-lfn\" has 6 of 7 bytes");
    expect_unread(saved(joined(file, (blob){"more than a stray byte", 22})), "no LIME record starts at byte");
}

DEFINE_TEST(only_ildg_may_lack_a_checksum)
{
    const records scidac = without_record(sample_of(false, 3, 3, 64), SUMS),
                  s = without_record(sample_of(true, 3, 3, 64), SUMS);
    expect_read(save(flagged(s, ENDS)), original, 0, "not verified");
    expect_read(save(flagged(only_ildg(s), BEGINS)), original, 0, "not verified");
    expect_unread(save(s), "no record scidac-checksum");
    expect_unread(save(flagged(scidac, ENDS)), "no record scidac-checksum");
    expect_ok(read_path(save(scidac), &lenient));
    expect_true(strcmp(report.checksum, "absent") == 0 && same_bits(links, original));
}

DEFINE_TEST(a_lone_binary_record_needs_its_extents)
{
    for (int form = 0; form < 6; form++) {
        const int nc = 2 + form / 2, bits = form & 1 ? 32 : 64;
        const char *path = save((records){{sample_of(true, nc, nc, bits).at[5]}});
        expect_unread(path, "--dims");
        expect_ok(read_path(path, &(lf_read_params){sizeof(lf_read_params), .dims = {2, 4, 2, 6}}));
        expect_below(distance_between(links, original), bits == 32 ? 5e-8 : 0);
        expect_error(read_path(path, &(lf_read_params){sizeof(lf_read_params), .dims = {2, 4, 2, 10}}),
                     LF_ERR_INPUT, "not the links of a 2x4x2x10 lattice");
    }
}

DEFINE_TEST(a_missing_last_row_is_rebuilt)
{
    for (int nc = 2; nc <= 4; nc++) {
        const records s = only_ildg(sample_of(true, nc, nc - 1, 64));
        const char *rows = text("<rows>%d</rows>", nc - 1);
        expect_read(save(edited_record(s, FORMAT, "<precision>", text("%s<precision>", rows))), original,
                    1e-14, NULL);
        expect_read(save(edited_record(s, FORMAT, "<lx>", text("%s<lx>", rows))), original, 1e-14, NULL);
        expect_unread(save(s), "wrong group, rows or precision");
    }
}

DEFINE_TEST(stated_means_are_checked)
{
    const records s = sample_of(true, 3, 3, 64);
    const double plaquette = plaquette_of(original);
    double trace;
    expect_ok(lf_links_means(original, &trace, NULL, NULL));
    for (int wrong = 0; wrong < 3; wrong++) {
        const char *path =
            save(edited_record(s, NOTES, "<info>",
                               text("<usqcdInfo><plaq>%.8f</plaq><linktr>%.6e</linktr>",
                                    plaquette + 3e-8 * (wrong == 1), trace + 3e-8 * (wrong == 2))));
        if (wrong)
            expect_unread(path, wrong == 1 ? "plaquette mismatch" : "link trace mismatch");
        expect_ok(read_path(path, &lenient));
        expect_true(!*warnings == !wrong);
    }
    for (int factor = 1; factor <= 3; factor += 2)
        expect_read(save(with_record(s, 0,
                                     text_record("xlf-info", text("plaquette = %.12f\n trajectory nr = 0",
                                                                  factor * plaquette)))),
                    original, 0, factor > 1 ? "xlf-info has the plaquette" : NULL);
}

DEFINE_TEST(the_first_of_several_fields_is_read)
{
    const records other = sample_of(false, 2, 2, 32);
    records s = sample_of(false, 3, 3, 64);
    for (size_t i = 2; other.at[i].type; i++)
        s = with_record(s, record_count(&s), other.at[i]);
    expect_read(save(s), original, 0, "2 binary records, and only the first was read");
    const char *path = save(s),
               *before = write_file(temporary("before"), blob_at(path).bytes, blob_at(path).count);
    expect_exit(latforge("convert", path, path, "--format=ildg"), 2,
                "1 more fields, which replacing it would lose");
    expect_exit(latforge("gaugefix", path, "-o", path, "--gauge=landau"), 2, "would lose");
    expect_same_file(path, before);
    expect_unread(save(without_record(s, SUMS)), "no record scidac-checksum");
    /* Three Dirac fermions have the bytes of four links. */
    expect_unread(
        save(edited_record(s, FIELD_XML, "144</typesize><datacount>4", "192</typesize><datacount>3")),
        "no gauge configuration");
    s = edited_record(edited_record(s, FIELD_XML, "ColorMatrix", "ColorVector"), FIELD_XML, "144", "48");
    expect_unread(save(s), "no gauge configuration: its <datatype> is \"QDP_F3_ColorVector\"");
}

DEFINE_TEST(each_kind_of_bad_record_is_named)
{
    const records s = sample_of(true, 3, 3, 64);
    const char *const edits[][4] = {
        {FILE_XML, "<volfmt>0", "<volfmt>2", "<volfmt> is 2: this is one part of a set"},
        {FILE_XML, "<volfmt>0</volfmt>", "<multifile>8</multifile>", "one part of a set"},
        {FORMAT, "su3gauge", "su2gauge", "<field> is SU(2), and <colors> is 3"},
        {FILE_XML, "<spacetime>4", "<spacetime>5", "5 dimensions"},
        {FILE_XML, "2 4 2 6", "2 4 2", "expected 4 numbers"},
        {FILE_XML, "2 4 2 6", "2 4 2 6 8", "expected 4 numbers"},
        {FILE_XML, "2 4 2 6", "2 4 -2 6", "<dims> is \"-2\""},
        {FILE_XML, "2 4 2 6", "4 2 2 6", "<lx> is 2, and <dims> has 4"},
        {FIELD_XML, ">D<", ">F<", "the records disagree"},
        {FIELD_XML, ">D<", ">I<", "allowed: F or D"},
        {FORMAT, "su3gauge", "sp4gauge", "<field> is \"sp4gauge\""},
        {FORMAT, "su3gauge", "u1phase", "<field> is \"u1phase\""},
        {FORMAT, "su3gauge", "su65gauge", "from 2 to 64"},
        {FORMAT, "<precision>", "<rows>2</rows><precision>", "too long"},
        {FORMAT, ">64<", ">16<", "allowed: 32 or 64"},
        {FORMAT, "<lx>", "<rows>1</rows><lx>", "allowed for SU(3): 2 or 3"},
        {FORMAT, "<lt>6", "<lt>six", "<lt> is \"six\""},
        {SUMS, "<suma>", "<suma>g", "<suma> is"},
        {SUMS, "sumb", "sumc", "<sumb> is \"\""},
    };
    for (size_t i = 0; i < COUNT(edits); i++)
        expect_unread(save(edited_record(s, edits[i][0], edits[i][1], edits[i][2])), edits[i][3]);
    expect_unread(save(edited_record(only_ildg(s), FORMAT, "<lt>6", "<lt>3")), "is odd");

    records wrong = s;
    wrong.at[6] = text_record(SUMS, "<suma>abc</suma><sumb>1</sumb>");
    expect_unread(save(wrong), "the header has 00000abc 00000001, and the links give");
    expect_ok(read_path(save(wrong), &lenient));
    expect_true(strcmp(report.checksum, "mismatch") == 0 && same_bits(links, original));
}

DEFINE_TEST(written_files_have_the_records_of_qio)
{
    for (int is_ildg = 0; is_ildg < 2; is_ildg++) {
        const records ours = records_at(written(is_ildg ? LF_FORMAT_ILDG : LF_FORMAT_SCIDAC)),
                      theirs = records_at(shared_path(is_ildg ? "gauge/lat.sample.l4444.ildg"
                                                              : "gauge/lat.sample.l4444.scidac"));
        const size_t count = record_count(&theirs);
        expect_true(record_count(&ours) == count);
        for (size_t i = 0; i < count; i++)
            expect_true(strcmp(ours.at[i].type, theirs.at[i].type) == 0 &&
                        ours.at[i].flags == theirs.at[i].flags);
        const blob wanted = stored_links(original, 3, 64, true);
        assert_memory_equal(ours.at[count - 2].data.bytes, wanted.bytes, wanted.count);
        expect_text(ours.at[2].data.bytes, "<precision>D</precision><colors>3</colors><spins>1</spins>"
                                           "<typesize>144</typesize><datacount>4</datacount>");
    }
}

DEFINE_TEST(cuts_and_flipped_bits_never_give_other_links)
{
    expect_damage_caught(written(LF_FORMAT_SCIDAC), read_path);
    const char *path = written(LF_FORMAT_ILDG);
    expect_damage_caught(path, read_path);
    const blob file = blob_at(path);
    const size_t data =
                     (size_t)((char *)memmem(file.bytes, file.count, "ildg-binary", 11) - file.bytes) + 128,
                 data_bytes = (size_t)size_of(original) * sizeof(cplx);
    uint64_t seed = 3;
    for (size_t at = 0; at < file.count; at += at == data ? data_bytes : SANITIZED ? 8 : 1) {
        const char sound = file.bytes[at];
        file.bytes[at] = (char)(sound ^ 1 << random_bits(&seed) % 8);
        const lf_status status = read_path(saved(file), NULL);
        expect(status ? status == LF_ERR_INPUT : same_bits(links, original), "other links from byte %zu", at);
        lf_field_destroy(links);
        file.bytes[at] = sound;
    }
}

DEFINE_TEST(cuts_of_real_files_are_caught)
{
    const char *const names[] = {"unity.lime", "glu_6x4x4x8.ildg", "weak_field.lime",
                                 "lat.sample.l4444.scidac"};
    for (size_t i = 0; i < COUNT(names); i++)
        expect_damage_caught(shared_path(text("gauge/%s", names[i])), read_path);
}

TEST_MAIN(TEST(either_format_is_read_in_each_precision_and_group),
          TEST(records_are_read_however_they_are_arranged_and_spelled), TEST(only_ildg_may_lack_a_checksum),
          TEST(a_lone_binary_record_needs_its_extents), TEST(a_missing_last_row_is_rebuilt),
          TEST(stated_means_are_checked), TEST(the_first_of_several_fields_is_read),
          TEST(each_kind_of_bad_record_is_named), TEST(written_files_have_the_records_of_qio),
          TEST(cuts_and_flipped_bits_never_give_other_links), TEST(cuts_of_real_files_are_caught))
