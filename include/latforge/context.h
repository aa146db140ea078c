/* A context owns a device and every object made from it. Use one from a single thread at a time. */
#ifndef LATFORGE_CONTEXT_H
#define LATFORGE_CONTEXT_H

#include <latforge/status.h>

LF_BEGIN_DECLS

typedef struct lf_context lf_context;
typedef struct lf_lattice lf_lattice;

/* AUTO is CUDA where there is a GPU and HOST where there is none. A GPU that does not work is an error. */
typedef enum { LF_BACKEND_AUTO, LF_BACKEND_CUDA, LF_BACKEND_HOST } lf_backend;

/* DEFAULT is ON, unless LATFORGE_TUNE=0. */
typedef enum { LF_TUNING_DEFAULT, LF_TUNING_ON, LF_TUNING_OFF } lf_tuning;

typedef struct {
    size_t size;
    lf_backend backend;
    int device; /* CUDA device number */
    lf_tuning tuning;
    const char *cache_dir; /* default: LATFORGE_CACHE_DIR, else the user's cache folder */
    /* Hears of trouble that is no error, such as a cache that cannot be written. */
    void (*warn)(const char *message, void *data);
    void *warn_data;
    /* GPU kernels come from `kernel_dir`, as `make kernels` left them, if NVRTC is missing or `no_jit` is set
     * (or LATFORGE_JIT=0). Default: LATFORGE_KERNEL_DIR, else ../kernels from the library or program. */
    const char *kernel_dir;
    bool no_jit;
} lf_context_params;

typedef struct {
    lf_backend backend;
    const char *backend_name; /* "cuda" or "host" */
    const char *device_name;
    double compile_seconds; /* generating, compiling and loading kernels, so far */
    double tune_seconds;
    int64_t kernels_compiled; /* builds that the disk cache did not have */
    int64_t kernels_tuned;    /* searches that the disk cache did not have */
    size_t live_bytes;        /* device memory in use */
    size_t peak_bytes;        /* the most that it has been */
    size_t pooled_bytes;      /* freed, and kept for reuse */
} lf_context_info;

/* `params` may be NULL. On failure *context still holds the message and must be destroyed. */
LF_API lf_status lf_context_create(const lf_context_params *params, lf_context **context);

/* Waits for the device, then frees the context and everything made from it. NULL is allowed. */
LF_API void lf_context_destroy(lf_context *context);

/* The message of the latest failure. */
LF_API const char *lf_context_error(const lf_context *context);

/* The pointer stays valid, and its counters current, for the life of the context. */
LF_API const lf_context_info *lf_context_describe(const lf_context *context);

/* Finds the compiler, and describes it: "ahead of time" where GPU kernels come from the kernel folder. */
LF_API lf_status lf_context_compiler(lf_context *context, const char **identity);

/* Waits for the work on all of the context's streams. */
LF_API lf_status lf_context_wait(lf_context *context);

/* Hands the pool of freed memory back to the system. That also happens by itself if memory runs short. */
LF_API lf_status lf_context_trim(lf_context *context);

/* Times a large copy within the device's memory, in GB/s read plus written. */
LF_API lf_status lf_context_copy_rate(lf_context *context, double *gbs);

/* The lattice of these extents, which must be even. It lives as long as the context. */
LF_API lf_status lf_lattice_get(lf_context *context, const int dims[4], lf_lattice **lattice);
LF_API const int *lf_lattice_dims(const lf_lattice *lattice);
LF_API int64_t lf_lattice_volume(const lf_lattice *lattice);

LF_END_DECLS
#endif
