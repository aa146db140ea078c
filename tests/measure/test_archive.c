/* The HDF5 file of "spectrum": its layout, resuming, and what it refuses to replace. */
#include "qcd/jobs/spectrum/hdf5_values.h"
#include "tests/measure/ensemble.h"

#include <signal.h>
#include <unistd.h>
#include <zlib.h>

static uint32_t crc_of(const char *path)
{
    size_t count;
    const char *bytes = read_file(path, &count);
    return (uint32_t)crc32_z(0, (const Bytef *)bytes, count);
}

static void expect_same_results(json_t *a, json_t *b, int count)
{
    for (int i = 0; i < count; i++) {
        const char *path = text("configurations/%d/correlators", i);
        expect_true(json_equal(member(a, path), member(b, path)));
    }
    expect_true(json_equal(member(a, "correlators"), member(b, "correlators")));
}

DEFINE_TEST(the_file_has_the_layout_of_the_manual_and_keeps_what_others_add)
{
    const char *out = temporary("out.h5"), *job = naive_job(""), *second = configuration(2);
    expect_exit(latforge("spectrum", job, configuration(1), "-o", out), 0, "");
    hid_t file = H5Fopen(out, H5F_ACC_RDWR, H5P_DEFAULT);
    expect_true(lf_hdf5_put_text(file, "note", "mine") && H5Fclose(file) >= 0);
    json_t *found = json_of(latforge("spectrum", job, second, "-o", out, "--json"), 0);

    file = H5Fopen(out, H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t group = H5Gopen2(file, "configurations/000001", H5P_DEFAULT);
    lf_text note = {0}, parameters = {0};
    lf_complex values[2][8];
    uint32_t crc;
    expect_true(lf_hdf5_get_text(file, "note", &note) && lf_hdf5_get_text(file, "parameters", &parameters) &&
                lf_hdf5_get_numbers(group, "crc32", H5T_NATIVE_UINT32, 1, &crc) &&
                lf_hdf5_get_table(group, "correlators/0/nucleon", 2, 8, *values));
    assert_int_equal(crc, crc_of(second));
    expect_true(values[1][3].im == number_of(found, "configurations/0/correlators/0/nucleon/1/3/1"));
    expect_true(json_equal(keep_json(json_loads(parameters.data, 0, NULL)), member(found, "job")));
    expect_true(number_of(found, "job/quarks/q/tol") == 1e-10);
    lf_text_free(&note);
    lf_text_free(&parameters);
    expect_true(H5Gclose(group) >= 0 && H5Fclose(file) >= 0);
}

static void die_at_the_second_file(int64_t file, int quark, void *data)
{
    (void)quark, (void)data;
    if (file == 1)
        raise(SIGKILL);
}

/* The work of this program when a test starts it again, with the job, the output and the gauge files. */
static int run_until_killed(int count, char **words)
{
    lf_options *options;
    lf_job *job;
    lf_context_create(&(lf_context_params){.size = sizeof(lf_context_params), .backend = test_backend()},
                      &context);
    lf_job_options("spectrum", LF_AS_KEYWORDS, &options);
    for (int i = 0; i < count; i++)
        lf_options_set(options, i == 0 ? "job" : i == 1 ? "output" : "files", words[i]);
    const lf_job_params params = {.size = sizeof params, .spectrum_progress = die_at_the_second_file};
    return lf_job_create(context, options, &params, &job) || lf_job_run(job);
}

DEFINE_TEST(a_killed_run_goes_on_to_the_bits_of_a_whole_one)
{
    const char *out = temporary("out.h5"), *job = naive_job(""), *a = configuration(1), *b = configuration(2);
    json_t *whole = json_of(latforge("spectrum", job, a, b, "--json"), 0);
    expect_exit(run("sh", "-c", "\"$@\"; echo $?", "sh", built("tests/test_archive"), job, out, a, b), 0,
                "137");
    expect_true(!rename(a, temporary("moved")));
    json_t *resumed = json_of(latforge("spectrum", job, temporary("moved"), b, "-o", out, "--json"), 0);
    expect_true(number_of(resumed, "skipped") == 1 &&
                json_is_false(member(resumed, "configurations/1/skipped")));
    expect_same_results(whole, resumed, 2);
    const uint32_t before = crc_of(out);
    expect_same_results(whole, json_of(latforge("spectrum", job, "-o", out, "--json"), 0), 2);
    assert_int_equal(crc_of(out), before);
}

DEFINE_TEST(ranks_resume_and_runs_side_by_side_lose_nothing)
{
    const char *out = temporary("out.h5"), *job = naive_job(""), *a = configuration(1), *b = configuration(2),
               *c = configuration(3);
    const char *program = built("bin/latforge"), *backend = text("--backend=%s", test_backend_name());
    expect_exit(run("sh", "-c", "a=$1 b=$2; shift 2; \"$@\" \"$a\" & \"$@\" \"$b\"; wait", "sh", a, b,
                    program, "spectrum", job, backend, "-o", out),
                0, "");
    json_t *whole = json_of(latforge("spectrum", job, a, b, c, "--json"), 0);
    json_t *resumed = json_of(mpirun(2, program, "spectrum", job, a, b, c, "-o", out, "--json", backend), 0);
    expect_true(number_of(resumed, "skipped") == 2);
    expect_same_results(whole, resumed, 3);
}

static void expect_left_alone(const char *job, const char *file, const char *out, int exit_status,
                              const char *message)
{
    const uint32_t before = crc_of(out);
    expect_exit(latforge("spectrum", job, file, "-o", out), exit_status, message);
    assert_int_equal(crc_of(out), before);
}

DEFINE_TEST(an_output_that_is_not_this_jobs_is_left_alone)
{
    const char *out = temporary("out.h5"), *job = naive_job(""), *a = configuration(1), *b = configuration(2);
    json_t *found = json_of(latforge("spectrum", job, a, "-o", out, "--json"), 0);
    expect_left_alone(naive_job("'tol': 1e-9"), b, out, 2, "another job, which differs in quarks.q.tol");
    expect_left_alone(naive_job("'max_iterations': 1"), b, out, 1, "quark \"q\"");
    expect_left_alone(job, a, b, 2, "not an HDF5 file");
    expect_ok(lf_gauge_write(fill_gauge(link_field(lattice_of(2, 2, 2, 2), .nc = 3), 0, 1),
                             temporary("small"), NULL));
    expect_left_alone(job, temporary("small"), out, 2, "it is 2x2x2x2");

    size_t count;
    char *bytes = read_file(out, &count);
    expect_left_alone(job, b, write_file(temporary("cut.h5"), bytes, count / 2), 2, "damaged");
    const double value = number_of(found, "configurations/0/correlators/0/pion5/0/1/0");
    char *stored = memmem(bytes, count, &value, sizeof value);
    expect_true(stored);
    *stored ^= 1;
    expect_left_alone(job, b, write_file(temporary("flipped.h5"), bytes, count), 2, "damaged");
    expect_true(H5Fclose(H5Fcreate(temporary("other.h5"), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT)) >= 0);
    expect_left_alone(job, b, temporary("other.h5"), 2, "not written by spectrum");
    expect_true(!rename(b, a));
    expect_left_alone(job, a, out, 2, "other bytes");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(the_file_has_the_layout_of_the_manual_and_keeps_what_others_add),
                                       TEST(a_killed_run_goes_on_to_the_bits_of_a_whole_one),
                                       TEST(ranks_resume_and_runs_side_by_side_lose_nothing),
                                       TEST(an_output_that_is_not_this_jobs_is_left_alone)};
    return argc > 1 ? run_until_killed(argc - 1, argv + 1) : cmocka_run_group_tests(tests, NULL, NULL);
}
