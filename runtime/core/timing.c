#include "runtime/core/timing.h"

#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"

#include <math.h>

enum { BATCHES = 3, MAX_REPEATS = 64 };

/* A job this slow is timed well enough by its first run. */
static const double long_job_seconds = 0.05;

typedef struct {
    lf_event *start, *stop;
    lf_status (*job)(void *);
    void *data;
} stopwatch;

static lf_status time_batch(const stopwatch *s, int repeats, double *each)
{
    LF_TRY(lf_event_record(s->start, NULL));
    for (int i = 0; i < repeats; i++)
        LF_TRY(s->job(s->data));
    LF_TRY(lf_event_record(s->stop, NULL));
    LF_TRY(lf_event_seconds(s->start, s->stop, each));
    *each /= repeats;
    return LF_OK;
}

static lf_status time_batches(const stopwatch *s, double batch_seconds, double hopeless, double *seconds)
{
    double first;
    LF_TRY(time_batch(s, 1, &first));
    *seconds = first > long_job_seconds ? first : INFINITY;
    const int repeats = (int)fmin(MAX_REPEATS, 1 + batch_seconds / first);
    for (int batch = 0; batch < BATCHES && first <= long_job_seconds; batch++) {
        double each;
        LF_TRY(time_batch(s, repeats, &each));
        *seconds = fmin(*seconds, each);
        if (*seconds > hopeless)
            break;
    }
    return LF_OK;
}

lf_status lf_time_job(lf_context *context, lf_status (*job)(void *), void *data, double batch_seconds,
                      double hopeless, double *seconds)
{
    stopwatch s = {.job = job, .data = data};
    lf_status status = lf_event_create(context, &s.start);
    if (!status)
        status = lf_event_create(context, &s.stop);
    if (!status)
        status = time_batches(&s, batch_seconds, hopeless, seconds);
    lf_event_destroy(s.start);
    lf_event_destroy(s.stop);
    return status;
}

typedef struct {
    lf_context *context;
    char *memory;
    size_t bytes; /* of each half */
} copy_job;

static lf_status copy_half(void *data)
{
    const copy_job *job = data;
    return LF_DEVICE(job->context, copy, job->memory + job->bytes, job->memory, job->bytes,
                     job->context->stream);
}

lf_status lf_context_copy_rate(lf_context *context, double *gbs)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, gbs));
    const size_t bytes = (size_t)1 << (context->info.backend == LF_BACKEND_CUDA ? 30 : 27);
    lf_block *block;
    LF_STEP(lf_borrow_block(context, 2 * bytes, LF_DEVICE_MEMORY, &block));
    copy_job job = {context, block->memory, bytes};
    double seconds;
    LF_STEP(LF_DEVICE(context, fill, block->memory, 0x5a, 2 * bytes, context->stream));
    LF_STEP(lf_time_job(context, copy_half, &job, 0.02, INFINITY, &seconds));
    *gbs = 2e-9 * (double)bytes / seconds;
    return lf_leave(&frame, LF_OK);
}
