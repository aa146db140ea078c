/* Values that are not finite, and two threads with a context each. */
#include "tests/support/jobs.h"

#include <pthread.h>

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
          TEST(two_threads_get_the_bits_of_one))
