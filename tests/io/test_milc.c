/* MILC files: our own, and damaged ones. test_files.c reads the real files. */
#include "tests/support/support.h"

#include <sys/stat.h>

enum { HEADER_BYTES = 96 };

static lf_field *original, *links;

static char *sound_file(size_t *size)
{
    original = fill_gauge(link_field(lattice_of(2, 4, 2, 6), .nc = 3), 1, 1);
    expect_ok(lf_gauge_write(original, temporary("sound"), &as_milc));
    return read_file(temporary("sound"), size);
}

static lf_status read_bytes(const char *bytes, size_t size)
{
    return lf_gauge_read(context, write_file(temporary("lattice"), bytes, size), NULL, &links, NULL);
}

DEFINE_TEST(a_written_file_reads_back_in_either_byte_order)
{
    size_t size;
    char *bytes = sound_file(&size);
    expect_ok(read_bytes(bytes, size));
    expect_below(distance_between(links, original), 3e-8);
    const lf_field *native = links;
    for (uint32_t *word = (uint32_t *)bytes; (char *)word < bytes + size; word++)
        *word = __builtin_bswap32(*word);
    expect_ok(read_bytes(bytes, size));
    expect_true(same_bits(links, native));
}

DEFINE_TEST(any_flipped_bit_outside_the_date_is_caught)
{
    size_t size;
    char *bytes = sound_file(&size);
    uint64_t seed = 3;
    for (size_t trial = 0; trial < 1200; trial++) {
        const size_t bit = trial < 8 * (size_t)HEADER_BYTES ? trial : random_bits(&seed) % (8 * size),
                     at = bit / 8;
        if (at >= 20 && at < 84)
            continue;
        bytes[at] = (char)(bytes[at] ^ 1 << bit % 8);
        expect_error(read_bytes(bytes, size), LF_ERR_INPUT,
                     at >= 88 ? "checksum mismatch" : temporary("lattice"));
        expect_true(!links);
        bytes[at] = (char)(bytes[at] ^ 1 << bit % 8);
    }
}

DEFINE_TEST(each_kind_of_bad_file_is_named)
{
    size_t size;
    char *bytes = sound_file(&size);
    const size_t cuts[] = {0, 3, 50, HEADER_BYTES, size - 1};
    for (size_t i = 0; i < COUNT(cuts); i++)
        expect_error(read_bytes(bytes, cuts[i]), LF_ERR_INPUT, "cut short");
    expect_error(read_bytes(bytes, size + 1), LF_ERR_INPUT, "too long");
    const struct {
        int word;
        int32_t value;
        const char *message;
    } edits[] = {{0, 59354, "older than version 5"},
                 {0, 53546, "older than version 5"},
                 {0, -1, "not a MILC"},
                 {0, 0x088b1f, "gzip"},
                 {1, 3, "x extent of 3x4x2x6 is odd"},
                 {2, -4, "not positive"},
                 {3, 1 << 30, "cut short"},
                 {4, 1 << 20, "cut short"},
                 {21, 1, "site order"}};
    for (size_t i = 0; i < COUNT(edits); i++) {
        int32_t *copy = memcpy(scratch(size, 1), bytes, size);
        copy[edits[i].word] = edits[i].value;
        expect_error(read_bytes((char *)copy, size), LF_ERR_INPUT, edits[i].message);
    }
    expect_error(lf_gauge_read(context, temporary("absent"), NULL, &links, NULL), LF_ERR_INPUT,
                 "absent: cannot open: No such file");
    expect_error(lf_gauge_read(context, temporary(""), NULL, &links, NULL), LF_ERR_INPUT, "a directory");
    expect_true(mkfifo(temporary("pipe"), 0600) == 0);
    expect_error(lf_gauge_read(context, temporary("pipe"), NULL, &links, NULL), LF_ERR_INPUT, "a pipe");
    const lf_read_params other = {.size = sizeof other, .dims = {4, 2, 2, 6}};
    expect_error(lf_gauge_read(context, temporary("sound"), &other, &links, NULL), LF_ERR_INPUT,
                 "not the 4x2x2x6");

    cplx *values = values_of(original);
    values[36 * 11 + 9 * 2 + 4] = NAN;
    expect_error(lf_gauge_write(original, temporary("no/folder"), NULL), LF_ERR_OUTPUT,
                 "no/folder: cannot write");
    expect_error(lf_gauge_write(set_values(original, values), temporary("sound"), NULL), LF_ERR_NUMERIC,
                 "z link at site 1,1,1,0");
    assert_memory_equal(read_file(temporary("sound"), NULL), bytes, size);
    ((float *)(bytes + HEADER_BYTES))[2 * (36 * 11 + 9 * 2 + 4)] = INFINITY;
    const lf_read_params lenient = {.size = sizeof lenient, .ignore_checksum = true};
    expect_error(lf_gauge_read(context, write_file(temporary("inf"), bytes, size), &lenient, &links, NULL),
                 LF_ERR_INPUT, "z link at site 1,1,1,0");
}

DEFINE_TEST(a_checksum_mismatch_can_be_overridden)
{
    size_t size;
    char *bytes = sound_file(&size);
    bytes[88] ^= 1;
    const lf_read_params params = {.size = sizeof params, .ignore_checksum = true};
    lf_read_report report = {.size = sizeof report};
    expect_ok(
        lf_gauge_read(context, write_file(temporary("lattice"), bytes, size), &params, &links, &report));
    assert_string_equal(report.checksum, "mismatch");
    expect_text(warnings, "checksum mismatch");
    expect_below(distance_between(links, original), 3e-8);
}

TEST_MAIN(TEST(a_written_file_reads_back_in_either_byte_order),
          TEST(any_flipped_bit_outside_the_date_is_caught), TEST(each_kind_of_bad_file_is_named),
          TEST(a_checksum_mismatch_can_be_overridden))
