/* Seeing what happens: the log, the profile, NVTX ranges and the kept source. */
#include "generator/emit/emit.h"
#include "runtime/kernel/kernel.h"
#include "tests/support/jobs.h"

#include <glob.h>

static char heard[1 << 14];

static void listen_to(lf_log_level level, const char *message, void *data)
{
    expect_true(data == heard);
    snprintf(heard + strlen(heard), sizeof heard - strlen(heard), "%d %s\n", level, message);
}

static void hear_warning(const char *message, void *data)
{
    listen_to(LF_LOG_DEFAULT, message, data);
}

static lf_status reopen_with(lf_context_params params)
{
    params.size = sizeof params;
    params.backend = test_backend();
    params.tuning = params.tuning ? params.tuning : LF_TUNING_OFF;
    params.log = listen_to;
    params.log_data = params.warn_data = heard;
    lf_context_destroy(context);
    *heard = '\0';
    return lf_context_create(&params, &context);
}

static void take_a_norm(void)
{
    double norm = -1;
    expect_ok(lf_blas_norm2(spinor_field(lattice_of(2, 2, 2, 2), .nc = 1), &norm));
    expect_true(norm == 0);
}

DEFINE_TEST(the_log_hears_its_level_and_those_before)
{
    expect_ok(reopen_with((lf_context_params){.tuning = LF_TUNING_ON, .cache_dir = temporary("cache")}));
    take_a_norm();
    expect_text(heard, text("the cache is %s\n2 compiled blas_", temporary("cache")));
    expect_text(heard, "\n2 tuned blas_");
    expect_true(!strstr(heard, "\n3 "));

    expect_ok(reopen_with((lf_context_params){.cache_dir = temporary("cache"), .log_level = LF_LOG_DEBUG}));
    take_a_norm();
    expect_true(lf_lattice_get(context, (int[]){2, 2, 2, 3}, &(lf_lattice *){0}) == LF_ERR_ARGUMENT);
    const char *const lines[] = {"3 lf_field_create starts", "3 lf_field_create took", "3 loaded blas_",
                                 "3 queueing blas_", text(" failed: %s\n", lf_context_error(context))};
    for (size_t i = 0; i < COUNT(lines); i++)
        expect_text(heard, lines[i]);

    expect_ok(reopen_with((lf_context_params){
        .cache_dir = write_text("file", ""), .warn = hear_warning, .log_level = LF_LOG_WARNING}));
    expect_text(heard, "0 running without a kernel cache");
    expect_text(heard, "\n1 running without a kernel cache");
    expect_true(!strstr(heard, "\n2 ") && !lf_context_describe(context)->cache_dir);
    expect_error(reopen_with((lf_context_params){.log_level = (lf_log_level)4}), LF_ERR_ARGUMENT,
                 "log_level is 4");
}

/* The sum of the entries whose name or expression has this text. */
static lf_profile_entry total_of(lf_profile *profile, const char *part)
{
    lf_profile_entry sum = {0};
    size_t count;
    expect_ok(lf_profile_collect(profile, &count));
    for (size_t i = 0; i < count; i++) {
        const lf_profile_entry *e = lf_profile_get(profile, i);
        expect_true(e->calls > 0 && e->seconds > 0 &&
                    (!i || e->seconds <= lf_profile_get(profile, i - 1)->seconds));
        expect_true(e->gflops == 1e-9 * e->flops / e->seconds && e->gbs == 1e-9 * e->bytes / e->seconds);
        if (!strstr(e->name, part) && !strstr(e->expression, part))
            continue;
        sum.calls += e->calls;
        sum.seconds += e->seconds;
        sum.flops += e->flops;
        sum.bytes += e->bytes;
    }
    expect_true(!lf_profile_get(profile, count));
    return sum;
}

