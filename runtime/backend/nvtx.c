#include "runtime/backend/nvtx.h"

#include "runtime/backend/environment.h"
#include "runtime/backend/library.h"

#include <dlfcn.h>

static const lf_toolkit_part toolkit_part = {"NVTX",
                                             "names ranges for a profiler",
                                             {"libnvtx3interop.so.1", "libnvToolsExt.so.1"},
                                             {0, 0},
                                             "LATFORGE_NVTX"};

bool lf_nvtx_open(lf_nvtx *nvtx, lf_error *why)
{
    *nvtx = (lf_nvtx){0};
    /* A profiler announces itself to NVTX with the first variable. Without one, ranges go nowhere. */
    if (!lf_environment("NVTX_INJECTION64_PATH", NULL) && !lf_environment(toolkit_part.variable, NULL))
        return true;
    if (lf_toolkit_open(&toolkit_part, (lf_cuda_version){0}, &nvtx->library, why))
        return false;
    if (lf_library_function(nvtx->library, "nvtxRangePushA", &nvtx->push) &&
        lf_library_function(nvtx->library, "nvtxRangePop", &nvtx->pop))
        return true;
    lf_nvtx_close(nvtx);
    return LF_FAIL(why, false, "the NVTX library lacks nvtxRangePushA or nvtxRangePop");
}

void lf_nvtx_close(lf_nvtx *nvtx)
{
    if (nvtx->library)
        dlclose(nvtx->library);
    *nvtx = (lf_nvtx){0};
}
