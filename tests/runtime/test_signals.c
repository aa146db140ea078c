/* Jobs that are ended or stopped while they compile or tune, forked processes, and streams that nobody reads.
 */
#include "runtime/backend/signal_handlers.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The limit of a minute only turns a hang into a failure. */
#define wait_until(condition)                                                                                \
    for (int waits = 0; !(condition); waits++, usleep(10000))                                                \
    expect(waits < 6000, "it never came true that %s", #condition)

static bool exists(const char *name)
{
    return access(temporary(name), F_OK) == 0;
}

static int count_matches(const char *pattern)
{
    glob_t found;
    const int count = glob(temporary(pattern), 0, NULL, &found) ? 0 : (int)found.gl_pathc;
    globfree(&found);
    return count;
}

/* A compiler that never ends, ignores SIGTERM, and has a child and a temporary file of its own. Once it has
 * got that far, the file "started" holds the child's number. */
static const char *endless_compiler(void)
{
    const char *script = write_text("cc", text("#!/bin/sh\n"
                                               "case $* in *--version) exit 0; esac\n"
                                               "trap '' TERM INT\n"
                                               "mktemp\n"
                                               "sleep 1000 &\n"
                                               "echo $! >'%s' && mv '%s' '%s'\n"
                                               "wait\n",
                                               temporary("pid"), temporary("pid"), temporary("started")));
    expect_true(!chmod(script, 0700) && !mkdir(temporary("tmp"), 0700));
    return script;
}

static bool is_cleared_up(void)
{
    return kill((pid_t)strtol(read_file(temporary("started"), NULL), NULL, 10), 0) && !count_matches("tmp/*");
}

static void use_compiler(const char *compiler)
{
    setenv("LATFORGE_CC", compiler, 1);
    setenv("TMPDIR", temporary("tmp"), 1);
}

/* Like fork(). The child has its own process group, and none of cmocka's handlers. */
static pid_t fork_plain(void)
{
    const pid_t child = fork();
    expect_true(child >= 0);
    if (child)
        return child;
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    setpgid(0, 0);
    return 0;
}

static int ending_of(pid_t child)
{
    int ending = 0;
    wait_until(waitpid(child, &ending, WNOHANG) == child);
    return ending;
}

static lf_status sum_zeros(lf_context *on)
{
    lf_lattice *lattice;
    lf_field *x;
    lf_status status = lf_lattice_get(on, (int[]){2, 2, 2, 2}, &lattice);
    if (!status)
        status = lf_field_create(lattice, &(lf_field_params){.size = sizeof(lf_field_params), .nc = 1}, &x);
    return status ? status : lf_blas_norm2(x, &(double){0});
}

static lf_status reopen_with_stop(lf_backend backend, lf_tuning tuning, bool (*stop)(void *), void *data)
{
    const lf_context_params params = {sizeof params,    backend,
                                      .tuning = tuning, .cache_dir = temporary("cache"),
                                      .stop = stop,     .stop_data = data};
    lf_context_destroy(context);
    return lf_context_create(&params, &context);
}

DEFINE_TEST(the_program_has_cleared_up_when_a_signal_has_ended_it)
{
    const char *compiler = endless_compiler(), *program = built("bin/latforge"), *file = gauge_file(0);
    const int numbers[] = {SIGTERM, SIGINT};
    for (size_t i = 0; i < COUNT(numbers); i++) {
        const pid_t child = fork_plain();
        if (!child) {
            use_compiler(compiler);
            execl(program, program, "info", file, "--backend=host", NULL);
            _exit(1);
        }
        wait_until(exists("started"));
        kill(-child, numbers[i]);
        const int ending = ending_of(child);
        expect_true(WIFSIGNALED(ending) && WTERMSIG(ending) == numbers[i] && is_cleared_up());
        remove(temporary("started"));
    }
}

DEFINE_TEST(a_caller_with_no_handler_leaves_nothing_behind)
{
    const char *compiler = endless_compiler();
    const int numbers[] = {SIGTERM, SIGKILL};
    for (size_t i = 0; i < COUNT(numbers); i++) {
        const pid_t child = fork_plain();
        if (!child) {
            use_compiler(compiler);
            context = NULL;
            _exit(reopen_with_stop(LF_BACKEND_HOST, LF_TUNING_OFF, NULL, NULL) || sum_zeros(context));
        }
        wait_until(exists("started"));
        kill(-child, numbers[i]);
        expect_true(WIFSIGNALED(ending_of(child)));
        wait_until(is_cleared_up());
        remove(temporary("started"));
    }
}

static bool has_started(void *unused)
{
    (void)unused;
    return exists("started");
}

DEFINE_TEST(the_stop_callback_ends_a_compiler)
{
    const char *compiler = endless_compiler();
    const pid_t child = fork_plain();
    if (!child) {
        use_compiler(compiler);
        context = NULL;
        _exit(reopen_with_stop(LF_BACKEND_HOST, LF_TUNING_OFF, has_started, NULL) ||
              sum_zeros(context) != LF_ERR_STOPPED || !is_cleared_up() || waitpid(-1, NULL, WNOHANG) != -1);
    }
    assert_int_equal(ending_of(child), 0);
}

static bool has_begun_tuning(void *is_armed)
{
    return *(bool *)is_armed && lf_context_describe(context)->kernels_tuned;
}

DEFINE_TEST(the_stop_callback_ends_tuning_which_is_then_done_again)
{
    bool is_armed = true;
    expect_ok(reopen_with_stop(test_backend(), LF_TUNING_ON, has_begun_tuning, &is_armed));
    expect_error(sum_zeros(context), LF_ERR_STOPPED, "stopped");
    assert_int_equal(count_matches("cache/*.tune"), 0);
    is_armed = false;
    expect_ok(sum_zeros(context));
    assert_int_equal(count_matches("cache/*.tune"), 1);
}

static bool is_set(void *flag)
{
    return *(bool *)flag;
}

DEFINE_TEST(a_caller_that_wants_to_stop_can_still_save_its_work)
{
    bool flag = false;
    expect_ok(reopen_with_stop(test_backend(), LF_TUNING_OFF, is_set, &flag));
    const lf_field *links = fill_gauge(link_field(lattice_of(2, 2, 2, 2), .nc = 2), 0.1, 1);
    const int64_t compiled = lf_context_describe(context)->kernels_compiled;
    flag = true;
    expect_ok(lf_gauge_write(links, temporary("links"), NULL));
    expect_true(lf_context_describe(context)->kernels_compiled > compiled);
    expect_error(sum_zeros(context), LF_ERR_STOPPED, "stopped");
    expect_ok(sum_zeros(context));
}

static void note_signal(int number, siginfo_t *info, void *unused)
{
    (void)number, (void)info, (void)unused;
}

static const struct sigaction callers = {.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO | SA_RESETHAND};
static const int watched[] = {SIGINT, SIGTERM};

static void install_handlers(void)
{
    for (size_t i = 0; i < COUNT(watched); i++)
        sigaction(watched[i], &callers, NULL);
}

static void expect_handlers_kept(void)
{
    for (size_t i = 0; i < COUNT(watched); i++) {
        struct sigaction now;
        sigaction(watched[i], &(struct sigaction){.sa_handler = SIG_DFL}, &now);
        expect_true(now.sa_sigaction == note_signal && (now.sa_flags & callers.sa_flags) == callers.sa_flags);
    }
}

DEFINE_TEST(nvrtc_leaves_the_callers_handlers_alone)
{
    lf_variants *variants;
    expect_ok(lf_variants_create(context, &variants) ||
              lf_variants_add_json(variants, "{\"kernel\": \"blas\", \"expression\": \"y = x\"}"));
    install_handlers();
    const lf_status status = lf_variant_compile(context, lf_variants_get(variants, 0), "sm_90");
    expect_handlers_kept();
    if (status == LF_ERR_UNAVAILABLE)
        skip();
    expect_ok(status);
}

DEFINE_TEST(handlers_that_lose_their_flags_are_put_back)
{
    install_handlers();
    lf_signal_handlers saved;
    lf_signal_handlers_save(&saved);
    signal(SIGINT, signal(SIGINT, SIG_IGN));
    signal(SIGTERM, SIG_IGN);
    lf_signal_handlers_restore(&saved);
    expect_handlers_kept();
}

/* An extent with a large prime factor has no kernel that is built into cuFFT. */
DEFINE_TEST(a_gpu_job_with_cufft_leaves_the_callers_handlers_alone)
{
    if (test_backend() != LF_BACKEND_CUDA)
        skip();
    install_handlers();
    reopen_context(LF_TUNING_OFF, temporary("cache"));
    lf_field *links = fill_gauge(link_field(lattice_of(4, 4, 6, 2 * 131), .nc = 3), 0.01, 1);
    const lf_gaugefix_params params = {.size = sizeof params, .max_sweeps = 2};
    expect_error(lf_links_fix_gauge(links, &params, NULL, NULL), LF_ERR_CONVERGENCE, "");
    expect_handlers_kept();
}

DEFINE_TEST(a_compiler_runs_whatever_the_caller_ignores_blocks_or_has_closed)
{
    const char *script =
        write_text("cc", text("#!/bin/sh\ngrep '^Sig[IB]' /proc/self/status >'%s'\nexec cc \"$@\"\n",
                              temporary("signals")));
    expect_true(!chmod(script, 0700) && !mkdir(temporary("tmp"), 0700));
    const pid_t child = fork_plain();
    if (!child) {
        use_compiler(script);
        signal(SIGPIPE, SIG_IGN);
        signal(SIGCHLD, SIG_IGN);
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, NULL);
        context = NULL;
        const lf_status status = reopen_with_stop(LF_BACKEND_HOST, LF_TUNING_OFF, NULL, NULL);
        for (int stream = 0; stream <= STDERR_FILENO; stream++)
            close(stream);
        _exit(status || sum_zeros(context));
    }
    assert_int_equal(ending_of(child), 0);
    /* The C library keeps the two signals after the standard ones for itself. */
    for (const char *at = read_file(temporary("signals"), NULL); (at = strchr(at, '\t')); at++)
        assert_int_equal(strtoull(at, NULL, 16) & 0x7fffffff, 0);
    expect_text(read_file(temporary("signals"), NULL), "SigIgn");
}

