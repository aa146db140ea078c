/* No output destroys an input, and the ranks agree on each file. With a folder as its argument, this is one
 * rank of a job. */
#include "tests/support/stored.h"

#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define OWN_FILE "a file of its own"

static const lf_write_params as_nersc = {.size = sizeof as_nersc, .format = LF_FORMAT_NERSC};

static const char *backed_up(const char *path)
{
    return write_file(temporary("before"), blob_at(path).bytes, blob_at(path).count);
}

DEFINE_TEST(no_output_replaces_an_input_of_another_kind)
{
    const lf_field *u = random_links(3), *x = fill_random(spinor_field(usual_lattice(), .nc = 3), 1);
    lf_field *g = matrix_field(usual_lattice(), .nc = 3), *read;
    const char *paths[] = {temporary("links"), temporary("g"), temporary("x")};
    expect_ok(lf_links_unit(g) || lf_gauge_write(u, paths[0], NULL) || lf_transform_write(g, paths[1]) ||
              lf_propagator_write(x, x, paths[2], NULL, NULL));
    expect_ok(lf_gauge_read(context, paths[0], NULL, &read, NULL) ||
              lf_transform_read(context, paths[1], NULL, &read, NULL) ||
              lf_propagator_read(context, paths[2], NULL, &read, NULL, NULL));
    for (int input = 0; input < 3; input++) {
        const char *path = paths[input], *before = backed_up(path), *alias = text("%s.link", path);
        expect_true(!symlink(path, alias));
        /* A file that takes an input's place is protected as that was, hence the second round. */
        for (int round = 0; round < 2; round++) {
            const char *name = round ? path : alias;
            const lf_status statuses[] = {lf_gauge_check_write(context, name, 3, NULL),
                                          lf_transform_check_write(context, name, 3),
                                          lf_propagator_check_write(context, name, 3, 1, 1, 1, NULL),
                                          lf_file_check_save_text(context, name),
                                          lf_gauge_write(u, path, NULL),
                                          lf_transform_write(g, path),
                                          lf_propagator_write(x, x, path, NULL, NULL),
                                          lf_file_save_text(context, path, "text")};
            for (int i = 0; i < (int)COUNT(statuses); i++)
                expect(statuses[i] == (i % 4 == input ? LF_OK : LF_ERR_ARGUMENT), "output %d on input %d", i,
                       input);
            expect_text(lf_context_error(context), OWN_FILE);
            expect_same_file(path, before);
        }
    }
    /* Once the input has gone, its name and its inode are free. */
    expect_true(!remove(paths[0]));
    expect_ok(lf_file_save_text(context, write_text("links", "another file"), "text"));
}

DEFINE_TEST(a_file_of_two_fields_is_not_replaced_by_one)
{
    const char *path = temporary("sample");
    expect_ok(lf_gauge_write(random_links(3), path,
                             &(lf_write_params){sizeof(lf_write_params), .format = LF_FORMAT_SCIDAC}));
    records list = records_at(path);
    for (size_t i = 2; i < 6; i++)
        list.at[i + 4] = list.at[i];
    const char *before = backed_up(saved(packed(&list)));
    expect_ok(read_path(path, NULL));
    expect_error(lf_gauge_write(links, path, NULL), LF_ERR_ARGUMENT, "1 more fields");
    expect_error(lf_gauge_write(random_links(3), path, &as_nersc), LF_ERR_ARGUMENT, "1 more fields");
    expect_same_file(path, before);
}

DEFINE_TEST(a_plot_or_a_source_replaces_no_part_of_a_spec)
{
    const char *const files[] = {
        write_text("spec.json", "{\"kernel\": \"own\", \"header\": \"own.h\", \"signature\": \"own.json\"}"),
        write_text("own.h", "#include \"body.h\"\n"),
        write_text("body.h", "LF_INLINE void lf_body(const lf_args *a, lf_thread *t) { store_x(a, t->x, "
                             "load_x(a, t->x)); }\n"),
        write_text("own.json",
                   "{\"fields\": [{\"name\": \"x\", \"kind\": \"spinor\", \"access\": \"update\"}]}")};
    for (size_t i = 0; i < COUNT(files); i++) {
        const char *before = backed_up(files[i]);
        const outcome refused = latforge("bench", files[0], "--dims=2,2,2,2", "--roofline", files[i]);
        expect_exit(refused, 2, OWN_FILE);
        expect_true(!*refused.out);
        expect_same_file(files[i], before);
    }
    const outcome early = latforge("bench", files[0], "--dims=2,2,2,2", "--roofline", temporary("no/plot"));
    expect_exit(early, 1, "no/plot: cannot write");
    expect_true(!*early.out);

    const char *spec = write_text("spec.schema.json", "{\"kernel\": \"plaquette\"}");
    expect_exit(latforge("gen", spec, "--schema", "-o", temporary(".")), 2, OWN_FILE);
    expect_text(read_file(spec, NULL), "{\"kernel\"");
}

