/* The GPU backend: the driver API on the device's primary context, and NVRTC. */
#include "runtime/backend/backend.h"
#include "runtime/backend/cuda_driver.h"
#include "runtime/backend/cufft.h"
#include "runtime/backend/nvrtc.h"
#include "runtime/backend/signal_handlers.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

typedef struct known_stream {
    struct known_stream *next;
    void *handle;
    bool is_borrowed;
} known_stream;

typedef struct {
    lf_cuda_driver driver;
    int device;
    void *context;
    bool can_chain;
    known_stream *streams;
    /* A default stream cannot be captured, and capturing any of the caller's could spoil what its other
     * threads queue. So while a graph is recorded for `recorded`, its work goes to `recorder`. */
    void *recorded, *recorder;
    lf_nvrtc *nvrtc;
} cuda_state;

static const lf_cuda_driver *driver_of(const lf_device *device)
{
    return &((const cuda_state *)device->state)->driver;
}

static void enter(const lf_device *device)
{
    driver_of(device)->cuCtxPushCurrent(((const cuda_state *)device->state)->context);
}

static int leave(const lf_device *device, int result)
{
    void *popped;
    driver_of(device)->cuCtxPopCurrent(&popped);
    return result;
}

/* A driver call on our context, which leaves the caller's current context as it was. */
#define RUN(device, function, ...) (enter(device), leave(device, driver_of(device)->function(__VA_ARGS__)))
#define CALL(device, function, ...)                                                                          \
    lf_cuda_check(driver_of(device), RUN(device, function, __VA_ARGS__), #function, (device)->error)

static void *queue_for(const lf_device *device, void *stream)
{
    const cuda_state *s = device->state;
    return s->recorded && stream == s->recorded ? s->recorder : stream;
}

bool lf_cuda_present(void)
{
    lf_cuda_driver driver = {0};
    lf_error ignored;
    bool absent;
    lf_cuda_driver_open(&driver, &absent, &ignored);
    lf_cuda_driver_close(&driver);
    return !absent;
}

static lf_status read_properties(lf_device *device, cuda_state *s)
{
    int major = 0, minor = 0;
    const struct {
        int *value, attribute;
    } wanted[] = {{&major, CU_DEVICE_MAJOR},
                  {&minor, CU_DEVICE_MINOR},
                  {&device->processors, CU_DEVICE_MULTIPROCESSORS},
                  {&device->max_block, CU_DEVICE_BLOCK_THREADS},
                  {&device->max_shared, CU_DEVICE_BLOCK_SHARED},
                  {&device->unit_shared, CU_DEVICE_MULTIPROCESSOR_SHARED},
                  {&device->unit_threads, CU_DEVICE_MULTIPROCESSOR_THREADS}};
    for (int i = 0; i < LF_COUNT(wanted); i++)
        LF_TRY(CALL(device, cuDeviceGetAttribute, wanted[i].value, wanted[i].attribute, s->device));
    device->arch = 10 * major + minor;
    device->has_own_memory = true;
    int version = 0;
    LF_TRY(CALL(device, cuDriverGetVersion, &version));
    s->can_chain = device->arch >= 90 && version >= 12030;
    return CALL(device, cuDeviceGetName, device->name, sizeof device->name, s->device);
}

static lf_status cuda_open(lf_device *device, int number, int node_place)
{
    cuda_state *s = device->state = calloc(1, sizeof *s);
    if (!s)
        return LF_NO_MEMORY(device->error);
    const lf_cuda_driver *driver = &s->driver;
    bool absent;
    int count = 0;
    LF_TRY(lf_cuda_driver_open(&s->driver, &absent, device->error));
    LF_TRY(lf_cuda_check(driver, driver->cuDeviceGetCount(&count), "cuDeviceGetCount", device->error));
    if (number < 0 || number >= count)
        return LF_FAIL(device->error, LF_ERR_UNAVAILABLE, "no GPU number %d: the CUDA driver sees %d", number,
                       count);
    LF_TRY(lf_cuda_check(driver, driver->cuDeviceGet(&s->device, (number + node_place) % count),
                         "cuDeviceGet", device->error));
    LF_TRY(lf_cuda_check(driver, driver->cuDevicePrimaryCtxRetain(&s->context, s->device), "opening the GPU",
                         device->error));
    return read_properties(device, s);
}

static void cuda_close(lf_device *device)
{
    cuda_state *s = device->state;
    if (!s)
        return;
    if (s->recorder)
        RUN(device, cuStreamDestroy, s->recorder);
    if (s->context)
        s->driver.cuDevicePrimaryCtxRelease(s->device);
    lf_nvrtc_close(s->nvrtc);
    lf_cuda_driver_close(&s->driver);
    free(s);
}

static lf_status cuda_allocate(lf_device *device, size_t bytes, bool pinned, void **memory)
{
    const lf_status status =
        pinned ? CALL(device, cuMemAllocHost, memory, bytes) : CALL(device, cuMemAlloc, memory, bytes);
    if (status == LF_ERR_MEMORY)
        lf_error_set(device->error, "out of %s memory: cannot allocate %zu bytes", pinned ? "pinned" : "GPU",
                     bytes);
    return status;
}

/* Not cuCtxSynchronize: the primary context is shared with other threads, and that call fails, and spoils
 * their graph, while any of them is recording one. */
static int wait_for_streams(const lf_device *device)
{
    int first_fault = 0;
    for (const known_stream *s = ((const cuda_state *)device->state)->streams; s; s = s->next) {
        const int result = RUN(device, cuStreamSynchronize, s->handle);
        first_fault = first_fault ? first_fault : result;
    }
    return first_fault;
}

static void cuda_release(lf_device *device, void *memory, bool pinned)
{
    if (!memory)
        return;
    wait_for_streams(device);
    if (pinned)
        RUN(device, cuMemFreeHost, memory);
    else
        RUN(device, cuMemFree, memory);
}

static bool cuda_can_hold(lf_device *device, const void *memory, bool host)
{
    unsigned type = 0, managed = 0;
    /* Memory that CUDA does not know leaves both zero. */
    int attributes[] = {CU_POINTER_MEMORY_TYPE, CU_POINTER_IS_MANAGED};
    void *values[] = {&type, &managed};
    RUN(device, cuPointerGetAttributes, 2, attributes, values, memory);
    return managed || host != (type == CU_MEMORY_DEVICE);
}

static lf_status cuda_fill(lf_device *device, void *memory, int byte, size_t bytes, void *stream)
{
    return CALL(device, cuMemsetD8Async, memory, (unsigned char)byte, bytes, queue_for(device, stream));
}

static lf_status cuda_copy(lf_device *device, void *to, const void *from, size_t bytes, void *stream)
{
    return CALL(device, cuMemcpyAsync, to, from, bytes, queue_for(device, stream));
}

static lf_status cuda_share(lf_device *device, void *memory, lf_shared_handle *handle)
{
    return CALL(device, cuIpcGetMemHandle, handle, memory);
}

static lf_status cuda_map(lf_device *device, const lf_shared_handle *handle, void **memory)
{
    return CALL(device, cuIpcOpenMemHandle, memory, *handle, CU_IPC_ENABLE_PEERS);
}

static void cuda_unmap(lf_device *device, void *memory)
{
    RUN(device, cuIpcCloseMemHandle, memory);
}

static void cuda_push_current(lf_device *device)
{
    enter(device);
}

static void cuda_pop_current(lf_device *device)
{
    leave(device, 0);
}

static lf_status cuda_stream_create(lf_device *device, bool urgent, void **stream)
{
    cuda_state *s = device->state;
    known_stream *made = malloc(sizeof *made);
    const lf_status status =
        made ? CALL(device, cuStreamCreateWithPriority, stream, CU_STREAM_NON_BLOCKING, urgent ? -1 : 0)
             : LF_NO_MEMORY(device->error);
    if (status) {
        free(made);
        return status;
    }
    *made = (known_stream){s->streams, *stream, false};
    s->streams = made;
    return LF_OK;
}

static lf_status cuda_stream_borrow(lf_device *device, void *theirs, void **stream)
{
    cuda_state *s = device->state;
    void *owner = NULL;
    /* A default stream is that of the caller's current context, if it has one yet. */
    if ((uintptr_t)theirs <= CU_STREAM_PER_THREAD)
        s->driver.cuCtxGetCurrent(&owner);
    else
        LF_TRY(CALL(device, cuStreamGetCtx, theirs, &owner));
    if (owner && owner != s->context)
        return LF_FAIL(
            device->error, LF_ERR_ARGUMENT,
            "the CUDA stream is not in the primary context of GPU %d, which this context uses; name "
            "the stream's GPU with \"device\" and \"exact_device\"",
            s->device);
    known_stream *made = malloc(sizeof *made);
    if (!made)
        return LF_NO_MEMORY(device->error);
    /* To the rest of the library, NULL means all streams. */
    *stream = theirs ? theirs : (void *)CU_STREAM_LEGACY; /* NOLINT(performance-no-int-to-ptr) */
    *made = (known_stream){s->streams, *stream, true};
    s->streams = made;
    return LF_OK;
}

/* Nothing could wait for its work afterwards. */
static void cuda_stream_destroy(lf_device *device, void *stream)
{
    for (known_stream **link = &((cuda_state *)device->state)->streams; *link; link = &(*link)->next) {
        known_stream *found = *link;
        if (found->handle != stream)
            continue;
        RUN(device, cuStreamSynchronize, stream);
        if (!found->is_borrowed)
            RUN(device, cuStreamDestroy, stream);
        *link = found->next;
        free(found);
        return;
    }
}

static lf_status cuda_wait(lf_device *device, void *stream)
{
    const int result = stream ? RUN(device, cuStreamSynchronize, stream) : wait_for_streams(device);
    return lf_cuda_check(driver_of(device), result, "cuStreamSynchronize", device->error);
}

static lf_status cuda_event_create(lf_device *device, bool timed, void **event)
{
    return CALL(device, cuEventCreate, event, timed ? 0 : CU_EVENT_NOT_TIMED);
}

static void cuda_event_destroy(lf_device *device, void *event)
{
    RUN(device, cuEventDestroy, event);
}

static lf_status cuda_event_record(lf_device *device, void *event, void *stream)
{
    return CALL(device, cuEventRecord, event, stream);
}

static lf_status cuda_event_precede(lf_device *device, void *event, void *stream)
{
    return CALL(device, cuStreamWaitEvent, stream, event, 0);
}

static lf_status cuda_event_wait(lf_device *device, void *event)
{
    return CALL(device, cuEventSynchronize, event);
}

static lf_status cuda_event_seconds(lf_device *device, void *start, void *stop, double *seconds)
{
    float milliseconds = 0;
    LF_TRY(cuda_event_wait(device, start));
    LF_TRY(cuda_event_wait(device, stop));
    LF_TRY(CALL(device, cuEventElapsedTime, &milliseconds, start, stop));
    *seconds = 1e-3 * milliseconds;
    return LF_OK;
}

static lf_status cuda_toolchain(lf_device *device, const char **identity)
{
    cuda_state *s = device->state;
    char arch[16];
    snprintf(arch, sizeof arch, "sm_%d", device->arch);
    if (!s->nvrtc)
        LF_TRY(lf_nvrtc_open(&device->children, arch, lf_cuda_driver_version(), &s->nvrtc, device->error));
    *identity = lf_nvrtc_identity(s->nvrtc);
    return LF_OK;
}

static lf_status cuda_compile(lf_device *device, lf_compilation *compilations, int count)
{
    return lf_nvrtc_compile(((const cuda_state *)device->state)->nvrtc, compilations, count, device->error);
}

static void cuda_unload(lf_device *device, lf_module *module)
{
    if (module->handle)
        RUN(device, cuModuleUnload, module->handle);
    *module = (lf_module){0};
}

static lf_status load_module(lf_device *device, const lf_text *binary, const char *name, lf_module *module)
{
    LF_TRY(CALL(device, cuModuleLoadData, &module->handle, binary->data));
    lf_status status = CALL(device, cuModuleGetFunction, &module->entry, module->handle, name);
    if (!status)
        status =
            CALL(device, cuFuncGetAttribute, &module->static_shared, CU_FUNCTION_SHARED_BYTES, module->entry);
    if (status)
        cuda_unload(device, module);
    return status;
}

static lf_status cuda_load(lf_device *device, const lf_text *binary, const char *name, lf_module *module)
{
    if (strncmp(lf_text_string(binary), ELFMAG, SELFMAG) == 0)
        return load_module(device, binary, name, module);
    /* It is PTX, which the driver compiles. */
    lf_signal_handlers handlers;
    lf_signal_handlers_save(&handlers);
    const lf_status status = load_module(device, binary, name, module);
    lf_signal_handlers_restore(&handlers);
    return status;
}

static lf_status cuda_launch(lf_device *device, const lf_module *module, void *args, lf_launch_shape shape,
                             void *stream)
{
    const lf_cuda_attribute chained = {CU_LAUNCH_PROGRAMMATIC_ORDER, {1}};
    const lf_cuda_launch launch = {{shape.grid, shape.slices, 1},
                                   {shape.block, 1, 1},
                                   shape.shared_bytes,
                                   queue_for(device, stream),
                                   &chained,
                                   shape.is_chained && ((const cuda_state *)device->state)->can_chain};
    return CALL(device, cuLaunchKernelEx, &launch, module->entry, &args, NULL);
}

static bool is_borrowed(const cuda_state *s, const void *stream)
{
    const known_stream *found = s->streams;
    while (found && found->handle != stream)
        found = found->next;
    return found && found->is_borrowed;
}

static lf_status cuda_graph_begin(lf_device *device, void *stream)
{
    cuda_state *s = device->state;
    const bool stands_in = is_borrowed(s, stream);
    if (stands_in && !s->recorder)
        LF_TRY(CALL(device, cuStreamCreateWithPriority, &s->recorder, CU_STREAM_NON_BLOCKING, 0));
    LF_TRY(CALL(device, cuStreamBeginCapture, stands_in ? s->recorder : stream, CU_CAPTURE_THREAD_LOCAL));
    s->recorded = stands_in ? stream : NULL;
    return LF_OK;
}

static lf_status cuda_graph_end(lf_device *device, void *stream, void **graph)
{
    void *captured = queue_for(device, stream), *recording;
    ((cuda_state *)device->state)->recorded = NULL;
    LF_TRY(CALL(device, cuStreamEndCapture, captured, &recording));
    const lf_status status = CALL(device, cuGraphInstantiateWithFlags, graph, recording, 0);
    RUN(device, cuGraphDestroy, recording);
    return status;
}

static lf_status cuda_graph_launch(lf_device *device, void *graph, void *stream)
{
    return CALL(device, cuGraphLaunch, graph, stream);
}

static void cuda_graph_destroy(lf_device *device, void *graph)
{
    RUN(device, cuGraphExecDestroy, graph);
}

static lf_status cuda_fft_plan(lf_device *device, const lf_fft_shape *shape, void *data, void **plan)
{
    lf_signal_handlers handlers;
    lf_signal_handlers_save(&handlers);
    enter(device);
    const lf_status status = (lf_status)leave(device, (int)lf_cufft_plan(device, shape, data, plan));
    lf_signal_handlers_restore(&handlers);
    return status;
}

static lf_status cuda_fft_run(lf_device *device, void *plan, bool inverse, void *stream)
{
    enter(device);
    return (lf_status)leave(device, (int)lf_cufft_run(device, plan, inverse, stream));
}

static void cuda_fft_destroy(lf_device *device, void *plan)
{
    enter(device);
    lf_cufft_destroy(plan);
    leave(device, 0);
}

const lf_backend_table lf_cuda_backend = {
    .kind = LF_BACKEND_CUDA,
    .name = "cuda",
    .open = cuda_open,
    .close = cuda_close,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .can_hold = cuda_can_hold,
    .fill = cuda_fill,
    .copy = cuda_copy,
    .share = cuda_share,
    .map = cuda_map,
    .unmap = cuda_unmap,
    .push_current = cuda_push_current,
    .pop_current = cuda_pop_current,
    .stream_create = cuda_stream_create,
    .stream_borrow = cuda_stream_borrow,
    .stream_destroy = cuda_stream_destroy,
    .wait = cuda_wait,
    .event_create = cuda_event_create,
    .event_destroy = cuda_event_destroy,
    .event_record = cuda_event_record,
    .event_precede = cuda_event_precede,
    .event_wait = cuda_event_wait,
    .event_seconds = cuda_event_seconds,
    .graph_begin = cuda_graph_begin,
    .graph_end = cuda_graph_end,
    .graph_launch = cuda_graph_launch,
    .graph_destroy = cuda_graph_destroy,
    .fft_plan = cuda_fft_plan,
    .fft_run = cuda_fft_run,
    .fft_destroy = cuda_fft_destroy,
    .toolchain = cuda_toolchain,
    .compile = cuda_compile,
    .load = cuda_load,
    .unload = cuda_unload,
    .launch = cuda_launch,
};