DEFINE_TEST(a_forked_process_can_launch_on_the_threads_of_its_parent)
{
    lf_context_destroy(context);
    expect_ok(lf_context_create(
        &(lf_context_params){sizeof(lf_context_params), LF_BACKEND_HOST, .tuning = LF_TUNING_OFF}, &context));
    lf_field *x = fill_random(spinor_field(lattice_of(4, 4, 4, 4), .nc = 1), 1);
    double wanted, sum = 0;
    lf_kernel *kernel;
    expect_ok(lf_kernel_from_json(lf_field_lattice(x),
                                  "{\"kernel\": \"blas\", \"nc\": 1, \"expression\": \"s = norm2(x)\"}",
                                  &kernel) ||
              lf_kernel_configure(kernel, &(lf_launch_config){sizeof(lf_launch_config), .grid = 2}));
    const lf_arg args[] = {lf_arg_field("x", x), lf_arg_result("s", &sum), lf_arg_end()};
    expect_ok(lf_kernel_launch(kernel, LF_BOTH, NULL, args));
    wanted = sum;
    sum = 0;
    const pid_t child = fork_plain();
    if (!child) {
        alarm(60);
        _exit(lf_kernel_launch(kernel, LF_BOTH, NULL, args) || sum != wanted);
    }
    assert_int_equal(ending_of(child), 0);
}

