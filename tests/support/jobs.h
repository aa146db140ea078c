/* Small whole jobs for the tests of faults. Running one uses nothing of cmocka's, so any thread may. */
#ifndef TESTS_SUPPORT_JOBS_H
#define TESTS_SUPPORT_JOBS_H

#include "tests/support/support.h"

typedef enum {
    JOB_HISQ,
    JOB_ASQTAD,
    JOB_NAIVE,
    JOB_WILSON,
    JOB_CLOVER,
    JOB_TWISTED_MASS,
    JOB_TWISTED_CLOVER,
    JOB_FOURIER,
    JOB_OVERRELAX,
    JOB_HEATBATH,
    JOB_REFLECTION,
    JOB_FILE
} job_kind;

typedef struct {
    job_kind kind;
    int self_exchange;
    cplx *links, *source, *guess; /* the last two for solves; the guess may be NULL */
    const char *path;
} job;

/* With rough links and a random source. It needs the test's context. */
job job_of(job_kind kind);

/* Gives the norm of the solution, or a measurement of the new links. Destroys all that it makes. */
lf_status job_run(lf_context *on, const job *j, double *answer);

/* The same on the test's context, where it must succeed. */
double job_answer(const job *j);

#endif
