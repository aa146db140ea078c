/* What holds for all formats: real files, round trips, bounded memory, and writes that are all or nothing.
 * With a folder as its argument, this is one rank of a job. */
#include "tests/support/stored.h"

#include <limits.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

static const char *const format_names[] = {"", "milc", "nersc", "ildg", "scidac", "openqcd"};

static const char *job_folder;

static lf_field *read_real_file(const json_t *files, const char *name)
{
    const json_t *file = json_object_get(files, name);
    lf_read_params params = {.size = sizeof params, .buffer_bytes = 300000};
    for (size_t mu = 0; mu < 4 && json_object_get(file, "dims_must_be_supplied"); mu++)
        params.dims[mu] = (int)json_integer_value(json_array_get(json_object_get(file, "dims"), mu));
    expect_ok(read_path(shared_path(text("gauge/%s", name)), &params));
    return links;
}

static void expect_as_described(const json_t *file, bool is_open)
{
    const json_t *plaquette = json_object_get(file, "plaquette");
    const bool has_sums = json_object_size(json_object_get(file, "checksums"));
    double mean, spatial, temporal, trace;
    expect_ok(lf_links_plaquette(links, &mean, &spatial, &temporal) ||
              lf_links_means(links, &trace, NULL, NULL));
    expect_below(fabs(spatial - number_at(plaquette, "spatial")), 1e-12);
    expect_below(fabs(temporal - number_at(plaquette, "temporal")), 1e-12);
    expect_true(mean == (spatial + temporal) / 2);
    expect_below(fabs(trace - number_at(file, "link_trace")), 1e-12);
    for (size_t mu = 0; mu < 4; mu++)
        expect_true(lf_lattice_dims(lf_field_lattice(links))[mu] ==
                    json_integer_value(json_array_get(json_object_get(file, "dims"), mu)));
    expect_true(lf_field_describe(links)->nc == number_at(file, "nc") && report.has_open_time == is_open);
    expect_true((report.precision == LF_DOUBLE ? 64 : 32) == number_at(file, "precision"));
    assert_string_equal(report.format, string_at(file, "format"));
    assert_string_equal(report.checksum, has_sums ? "ok" : "absent");
    expect(!strstr(warnings, has_sums ? "\n" : "not unitary"), "%s", warnings);
}

/* Each rank's extents must be even. */
static bool can_be_shared(const json_t *file)
{
    bool can = false;
    for (size_t mu = 0; mu < 4; mu++)
        can |= json_integer_value(json_array_get(json_object_get(file, "dims"), mu)) %
                   (2 * lf_context_describe(context)->ranks) ==
               0;
    return can;
}

DEFINE_TEST(real_files_match_the_reference)
{
    json_t *reference = keep_json(json_load_file(shared_path("reference/files.json"), 0, NULL)),
           *files = json_object_get(reference, "files"), *value;
    const char *name;
    size_t i;
    expect_true(json_object_size(files) >= 24);
    json_object_foreach (files, name, value) {
        if (!can_be_shared(value))
            continue;
        read_real_file(files, name);
        expect_as_described(value, strstr(name, "_open_"));
    }
    json_array_foreach (json_object_get(reference, "same_field"), i, value) {
        const lf_field *first = read_real_file(files, json_string_value(json_array_get(value, 0)));
        for (size_t k = 1; k < json_array_size(value); k++)
            expect_below(
                distance_between(first, read_real_file(files, json_string_value(json_array_get(value, k)))),
                1e-6);
    }
}

/* No extent is another's, a time slice is no whole number of tiles, and nor is the lattice. */
static lf_field *awkward_links(void)
{
    return fill_by_place(link_field(lattice_of(6, 2, 14, 10), .nc = 3), 1);
}

DEFINE_TEST(every_format_round_trips_through_a_buffer_of_any_size)
{
    const lf_field *original = awkward_links();
    const char *whole = temporary("whole"), *pieces = temporary("pieces");
    for (int form = 0; form < 10; form++) {
        lf_write_params params = {sizeof params, LF_FORMAT_MILC + form / 2,
                                  .precision = form % 2 ? LF_SINGLE : LF_DOUBLE};
        if (params.format == (form % 2 ? LF_FORMAT_OPENQCD : LF_FORMAT_MILC))
            continue;
        expect_ok(lf_gauge_write(original, whole, &params));
        for (params.buffer_bytes = 1; params.buffer_bytes < 1000000; params.buffer_bytes += 500000) {
            expect_ok(lf_gauge_write(original, pieces, &params));
            expect_same_file(whole, pieces);
            expect_ok(read_path(
                whole, &(lf_read_params){sizeof(lf_read_params), .buffer_bytes = params.buffer_bytes}));
            expect_below(distance_between(links, original), form % 2 ? 5e-8 : 0);
            assert_string_equal(report.format, format_names[params.format]);
        }
    }
}