DEFINE_TEST(a_profile_counts_each_call_once_with_its_flops_and_bytes)
{
    for (int axes = 0; axes <= 8; axes += 8) {
        lf_lattice *lattice = divided_lattice((int[]){2, 2, 2, 4}, axes, LF_POLICY_AUTO);
        lf_field *x = spinor_field(lattice, .nc = 3), *y = spinor_field(lattice, .nc = 3);
        const lf_arg args[] = {lf_arg_field("out", y), lf_arg_field("in", x),
                               lf_arg_field("links", link_field(lattice, .nc = 3)),
                               lf_arg_integer("antiperiodic", 1), lf_arg_end()};
        lf_profile *profile;
        expect_ok(lf_profile_create(context, &profile));
        expect_error(lf_profile_create(context, &profile), LF_ERR_STATE, "has a profile already");
        const double start = lf_seconds_now();
        /* More than can be pending. Stale ghosts split each launch in two. */
        for (int i = 0; i < 300; i++)
            expect_ok(lf_field_zero(x) || lf_kernel_run("staggered_dslash", NULL, LF_ODD, args));
        const lf_profile_entry hops = total_of(profile, "staggered_dslash");
        expect_true(hops.calls == 300 && hops.flops == 300 * 16 * 570 &&
                    hops.bytes == 300 * 16 * (8 * 144 + 2 * 48));
        expect_below(hops.seconds, lf_seconds_now() - start);
        expect_true((total_of(profile, "move_spinor").calls >= 300) == (axes != 0));
        lf_profile_destroy(profile);
    }
}

DEFINE_TEST(the_tuners_trials_are_not_profiled)
{
    lf_profile *profile;
    reopen_context(LF_TUNING_ON, temporary("cache"));
    expect_ok(lf_profile_create(context, &profile));
    take_a_norm();
    expect_true(lf_context_describe(context)->kernels_tuned == 1 && total_of(profile, "").calls == 1);
}

/* On a GPU these would be replayed in a graph, and launches go on being queued after their skip flag is
 * set. */
DEFINE_TEST(a_profiled_solve_has_the_same_bits_and_counts_only_work_that_was_done)
{
    lf_lattice *lattice = lattice_of(4, 2, 6, 4);
    lf_field *b = spinor_field(lattice, .nc = 3), *x[2];
    lf_staggered *op;
    lf_profile *profile;
    expect_ok(lf_staggered_create(fill_gauge(link_field(lattice, .nc = 3), 0.3, 1), NULL, &op) ||
              lf_spinor_point(b, (int[4]){0}, 0, 0));
    lf_solve_params params = {.size = sizeof params, .mass = 0.2, .tolerance = 1e-6, .inner = LF_HALF};
    lf_solve_report report = {.size = sizeof report};
    for (int i = 0; i < 2; i++) {
        x[i] = blank_like(b);
        expect_ok((i && lf_profile_create(context, &profile)) ||
                  lf_staggered_solve(op, &params, x[i], b, &report));
    }
    expect_true(same_bits(x[0], x[1]) && report.iterations > 10);
    assert_int_equal(total_of(profile, "cg_step").calls, 2 * report.iterations);
    /* An update sets the skip flag, which leaves that iteration's direction for the run that follows. */
    assert_int_equal(total_of(profile, "gamma").calls, report.iterations);
}

DEFINE_TEST(fourier_transforms_are_profiled)
{
    lf_profile *profile;
    const job fixing = job_of(JOB_FOURIER);
    const double wanted = job_answer(&fixing);
    expect_ok(lf_profile_create(context, &profile));
    expect_true(job_answer(&fixing) == wanted);
    /* On 2x2x2x4, transforms of length 8 and 4 take turns. */
    const lf_profile_entry fft = total_of(profile, "fft");
    expect_true(fft.calls > 0);
    expect_near(fft.flops / fft.bytes, 5 * 2.5 / 16, 1e-12);
}

static const char recording_nvtx[] =
    "static int depth;\n"
    "int dprintf(int, const char *, ...);\n"
    "int nvtxRangePushA(const char *s) { return dprintf(2, \"[%d %s\\n\", depth++, s); }\n"
    "int nvtxRangePop(void) { return dprintf(2, \"]%d\\n\", --depth); }\n";