/* Runs the program with its standard streams closed, or else with its output going to a pipe with no reader.
 */
static int run_unheard(bool is_closed, const char *const *words)
{
    const char *program = built("bin/latforge"), *argv[16] = {program, "", "--backend", test_backend_name()};
    argv[1] = words[0];
    for (int i = 1; words[i]; i++)
        argv[3 + i] = words[i];
    const pid_t child = fork_plain();
    if (child)
        return ending_of(child);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) || close(ends[0]))
        _exit(3);
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        is_closed ? close(stream) : dup2(ends[1], stream);
    execv(program, (char *const *)argv);
    _exit(3);
}

static void expect_written_unheard(const char *output, const char *const *words)
{
    char *wanted = NULL;
    size_t wanted_size = 0, size;
    for (int is_closed = 0; is_closed < 2; is_closed++) {
        const int ending = run_unheard(is_closed, words);
        expect(WIFEXITED(ending) && WEXITSTATUS(ending) == 1, "%s ended with %#x", words[0], ending);
        char *written = read_file(output, &size);
        expect_true(size > 0 && !remove(output) && (!wanted || size == wanted_size));
        expect_true(!memmem(written, size, "latforge: ", 10));
        wanted = written;
        wanted_size = size;
    }
}

DEFINE_TEST(files_are_written_though_nobody_reads_the_streams)
{
    const char *links = temporary("links"), *saved = temporary("saved");
    expect_written_unheard(links, (const char *[]){"generate", links, "--dims=2,2,2,4", "--beta=6",
                                                   "--sweeps=1", "--log=debug", NULL});
    expect_written_unheard(saved, (const char *[]){"solve", gauge_file(0.4), "--action=naive", "--mass=0.5",
                                                   "--save", saved, "--log=debug", NULL});
    expect_written_unheard(saved, (const char *[]){"flow", gauge_file(0.4), "--step=0.1", "--steps=1", "-o",
                                                   saved, "--plot=/dev/stdout", NULL});
    const char *spec = write_text("spec.json", "[{\"kernel\": \"plaquette\"}, {\"kernel\": \"noise\"}]");
    expect_written_unheard(temporary("noise_double_nc3.cu"),
                           (const char *[]){"gen", spec, "-o", temporary(""), NULL});
}

TEST_MAIN(TEST(the_program_has_cleared_up_when_a_signal_has_ended_it),
          TEST(a_caller_with_no_handler_leaves_nothing_behind), TEST(the_stop_callback_ends_a_compiler),
          TEST(the_stop_callback_ends_tuning_which_is_then_done_again),
          TEST(a_caller_that_wants_to_stop_can_still_save_its_work),
          TEST(nvrtc_leaves_the_callers_handlers_alone), TEST(handlers_that_lose_their_flags_are_put_back),
          TEST(a_gpu_job_with_cufft_leaves_the_callers_handlers_alone),
          TEST(a_compiler_runs_whatever_the_caller_ignores_blocks_or_has_closed),
          TEST(a_forked_process_can_launch_on_the_threads_of_its_parent),
          TEST(files_are_written_though_nobody_reads_the_streams))