static const char *written_as(const lf_field *field, lf_file_format format)
{
    const lf_write_params params = {.size = sizeof params, .format = format};
    const char *path = temporary(format_names[format]);
    expect_ok(lf_gauge_write(field, path, &params));
    return path;
}

DEFINE_TEST(a_field_is_held_once)
{
    const char *path = written_as(awkward_links(), LF_FORMAT_NERSC);
    reopen_context(LF_TUNING_OFF, NULL);
    expect_ok(read_path(path, NULL));
    for (lf_file_format format = LF_FORMAT_MILC; format <= LF_FORMAT_OPENQCD; format++) {
        path = written_as(links, format);
        lf_field_destroy(links);
        expect_ok(read_path(path, NULL));
    }
    expect_below((double)lf_context_describe(context)->peak_bytes,
                 1.1 * (double)size_of(links) * sizeof(cplx));
}

DEFINE_TEST(a_huge_lattice_is_refused_before_anything_is_allocated)
{
    for (int extent = 1024; extent <= 2048; extent *= 2) {
        const char *cause = extent == 1024 ? "cut short" : "at most 2^40";
        const int32_t milc[24] = {20103, extent, extent, extent, extent};
        char openqcd[24] = {0};
        for (int mu = 0; mu < 4; mu++)
            openqcd[4 * mu + 1] = (char)(extent >> 8);
        const char *size = text("%d", extent);
        const records lime = {
            {text_record("ildg-format", replaced("<field>su64gauge</field><precision>64</precision>"
                                                 "<lx>N</lx><ly>N</ly><lz>N</lz><lt>N</lt>",
                                                 "N", size)),
             text_record("ildg-binary-data", "")}};
        expect_unread(saved((blob){(char *)milc, sizeof milc}), cause);
        expect_unread(saved((blob){openqcd, sizeof openqcd}), cause);
        expect_unread(saved(packed(&lime)), cause);
        expect_unread(
            write_text("nersc",
                       replaced("BEGIN_HEADER\nDATATYPE=4D_SU64_GAUGE\nDIMENSION_1=#\nDIMENSION_2=#\n"
                                "DIMENSION_3=#\nDIMENSION_4=#\nEND_HEADER\n",
                                "#", size)),
            cause);
    }
    expect_true(lf_context_describe(context)->peak_bytes == 0);
}

/* The limit on a file's size stands in for a full disk. */
static void expect_full_disk_survived(const lf_field *field, const char *path, lf_file_format format)
{
    const lf_write_params params = {.size = sizeof params, .format = format};
    const blob before = blob_at(path);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){before.count - 9, usual.rlim_max});
    const lf_status status = lf_gauge_write(field, path, &params);
    setrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_DFL);
    expect_error(status, LF_ERR_OUTPUT, "cannot write");
    expect_same_file(path, saved(before));
}

DEFINE_TEST(a_full_disk_leaves_the_old_file_and_a_new_one_keeps_its_permissions)
{
    const lf_field *old = random_links(3), *other = fill_by_place(random_links(3), 2);
    for (lf_file_format format = LF_FORMAT_MILC; format <= LF_FORMAT_OPENQCD; format++)
        expect_full_disk_survived(other, written_as(old, format), format);
    const char *path = temporary("milc"), *copy = saved(blob_at(path));
    expect_exit(run("sh", "-c", "ulimit -f 8; exec \"$@\"", "sh", built("bin/latforge"), "convert", path,
                    path, "--format=milc", "--backend", test_backend_name()),
                1, "File too large");
    expect_same_file(path, copy);
    expect_entries(temporary(""), "ildg\nmilc\nnersc\nopenqcd\nsample\nscidac\n");
    struct stat info;
    expect_true(!chmod(path, 0640) && !stat(written_as(other, LF_FORMAT_MILC), &info));
    expect_true((info.st_mode & 0777) == 0640 && !same_files(path, copy));
}

/* With an empty cache the program first compiles while it writes. This one signals the process that
 * the draft is named after. */
static const char *signalling_compiler(const char *path, int number)
{
    const char *script = write_text("cc", text("#!/bin/sh\n"
                                               "case $* in *--version) exit 0; esac\n"
                                               "for draft in '%s'.*.part; do\n"
                                               "    name=${draft%%-*.part}\n"
                                               "    [ -f \"$draft\" ] && kill -%d \"${name##*.}\"\n"
                                               "done\n"
                                               "exit 1\n",
                                               path, number));
    expect_true(!chmod(script, 0700));
    return text("LATFORGE_CC=%s", script);
}

