/* The table of functions behind which the GPU and the CPU look the same. */
#ifndef LF_BACKEND_BACKEND_H
#define LF_BACKEND_BACKEND_H

#include "runtime/backend/children.h"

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
    bool is_chained; /* its blocks may take their places before the kernel ahead of it has ended */
} lf_launch_shape;

typedef struct {
    char bytes[64];
} lf_shared_handle;

/* Complex floats as [outer][extents, slowest first][inner], to be Fourier transformed along the extents. */
typedef struct {
    int rank, extents[3];
    long long inner, outer;
} lf_fft_shape;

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
    /* The device `turn` places after `number`, going round. */
    lf_status (*open)(lf_device *device, int number, int turn);
    void (*close)(lf_device *device);

    /* `pinned` is host memory that the device copies to quickly. */
    lf_status (*allocate)(lf_device *device, size_t bytes, bool pinned, void **memory);
    void (*release)(lf_device *device, void *memory, bool pinned);
    lf_status (*fill)(lf_device *device, void *memory, int byte, size_t bytes, void *stream);
    /* Whether the host, or else the device, can use the caller's memory. */
    bool (*can_hold)(lf_device *device, const void *memory, bool host);
    /* Either side may be pinned. */
    lf_status (*copy)(lf_device *device, void *to, const void *from, size_t bytes, void *stream);

    /* Lets another process of the node map an allocation. NULL where that cannot be done. */
    lf_status (*share)(lf_device *device, void *memory, lf_shared_handle *handle);
    lf_status (*map)(lf_device *device, const lf_shared_handle *handle, void **memory);
    void (*unmap)(lf_device *device, void *memory);

    /* Between the two, the device is current for other libraries on this thread. NULL on the CPU. */
    void (*push_current)(lf_device *device);
    void (*pop_current)(lf_device *device);

    /* The blocks of an urgent stream go ahead of those that are waiting. */
    lf_status (*stream_create)(lf_device *device, bool urgent, void **stream);
    /* A handle for the caller's CUDA stream, which is waited for like the others but never destroyed. */
    lf_status (*stream_borrow)(lf_device *device, void *theirs, void **stream);
    void (*stream_destroy)(lf_device *device, void *stream);
    /* A NULL stream waits for all that this device has made or borrowed. */
    lf_status (*wait)(lf_device *device, void *stream);
    lf_status (*event_create)(lf_device *device, bool timed, void **event);
    void (*event_destroy)(lf_device *device, void *event);
    lf_status (*event_record)(lf_device *device, void *event, void *stream);
    lf_status (*event_precede)(lf_device *device, void *event, void *stream);
    lf_status (*event_wait)(lf_device *device, void *event);
    lf_status (*event_seconds)(lf_device *device, void *start, void *stop, double *seconds);

    /* Records the launches on a stream between the first two, to replay. NULL where that gains nothing. */
    lf_status (*graph_begin)(lf_device *device, void *stream);
    lf_status (*graph_end)(lf_device *device, void *stream, void **graph);
    lf_status (*graph_launch)(lf_device *device, void *graph, void *stream);
    void (*graph_destroy)(lf_device *device, void *graph);

    /* Transforms of `data`, in place and without a normalisation. Planning leaves the data alone. */
    lf_status (*fft_plan)(lf_device *device, const lf_fft_shape *shape, void *data, void **plan);
    lf_status (*fft_run)(lf_device *device, void *plan, bool inverse, void *stream);
    void (*fft_destroy)(lf_device *device, void *plan);

    /* Finds the compiler. `identity` is all, beside the source, that decides the code it makes. */
    lf_status (*toolchain)(lf_device *device, const char **identity);
    /* After toolchain(). Compiles side by side, as lf_children_run() does. */
    lf_status (*compile)(lf_device *device, lf_compilation *compilations, int count);
    lf_status (*load)(lf_device *device, const lf_text *binary, const char *name, lf_module *module);
    void (*unload)(lf_device *device, lf_module *module);
    lf_status (*launch)(lf_device *device, const lf_module *module, void *args, lf_launch_shape shape,
                        void *stream);
};

extern const lf_backend_table lf_cuda_backend, lf_host_backend;

/* Whether this machine has a GPU at all, working or not. */
bool lf_cuda_present(void);

/* The OpenMP threads for one of `sharers` ranks of a node. */
int lf_host_threads(int sharers);

/* A monotonic clock. */
double lf_seconds_now(void);

#endif
