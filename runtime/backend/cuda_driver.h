/* The part of the CUDA driver API in use. The prototypes are written out so that building needs no toolkit;
 * handles and device addresses are all pointer-sized. */
#ifndef LF_BACKEND_CUDA_DRIVER_H
#define LF_BACKEND_CUDA_DRIVER_H

#include "runtime/backend/backend.h"

enum { CU_OUT_OF_MEMORY = 2, CU_NOT_INITIALIZED = 3, CU_STUB_LIBRARY = 34, CU_NO_DEVICE = 100 };
enum { CU_POINTER_MEMORY_TYPE = 2, CU_POINTER_IS_MANAGED = 8, CU_MEMORY_DEVICE = 2 };
enum { CU_EVENT_NOT_TIMED = 2, CU_IPC_ENABLE_PEERS = 1 };
enum { CU_STREAM_NON_BLOCKING = 1, CU_FUNCTION_SHARED_BYTES = 1 };
enum { CU_STREAM_LEGACY = 1, CU_STREAM_PER_THREAD = 2 };
enum {
    CU_DEVICE_BLOCK_THREADS = 1,
    CU_DEVICE_BLOCK_SHARED = 8,
    CU_DEVICE_MULTIPROCESSORS = 16,
    CU_DEVICE_MULTIPROCESSOR_THREADS = 39,
    CU_DEVICE_MAJOR = 75,
    CU_DEVICE_MINOR = 76,
    CU_DEVICE_MULTIPROCESSOR_SHARED = 81
};

enum { CU_CAPTURE_THREAD_LOCAL = 1, CU_LAUNCH_PROGRAMMATIC_ORDER = 6 };

/* CUlaunchAttribute and CUlaunchConfig. */
typedef struct {
    int id;
    _Alignas(8) int value[16];
} lf_cuda_attribute;

typedef struct {
    unsigned grid[3], block[3], shared_bytes;
    void *stream;
    const lf_cuda_attribute *attributes;
    unsigned attribute_count;
} lf_cuda_launch;

#define LF_CUDA_FUNCTIONS(X)                                                                                 \
    X(cuInit, "", unsigned)                                                                                  \
    X(cuGetErrorString, "", int, const char **)                                                              \
    X(cuDeviceGetCount, "", int *)                                                                           \
    X(cuDeviceGet, "", int *, int)                                                                           \
    X(cuDeviceGetName, "", char *, int, int)                                                                 \
    X(cuDeviceGetAttribute, "", int *, int, int)                                                             \
    X(cuDevicePrimaryCtxRetain, "", void **, int)                                                            \
    X(cuDevicePrimaryCtxRelease, "_v2", int)                                                                 \
    X(cuCtxPushCurrent, "_v2", void *)                                                                       \
    X(cuCtxPopCurrent, "_v2", void **)                                                                       \
    X(cuCtxGetCurrent, "", void **)                                                                          \
    X(cuMemAlloc, "_v2", void **, size_t)                                                                    \
    X(cuMemFree, "_v2", void *)                                                                              \
    X(cuMemAllocHost, "_v2", void **, size_t)                                                                \
    X(cuMemFreeHost, "", void *)                                                                             \
    X(cuPointerGetAttributes, "", unsigned, int *, void **, const void *)                                    \
    X(cuMemsetD8Async, "", void *, unsigned char, size_t, void *)                                            \
    X(cuMemcpyAsync, "", void *, const void *, size_t, void *)                                               \
    X(cuIpcGetMemHandle, "", lf_shared_handle *, void *)                                                     \
    X(cuIpcOpenMemHandle, "_v2", void **, lf_shared_handle, unsigned)                                        \
    X(cuIpcCloseMemHandle, "", void *)                                                                       \
    X(cuStreamCreateWithPriority, "", void **, unsigned, int)                                                \
    X(cuStreamDestroy, "_v2", void *)                                                                        \
    X(cuStreamGetCtx, "", void *, void **)                                                                   \
    X(cuStreamSynchronize, "", void *)                                                                       \
    X(cuStreamWaitEvent, "", void *, void *, unsigned)                                                       \
    X(cuEventCreate, "", void **, unsigned)                                                                  \
    X(cuEventDestroy, "_v2", void *)                                                                         \
    X(cuEventRecord, "", void *, void *)                                                                     \
    X(cuEventSynchronize, "", void *)                                                                        \
    X(cuEventElapsedTime, "", float *, void *, void *)                                                       \
    X(cuDriverGetVersion, "", int *)                                                                         \
    X(cuStreamBeginCapture, "_v2", void *, int)                                                              \
    X(cuStreamEndCapture, "", void *, void **)                                                               \
    X(cuGraphInstantiateWithFlags, "", void **, void *, unsigned long long)                                  \
    X(cuGraphLaunch, "", void *, void *)                                                                     \
    X(cuGraphDestroy, "", void *)                                                                            \
    X(cuGraphExecDestroy, "", void *)                                                                        \
    X(cuModuleLoadData, "", void **, const void *)                                                           \
    X(cuModuleUnload, "", void *)                                                                            \
    X(cuModuleGetFunction, "", void **, void *, const char *)                                                \
    X(cuFuncGetAttribute, "", int *, int, void *)                                                            \
    X(cuLaunchKernelEx, "", const lf_cuda_launch *, void *, void **, void **)

typedef struct {
    void *library;
#define LF_DECLARE(name, version, ...) int (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */
    LF_CUDA_FUNCTIONS(LF_DECLARE)
#undef LF_DECLARE
} lf_cuda_driver;

/* Loads and initialises the driver. `absent` tells a machine without a GPU from a GPU that is at fault. */
lf_status lf_cuda_driver_open(lf_cuda_driver *driver, bool *absent, lf_error *error);

/* Closes the library, if it was opened. That is also needed after a failed lf_cuda_driver_open(). */
void lf_cuda_driver_close(lf_cuda_driver *driver);

/* The major version of CUDA of the installed driver, or zero if there is none. It needs no GPU. */
int lf_cuda_driver_version(void);

/* LF_OK if `result` is success, else an error that says what was being `done`. */
lf_status lf_cuda_check(const lf_cuda_driver *driver, int result, const char *done, lf_error *error);

#endif
