/* The table of functions behind which the GPU and the CPU look the same. */
#ifndef LF_BACKEND_BACKEND_H
#define LF_BACKEND_BACKEND_H

#include "runtime/backend/children.h"
#include "runtime/backend/clock.h"
#include "runtime/backend/threads.h"

#include <latforge/context.h>

typedef struct lf_backend_table lf_backend_table;

typedef struct {
    const lf_backend_table *table;
    void *state;
    char name[128];
    int processors;   /* multiprocessors, or OpenMP threads */
    int host_threads; /* for copies on the CPU */
    int max_block;    /* 0 where there are no blocks */
    int max_shared;   /* bytes a block */
    int unit_shared;  /* bytes a multiprocessor */
    int unit_threads; /* threads a multiprocessor */
    int arch;         /* 90 for sm_90 */
    bool has_own_memory;
    bool has_packs; /* a CPU that runs several sites at once in its SIMD registers */
    lf_error *error;
    lf_children children; /* the compilers that are running */
} lf_device;

typedef struct {
    void *handle, *entry;
    int static_shared;
} lf_module;

typedef struct {
    unsigned units, slices; /* the work: units in each slice */
    unsigned grid, block, shared_bytes;
    size_t stack_bytes; /* that a CPU thread needs, or 0 if any has enough */
    bool reversed;
    bool is_chained; /* it may be scheduled before the previous kernel has ended */
} lf_launch_shape;

typedef struct {
    char bytes[64];
} lf_shared_handle;

/* Complex floats as [outer][extents, slowest first][inner], to be Fourier transformed along the extents. */
typedef struct {
    int rank, extents[3];
    long long inner, outer;
} lf_fft_shape;

/* The number of points of one transform. */
static inline long long lf_fft_length(const lf_fft_shape *shape)
{
    long long length = 1;
    for (int i = 0; i < shape->rank; i++)
        length *= shape->extents[i];
    return length;
}

/* A failure leaves its message in the device's error. Streams and events are the backend's own handles. */
struct lf_backend_table {
    lf_backend kind;
    const char *name;
    /* Opens device number + node_place, modulo the number of devices, so that a node's ranks take one
     * each. */
    lf_status (*open)(lf_device *device, int number, int node_place);
    /* Releases the device. It also follows an open() that failed. */
    void (*close)(lf_device *device);

    /* Allocates on the device, or if `pinned` host memory that the device copies to quickly. */
    lf_status (*allocate)(lf_device *device, size_t bytes, bool pinned, void **memory);
    /* Frees what allocate() gave, after the work that is queued. NULL is allowed. */
    void (*release)(lf_device *device, void *memory, bool pinned);
    /* Queues a memset() of the device's memory. */
    lf_status (*fill)(lf_device *device, void *memory, int byte, size_t bytes, void *stream);
    /* Whether the caller's memory is usable by the host, if `host` is set, or else by the device. */
    bool (*can_hold)(lf_device *device, const void *memory, bool host);
    /* Queues a copy. Either side may be in the device's memory or in pinned memory. */
    lf_status (*copy)(lf_device *device, void *to, const void *from, size_t bytes, void *stream);

    /* Gives a handle by which another process of the node can map an allocation. This and the next two are
     * NULL in a backend that cannot share memory. */
    lf_status (*share)(lf_device *device, void *memory, lf_shared_handle *handle);
    /* Maps another process's allocation. */
    lf_status (*map)(lf_device *device, const lf_shared_handle *handle, void **memory);
    /* Undoes map(). */
    void (*unmap)(lf_device *device, void *memory);

    /* Makes the device current on this thread, for other libraries such as MPI. NULL on the CPU. */
    void (*push_current)(lf_device *device);
    /* Undoes push_current(). NULL on the CPU. */
    void (*pop_current)(lf_device *device);

    /* Makes a stream. The thread blocks of an `urgent` one are scheduled ahead of those of others. */
    lf_status (*stream_create)(lf_device *device, bool urgent, void **stream);
    /* A handle for the caller's CUDA stream, which is waited for like the others but never destroyed. */
    lf_status (*stream_borrow)(lf_device *device, void *theirs, void **stream);
    /* Waits for the stream's work, and destroys it unless it is borrowed. */
    void (*stream_destroy)(lf_device *device, void *stream);
    /* Waits for a stream, or with NULL for all that this device has made or borrowed. */
    lf_status (*wait)(lf_device *device, void *stream);
    /* Makes an event. Only a `timed` one can be given to event_seconds(). */
    lf_status (*event_create)(lf_device *device, bool timed, void **event);
    /* Destroys an event. */
    void (*event_destroy)(lf_device *device, void *event);
    /* Marks the end of the work that is queued on the stream so far. */
    lf_status (*event_record)(lf_device *device, void *event, void *stream);
    /* Holds back later work on the stream until the event has happened. */
    lf_status (*event_precede)(lf_device *device, void *event, void *stream);
    /* Has the host wait for the event. */
    lf_status (*event_wait)(lf_device *device, void *event);
    /* Waits for both events, and gives the time between them. */
    lf_status (*event_seconds)(lf_device *device, void *start, void *stop, double *seconds);

    /* Starts recording the stream's work rather than running it. The four graph functions are NULL in a
     * backend where replaying gains nothing. */
    lf_status (*graph_begin)(lf_device *device, void *stream);
    /* Ends the recording, and gives it as a graph. */
    lf_status (*graph_end)(lf_device *device, void *stream, void **graph);
    /* Queues the recorded work. */
    lf_status (*graph_launch)(lf_device *device, void *graph, void *stream);
    /* Destroys a graph. */
    void (*graph_destroy)(lf_device *device, void *graph);

    /* Plans transforms of `data`, without touching it. */
    lf_status (*fft_plan)(lf_device *device, const lf_fft_shape *shape, void *data, void **plan);
    /* Queues a transform, in place and without a normalisation. */
    lf_status (*fft_run)(lf_device *device, void *plan, bool inverse, void *stream);
    /* Destroys a plan, even one whose planning failed. */
    void (*fft_destroy)(lf_device *device, void *plan);

    /* Finds the compiler. `identity` is everything, apart from the source, that decides the code it makes. */
    lf_status (*toolchain)(lf_device *device, const char **identity);
    /* After toolchain(). Compiles side by side, as lf_children_run() does. */
    lf_status (*compile)(lf_device *device, lf_compilation *compilations, int count);
    /* Loads compiled code, and finds its entry point `name`. */
    lf_status (*load)(lf_device *device, const lf_text *binary, const char *name, lf_module *module);
    /* Undoes load(). */
    void (*unload)(lf_device *device, lf_module *module);
    /* Queues a kernel, whose one parameter is the struct at `args`. */
    lf_status (*launch)(lf_device *device, const lf_module *module, void *args, lf_launch_shape shape,
                        void *stream);
};

extern const lf_backend_table lf_cuda_backend, lf_host_backend;

/* The table for a rehearsal. It has the CPU's streams and events, runs nothing, and cannot compile. */
lf_backend_table lf_idle_backend(void);

/* Whether this machine has a GPU at all, working or not. */
bool lf_cuda_present(void);

#endif
