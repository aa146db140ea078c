/* NERSC files, of links and of gauge transformations. test_files.c reads the real files.
 * With a folder as its argument, this is one rank of a job. */
#include "tests/support/stored.h"

static const lf_write_params as_nersc = {.size = sizeof as_nersc, .format = LF_FORMAT_NERSC};

typedef struct {
    char *header, *body;
    size_t body_bytes;
} sample;

static lf_field *scaled(lf_field *field, double factor)
{
    cplx *values = values_of(field);
    for (int64_t i = 0; i < size_of(field); i++)
        values[i] *= factor;
    return set_values(field, values);
}

/* A file made without the library's writer. */
static sample sample_of(const lf_field *field, int rows, int bits, bool big_endian)
{
    const int nc = lf_field_describe(field)->nc, *dims = usual_dims;
    const blob body = stored_links(field, rows, bits, big_endian);
    uint32_t sum = 0;
    for (size_t i = 0; i < body.count; i++)
        sum += (uint32_t)(unsigned char)body.bytes[i] << 8 * (big_endian ? 3 - i % 4 : i % 4);
    return (sample){
        text("BEGIN_HEADER\nDATATYPE = 4D_SU%d_GAUGE%s\nDIMENSION_1 = %d\nDIMENSION_2 = %d\n"
             "DIMENSION_3 = %d\nDIMENSION_4 = %d\nCHECKSUM = %x\nFLOATING_POINT = IEEE%d%s\nEND_HEADER\n",
             nc, rows == nc ? text("_%dx%d", nc, nc) : "", dims[0], dims[1], dims[2], dims[3], sum, bits,
             big_endian ? "BIG" : "LITTLE"),
        body.bytes, body.count};
}

static sample sample_at(const char *path)
{
    size_t size;
    char *bytes = read_file(path, &size), *body = strstr(bytes, "END_HEADER\n") + strlen("END_HEADER\n");
    return (sample){text("%.*s", (int)(body - bytes), bytes), body, size - (size_t)(body - bytes)};
}

/* Replaces each `from` in the header. */
static sample edited(sample s, const char *from, const char *to)
{
    s.header = replaced(s.header, from, to);
    return s;
}

static sample with_line(sample s, const char *line)
{
    return edited(s, "BEGIN_HEADER\n", text("BEGIN_HEADER\n%s\n", line));
}

static sample without(sample s, const char *key)
{
    return edited(s, key, text("OLD_%s", key));
}

static const char *value_in(sample s, const char *key)
{
    const char *start = text("\n%s = ", key);
    expect_text(s.header, start);
    const char *value = strstr(s.header, start) + strlen(start);
    return text("%.*s", (int)strcspn(value, "\n"), value);
}

static const char *save(sample s)
{
    const size_t length = strlen(s.header);
    char *bytes = memcpy(scratch(length + s.body_bytes + 1, 1), s.header, length + 1);
    memcpy(bytes + length, s.body, s.body_bytes);
    return write_file(temporary("sample"), bytes, length + s.body_bytes);
}

static void expect_links(sample s, const lf_field *wanted, double tolerance, const char *warning)
{
    expect_read(save(s), wanted, tolerance, warning);
    assert_string_equal(report.format, "nersc");
}

static void expect_refusal(sample s, const char *cause)
{
    expect_unread(save(s), cause);
}

/* The plaquette and the link trace. */
static void plain_means(const lf_field *field, double means[2])
{
    const int nc = lf_field_describe(field)->nc, n2 = nc * nc;
    const int64_t volume = lf_lattice_volume(lf_field_lattice(field));
    const cplx *u = values_of(field);
    cplx *loop = scratch((size_t)n2, sizeof *loop);
    means[0] = means[1] = 0;
    for (int64_t link = 0; link < 4 * volume; link++) {
        const int64_t x = link / 4;
        const int mu = (int)(link % 4);
        means[1] += creal(plain_trace(nc, u + link * n2)) / (4.0 * nc * (double)volume);
        for (int nu = 0; nu < mu; nu++) {
            memcpy(loop, u + link * n2, (size_t)n2 * sizeof *loop);
            plain_multiply(nc, loop, u + (4 * plain_neighbour(usual_dims, x, mu, 1) + nu) * n2, false);
            plain_multiply(nc, loop, u + (4 * plain_neighbour(usual_dims, x, nu, 1) + mu) * n2, true);
            plain_multiply(nc, loop, u + (4 * x + nu) * n2, true);
            means[0] += creal(plain_trace(nc, loop)) / (6.0 * nc * (double)volume);
        }
    }
}

