/* Whatever is wrong with the disk cache, the answer is right. */
#include "runtime/core/context.h"
#include "tests/support/specs.h"

#include <glob.h>
#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utime.h>

enum { HEADER_BYTES = 32, KEY_SIZE_AT = 8, NOBODY = 65534 };

/* Runs one kernel, and gives the number of builds that the context has had to compile. */
static int64_t compiles(void)
{
    /* Filled without a kernel, so that the cache has one entry of each kind. */
    _Alignas(16) double values[2 * 16];
    for (size_t i = 0; i < COUNT(values); i++)
        values[i] = 0.5;
    lf_field *x = spinor_field(lattice_of(2, 2, 2, 2), .nc = 1, .order = LF_SPACE_SPIN_COLOR);
    expect_ok(LF_DEVICE(context, copy, lf_field_data(x, 0), values, sizeof values, context->stream));
    double norm = -1;
    const lf_arg args[] = {lf_arg_field("x", x), lf_arg_result("norm", &norm), lf_arg_end()};
    for (int twice = 0; twice < 2; twice++)
        expect_ok(lf_blas_run("norm = norm2(x)", LF_BOTH, args));
    expect_true(norm == 8);
    return lf_context_describe(context)->kernels_compiled;
}

static int64_t compiles_with(const char *folder)
{
    reopen_context(LF_TUNING_ON, folder);
    return compiles();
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
    for (int damage = 0; damage < 12; damage++) {
        const bool code = damage % 2;
        const char *path = entry(folder, code ? "code" : "tune");
        size_t size;
        char *bytes = read_file(path, &size);
        /* The format's mark, a length, the key and the value; then a cut and an empty file. */
        const size_t flips[] = {6, 9, 40, size - 3}, way = (size_t)damage / 2;
        if (way < COUNT(flips))
            bytes[flips[way]] ^= 1;
        write_file(path, bytes, way < COUNT(flips) ? size : way == COUNT(flips) ? size / 2 : 0);
        assert_int_equal(compiles_with(folder), code);
        assert_int_equal(lf_context_describe(context)->kernels_tuned, !code);
    }
    assert_int_equal(compiles_with(folder), 0);
    assert_string_equal(warnings, "");
}

/* Replaces an entry by a sound one with this value. If `from` is not NULL, the key has it changed, as by
 * another version or device, but the file keeps its name. */
static void forge(const char *folder, const char *kind, const char *from, const char *value)
{
    const char *path = entry(folder, kind);
    char *bytes = read_file(path, NULL);
    lf_text key = {.data = bytes + HEADER_BYTES};
    memcpy(&key.length, bytes + KEY_SIZE_AT, sizeof key.length);
    char *part = from ? memmem(key.data, key.length, from, strlen(from)) : key.data;
    expect(part, "the key lacks %s", from);
    *part = (char)(*part ^ (from != NULL));
    lf_error why;
    expect_true(remove(path) == 0 &&
                lf_cache_put(context->cache, kind, &key,
                             &(lf_text){text("%s", value), .length = strlen(value)}, &why));
    expect_true(rename(entry(folder, kind), path) == 0);
}

DEFINE_TEST(an_entry_of_another_version_or_device_is_a_miss)
{
    const char *folder = temporary("cache"), *compiler;
    const char *choice = quoted("{'form': 0, 'block': 0, 'grid': 1, 'shared_bytes': 0, 'max_threads': 0, "
                                "'min_blocks': 0}");
    compiles_with(folder);
    const struct {
        const char *from, *value;
        int searches;
    } cases[] = {{NULL, choice, 0},     {text("%s", context->device.name), choice, 1},
                 {"code ", choice, 1},  {NULL, "{\"threads\": 4}", 1},
                 {NULL, "not JSON", 1}, {NULL, text("{\"form\": 3%s", strchr(choice, ',')), 1}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        forge(folder, "tune", cases[i].from, cases[i].value);
        assert_int_equal(compiles_with(folder), 0);
        assert_int_equal(lf_context_describe(context)->kernels_tuned, cases[i].searches);
    }
    /* The compiler's identity holds its version and its target. */
    expect_ok(lf_context_compiler(context, &compiler));
    expect_text(compiler, test_backend() == LF_BACKEND_CUDA ? text("sm_%d", context->device.arch) : " on ");
    forge(folder, "code", compiler, "code for another card");
    assert_int_equal(compiles_with(folder), 1);
    forge(folder, "code", NULL, "sound, but the loader refuses it");
    assert_int_equal(compiles_with(folder), 1);
    assert_int_equal(compiles_with(folder), 0);
}