DEFINE_TEST(a_signal_leaves_the_old_file_even_if_it_is_the_input)
{
    const char *folder = temporary("folder"), *path = temporary("folder/links"),
               *copy = written_as(random_links(3), LF_FORMAT_MILC),
               *cache = text("LATFORGE_CACHE_DIR=%s", temporary("cache")),
               *scraps = text("TMPDIR=%s", temporary(""));
    expect_true(!mkdir(folder, 0700));
    expect_exit(run("cp", copy, path), 0, "");
#define CONVERT built("bin/latforge"), "convert", path, path, "--format=ildg", "--backend=host"
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGKILL};
    for (size_t i = 0; i < COUNT(numbers); i++) {
        signal(numbers[i], SIG_DFL);
        expect_entries(folder, "links\n");
        expect_exit(run(signalling_compiler(path, numbers[i]), cache, scraps, "sh", "-c", "\"$@\"; exit $?",
                        "sh", CONVERT),
                    128 + numbers[i], "");
        expect_same_file(path, copy);
    }
    expect_exit(run("sh", "-c", "rm \"$0\".*.part", path), 0, "");
    if (SANITIZED)
        return;
    expect_exit(mpirun(2, "env", signalling_compiler(path, SIGTERM), cache, scraps, CONVERT), 128 + SIGTERM,
                "");
    expect_same_file(path, copy);
    expect_entries(folder, "links\n");
}

DEFINE_TEST(convert_goes_through_every_format_in_place)
{
    const char *first = written_as(random_links(3), LF_FORMAT_MILC), *path = saved(blob_at(first));
    const double plaquette = number_at(json_of(latforge("info", path, "--json"), 0), "plaquette");
    const char *const steps[][2] = {{"ildg", "single"},
                                    {"nersc", "single"},
                                    {"openqcd", "double"},
                                    {"scidac", "double"},
                                    {"milc", "single"}};
    for (size_t i = 0; i < COUNT(steps); i++) {
        const outcome result = latforge("convert", path, path, "--format", steps[i][0], "--json");
        const json_t *info = json_of(result, 0);
        assert_string_equal(string_at(info, "format"), steps[i][0]);
        assert_string_equal(string_at(info, "precision"), steps[i][1]);
        expect_true(number_at(info, "plaquette") == plaquette && !strstr(result.err, "rounded") == (i < 4));
    }
    expect_same_file(path, first);
    expect_exit(latforge("convert", path, path, "--format=ildg", "--precision=double"), 0,
                "precision   double");
    expect_exit(latforge("convert", path, path), 2, "needs --format");
    expect_exit(latforge("convert", path, path, "--format=milc", "--precision=double"), 2,
                "single precision");
    expect_exit(latforge("convert", temporary("absent"), path, "--format=milc"), 2, "absent: cannot open");
}

DEFINE_TEST(a_failing_command_leaves_its_old_output)
{
    const char *path = written_as(random_links(3), LF_FORMAT_NERSC);
    const char *before = write_file(temporary("before"), blob_at(path).bytes, blob_at(path).count);
    expect_exit(run("LATFORGE_CC=no-such-compiler", built("bin/latforge"), "convert", path, path,
                    "--format=milc", "--backend=host"),
                1, "compiler");
    expect_same_file(path, before);
    const char *schema = write_text("spec.schema.json", "old");
    expect_exit(
        run("prlimit", "--fsize=4096", built("bin/latforge"), "gen", "--schema", "-o", temporary(".")), 1,
        "too large");
    expect_entries(temporary(""), "before\nnersc\nspec.schema.json\n");
    assert_string_equal(read_file(schema, NULL), "old");
}

DEFINE_TEST(the_shortest_and_the_longest_names_serve)
{
    const lf_field *original = random_links(3);
    const char *longest = temporary(text("%0255d", 0));
    expect_ok(lf_gauge_write(original, longest,
                             &(lf_write_params){sizeof(lf_write_params), .format = LF_FORMAT_ILDG}));
    expect_true(!rename(longest, temporary("a")));
    const char *program = realpath(built("bin/latforge"), scratch(PATH_MAX, 1));
    expect_exit(mpirun(2, "env", "-C", temporary("."), text("LATFORGE_CACHE_DIR=%s", temporary("cache")),
                       program, "info", "a", "--grid=1,2,1,1", "--backend", test_backend_name()),
                0, "ildg");
}

DEFINE_TEST(the_first_rank_converts_a_lattice_that_two_cannot_share)
{
    const lf_field *original = fill_by_place(link_field(lattice_of(2, 2, 6, 2), .nc = 3), 1);
    const char *path = written_as(original, LF_FORMAT_NERSC);
    const outcome result = mpirun(2, built("bin/latforge"), "convert", path, path, "--format=ildg", "--json",
                                  "--backend", test_backend_name());
    expect_true(number_at(json_of(result, 0), "ranks") == 1);
    expect_text(result.err, "the first rank goes on alone");
    expect_read(path, original, 0, NULL);
    assert_string_equal(report.format, "ildg");
}

