/* Nothing around the library changes its bits: compilers' flags, the caller's floating-point mode, or the
 * caller's use of FFTW. */
#include "runtime/backend/cc.h"
#include "runtime/backend/fftw.h"
#include "runtime/core/context.h"
#include "tests/support/jobs.h"

#include <fenv.h>
#include <fftw3.h>
#include <sys/stat.h>

static bool flushes_to_zero(void)
{
    volatile double least_normal = 0x1p-1022, half = least_normal / 2;
    return half * 2 != least_normal;
}

/* Whether this processor has the instructions that the flags of x86 are about. */
static bool has_x86_fma(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return false;
#endif
}

/* Compiles a trivial unit as a kernel would be, with `variable` set meanwhile. */
static lf_status compile_with(const char *variable, const char *value, lf_error *error)
{
    const char *before = getenv(variable) ? text("%s", getenv(variable)) : "";
    setenv(variable, value, 1);
    lf_children children = {0};
    lf_compilation unit = {.source.data = "int unit;", .is_needed = true};
    lf_cc *cc = NULL;
    lf_status status = lf_cc_open(&children, &cc, error);
    if (!status)
        status = lf_cc_compile(cc, &unit, 1, error);
    lf_cc_close(cc);
    lf_text_free(&unit.binary);
    setenv(variable, before, 1);
    return status;
}

static void expect_refusal(const char *variable, const char *value, const char *cause)
{
    lf_error error;
    expect(compile_with(variable, value, &error) == LF_ERR_UNAVAILABLE, "%s was accepted", value);
    expect_text(error.message, value);
    expect_text(error.message, cause);
    expect_true(!flushes_to_zero());
}

DEFINE_TEST(flags_that_change_the_arithmetic_are_refused_by_name)
{
    expect_refusal("LATFORGE_CFLAGS", "-ffast-math", "reorders sums");
    expect_refusal("LATFORGE_CFLAGS", "-Ofast", "reorders sums");
    expect_refusal("LATFORGE_CFLAGS", "-fassociative-math -fno-signed-zeros -fno-trapping-math", "reorders");
    expect_refusal("LATFORGE_CFLAGS", "-freciprocal-math", "reciprocal");
    expect_refusal("LATFORGE_CFLAGS", "-ffinite-math-only", "finite");
    expect_refusal("LATFORGE_CC", "cc -funsafe-math-optimizations", "reorders sums");
    const char *wrapper = write_text("cc", "#!/bin/sh\nexec cc \"$@\" -ffast-math\n");
    expect_true(!chmod(wrapper, 0700));
    expect_refusal("LATFORGE_CC", wrapper, "reorders sums");
    lf_error error;
    expect(!compile_with("LATFORGE_CFLAGS", "-O3 -fno-trapping-math -Wall -Werror", &error), "%s",
           error.message);
    if (!has_x86_fma())
        return;
    expect_refusal("LATFORGE_CFLAGS", "-ffp-contract=fast", "fuses");
    /* Clang has no such mode. */
    expect_true(compile_with("LATFORGE_CFLAGS", "-mfpmath=387", &error));
}

DEFINE_TEST(the_program_caches_nothing_from_a_compiler_that_it_refuses)
{
    const char *cache = text("LATFORGE_CACHE_DIR=%s", temporary("cache")), *program = built("bin/latforge");
    expect_exit(run(cache, "LATFORGE_CFLAGS=-ffast-math", program, "info", gauge_file(0.4), "--backend=host"),
                1, "-ffast-math");
    expect_exit(run(cache, program, "cache"), 0, "0 entries");
}

DEFINE_TEST(a_build_with_such_flags_is_refused)
{
    const char *build = text("BUILD=%s", temporary("build")), *program = built("bin/latforge");
    expect_exit(run("MAKEFLAGS=", "make", build, "CFLAGS=-Ofast"), 2, "-Ofast");
    expect_exit(run("MAKEFLAGS=", "make", build, "CFLAGS=-O1", "LDFLAGS=-ffast-math"), 2, "-ffast-math");
    if (run("nvcc", "--version").exit_status)
        skip();
    const char *const flags[] = {"--use_fast_math", "--fmad=true"};
    for (size_t i = 0; i < COUNT(flags); i++)
        expect_exit(run("MAKEFLAGS=", text("NVCC_APPEND_FLAGS=%s", flags[i]), "make", "kernels", "-o",
                        program, text("PROGRAM=%s", program), build, text("SPECS=%s", two_hops())),
                    2, flags[i]);
}

