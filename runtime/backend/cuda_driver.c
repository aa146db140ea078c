#include "runtime/backend/cuda_driver.h"

#include "runtime/backend/library.h"

#include <dlfcn.h>

lf_status lf_cuda_check(const lf_cuda_driver *driver, int result, const char *done, lf_error *error)
{
    if (!result)
        return LF_OK;
    const char *text = NULL;
    driver->cuGetErrorString(result, &text);
    const char *advice = result == CU_NOT_INITIALIZED
                             ? "; a process that was forked after its parent had used CUDA cannot use a GPU, "
                               "so start workers with \"spawn\""
                             : "";
    return LF_FAIL(error, result == CU_OUT_OF_MEMORY ? LF_ERR_MEMORY : LF_ERR_DEVICE,
                   "CUDA error %d in %s: %s%s", result, done, text ? text : "unknown error", advice);
}

static void *open_driver(void)
{
    return dlopen("libcuda.so.1", RTLD_NOW | RTLD_NODELETE);
}

int lf_cuda_driver_version(void)
{
    void *library = open_driver();
    int version = 0, (*ask)(int *version);
    if (!library)
        return 0;
    if (!lf_library_function(library, "cuDriverGetVersion", &ask) || ask(&version))
        version = 0;
    dlclose(library);
    return version / 1000;
}

lf_status lf_cuda_driver_open(lf_cuda_driver *driver, bool *absent, lf_error *error)
{
    driver->library = open_driver();
    *absent = !driver->library;
    if (*absent)
        return LF_FAIL(error, LF_ERR_UNAVAILABLE, "no GPU: the CUDA driver is not installed (%s)", dlerror());
#define BIND(name, version, ...)                                                                             \
    if (!lf_library_function(driver->library, #name version, &driver->name))                                 \
        return LF_FAIL(error, LF_ERR_UNAVAILABLE, "the CUDA driver lacks %s; version 12 or later is needed", \
                       #name);
    LF_CUDA_FUNCTIONS(BIND)
#undef BIND
    const int result = driver->cuInit(0);
    *absent = result == CU_NO_DEVICE || result == CU_STUB_LIBRARY;
    if (*absent)
        return LF_FAIL(error, LF_ERR_UNAVAILABLE, "no GPU: the CUDA driver sees no device");
    return lf_cuda_check(driver, result, "cuInit", error);
}

void lf_cuda_driver_close(lf_cuda_driver *driver)
{
    if (driver->library)
        dlclose(driver->library);
    driver->library = NULL;
}
