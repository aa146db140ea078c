/* The CPU backend: the system's C compiler, and OpenMP across tiles. All work is done as it is queued. */
#include "runtime/backend/backend.h"
#include "runtime/backend/cc.h"
#include "runtime/backend/fftw.h"
#include "runtime/backend/float_mode.h"
#include "runtime/backend/library.h"
#include "runtime/backend/stack.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef void entry_point(const void *args, unsigned slice, unsigned first, unsigned end, int reversed);

enum { ALIGNMENT = 256, COPY_PIECE = 1 << 20 };

static lf_status host_open(lf_device *device, int number, int node_place)
{
    (void)number, (void)node_place;
    const int threads = device->processors = device->host_threads;
    device->has_packs = *lf_cc_instruction_set();
    snprintf(device->name, sizeof device->name, "CPU, %d thread%s", threads, threads == 1 ? "" : "s");
    return LF_OK;
}

static void host_close(lf_device *device)
{
    lf_cc_close(device->state);
}

static lf_status host_allocate(lf_device *device, size_t bytes, bool pinned, void **memory)
{
    (void)pinned;
    if (posix_memalign(memory, ALIGNMENT, bytes))
        return LF_FAIL(device->error, LF_ERR_MEMORY, "out of host memory: cannot allocate %zu bytes", bytes);
    return LF_OK;
}

static void host_release(lf_device *device, void *memory, bool pinned)
{
    (void)device, (void)pinned;
    free(memory);
}

static bool host_can_hold(lf_device *device, const void *memory, bool host)
{
    (void)device, (void)memory, (void)host;
    return true;
}

static lf_status host_fill(lf_device *device, void *memory, int byte, size_t bytes, void *stream)
{
    (void)device, (void)stream;
    memset(memory, byte, bytes);
    return LF_OK;
}

static lf_status host_copy(lf_device *device, void *to, const void *from, size_t bytes, void *stream)
{
    (void)device, (void)stream;
#pragma omp parallel for schedule(static) num_threads(device->host_threads) if (bytes > COPY_PIECE)
    for (size_t done = 0; done < bytes; done += COPY_PIECE)
        memcpy((char *)to + done, (const char *)from + done,
               bytes - done < COPY_PIECE ? bytes - done : COPY_PIECE);
    return LF_OK;
}

/* An event is the time of its recording. A stream needs no state, but is made the same way to be unique. */
static lf_status host_handle_create(lf_device *device, bool special, void **handle)
{
    (void)special;
    *handle = calloc(1, sizeof(double));
    return *handle ? LF_OK : LF_NO_MEMORY(device->error);
}

static lf_status host_stream_borrow(lf_device *device, void *theirs, void **stream)
{
    if (theirs)
        return LF_FAIL(device->error, LF_ERR_ARGUMENT,
                       "the host backend cannot order its work with a CUDA stream; use the cuda backend");
    return host_handle_create(device, false, stream);
}

static void host_handle_destroy(lf_device *device, void *handle)
{
    (void)device;
    free(handle);
}

static lf_status host_wait(lf_device *device, void *stream)
{
    (void)device, (void)stream;
    return LF_OK;
}

static lf_status host_event_record(lf_device *device, void *event, void *stream)
{
    (void)device, (void)stream;
    *(double *)event = lf_seconds_now();
    return LF_OK;
}

static lf_status host_event_precede(lf_device *device, void *event, void *stream)
{
    (void)device, (void)event, (void)stream;
    return LF_OK;
}

static lf_status host_event_seconds(lf_device *device, void *start, void *stop, double *seconds)
{
    (void)device;
    *seconds = *(const double *)stop - *(const double *)start;
    return LF_OK;
}

static lf_status host_toolchain(lf_device *device, const char **identity)
{
    lf_cc *cc = device->state;
    if (!cc)
        LF_TRY(lf_cc_open(&device->children, &cc, device->error));
    device->state = cc;
    *identity = lf_cc_identity(cc);
    return LF_OK;
}

static lf_status host_compile(lf_device *device, lf_compilation *compilations, int count)
{
    return lf_cc_compile(device->state, compilations, count, device->error);
}

static void host_unload(lf_device *device, lf_module *module)
{
    (void)device;
    if (module->handle)
        dlclose(module->handle);
    *module = (lf_module){0};
}

static lf_status host_load(lf_device *device, const lf_text *binary, const char *name, lf_module *module)
{
    LF_TRY(lf_cc_load(binary, &module->handle, device->error));
    if (lf_library_function(module->handle, name, &module->entry))
        return LF_OK;
    host_unload(device, module);
    return LF_FAIL(device->error, LF_ERR_COMPILE, "the compiled kernel has no entry point %s", name);
}

/* One thread's part of a launch. */
typedef struct {
    entry_point *entry;
    void *args;
    const lf_launch_shape *shape;
    uint64_t number;
} launch_share;

static void *run_share(void *data)
{
    const launch_share *share = data;
    const lf_launch_shape *shape = share->shape;
    femode_t mode;
    lf_float_mode_reset(&mode);
    for (unsigned slice = 0; slice < shape->slices; slice++)
        share->entry(share->args, slice, (unsigned)(shape->units * share->number / shape->grid),
                     (unsigned)(shape->units * (share->number + 1) / shape->grid), shape->reversed);
    fesetmode(&mode);
    return NULL;
}

static lf_status host_launch(lf_device *device, const lf_module *module, void *args, lf_launch_shape shape,
                             void *stream)
{
    (void)stream;
    entry_point *entry;
    memcpy(&entry, &module->entry, sizeof entry);
    bool ran = true;
#pragma omp parallel for schedule(static) num_threads(shape.grid) if (shape.grid > 1) reduction(& : ran)
    for (uint64_t share = 0; share < shape.grid; share++)
        ran &= lf_call_with_stack(shape.stack_bytes, run_share, &(launch_share){entry, args, &shape, share});
    return ran ? LF_OK
               : LF_FAIL(device->error, LF_ERR_MEMORY,
                         "out of host memory: cannot start a thread with a stack of %zu bytes",
                         shape.stack_bytes);
}

const lf_backend_table lf_host_backend = {
    .kind = LF_BACKEND_HOST,
    .name = "host",
    .open = host_open,
    .close = host_close,
    .allocate = host_allocate,
    .release = host_release,
    .can_hold = host_can_hold,
    .fill = host_fill,
    .copy = host_copy,
    .stream_create = host_handle_create,
    .stream_borrow = host_stream_borrow,
    .stream_destroy = host_handle_destroy,
    .wait = host_wait,
    .event_create = host_handle_create,
    .event_destroy = host_handle_destroy,
    .event_record = host_event_record,
    .event_precede = host_event_precede,
    .event_wait = host_wait,
    .event_seconds = host_event_seconds,
    .fft_plan = lf_fftw_plan,
    .fft_run = lf_fftw_run,
    .fft_destroy = lf_fftw_destroy,
    .toolchain = host_toolchain,
    .compile = host_compile,
    .load = host_load,
    .unload = host_unload,
    .launch = host_launch,
};
