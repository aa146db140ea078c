/* Fourier transforms on a CPU. FFTW's plans are estimated, never timed, and threads share out whole blocks,
 * so the bits are the same in every run. */
#include "runtime/backend/fft.h"

#include <fftw3.h>
#include <stdlib.h>

typedef struct {
    fftwf_plan ways[2]; /* forward and inverse, for one value of the outer index */
    fftwf_complex *data;
    long long blocks, block;
} fftw_plans;

lf_status lf_fftw_plan(lf_device *device, const lf_fft_shape *shape, void *data, void **plan)
{
    fftw_plans *p = *plan = malloc(sizeof *p);
    if (!p)
        return LF_NO_MEMORY(device->error);
    *p = (fftw_plans){.data = data, .blocks = shape->outer, .block = shape->inner};
    fftwf_iodim64 axes[3];
    for (int i = shape->rank - 1; i >= 0; p->block *= shape->extents[i--])
        axes[i] = (fftwf_iodim64){shape->extents[i], p->block, p->block};
    const unsigned flags = FFTW_ESTIMATE | (p->block % 4 ? FFTW_UNALIGNED : 0);
    fftwf_make_planner_thread_safe();
    for (int inverse = 0; inverse < 2; inverse++)
        p->ways[inverse] = fftwf_plan_guru64_dft(shape->rank, axes, 1, &(fftwf_iodim64){shape->inner, 1, 1},
                                                 data, data, inverse ? FFTW_BACKWARD : FFTW_FORWARD, flags);
    return p->ways[0] && p->ways[1]
               ? LF_OK
               : LF_FAIL(device->error, LF_ERR_UNAVAILABLE, "FFTW could not plan a transform");
}

lf_status lf_fftw_run(lf_device *device, void *plan, bool inverse, void *stream)
{
    (void)device, (void)stream;
    const fftw_plans *p = plan;
#pragma omp parallel for schedule(static) num_threads(device->host_threads)
    for (long long i = 0; i < p->blocks; i++)
        fftwf_execute_dft(p->ways[inverse], p->data + i * p->block, p->data + i * p->block);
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
