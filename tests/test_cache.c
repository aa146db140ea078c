/* Whatever is wrong with the disk cache, the answer is right. */
#include "tests/support/support.h"

#include <glob.h>
#include <sys/stat.h>

/* Runs one kernel in a new context, and gives the number of builds that it had to compile. */
static int64_t compiles_with(const char *folder)
{
    reopen_context(LF_TUNING_ON, folder);
    double norm = -1;
    const lf_arg args[] = {lf_arg_field("x", spinor_field(lattice_of(2, 2, 2, 2), .nc = 1)),
                           lf_arg_result("norm", &norm), lf_arg_end()};
    for (int twice = 0; twice < 2; twice++)
        expect_ok(lf_blas("norm = norm2(x)", LF_BOTH, args));
    expect_true(norm == 0);
    return lf_context_describe(context)->kernels_compiled;
}

static char *entry(const char *folder, const char *kind)
{
    glob_t found;
    expect_true(glob(text("%s/*.%s", folder, kind), 0, NULL, &found) == 0 && found.gl_pathc == 1);
    char *path = text("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

DEFINE_TEST(a_damaged_entry_is_a_miss_and_is_mended)
{
    const char *folder = temporary("deep/cache");
    assert_int_equal(compiles_with(folder), 1);
    assert_int_equal(compiles_with(folder), 0);
    for (int damage = 0; damage < 8; damage++) {
        const bool code = damage % 2;
        const char *path = entry(folder, code ? "code" : "tune");
        size_t size;
        char *bytes = read_file(path, &size);
        const size_t flips[] = {9, 40, size - 3};
        if (damage / 2 < 3)
            bytes[flips[damage / 2]] ^= 1;
        write_file(path, bytes, damage / 2 < 3 ? size : size / 2);
        assert_int_equal(compiles_with(folder), code);
        assert_int_equal(lf_context_describe(context)->kernels_tuned, !code);
    }
    assert_int_equal(compiles_with(folder), 0);
    assert_string_equal(warnings, "");
}

DEFINE_TEST(what_others_can_write_is_not_loaded)
{
    const char *folder = temporary("cache");
    compiles_with(folder);
    expect_true(chmod(entry(folder, "code"), 0666) == 0);
    assert_int_equal(compiles_with(folder), 1);
    expect_true(chmod(folder, 0777) == 0);
    assert_int_equal(compiles_with(folder), 1);
    expect_text(warnings, "other users own or can write");
}

DEFINE_TEST(a_cache_that_cannot_be_written_is_a_warning)
{
    assert_int_equal(compiles_with(text("%s/cache", write_text("a-file", ""))), 1);
    expect_text(warnings, "without a kernel cache");
    const char *folder = temporary("cache");
    compiles_with(folder);
    const char *blocked = entry(folder, "code");
    expect_true(remove(blocked) == 0 && mkdir(blocked, 0700) == 0);
    assert_int_equal(compiles_with(folder), 1);
    expect_text(warnings, "cannot write to the kernel cache");
}

TEST_MAIN(TEST(a_damaged_entry_is_a_miss_and_is_mended), TEST(what_others_can_write_is_not_loaded),
          TEST(a_cache_that_cannot_be_written_is_a_warning))