DEFINE_TEST(text_is_saved_as_other_files_are)
{
    const char *path = write_text("text", "old");
    struct stat info;
    expect_true(!chmod(path, 0640));
    expect_ok(lf_file_save_text(context, path, "new"));
    assert_string_equal(read_file(path, NULL), "new");
    expect_true(!utimensat(AT_FDCWD, path, (struct timespec[]){{1, 0}, {1, 0}}, 0));
    expect_ok(lf_file_save_text(context, path, "new"));
    expect_true(!stat(path, &info) && (info.st_mode & 0777) == 0640 && info.st_mtime == 1);
    expect_ok(lf_file_save_text(context, path, "ne") ||
              lf_file_check_save_text(context, temporary("absent")));
    assert_string_equal(read_file(path, NULL), "ne");
    expect_error(lf_file_save_text(context, temporary("."), ""), LF_ERR_OUTPUT, "a directory");
    expect_entries(temporary(""), "text\n");

    int ends[2];
    char got[8] = "";
    expect_true(!pipe(ends));
    expect_ok(lf_file_save_text(context, text("/proc/self/fd/%d", ends[1]), "piped"));
    expect_true(!close(ends[1]) && read(ends[0], got, sizeof got) == 5 && !close(ends[0]));
    assert_string_equal(got, "piped");
}

static const char *job_folder;

static const char *job_file(const char *name)
{
    return text("%s/%s", job_folder, name);
}

static int rank(void)
{
    return lf_context_describe(context)->rank;
}

static lf_field *job_links(void)
{
    return fill_by_place(link_field(lattice_of(2, 2, 2, 8), .nc = 3), 1);
}

DEFINE_TEST(ranks_that_differ_write_nothing)
{
    const lf_field *u = job_links(), *x = fill_by_place(spinor_field(lf_field_lattice(u), .ns = 4), 1);
    const char *own = job_file(text("own%d", rank())), *common = job_file("common");
    const lf_write_params formats = {.size = sizeof formats,
                                     .format = rank() ? LF_FORMAT_ILDG : LF_FORMAT_SCIDAC},
                          precisions = {.size = sizeof precisions,
                                        .format = LF_FORMAT_SCIDAC,
                                        .precision = rank() ? LF_SINGLE : LF_DOUBLE},
                          orders = {.size = sizeof orders,
                                    .order = rank() ? LF_SPIN_FASTEST : LF_COLOUR_FASTEST};
    expect_error(lf_gauge_write(u, own, NULL), LF_ERR_RANKS, "the output's path");
    expect_error(lf_gauge_check_write(context, own, 3, NULL), LF_ERR_RANKS, "the output's path");
    expect_error(lf_propagator_write(x, x, own, NULL, NULL), LF_ERR_RANKS, "the output's path");
    expect_error(lf_file_save_text(context, own, "text"), LF_ERR_RANKS, "the output's path");
    expect_error(lf_gauge_write(u, common, &formats), LF_ERR_RANKS, "the parameters of writing");
    expect_error(lf_gauge_write(u, common, &precisions), LF_ERR_RANKS, "the parameters of writing");
    expect_error(lf_propagator_write(x, x, common, NULL, &orders), LF_ERR_RANKS, "the parameters of writing");
    expect_error(lf_propagator_write(x, x, common, rank() ? "a" : "b", NULL), LF_ERR_RANKS,
                 "the description");
    expect_entries(job_folder, "copy\nfirst\nsecond\n");
}

DEFINE_TEST(ranks_that_differ_make_no_field)
{
    lf_field *u = job_links(), *made;
    const lf_field_params params = {.size = sizeof params, .kind = LF_LINKS, .anisotropy = 1 + rank()};
    expect_error(lf_field_create(lf_field_lattice(u), &params, &made), LF_ERR_RANKS,
                 "the field's parameters");
    expect_true(!made);
    expect_error(lf_links_project_special(u, rank() ? 1e-3 : 1e-9, NULL), LF_ERR_RANKS, "the tolerance");
}

