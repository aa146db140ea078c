/* Fourier transforms on a GPU, for the backend's table. The device's CUDA context must be current. */
#ifndef LF_BACKEND_CUFFT_H
#define LF_BACKEND_CUFFT_H

#include "runtime/backend/backend.h"

/* Loads cuFFT, and plans transforms of `data`. After a failure, a *plan that is not NULL must be destroyed.
 */
lf_status lf_cufft_plan(lf_device *device, const lf_fft_shape *shape, void *data, void **plan);

/* Queues the transform, in place and without a normalisation, on `stream`. */
lf_status lf_cufft_run(lf_device *device, void *plan, bool inverse, void *stream);

/* Frees a plan, which must not be NULL. */
void lf_cufft_destroy(void *plan);

#endif