DEFINE_TEST(what_others_can_write_is_not_loaded)
{
    const char *folder = temporary("cache");
    compiles_with(folder);
    expect_true(chmod(entry(folder, "code"), 0666) == 0);
    assert_int_equal(compiles_with(folder), 1);
    const mode_t modes[] = {0770, 0707, 01777};
    for (size_t i = 0; i < COUNT(modes); i++) {
        expect_true(chmod(folder, modes[i]) == 0);
        assert_int_equal(compiles_with(folder), 1);
        expect_text(warnings, "other users own or can write");
    }
    expect_true(chmod(folder, 0755) == 0);
    assert_int_equal(compiles_with(folder), 0);
    /* Only root can give a folder away. */
    if (chown(folder, NOBODY, NOBODY) == 0)
        assert_int_equal(compiles_with(folder), 1);
}

/* Root may write anywhere, unless it sets that right aside. */
static void obey_permissions(bool obeys)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct rights[2] = {{0}};
    expect_true(syscall(SYS_capget, &header, rights) == 0);
    rights->effective = rights->permitted & ~(obeys ? 1U << CAP_DAC_OVERRIDE : 0);
    expect_true(syscall(SYS_capset, &header, rights) == 0);
}

DEFINE_TEST(a_read_only_cache_still_serves)
{
    const char *folder = temporary("cache");
    compiles_with(folder);
    expect_true(remove(entry(folder, "tune")) == 0 && chmod(folder, 0500) == 0);
    obey_permissions(true);
    const int64_t compiled = compiles_with(folder);
    obey_permissions(false);
    expect_true(chmod(folder, 0700) == 0);
    assert_int_equal(compiled, 0);
    expect_text(warnings, "cannot write to the kernel cache");
}

/* What each of the eight runs. */
DEFINE_TEST(one_writer)
{
    compiles_with(getenv("LATFORGE_CACHE_DIR"));
    assert_string_equal(warnings, "");
    /* All write one entry over and over, each its own letter at its own length. */
    const lf_text key = {text("contested"), .length = 9};
    const char letter = (char)('a' + getpid() % 26);
    lf_text mine = {scratch(1000, (size_t)letter), .length = 1000 * (size_t)letter};
    memset(mine.data, letter, mine.length);
    for (int turn = 0; turn < 40; turn++) {
        lf_text found = {0};
        lf_error why;
        expect(lf_cache_put(context->cache, "test", &key, &mine, &why), "%s", why.message);
        expect_true(lf_cache_get(context->cache, "test", &key, &found));
        assert_int_equal(strspn(found.data, (char[]){*found.data, 0}), 1000 * *found.data);
        lf_text_free(&found);
    }
}