DEFINE_TEST(either_count_of_rows_is_read_in_each_precision_and_byte_order)
{
    const lf_field *original = random_links(3);
    for (int form = 0; form < 8; form++) {
        const int rows = form & 1 ? 2 : 3, bits = form & 2 ? 32 : 64;
        const bool big = form & 4;
        const char *order = big ? "BIG" : "LITTLE";
        const double tolerance = bits == 32 ? 2e-7 : rows == 2 ? 1e-14 : 0;
        const sample s = sample_of(original, rows, bits, big), bare = edited(s, order, "");
        expect_links(s, original, tolerance, NULL);
        expect_links(bare, original, tolerance, NULL);
        expect_links(without(bare, "CHECKSUM"), original, tolerance, "not verified");
        const sample mislabelled = edited(s, order, big ? "LITTLE" : "BIG");
        expect_links(mislabelled, original, tolerance, big ? "read as big-endian" : "read as little-endian");
        expect_refusal(with_line(without(mislabelled, "CHECKSUM"), "CHECKSUM = 1"), "checksum mismatch");
    }
    expect_links(without(sample_of(original, 2, 32, true), "FLOATING_POINT"), original, 2e-7, NULL);
}

DEFINE_TEST(links_that_are_not_unitary_are_read_with_a_warning)
{
    const lf_field *fat = scaled(random_links(3), 1.5);
    for (int big = 0; big < 2; big++) {
        const sample s = sample_of(fat, 3, 64, big), bare = edited(s, big ? "BIG" : "LITTLE", "");
        expect_links(s, fat, 0, "not unitary: 100%");
        expect_links(bare, fat, 0, "not unitary");
        expect_refusal(without(bare, "CHECKSUM"), "the byte order is unknown");
    }
    const lf_field *zeros = link_field(usual_lattice(), .nc = 3);
    expect_links(sample_of(zeros, 2, 64, true), zeros, 0, "not unitary");
}

DEFINE_TEST(headers_are_read_however_they_are_spelled)
{
    lf_field *original = random_links(3);
    /* The links start with a line feed, and the checksum has leading zeros to lose. */
    cplx *values = values_of(original);
    unsigned char *first = (unsigned char *)values;
    first[0] = '\n';
    const uint32_t sum = (uint32_t)strtoul(
        value_in(sample_of(set_values(original, values), 3, 64, false), "CHECKSUM"), NULL, 16);
    first[3] = (unsigned char)(first[3] - (sum >> 24));
    const sample s = sample_of(set_values(original, values), 3, 64, false);
    const char *digits = value_in(s, "CHECKSUM");
    expect_true(s.body[0] == '\n' && strlen(digits) < 8);
    const sample spellings[] = {
        s,
        edited(s, "\n", "\r\n"),
        edited(s, " = ", "="),
        edited(s, "BEGIN_HEADER", "\nBEGIN_HEADER"),
        edited(s, "BEGIN_HEADER", "\xef\xbb\xbf \r\n# DIMENSION_1 = 8\n  BEGIN_HEADER"),
        edited(edited(s, " = ", "  =\t "), "\n", " \n"),
        edited(s, digits, text("00%s", digits)),
        edited(s, digits, text("%10s", digits)),
        with_line(without(s, "DIMENSION_4"), "DIMENSION_4 = 6"),
        with_line(s, "DIMENSION_4 = 6"),
        with_line(s, "ENSEMBLE_ID =\nPLAQUETTE = \n\nENSEMBLE_LABEL = DATATYPE = x END_HEADER"),
        with_line(
            s,
            "MILC_INFO = --BEGIN--\nnx = 8\nchecksum = \"0 0\"\nMILC_INFO = --END--\nSCIDAC_CHECKSUMA = 0"),
    };
    for (size_t i = 0; i < COUNT(spellings); i++)
        expect_links(spellings[i], original, 0, NULL);
}

