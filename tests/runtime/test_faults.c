/* Values that are not finite, jobs that are stopped, and two threads with a context each. */
#include "tests/support/jobs.h"

#include <pthread.h>
#include <signal.h>

/* The parts that are spoilt in turn are real and imaginary, on both parities and in each row. */
static void expect_refusals(const job *j, cplx *values, const char *culprit)
{
    const struct {
        int place;
        double value;
    } cases[] = {{0, NAN}, {2 * 36 + 13, NAN}, {2 * 45 + 1, INFINITY}, {2 * 50, -INFINITY}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        double *spoilt = (double *)values + cases[i].place, answer;
        const double kept = *spoilt;
        *spoilt = cases[i].value;
        const lf_status status = job_run(context, j, &answer);
        const char *message = lf_context_error(context);
        expect(status == LF_ERR_NUMERIC && strstr(message, "finite") && strstr(message, culprit),
               "job %d, case %zu: %s: %s", j->kind, i, lf_status_text(status), message);
        assert_int_equal(lf_context_describe(context)->live_bytes, 0);
        *spoilt = kept;
    }
}

DEFINE_TEST(links_that_are_not_finite_are_refused)
{
    for (job_kind kind = JOB_HISQ; kind <= JOB_REFLECTION; kind++) {
        const job j = job_of(kind);
        expect_refusals(&j, j.links, "links");
    }
}

DEFINE_TEST(a_source_or_guess_that_is_not_finite_is_refused)
{
    for (job_kind kind = JOB_HISQ; kind <= JOB_TWISTED_CLOVER; kind++) {
        job j = job_of(kind);
        expect_refusals(&j, j.source, "source");
        j.guess = job_of(kind).source;
        expect_refusals(&j, j.guess, "guess");
    }
}

typedef struct {
    int asked, stops_at;
} countdown;

static bool has_run_out(void *data)
{
    countdown *c = data;
    return ++c->asked == c->stops_at;
}

static lf_status reopen_with_stop(bool (*stop)(void *), void *data, double interval)
{
    const lf_context_params params = {.size = sizeof params,
                                      .backend = test_backend(),
                                      .tuning = LF_TUNING_OFF,
                                      .stop = stop,
                                      .stop_data = data,
                                      .stop_interval = interval};
    lf_context_destroy(context);
    return lf_context_create(&params, &context);
}

DEFINE_TEST(a_job_stops_at_once_leaks_nothing_and_can_be_run_again)
{
    const job jobs[] = {job_of(JOB_HISQ), job_of(JOB_WILSON), job_of(JOB_TWISTED_MASS), job_of(JOB_FOURIER),
                        job_of(JOB_OVERRELAX)};
    double wanted[COUNT(jobs)], answer;
    for (size_t i = 0; i < COUNT(jobs); i++)
        wanted[i] = job_answer(&jobs[i]);
    countdown c;
    expect_ok(reopen_with_stop(has_run_out, &c, 0));
    for (size_t i = 0; i < COUNT(jobs); i++) {
        for (int check = 1; check <= 3; check++) {
            c = (countdown){.stops_at = check};
            expect_error(job_run(context, &jobs[i], &answer), LF_ERR_STOPPED, "stopped");
            expect_true(c.asked == check && lf_context_describe(context)->live_bytes == 0);
        }
        c = (countdown){0};
        expect_true(job_answer(&jobs[i]) == wanted[i]);
    }
}

static void note_updates(int64_t iterations, double residual, void *last)
{
    (void)residual;
    *(int64_t *)last = iterations;
}

DEFINE_TEST(a_solve_stops_between_its_reliable_updates)
{
    countdown c = {0};
    expect_ok(reopen_with_stop(has_run_out, &c, 0));
    lf_lattice *lattice = lattice_of(2, 2, 2, 4);
    lf_field *b = fill_random(spinor_field(lattice, .nc = 3, .ns = 4), 2), *x = copy_of(b);
    lf_wilson *op;
    expect_ok(lf_wilson_create(fill_gauge(link_field(lattice, .nc = 3), 0.2, 1),
                               &(lf_wilson_params){sizeof(lf_wilson_params), .kappa = 0.1}, &op));
    for (lf_krylov_method method = LF_BICGSTAB; method <= LF_CG; method++) {
        int64_t last = -1;
        const lf_solve_params params = {sizeof params, .method = method, .progress = note_updates,
                                        .progress_data = &last};
        /* Compiling would ask too. */
        c = (countdown){0};
        expect_ok(lf_wilson_solve(op, &params, x, b, NULL));
        c = (countdown){.stops_at = 3};
        expect_error(lf_wilson_solve(op, &params, x, b, NULL), LF_ERR_STOPPED, "stopped");
        expect_true(last == 0);
    }
}