DEFINE_TEST(ranks_splice_no_files)
{
    lf_read_params params = {.size = sizeof params, .dims = {2, 2, 2, 8}};
    expect_error(read_path(job_file(rank() ? "second" : "first"), &params), LF_ERR_RANKS,
                 "the file that they read");
    expect_true(!links);

    /* As on nodes with disks of their own. */
    const char *usual = getcwd(scratch(4096, 1), 4096);
    expect_true(usual && !symlink(job_file(rank() ? "second" : "first"), temporary("name")) &&
                !chdir(temporary("")));
    const lf_status status = read_path("name", &params);
    expect_true(!chdir(usual));
    expect_error(status, LF_ERR_RANKS, "the file that they read");

    expect_ok(read_path(job_file(rank() ? "copy" : "first"), &params));
    expect_true(same_bits(links, job_links()));
    params.ignore_checksum = rank();
    expect_error(read_path(job_file("first"), &params), LF_ERR_RANKS, "the parameters of reading");
}

/* These two take the place of the C library's within this program, though not within MPI. While `is_on`, a
 * descriptor sees no more of a file than there was when it was opened, as NFS allows. */
static struct {
    bool is_on;
    int reads;
    off_t size_when_opened[1024];
} nfs;

int open_as_on_nfs(const char *path, int flags, ...) __asm__("open");
int open_as_on_nfs(const char *path, int flags, ...)
{
    va_list args;
    va_start(args, flags);
    const int file = openat(AT_FDCWD, path, flags, flags & O_CREAT ? va_arg(args, int) : 0);
    va_end(args);
    struct stat info;
    if (nfs.is_on && file >= 0 && file < (int)COUNT(nfs.size_when_opened) && !fstat(file, &info))
        nfs.size_when_opened[file] = info.st_size;
    return file;
}

ssize_t pread_as_on_nfs(int file, void *bytes, size_t count, off_t offset) __asm__("pread");
ssize_t pread_as_on_nfs(int file, void *bytes, size_t count, off_t offset)
{
    if (nfs.is_on && file < (int)COUNT(nfs.size_when_opened)) {
        nfs.reads++;
        if (offset >= nfs.size_when_opened[file])
            return 0;
    }
    return preadv(file, &(struct iovec){bytes, count}, 1, offset);
}

DEFINE_TEST(a_write_needs_only_close_to_open_consistency)
{
    const lf_field *u = job_links();
    const char *path = job_file("written");
    nfs.is_on = true;
    const lf_status status = lf_gauge_write(u, path, NULL);
    nfs.is_on = false;
    expect_ok(status);
    expect_read(path, u, 5e-8, NULL);
    /* A fortified build may call pread() by another name. */
    if (!nfs.reads)
        skip();
}

/* The files are lone records, with no checksum, and differ in one bit. */
DEFINE_TEST(two_ranks_agree_on_their_files)
{
    const records lone = {{{"ildg-binary-data", 0, stored_links(job_links(), 3, 64, true)}}};
    const blob file = packed(&lone);
    write_file(temporary("first"), file.bytes, file.count);
    write_file(temporary("copy"), file.bytes, file.count);
    file.bytes[file.count - 1] ^= 1;
    write_file(temporary("second"), file.bytes, file.count);
    expect_exit(mpirun(2, built("tests/test_outputs"), temporary(".")), 0, "");
    expect_exit(mpirun(2, built("bin/latforge"), "gen", "--schema", "-o", temporary("new/folder")), 0,
                "spec.schema.json");
    expect_entries(temporary("new/folder"), "spec.schema.json\nspectrum.schema.json\n");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest of_rank[] = {TEST(ranks_that_differ_write_nothing),
                                         TEST(ranks_that_differ_make_no_field), TEST(ranks_splice_no_files),
                                         TEST(a_write_needs_only_close_to_open_consistency)};
    const struct CMUnitTest tests[] = {
        TEST(no_output_replaces_an_input_of_another_kind), TEST(a_file_of_two_fields_is_not_replaced_by_one),
        TEST(a_plot_or_a_source_replaces_no_part_of_a_spec), TEST(text_is_saved_as_other_files_are),
        TEST(two_ranks_agree_on_their_files)};
    job_folder = argc > 1 ? argv[1] : NULL;
    return job_folder ? cmocka_run_group_tests(of_rank, NULL, NULL)
                      : cmocka_run_group_tests(tests, NULL, NULL);
}