DEFINE_TEST(each_kind_of_bad_header_is_named)
{
    const sample s = sample_of(random_links(3), 3, 64, true);
    const char *const edits[][3] = {
        {"GAUGE_3x3", "GAUGE_SMALL", "DATATYPE is \"4D_SU3_GAUGE_SMALL\""},
        {"3x3", "2x2", "DATATYPE is"},
        {"SU3_GAUGE_3x3", "SU1_GAUGE", "DATATYPE is"},
        {"SU3_GAUGE_3x3", "SU4294967299_GAUGE", "DATATYPE is"},
        {"SU3_GAUGE_3x3", "SU64_GAUGE", "cut short"},
        {"_3x3", "", "too long"},
        {"IEEE64BIG", "TIDSP32", "FLOATING_POINT is \"TIDSP32\""},
        {"BIG", "MIDDLE", "FLOATING_POINT is"},
        {"IEEE64", "IEEE32", "wrong group, rows or precision"},
        {"DATATYPE", "TYPE", "no DATATYPE"},
        {"_3 = 2", "_3 =", "no DIMENSION_3"},
        {"_3 = 2", "_3 = 2.5", "DIMENSION_3 is \"2.5\""},
        {"_3 = 2", "_3 = -2", "DIMENSION_3 is"},
        {"_3 = 2", "_3 = 4294967298", "DIMENSION_3 is"},
        {"_3 = 2", "_3 = 3", "z extent of 2x4x3x6 is odd"},
        {"_3 = 2", "_3 = 2000000000", "cut short"},
        {"_3 = 2", "_3 = 2\nDIMENSION_3 = 4", "DIMENSION_3 twice"},
        {"CHECKSUM = ", "CHECKSUM = g", "CHECKSUM is"},
        {"CHECKSUM = ", "CHECKSUM = 10000000", "CHECKSUM is"},
        {"END_HEADER", "END", "no line END_HEADER"},
        {"END_HEADER\n", "END_HEADER\n\n", "an editor may have added blank lines"},
        {"\n", "\r", "ended by a line feed"},
    };
    for (size_t i = 0; i < COUNT(edits); i++)
        expect_refusal(edited(s, edits[i][0], edits[i][1]), edits[i][2]);
    expect_refusal(edited(sample_of(random_links(2), 2, 64, true), "SU2_GAUGE_2x2", "SU3_GAUGE_3x3"),
                   "wrong group");
    const lf_read_params other = {.size = sizeof other, .dims = {4, 2, 2, 6}};
    expect_error(read_path(save(s), &other), LF_ERR_INPUT, "not the 4x2x2x6");
}

DEFINE_TEST(printed_means_are_held_to_their_last_digit)
{
    const lf_field *original = fill_gauge(random_links(3), 0.3, 1);
    const char *const keys[] = {"PLAQUETTE", "LINK_TRACE"}, *const causes[] = {"plaquette mismatch",
                                                                               "link trace mismatch"};
    double means[2];
    plain_means(original, means);
    const struct {
        double error;
        int bits, decimals;
        bool passes;
    } cases[] = {{0, 64, 3, true},      {2e-3, 64, 3, false}, {0, 64, 10, true},    {2e-10, 64, 10, false},
                 {3e-14, 64, 17, true}, {8e-7, 32, 10, true}, {2e-6, 32, 10, false}};
    for (int i = 0; i < 2; i++)
        for (size_t c = 0; c < 2 * COUNT(cases); c++) {
            const double value = means[i] + cases[c / 2].error;
            const int decimals = cases[c / 2].decimals;
            const char *printed = c % 2 ? text("%.*f", decimals, value) : text("%.*E", decimals - 1, value);
            const sample s =
                with_line(sample_of(original, 2, cases[c / 2].bits, true), text("%s = %s", keys[i], printed));
            if (cases[c / 2].passes) {
                expect_links(s, original, 2e-7, NULL);
                continue;
            }
            expect_refusal(s, text("%s: the header has %s", causes[i], printed));
            expect_ok(read_path(save(s), &lenient));
            expect_text(warnings, causes[i]);
        }
    expect_refusal(with_line(sample_of(original, 3, 64, true), "PLAQUETTE = nan"),
                   "the header has nan for the plaquette, which is not a number");
    const char *const spellings[][2] = {{"E", "D"}, {"E", "d"}, {".", ","}};
    for (size_t i = 0; i < 2 * COUNT(spellings); i++) {
        const char *line = replaced(text("%.9E", means[0] + 1e-8 * (double)(i % 2)), spellings[i / 2][0],
                                    spellings[i / 2][1]);
        const sample spelt = with_line(sample_of(original, 3, 64, true), text("PLAQUETTE = %s", line));
        if (i % 2)
            expect_refusal(spelt, "plaquette mismatch");
        else
            expect_links(spelt, original, 0, NULL);
    }
    /* The size and the checksum are blind to this. */
    const sample s = with_line(sample_of(original, 3, 64, true), text("PLAQUETTE = %.6f", means[0]));
    expect_refusal(edited(edited(s, "_1 = 2", "_1 = 4"), "_2 = 4", "_2 = 2"), "plaquette mismatch");
}

