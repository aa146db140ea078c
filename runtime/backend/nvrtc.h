/* CUDA source to code for a GPU. This needs NVRTC, but no GPU and no driver. NVRTC is loaded only in child
 * processes. */
#ifndef LF_BACKEND_NVRTC_H
#define LF_BACKEND_NVRTC_H

#include "runtime/backend/children.h"

typedef struct lf_nvrtc lf_nvrtc;

/* Chooses an NVRTC that knows `arch`, which is such as "sm_90". `driver` is the major version of CUDA of the
 * driver that will load the code, or zero if the code is for later. With a driver, an NVRTC that is older
 * than the GPU also serves, and makes PTX. `children` must outlast the compiler. */
lf_status lf_nvrtc_open(lf_children *children, const char *arch, int driver, lf_nvrtc **nvrtc,
                        lf_error *error);

/* Frees it. NULL is allowed. */
void lf_nvrtc_close(lf_nvrtc *nvrtc);

/* The version, the target and the options. */
const char *lf_nvrtc_identity(const lf_nvrtc *nvrtc);

/* Compiles as lf_children_run() does. Each binary is a cubin, or PTX if this NVRTC is older than the GPU. */
lf_status lf_nvrtc_compile(const lf_nvrtc *nvrtc, lf_compilation *compilations, int count, lf_error *error);

#endif
