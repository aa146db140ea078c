/* CUDA source to a cubin. This needs NVRTC, but no GPU and no driver. */
#ifndef LF_BACKEND_NVRTC_H
#define LF_BACKEND_NVRTC_H

#include "generator/text.h"

typedef struct lf_nvrtc lf_nvrtc;

/* `arch` is such as "sm_90". */
lf_status lf_nvrtc_open(const char *arch, lf_nvrtc **nvrtc, lf_error *error);
void lf_nvrtc_close(lf_nvrtc *nvrtc);

/* The version, the target and the options. */
const char *lf_nvrtc_identity(const lf_nvrtc *nvrtc);
lf_status lf_nvrtc_compile(const lf_nvrtc *nvrtc, const char *name, const char *source, lf_text *cubin,
                           lf_error *error);

#endif
