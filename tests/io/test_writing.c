/* The format that a new gauge file gets by default, and the paths and formats that are refused. */
#include "tests/support/stored.h"

#include <sys/stat.h>
#include <unistd.h>

/* Each file is new, since one that has been read would pass on its own format. */
static void expect_written_as(const lf_field *field, lf_precision asked, const char *format, bool is_exact)
{
    static int files;
    const char *path = temporary(text("written%d", files++));
    const lf_write_params params = {.size = sizeof params, .precision = asked};
    expect_ok(lf_gauge_write(field, path, &params) || read_path(path, NULL));
    assert_string_equal(report.format, format);
    expect_true(same_bits(links, field) == is_exact);
}

DEFINE_TEST(the_callers_links_are_rounded_only_on_request)
{
    const lf_field *own = random_links(3);
    expect_written_as(own, LF_PRECISION_DEFAULT, "nersc", true);
    expect_written_as(own, LF_DOUBLE, "nersc", true);
    expect_written_as(own, LF_SINGLE, "milc", false);
    const lf_field *rounded = set_values(link_field(usual_lattice(), .nc = 3), values_of(links));
    expect_written_as(rounded, LF_PRECISION_DEFAULT, "milc", true);
    expect_written_as(random_links(2), LF_PRECISION_DEFAULT, "nersc", true);
}

DEFINE_TEST(generated_links_are_milc_until_the_caller_replaces_them)
{
    lf_field *field = link_field(usual_lattice(), .nc = 3);
    const lf_generate_params hot = {.size = sizeof hot, .start = LF_START_HOT};
    expect_ok(lf_links_generate(field, &hot, NULL));
    expect_written_as(field, LF_PRECISION_DEFAULT, "milc", false);
    expect_written_as(copy_of(field), LF_PRECISION_DEFAULT, "milc", false);
    expect_written_as(set_values(field, values_of(random_links(3))), LF_PRECISION_DEFAULT, "nersc", true);
}

DEFINE_TEST(the_check_refuses_what_a_write_would_and_neither_leaves_a_file)
{
    const char *fine = temporary("fine"), *pipe = temporary("pipe"), *shut = temporary("shut");
    expect_true(!mkfifo(pipe, 0600) && !symlink(pipe, temporary("link")) && !mkdir(shut, 0500) &&
                !chmod(write_text("kept", ""), 0400));
    const struct {
        const char *path;
        int nc;
        lf_file_format format;
        lf_precision precision;
        const char *cause;
    } cases[] = {{fine, 2, LF_FORMAT_MILC, .cause = "holds nc 3, and the links have nc 2"},
                 {fine, 3, LF_FORMAT_MILC, LF_DOUBLE, "single precision, not double"},
                 {fine, 2, LF_FORMAT_OPENQCD, .cause = "openQCD format holds nc 3"},
                 {fine, 3, LF_FORMAT_OPENQCD, LF_SINGLE, "double precision, not single"},
                 {fine, 3, LF_FORMAT_NERSC, LF_HALF, "the precision is half"},
                 {fine, 3, (lf_file_format)7, .cause = "no lf_file_format"},
                 {fine, 1, .cause = "nc is 1"},
                 {temporary("no/folder"), 2, .cause = "no/folder: cannot write: No such file"},
                 {shut, 3, .cause = "is a directory"},
                 {"", 3, .cause = "is empty"},
                 {temporary(text("%0256d", 0)), 3, .cause = "is too long"},
                 {pipe, 3, .cause = "is a pipe"},
                 {temporary("link"), 2, .cause = "is a pipe"},
                 {temporary("shut/file"), 3, .cause = "Permission denied"},
                 {temporary("kept"), 3, .cause = "a write-protected file"}};
    /* Root may write anywhere. */
    for (size_t i = 0; i < COUNT(cases) - (geteuid() ? 0 : 2); i++) {
        const lf_write_params params = {sizeof params, cases[i].format, .precision = cases[i].precision};
        const lf_status status = cases[i].path == fine ? LF_ERR_ARGUMENT : LF_ERR_OUTPUT;
        expect_error(lf_gauge_check_write(context, cases[i].path, cases[i].nc, &params), status,
                     cases[i].cause);
        expect_error(lf_gauge_write(link_field(usual_lattice(), .nc = cases[i].nc), cases[i].path, &params),
                     status, cases[i].cause);
    }
    expect_ok(lf_gauge_check_write(context, fine, 5, NULL));
    expect_ok(lf_gauge_check_write(context, write_text("old", "kept"), 3, NULL));
    assert_string_equal(read_file(temporary("old"), NULL), "kept");
    expect_entries(temporary(""), "kept\nlink\nold\npipe\nshut\n");
    struct stat info;
    expect_true(!stat(temporary("link"), &info) && S_ISFIFO(info.st_mode));
    expect_true(freopen(temporary("old"), "r", stdin) && !symlink("old", temporary("stream")));
    expect_error(lf_gauge_check_write(context, temporary("stream"), 3, NULL), LF_ERR_OUTPUT,
                 "standard stream");
}

TEST_MAIN(TEST(the_callers_links_are_rounded_only_on_request),
          TEST(generated_links_are_milc_until_the_caller_replaces_them),
          TEST(the_check_refuses_what_a_write_would_and_neither_leaves_a_file))
