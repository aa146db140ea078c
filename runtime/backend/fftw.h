/* Fourier transforms on a CPU, for the backend's table. */
#ifndef LF_BACKEND_FFTW_H
#define LF_BACKEND_FFTW_H

#include "runtime/backend/backend.h"

/* Plans transforms of `data`. After a failure, a *plan that is not NULL must be destroyed. */
lf_status lf_fftw_plan(lf_device *device, const lf_fft_shape *shape, void *data, void **plan);

/* Transforms in place, without a normalisation, on the device's threads. It cannot fail. */
lf_status lf_fftw_run(lf_device *device, void *plan, bool inverse, void *stream);

/* Frees a plan, which must not be NULL. */
void lf_fftw_destroy(lf_device *device, void *plan);

#endif