static const char *job_file(const char *name)
{
    return text("%s/%s", job_folder, name);
}

static void divide_along(int axis)
{
    lf_context_params params = {.size = sizeof params,
                                .backend = test_backend(),
                                .tuning = LF_TUNING_OFF,
                                .division.grid = {1, 1, 1, 1}};
    params.division.grid[axis] = 2;
    lf_context_destroy(context);
    expect_ok(lf_context_create(&params, &context));
}

static lf_field *job_field(lf_field_kind kind)
{
    return fill_by_place(field_of(lattice_of(4, 8, 4, 12), (lf_field_params){.kind = kind}), 1);
}

DEFINE_TEST(a_rank_writes_and_reads_its_part_along_each_axis)
{
    const char *path = job_file("together");
    const lf_read_params reading = {.size = sizeof reading, .buffer_bytes = 400000};
    for (int axis = 0; axis < 4; axis += SANITIZED ? 3 : 1) {
        divide_along(axis);
        const lf_field *original = job_field(LF_LINKS), *x = job_field(LF_SPINOR);
        for (lf_file_format format = LF_FORMAT_MILC; format <= LF_FORMAT_OPENQCD; format++) {
            const lf_write_params params = {.size = sizeof params, .format = format, .buffer_bytes = 300000};
            expect_ok(lf_gauge_write(original, path, &params) || read_path(path, &reading));
            expect_same_file(path, job_file(format_names[format]));
            expect_below(distance_between(links, original), format == LF_FORMAT_MILC ? 5e-8 : 0);
            if (!axis)
                expect_full_disk_survived(original, path, format);
        }
        lf_field *solutions, *sources;
        expect_ok(lf_propagator_write(x, x, job_file("solved"), NULL, NULL));
        expect_same_file(job_file("solved"), job_file("propagator"));
        /* Along t, one rank has nothing of its source. */
        expect_ok(lf_propagator_read(context, job_file("slice"), NULL, &solutions, &sources, NULL));
        double norm, slices[12];
        expect_ok(
            lf_blas_norm2(sources, &norm) ||
            lf_blas_run_slices("s = norm2(x)", LF_BOTH,
                               (lf_arg[]){lf_arg_field("x", x), lf_arg_result("s", slices), lf_arg_end()}));
        expect_true(same_bits(solutions, x));
        expect_near(norm, slices[0], 1e-14);
    }
    expect_unread(job_file("flipped"), "checksum mismatch");
}

DEFINE_TEST(two_ranks_write_and_read_the_files_of_one)
{
    const lf_field *original = job_field(LF_LINKS), *x = job_field(LF_SPINOR);
    for (lf_file_format format = LF_FORMAT_MILC; format <= LF_FORMAT_OPENQCD; format++)
        written_as(original, format);
    const blob flipped = blob_at(temporary("ildg"));
    flipped.bytes[flipped.count - 1000] ^= 1;
    write_file(temporary("flipped"), flipped.bytes, flipped.count);
    expect_ok(lf_propagator_write(x, x, temporary("propagator"), NULL, NULL));
    records slice = edited_record(records_at(temporary("propagator")), "scidac-private-record-xml", "</date>",
                                  "</date><hyperupper>3 7 3 0</hyperupper>");
    slice.at[4].data.count /= 12;
    slice.at[5] = checksum_record(slice.at[4].data, 48, 0);
    const blob file = packed(&slice);
    write_file(temporary("slice"), file.bytes, file.count);
    expect_exit(mpirun(2, built("tests/test_files"), temporary(".")), 0, "");
    expect_entries(temporary(""),
                   "flipped\nildg\nmilc\nnersc\nopenqcd\npropagator\nscidac\nslice\nsolved\ntogether\n");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest rank[] = {TEST(real_files_match_the_reference),
                                      TEST(a_rank_writes_and_reads_its_part_along_each_axis)};
    const struct CMUnitTest tests[] = {
        TEST(real_files_match_the_reference),
        TEST(every_format_round_trips_through_a_buffer_of_any_size),
        TEST(a_field_is_held_once),
        TEST(a_huge_lattice_is_refused_before_anything_is_allocated),
        TEST(a_full_disk_leaves_the_old_file_and_a_new_one_keeps_its_permissions),
        TEST(a_signal_leaves_the_old_file_even_if_it_is_the_input),
        TEST(convert_goes_through_every_format_in_place),
        TEST(a_failing_command_leaves_its_old_output),
        TEST(the_shortest_and_the_longest_names_serve),
        TEST(the_first_rank_converts_a_lattice_that_two_cannot_share),
        TEST(two_ranks_write_and_read_the_files_of_one)};
    job_folder = argc > 1 ? argv[1] : NULL;
    return job_folder ? cmocka_run_group_tests(rank, NULL, NULL) : cmocka_run_group_tests(tests, NULL, NULL);
}