DEFINE_TEST(cuts_and_flipped_bits_never_give_other_links)
{
    const lf_field *original = random_links(3);
    expect_ok(lf_gauge_write(original, temporary("sound"), &as_nersc));
    size_t size;
    char *bytes = read_file(temporary("sound"), &size);
    const char *path = temporary("damaged");
    const size_t header_bytes = strlen(sample_at(temporary("sound")).header);
    expect_true(size > header_bytes);
    for (size_t cut = 0; cut < size; cut += cut <= header_bytes ? 1 : 4999)
        expect_error(read_path(write_file(path, bytes, cut), NULL), LF_ERR_INPUT, "cut short");
    expect_error(read_path(write_file(path, bytes, size - 1), NULL), LF_ERR_INPUT, "cut short");
    uint64_t seed = 3;
    for (size_t trial = 0; trial < header_bytes + 200; trial++) {
        const size_t at =
            trial < header_bytes ? trial : header_bytes + random_bits(&seed) % (size - header_bytes);
        const char sound = bytes[at];
        bytes[at] = (char)(sound ^ 1 << random_bits(&seed) % 8);
        const lf_status status = read_path(write_file(path, bytes, size), NULL);
        if (status || at >= header_bytes)
            expect_error(status, LF_ERR_INPUT, at >= header_bytes ? "checksum mismatch" : path);
        else
            expect(same_bits(links, original), "other links from byte %zu", at);
        lf_field_destroy(links);
        bytes[at] = sound;
    }
}

DEFINE_TEST(the_override_passes_a_wrong_checksum_but_no_infinity)
{
    lf_field *original = random_links(3);
    const sample sound = sample_of(original, 3, 64, true),
                 s = with_line(without(sound, "CHECKSUM"), "CHECKSUM = abc");
    const char *both = text("the header has 00000abc, and the links give %08lx",
                            strtoul(value_in(sound, "CHECKSUM"), NULL, 16));
    expect_refusal(s, both);
    expect_ok(read_path(save(s), &lenient));
    assert_string_equal(report.checksum, "mismatch");
    expect_text(warnings, both);
    expect_true(same_bits(links, original));

    cplx *values = values_of(original);
    values[36 * 11 + 9 * 2 + 4] = INFINITY;
    set_values(original, values);
    for (int rows = 2; rows <= 3; rows++)
        expect_error(read_path(save(sample_of(original, rows, 32 * (rows - 1), true)), &lenient),
                     LF_ERR_INPUT, "z link at site 1,1,1,0");
}