DEFINE_TEST(eight_processes_fill_one_cache)
{
    const char *folder = temporary("new/cache");
    const char *script = "for i in 1 2 3 4 5 6 7 8; do \"$0\" --writer & all=\"$all $!\"; done; "
                         "for one in $all; do wait $one || failed=1; done; exit ${failed:-0}";
    expect_exit(run(text("LATFORGE_CACHE_DIR=%s", folder), "sh", "-c", script, built("tests/test_cache")), 0,
                "one_writer");
    assert_int_equal(compiles_with(folder), 0);
    assert_int_equal(lf_context_describe(context)->kernels_tuned, 0);
    glob_t drafts;
    assert_int_equal(glob(text("%s/*.part", folder), 0, NULL, &drafts), GLOB_NOMATCH);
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

#define cache_command(folder, ...)                                                                           \
    run(text("LATFORGE_CACHE_DIR=%s", folder), built("bin/latforge"), "cache", __VA_ARGS__)

static size_t entries_in(outcome result)
{
    return json_array_size(json_object_get(json_of(result, 0), "entries"));
}

DEFINE_TEST(the_program_lists_and_clears_only_its_own_entries)
{
    const char *folder = temporary("cache");
    compiles_with(folder);
    size_t code_size, tune_size;
    const char *code = read_file(entry(folder, "code"), &code_size), *tuning = entry(folder, "tune");
    read_file(tuning, &tune_size);
    const json_t *listed = json_of(cache_command(folder, "--json"), 0), *one;
    expect_true(number_at(listed, "bytes") == (double)(code_size + tune_size));
    size_t i;
    json_array_foreach (json_object_get(listed, "entries"), i, one) {
        const char *compiler;
        expect_ok(lf_context_compiler(context, &compiler));
        expect_true(strncmp(string_at(one, "name"), "blas_", 5) == 0 && *string_at(one, "detail"));
        if (strcmp(string_at(one, "kind"), "code") == 0)
            expect_text(compiler, string_at(one, "detail"));
        else
            expect_text(string_at(one, "detail"), "2x2x2x2");
    }
    expect_exit(cache_command(folder, "list"), 0, "2 entries");

    /* An entry's name alone, or its bytes alone, do not make a file ours. Nor is a draft that is being
     * written. */
    const char *others[] = {write_text("cache/0123456789abcdef.code", "somebody's notes"),
                            write_file(temporary("cache/backup.code"), code, code_size),
                            write_file(temporary("cache/0123456789abcdef.code.old"), code, code_size),
                            write_file(temporary("cache/0123456789abcdef.code.7-0.part"), code, code_size),
                            temporary("cache/1123456789abcdef.code"),
                            temporary("cache/2123456789abcdef.tune")};
    expect_true(symlink(others[1], others[4]) == 0 && mkdir(others[5], 0700) == 0);
    const char *abandoned = write_file(temporary("cache/3123456789abcdef.code.7-0.part"), code, 100),
               *cut = write_file(temporary("cache/4123456789abcdef.code"), code, 12);
    expect_true(utime(abandoned, &(struct utimbuf){1, 1}) == 0);
    assert_int_equal(entries_in(cache_command(folder, "clear", "--kind=tuning", "--json")), 1);
    expect_true(access(tuning, F_OK) != 0);
    assert_int_equal(compiles_with(folder), 0);
    expect_exit(cache_command(folder, "clear"), 0, "Removed 4 entries");
    assert_int_equal(entries_in(cache_command(folder, "--json")), 0);
    expect_true(access(abandoned, F_OK) != 0 && access(cut, F_OK) != 0);
    for (i = 0; i < COUNT(others); i++)
        expect(access(others[i], F_OK) == 0, "%s is gone", others[i]);

    expect_exit(cache_command(folder, "purge"), 2, "list|clear");
    expect_exit(cache_command(others[0], "clear"), 1, "no kernel cache that can be used");
    expect_error(lf_context_clear_cache(context, (lf_cache_kind)0, NULL, NULL), LF_ERR_ARGUMENT,
                 "no lf_cache_kind");
    write_file(cut, code, code_size);
    expect_true(chmod(folder, 0500) == 0);
    obey_permissions(true);
    const lf_status status = lf_context_clear_cache(context, LF_CACHED_ALL, NULL, NULL);
    obey_permissions(false);
    expect_true(chmod(folder, 0700) == 0);
    expect_error(status, LF_ERR_OUTPUT, "cannot remove");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest writer[] = {TEST(one_writer)};
    const struct CMUnitTest tests[] = {TEST(a_damaged_entry_is_a_miss_and_is_mended),
                                       TEST(an_entry_of_another_version_or_device_is_a_miss),
                                       TEST(what_others_can_write_is_not_loaded),
                                       TEST(a_read_only_cache_still_serves),
                                       TEST(a_cache_that_cannot_be_written_is_a_warning),
                                       TEST(the_program_lists_and_clears_only_its_own_entries),
                                       TEST(eight_processes_fill_one_cache)};
    return argc > 1 && strcmp(argv[1], "--writer") == 0 ? cmocka_run_group_tests(writer, NULL, NULL)
                                                        : cmocka_run_group_tests(tests, NULL, NULL);
}
