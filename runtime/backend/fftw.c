/* Fourier transforms on a CPU. FFTW's plans are estimated, never timed, and threads share out whole blocks,
 * so the bits are the same in every run. */
#include "runtime/backend/fftw.h"

#include "runtime/backend/float_mode.h"

#include <fftw3.h>
#include <pthread.h>
#include <stdlib.h>

/* FFTW has this from version 3.3.9. */
int fftwf_planner_nthreads(void) __attribute__((weak)); /* NOLINT(readability-redundant-declaration) */

typedef struct {
    fftwf_plan ways[2]; /* forward and inverse, for one value of the outer index */
    fftwf_complex *data;
    long long blocks, block;
} fftw_plans;

/* The whole process has one planner, and even FFTW_ESTIMATE reuses a plan that the caller has timed, which
 * could change our bits. But it reuses only a plan that was made under all of the same restrictions. So ours
 * have one that callers hardly use, FFTW_CONSERVE_MEMORY, which rules out only the buffers of very long
 * transforms. */
static void plan_both_ways(fftw_plans *p, const lf_fft_shape *shape, const fftwf_iodim64 *axes)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const unsigned flags = FFTW_ESTIMATE | FFTW_CONSERVE_MEMORY | (p->block % 4 ? FFTW_UNALIGNED : 0);
    pthread_mutex_lock(&lock);
    fftwf_make_planner_thread_safe();
    const int callers_threads = fftwf_planner_nthreads ? fftwf_planner_nthreads() : 1;
    if (callers_threads > 1)
        fftwf_plan_with_nthreads(1);
    for (int inverse = 0; inverse < 2; inverse++)
        p->ways[inverse] =
            fftwf_plan_guru64_dft(shape->rank, axes, 1, &(fftwf_iodim64){shape->inner, 1, 1}, p->data,
                                  p->data, inverse ? FFTW_BACKWARD : FFTW_FORWARD, flags);
    if (callers_threads > 1)
        fftwf_plan_with_nthreads(callers_threads);
    pthread_mutex_unlock(&lock);
}

lf_status lf_fftw_plan(lf_device *device, const lf_fft_shape *shape, void *data, void **plan)
{
    fftw_plans *p = *plan = malloc(sizeof *p);
    if (!p)
        return LF_NO_MEMORY(device->error);
    *p = (fftw_plans){.data = data, .blocks = shape->outer, .block = shape->inner};
    fftwf_iodim64 axes[3];
    for (int i = shape->rank - 1; i >= 0; p->block *= shape->extents[i--])
        axes[i] = (fftwf_iodim64){shape->extents[i], p->block, p->block};
    plan_both_ways(p, shape, axes);
    return p->ways[0] && p->ways[1]
               ? LF_OK
               : LF_FAIL(device->error, LF_ERR_UNAVAILABLE, "FFTW could not plan a transform");
}

lf_status lf_fftw_run(lf_device *device, void *plan, bool inverse, void *stream)
{
    (void)device, (void)stream;
    const fftw_plans *p = plan;
#pragma omp parallel for schedule(static) num_threads(device->host_threads)
    for (long long i = 0; i < p->blocks; i++) {
        femode_t mode;
        lf_float_mode_reset(&mode);
        fftwf_execute_dft(p->ways[inverse], p->data + i * p->block, p->data + i * p->block);
        fesetmode(&mode);
    }
    return LF_OK;
}

void lf_fftw_destroy(lf_device *device, void *plan)
{
    (void)device;
    fftw_plans *p = plan;
    fftwf_destroy_plan(p->ways[0]);
    fftwf_destroy_plan(p->ways[1]);
    free(p);
}
