/* The prototypes are written out here so that building needs no CUDA toolkit. */
#include "runtime/backend/cufft.h"

#include "runtime/backend/cuda_driver.h"
#include "runtime/backend/library.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { CUFFT_C2C = 0x29, CUFFT_ALLOC_FAILED = 2, CUFFT_FORWARD = -1, CUFFT_INVERSE = 1 };

typedef struct {
    void *library;
    int (*create)(int *handle);
    int (*make)(int handle, int rank, long long *extents, long long *in_extents, long long in_stride,
                long long in_distance, long long *out_extents, long long out_stride, long long out_distance,
                int type, long long batch, size_t *work_bytes);
    int (*set_stream)(int handle, void *stream);
    int (*execute)(int handle, void *in, void *out, int direction);
    int (*destroy)(int handle);
    int handle;
    bool has_handle;
    float *data;
    long long calls, apart; /* complex numbers from one call's data to the next */
} cufft_plan;

/* cuFFT's own numbers are one behind CUDA's. */
static const lf_toolkit_part cufft = {"cuFFT",
                                      "the Fourier method needs on a GPU",
                                      {"libcufft.so.12", "libcufft.so.11"},
                                      {13, 12},
                                      "LATFORGE_CUFFT"};

static lf_status check(lf_device *device, int result, const char *step)
{
    if (result == CUFFT_ALLOC_FAILED)
        return LF_FAIL(device->error, LF_ERR_MEMORY, "out of GPU memory for cuFFT");
    return result ? LF_FAIL(device->error, LF_ERR_DEVICE, "cuFFT failed to %s a transform, with code %d",
                            step, result)
                  : LF_OK;
}

lf_status lf_cufft_plan(lf_device *device, const lf_fft_shape *shape, void *data, void **plan)
{
    cufft_plan *p = *plan = calloc(1, sizeof *p);
    if (!p)
        return LF_NO_MEMORY(device->error);
    LF_TRY(lf_toolkit_open(&cufft, (lf_cuda_version){lf_cuda_driver_version(), true}, &p->library,
                           device->error));
    if (!lf_library_function(p->library, "cufftCreate", &p->create) ||
        !lf_library_function(p->library, "cufftMakePlanMany64", &p->make) ||
        !lf_library_function(p->library, "cufftSetStream", &p->set_stream) ||
        !lf_library_function(p->library, "cufftExecC2C", &p->execute) ||
        !lf_library_function(p->library, "cufftDestroy", &p->destroy))
        return LF_FAIL(device->error, LF_ERR_UNAVAILABLE, "the library that was found is not cuFFT: %s",
                       dlerror());
    LF_TRY(check(device, p->create(&p->handle), "plan"));
    p->has_handle = true;

    /* A batch has one spacing, so it covers the inner index or the outer, and calls cover the other. */
    long long extents[3] = {shape->extents[0], shape->extents[1], shape->extents[2]};
    const long long block = lf_fft_length(shape) * shape->inner;
    const bool batches_inner = shape->inner > shape->outer;
    const long long distance = batches_inner ? 1 : block;
    p->data = data;
    p->calls = batches_inner ? shape->outer : shape->inner;
    p->apart = batches_inner ? block : 1;
    return check(device,
                 p->make(p->handle, shape->rank, extents, extents, shape->inner, distance, extents,
                         shape->inner, distance, CUFFT_C2C, batches_inner ? shape->inner : shape->outer,
                         &(size_t){0}),
                 "plan");
}

lf_status lf_cufft_run(lf_device *device, void *plan, bool inverse, void *stream)
{
    const cufft_plan *p = plan;
    int result = p->set_stream(p->handle, stream);
    for (long long i = 0; i < p->calls && !result; i++) {
        float *start = p->data + 2 * i * p->apart;
        result = p->execute(p->handle, start, start, inverse ? CUFFT_INVERSE : CUFFT_FORWARD);
    }
    return check(device, result, "run");
}

void lf_cufft_destroy(void *plan)
{
    cufft_plan *p = plan;
    if (p->has_handle)
        p->destroy(p->handle);
    if (p->library)
        dlclose(p->library);
    free(p);
}