/* Of the calling thread and of the one other that it works with. */
static void set_rounding(int direction)
{
#pragma omp parallel num_threads(2)
    fesetround(direction);
}

DEFINE_TEST(the_callers_rounding_changes_no_bit_and_is_kept)
{
    const job jobs[] = {job_of(JOB_NAIVE), job_of(JOB_FOURIER), job_of(JOB_FILE)};
    for (size_t i = 0; i < COUNT(jobs); i++) {
        const double wanted = job_answer(&jobs[i]);
        context->device.processors = test_backend() == LF_BACKEND_HOST ? 2 : context->device.processors;
        context->device.host_threads = 2;
        double answer = NAN;
        set_rounding(FE_UPWARD);
        const lf_status status = job_run(context, &jobs[i], &answer);
        const int afterwards = fegetround();
        set_rounding(FE_TONEAREST);
        expect_ok(status);
        expect(answer == wanted && afterwards == FE_UPWARD, "job %zu gave %.17g for %.17g", i, answer,
               wanted);
    }
}

DEFINE_TEST(small_numbers_survive_a_caller_that_flushes_them)
{
#ifdef __x86_64__
    enum { FLUSH_TO_ZERO = 0x8040 };
    lf_field *x = spinor_field(lattice_of(2, 2, 2, 2), .nc = 1);
    cplx *values = values_of(x);
    values[0] = 0x1p-520;
    set_values(x, values);
    double norm = 0;
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | FLUSH_TO_ZERO);
    const lf_status status = lf_blas_norm2(x, &norm);
    const bool still_flushes = flushes_to_zero();
    fesetmode(FE_DFL_MODE);
    expect_ok(status);
    expect_true(norm == 0x1p-1040 && still_flushes);
#else
    skip();
#endif
}

enum { LENGTH = 24 * 20, INNER = 4, NUMBERS = LENGTH * INNER };

static void transform(fftwf_complex *data)
{
    uint64_t seed = 1;
    for (int i = 0; i < 2 * NUMBERS; i++)
        ((float *)data)[i] = (float)(random_bits(&seed) % 1000);
    lf_error error;
    lf_device device = {.host_threads = 1, .error = &error};
    void *plan;
    expect_true(!lf_fftw_plan(&device, &(lf_fft_shape){2, {24, 20}, INNER, 1}, data, &plan) &&
                !lf_fftw_run(&device, plan, false, NULL));
    lf_fftw_destroy(&device, plan);
}

DEFINE_TEST(the_callers_wisdom_and_threads_change_no_transform_and_are_kept)
{
    fftwf_complex *wanted = fftwf_alloc_complex(NUMBERS), *data = fftwf_alloc_complex(NUMBERS);
    transform(wanted);
    fftwf_forget_wisdom();
    const unsigned flags = FFTW_MEASURE;
    const fftwf_iodim64 axes[] = {{24, 20 * INNER, 20 * INNER}, {20, INNER, INNER}}, inner = {INNER, 1, 1};
    fftwf_destroy_plan(fftwf_plan_guru64_dft(2, axes, 1, &inner, data, data, FFTW_FORWARD, flags));
    transform(data);
    assert_memory_equal(data, wanted, NUMBERS * sizeof *data);
    fftwf_plan kept =
        fftwf_plan_guru64_dft(2, axes, 1, &inner, data, data, FFTW_FORWARD, flags | FFTW_WISDOM_ONLY);
    expect_true(kept);
    fftwf_destroy_plan(kept);
    expect_true(fftwf_init_threads());
    fftwf_plan_with_nthreads(3);
    transform(data);
    assert_memory_equal(data, wanted, NUMBERS * sizeof *data);
    assert_int_equal(fftwf_planner_nthreads(), 3);
    fftwf_free(wanted);
    fftwf_free(data);
}

TEST_MAIN(TEST(flags_that_change_the_arithmetic_are_refused_by_name),
          TEST(the_program_caches_nothing_from_a_compiler_that_it_refuses),
          TEST(a_build_with_such_flags_is_refused), TEST(the_callers_rounding_changes_no_bit_and_is_kept),
          TEST(small_numbers_survive_a_caller_that_flushes_them),
          TEST(the_callers_wisdom_and_threads_change_no_transform_and_are_kept))