DEFINE_TEST(a_slow_callback_is_asked_no_more_often_than_its_interval)
{
    const job j = job_of(JOB_OVERRELAX);
    countdown c = {.stops_at = 2};
    expect_error(reopen_with_stop(has_run_out, &c, NAN), LF_ERR_ARGUMENT, "stop_interval");
    expect_ok(reopen_with_stop(has_run_out, &c, 1e6));
    job_answer(&j);
    assert_int_equal(c.asked, 1);
}

static volatile sig_atomic_t signalled;

static void note_signal(int number)
{
    signalled = number;
}

static bool is_signalled(void *unused)
{
    (void)unused;
    return signalled;
}

static void signal_at_third(int64_t sweeps, double plaquette, void *last)
{
    *(double *)last = plaquette;
    if (sweeps == 3)
        raise(SIGUSR1);
}

DEFINE_TEST(a_signal_ends_a_chain_after_a_whole_sweep_and_leaves_links_unfixed)
{
    expect_ok(reopen_with_stop(is_signalled, NULL, 1e6));
    lf_field *links = link_field(lattice_of(2, 2, 2, 4), .nc = 3);
    double last = NAN;
    const lf_generate_params params = {sizeof params, .beta = 6, .sweeps = 3, .progress = signal_at_third,
                                       .progress_data = &last};
    signal(SIGUSR1, note_signal);
    expect_error(lf_links_generate(links, &params, NULL), LF_ERR_STOPPED, "stopped");
    signal(SIGUSR1, SIG_DFL);
    expect_true(plaquette_of(links) == last);
    const lf_field *before = copy_of(links);
    expect_error(
        lf_links_fix_gauge(links, &(lf_gaugefix_params){.size = sizeof(lf_gaugefix_params)}, NULL, NULL),
        LF_ERR_STOPPED, "stopped");
    expect_true(same_bits(links, before));
}

enum { JOBS = 3, ROUNDS = 12 };

typedef struct {
    const job *jobs;
    const double *wanted;
    int first;
    char failure[2200];
} worker;

static void *work(void *data)
{
    worker *w = data;
    const lf_context_params params = {
        .size = sizeof params, .backend = test_backend(), .tuning = LF_TUNING_OFF};
    lf_context *own = NULL;
    for (int round = 0; round < ROUNDS && !*w->failure; round++) {
        const int i = (w->first + round) % JOBS;
        /* One thread's context also comes and goes while the other's is at work. */
        if (round == 5 + 2 * w->first) {
            lf_context_destroy(own);
            own = NULL;
        }
        double answer = NAN;
        if ((!own && lf_context_create(&params, &own)) || job_run(own, &w->jobs[i], &answer) ||
            answer != w->wanted[i])
            snprintf(w->failure, sizeof w->failure, "round %d gave %.17g for %.17g: %s", round, answer,
                     w->wanted[i], lf_context_error(own));
    }
    lf_context_destroy(own);
    return NULL;
}

DEFINE_TEST(two_threads_get_the_bits_of_one)
{
    const job jobs[JOBS] = {job_of(JOB_HISQ), job_of(JOB_FOURIER), job_of(JOB_HEATBATH)};
    double wanted[JOBS];
    for (int i = 0; i < JOBS; i++)
        wanted[i] = job_answer(&jobs[i]);
    worker workers[] = {{jobs, wanted, 0, ""}, {jobs, wanted, 1, ""}};
    pthread_t other;
    expect_true(!pthread_create(&other, NULL, work, &workers[1]));
    work(&workers[0]);
    expect_true(!pthread_join(other, NULL));
    assert_string_equal(workers[0].failure, "");
    assert_string_equal(workers[1].failure, "");
}

TEST_MAIN(TEST(links_that_are_not_finite_are_refused), TEST(a_source_or_guess_that_is_not_finite_is_refused),
          TEST(a_job_stops_at_once_leaks_nothing_and_can_be_run_again),
          TEST(a_solve_stops_between_its_reliable_updates),
          TEST(a_slow_callback_is_asked_no_more_often_than_its_interval),
          TEST(a_signal_ends_a_chain_after_a_whole_sweep_and_leaves_links_unfixed),
          TEST(two_threads_get_the_bits_of_one))