DEFINE_TEST(any_nc_is_written_and_read_with_or_without_its_last_row)
{
    const char *path = temporary("written");
    for (int nc = 2; nc <= (SANITIZED ? 3 : 5); nc++) {
        lf_field *original = random_links(nc);
        /* Among them are permutations, which need pivots. */
        cplx *values = values_of(original);
        uint64_t seed = 5;
        for (int link = 0; link < 100; link++)
            random_awkward_unitary(&seed, nc, true, values + link * nc * nc);
        expect_links(sample_of(set_values(original, values), nc - 1, 64, true), original, 1e-14, NULL);

        expect_ok(lf_gauge_write(original, path, nc == 3 ? &as_nersc : NULL));
        const sample written = sample_at(path), wanted = sample_of(original, nc, 64, true);
        expect_true(written.body_bytes == wanted.body_bytes);
        assert_memory_equal(written.body, wanted.body, wanted.body_bytes);
        assert_string_equal(value_in(written, "DATATYPE"), value_in(wanted, "DATATYPE"));
        expect_links(written, original, 0, NULL);
    }
}

DEFINE_TEST(a_written_header_is_full_and_fits_the_rounded_links)
{
    const char *path = temporary("written");
    const lf_write_params single = {sizeof single, LF_FORMAT_NERSC, .precision = LF_SINGLE};
    const lf_field *original = random_links(3);
    expect_ok(lf_gauge_write(original, path, &single));
    const sample s = sample_at(path);
    const char *const lines[][2] = {{"HDR_VERSION", "1.0"},   {"STORAGE_FORMAT", "1.0"},
                                    {"DIMENSION_2", "4"},     {"BOUNDARY_4", "PERIODIC"},
                                    {"SEQUENCE_NUMBER", "1"}, {"FLOATING_POINT", "IEEE32BIG"}};
    for (size_t i = 0; i < COUNT(lines); i++)
        assert_string_equal(value_in(s, lines[i][0]), lines[i][1]);
    expect_links(s, original, 3e-8, NULL);
    double means[2];
    plain_means(original, means);
    expect_below(fabs(strtod(value_in(s, "PLAQUETTE"), NULL) - means[0]), 1e-14);
    expect_below(fabs(strtod(value_in(s, "LINK_TRACE"), NULL) - means[1]), 1e-14);

    /* Rounding these moves the means by more than a reader allows, and Grid cannot do without them. */
    expect_ok(lf_gauge_write(scaled(links, 1e4), path, &single) || read_path(path, NULL));
    plain_means(links, means);
    expect_near(strtod(value_in(sample_at(path), "PLAQUETTE"), NULL), means[0], 1e-12);
    expect_near(strtod(value_in(sample_at(path), "LINK_TRACE"), NULL), means[1], 1e-12);
    expect_ok(lf_gauge_write(original, path, &single));
    expect_error(lf_gauge_write(scaled(links, 1e100), path, &single), LF_ERR_NUMERIC, "NaN or infinity");
    expect_error(lf_gauge_write(links, path, &as_nersc), LF_ERR_NUMERIC, "plaquette overflows");
    expect_same_file(path, save(s));
    expect_entries(temporary(""), "sample\nwritten\n");
}

/* The first link of each site. */
static lf_field *transformation_from(const lf_field *source)
{
    const int nc = lf_field_describe(source)->nc, n2 = nc * nc;
    lf_field *g = field_of(lf_field_lattice(source), (lf_field_params){.kind = LF_MATRICES, .nc = nc});
    cplx *values = values_of(source);
    for (int64_t i = 0; i < size_of(g); i++)
        values[i] = values[i / n2 * 4 * n2 + i % n2];
    return set_values(g, values);
}

DEFINE_TEST(a_transformation_has_its_own_kind_of_file)
{
    const char *path = temporary("g");
    const lf_field *original = random_links(3);
    lf_field *g = transformation_from(original), *read;
    report = (lf_read_report){.size = sizeof report};
    expect_ok(lf_transform_write(g, path) || lf_transform_read(context, path, NULL, &read, &report));
    expect_true(lf_field_describe(read)->kind == LF_MATRICES && same_bits(read, g));
    assert_string_equal(report.checksum, "ok");
    const sample s = sample_at(path), wanted = sample_of(g, 3, 64, true);
    assert_string_equal(value_in(s, "DATATYPE"), "4D_SU3_TRANSFORM_3x3");
    expect_true(!strstr(s.header, "PLAQUETTE") && s.body_bytes == wanted.body_bytes);
    assert_memory_equal(s.body, wanted.body, s.body_bytes);

    expect_refusal(s, "this is a gauge transformation, not a gauge configuration");
    expect_error(lf_transform_read(context, save(sample_of(original, 3, 64, true)), NULL, &read, NULL),
                 LF_ERR_INPUT, "this is a gauge configuration, not a gauge transformation");
    s.body[99] ^= 1;
    expect_error(lf_transform_read(context, save(s), NULL, &read, NULL), LF_ERR_INPUT, "checksum mismatch");
    expect_error(lf_transform_write(original, path), LF_ERR_ARGUMENT, "lf_transform_write needs");
    expect_error(lf_gauge_write(g, path, NULL), LF_ERR_ARGUMENT, "lf_gauge_write needs links");
    expect_error(lf_transform_write(scaled(g, NAN), path), LF_ERR_NUMERIC, "the matrix at site 0,0,0,0");
}

