/* NVTX, which names ranges of host time for a profiler. */
#ifndef LF_BACKEND_NVTX_H
#define LF_BACKEND_NVTX_H

#include "generator/base/error.h"

/* All NULL unless it is loaded. */
typedef struct {
    void *library;
    int (*push)(const char *name);
    int (*pop)(void);
} lf_nvtx;

/* Loads it if a profiler is listening, or LATFORGE_NVTX names it. False, with `why`, if that fails. */
bool lf_nvtx_open(lf_nvtx *nvtx, lf_error *why);

/* Unloads it, if it was loaded. */
void lf_nvtx_close(lf_nvtx *nvtx);

#endif