DEFINE_TEST(nvtx_ranges_nest_and_a_missing_nvtx_is_no_error)
{
    const char *library = temporary("nvtx.so"), *file = gauge_file(0), *program = built("bin/latforge");
    expect_exit(run("cc", "-shared", "-fPIC", write_text("nvtx.c", recording_nvtx), "-o", library), 0, "");
    const outcome traced = run("LATFORGE_TUNE=0", text("LATFORGE_NVTX=%s", library), program, "info", file,
                               "--backend", test_backend_name());
    expect_exit(traced, 0, "plaquette");
    expect_text(traced.err, "]0\n[0 lf_links_plaquette\n[1 compile and load\n]1\n[1 plaquette_double_nc3");
    expect_true(!strstr(traced.err, "-1") && strcmp(strrchr(traced.err, ']'), "]0\n") == 0);
    const outcome missing =
        run("LATFORGE_NVTX=absent.so", program, "info", file, "--backend", test_backend_name());
    expect_exit(missing, 0, "plaquette");
    expect_text(missing.err, "warning: running without NVTX ranges");
}

static char *only_match(const char *pattern)
{
    glob_t found;
    expect(glob(temporary(pattern), 0, NULL, &found) == 0 && found.gl_pathc == 1, "not one %s", pattern);
    char *path = text("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

DEFINE_TEST(the_source_is_kept_whether_or_not_it_is_compiled)
{
    take_a_norm();
    expect_ok(reopen_with((lf_context_params){.source_dir = temporary("a/b")}));
    take_a_norm();
    const lf_variant *variant = lf_kernel_variant(lattice_of(2, 2, 2, 2)->kernels);
    lf_text source = {0};
    lf_error error;
    expect_ok(lf_emit(&source, lf_descriptor_of(variant), lf_default_build, &error));
    assert_string_equal(read_file(only_match("a/b/*"), NULL), source.data);
    lf_text_free(&source);
    expect_text(only_match("a/b/*"), text("/%s.cu", variant->name));
    expect_true(lf_context_describe(context)->kernels_compiled == 0);
    expect_error(reopen_with((lf_context_params){.source_dir = write_text("file", "")}), LF_ERR_OUTPUT,
                 "cannot keep the generated source in");
}

DEFINE_TEST(the_program_profiles_logs_and_keeps_source)
{
    const char *file = gauge_file(0.4), *program = built("bin/latforge");
    const outcome asked =
        latforge("info", file, "--json", "--profile", "--log=info", "--keep-source", temporary("flag"));
    const json_t *entry;
    size_t i, found = 0;
    json_array_foreach (json_object_get(json_of(asked, 0), "profile"), i, entry)
        if (strstr(string_at(entry, "name"), "plaquette")) {
            found += (size_t)number_at(entry, "calls");
            expect_near(number_at(entry, "gbs") * number_at(entry, "seconds"), 1e-9 * 384 * 4 * 144, 1e-12);
        }
    assert_int_equal(found, 1);
    expect_text(asked.err, text("latforge: info: wrote %s", only_match("flag/plaquette*.cu")));

    const outcome plain = run(text("LATFORGE_SOURCE_DIR=%s", temporary("variable")), program, "info", file,
                              "--profile", "--backend", test_backend_name());
    expect_exit(plain, 0, "Gflop/s      GB/s  kernel");
    assert_string_equal(plain.err, "");
    expect_text(read_file(only_match("variable/plaquette*.cu"), NULL), "Generated by latforge");
    expect_exit(latforge("info", "--log=loud"), 2, "warning|info|debug");
    expect_exit(latforge("info", "--keep-source", file), 1, "cannot keep the generated source");
}

TEST_MAIN(TEST(the_log_hears_its_level_and_those_before),
          TEST(a_profile_counts_each_call_once_with_its_flops_and_bytes),
          TEST(the_tuners_trials_are_not_profiled),
          TEST(a_profiled_solve_has_the_same_bits_and_counts_only_work_that_was_done),
          TEST(fourier_transforms_are_profiled), TEST(nvtx_ranges_nest_and_a_missing_nvtx_is_no_error),
          TEST(the_source_is_kept_whether_or_not_it_is_compiled),
          TEST(the_program_profiles_logs_and_keeps_source))