static const char *job_folder;

static const char *job_file(const char *name)
{
    return text("%s/%s", job_folder, name);
}

DEFINE_TEST(one_rank_of_the_job)
{
    expect_true(lf_context_describe(context)->ranks == 2);
    const lf_field *original = random_links(3), *g = transformation_from(original);
    lf_field *read;
    expect_ok(lf_gauge_check_write(context, job_file("unused"), 3, NULL));
    expect_error(lf_gauge_check_write(context, job_folder, 3, NULL), LF_ERR_OUTPUT, "a directory");
    expect_ok(lf_gauge_write(original, job_file("links.2"), &as_nersc) ||
              lf_transform_write(g, job_file("g.2")));
    expect_ok(read_path(job_file("links.1"), NULL) ||
              lf_transform_read(context, job_file("g.1"), NULL, &read, NULL));
    expect_true(same_bits(links, original) && same_bits(read, g));
    expect_ok(read_path(job_file("sample"), NULL));
    expect_below(distance_between(links, original), 2e-7);
    expect_true(!*warnings == (lf_context_describe(context)->rank == 1));
    expect_error(read_path(job_file("nan"), NULL), LF_ERR_INPUT, "t link at site 1,3,1,5");
}

DEFINE_TEST(two_ranks_write_and_read_the_files_of_one)
{
    lf_field *original = random_links(3);
    job_folder = temporary(".");
    expect_ok(lf_gauge_write(original, job_file("links.1"), &as_nersc) ||
              lf_transform_write(transformation_from(original), job_file("g.1")));
    const sample mislabelled = edited(sample_of(original, 2, 32, false), "LITTLE", "BIG");
    cplx *values = values_of(original);
    values[size_of(original) - 1] = NAN;
    expect_true(!rename(save(sample_of(set_values(original, values), 3, 64, true)), job_file("nan")));
    save(mislabelled);
    expect_exit(mpirun(2, built("tests/test_nersc"), job_folder), 0, "");
    expect_same_file(job_file("links.1"), job_file("links.2"));
    expect_same_file(job_file("g.1"), job_file("g.2"));
    expect_entries(job_folder, "g.1\ng.2\nlinks.1\nlinks.2\nnan\nsample\n");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest rank[] = {TEST(one_rank_of_the_job)};
    const struct CMUnitTest tests[] = {TEST(either_count_of_rows_is_read_in_each_precision_and_byte_order),
                                       TEST(links_that_are_not_unitary_are_read_with_a_warning),
                                       TEST(headers_are_read_however_they_are_spelled),
                                       TEST(each_kind_of_bad_header_is_named),
                                       TEST(printed_means_are_held_to_their_last_digit),
                                       TEST(cuts_and_flipped_bits_never_give_other_links),
                                       TEST(the_override_passes_a_wrong_checksum_but_no_infinity),
                                       TEST(any_nc_is_written_and_read_with_or_without_its_last_row),
                                       TEST(a_written_header_is_full_and_fits_the_rounded_links),
                                       TEST(a_transformation_has_its_own_kind_of_file),
                                       TEST(two_ranks_write_and_read_the_files_of_one)};
    job_folder = argc > 1 ? argv[1] : NULL;
    return job_folder ? cmocka_run_group_tests(rank, NULL, NULL) : cmocka_run_group_tests(tests, NULL, NULL);
}
