/* The FFT functions of the two backends. Those of cuFFT need the device's context to be current. */
#ifndef LF_BACKEND_FFT_H
#define LF_BACKEND_FFT_H

#include "runtime/backend/backend.h"

/* A plan that fails is still to be destroyed, unless it is NULL. */
lf_status lf_cufft_plan(lf_device *device, const lf_fft_shape *shape, void *data, void **plan);
lf_status lf_cufft_run(lf_device *device, void *plan, bool inverse, void *stream);
void lf_cufft_destroy(void *plan);

lf_status lf_fftw_plan(lf_device *device, const lf_fft_shape *shape, void *data, void **plan);
lf_status lf_fftw_run(lf_device *device, void *plan, bool inverse, void *stream);
void lf_fftw_destroy(lf_device *device, void *plan);

#endif
