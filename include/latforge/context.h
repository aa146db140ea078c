/* A context owns a device and every object made from it. Use one from a single thread at a time.
 *
 * With several ranks, a call that makes, reads or writes the values of a field is collective: all ranks make
 * it, in the same order, and all get the same status. docs/ranks.md has the rules. */
#ifndef LATFORGE_CONTEXT_H
#define LATFORGE_CONTEXT_H

#include <latforge/status.h>

LF_BEGIN_DECLS

typedef struct lf_context lf_context;

/* AUTO is CUDA where there is a GPU and HOST where there is none. A GPU that does not work is an error. */
typedef enum { LF_BACKEND_AUTO, LF_BACKEND_CUDA, LF_BACKEND_HOST } lf_backend;

/* DEFAULT is ON, unless LATFORGE_TUNE=0. */
typedef enum { LF_TUNING_DEFAULT, LF_TUNING_ON, LF_TUNING_OFF } lf_tuning;

/* How ghosts travel. STAGED copies them through pinned memory, and ZERO_COPY packs and unpacks them there.
 * IPC copies between the GPUs of a node, and stages the rest. DIRECT gives MPI the device's own pointers,
 * which on a GPU needs an MPI that says it is CUDA-aware. AUTO leaves the choice to the tuner, which never
 * gives MPI a GPU's pointers. */
typedef enum { LF_POLICY_AUTO, LF_STAGED, LF_ZERO_COPY, LF_IPC, LF_DIRECT } lf_policy;

/* How a lattice is divided among the ranks. */
typedef struct {
    int grid[4];       /* ranks along each axis; chosen for the least surface if zero */
    int self_exchange; /* bit mu: go through ghosts along mu even where one rank has all of it */
    lf_policy policy;
    int reserved[6]; /* zero; room to grow, as other structs hold this one */
} lf_division;

/* Each level includes those before it. INFO tells of the device, compiling and tuning, and DEBUG of every
 * call and launch. DEFAULT is INFO. */
typedef enum { LF_LOG_DEFAULT, LF_LOG_WARNING, LF_LOG_INFO, LF_LOG_DEBUG } lf_log_level;

typedef struct {
    size_t size;
    lf_backend backend;
    int device; /* CUDA device number. The ranks of a node take the GPUs in turn from this one */
    lf_tuning tuning;
    const char *cache_dir; /* default: LATFORGE_CACHE_DIR, else the user's cache folder */
    /* Receives warnings about trouble that is no error, such as a cache that cannot be written. */
    void (*warn)(const char *message, void *data);
    void *warn_data;
    /* GPU kernels come from `kernel_dir`, as `make kernels` left them, if NVRTC is missing or `no_jit` is set
     * (or LATFORGE_JIT=0). Default: LATFORGE_KERNEL_DIR, else that of the installation or the build. */
    const char *kernel_dir;
    bool no_jit;
    bool exact_device;    /* this rank takes `device` itself */
    bool alone;           /* one process, whatever MPI is doing */
    lf_division division; /* for lf_lattice_get(), and for files that are read */
    /* Receives the messages up to `log_level`, on each rank's calling thread. It must not use the context. */
    void (*log)(lf_log_level level, const char *message, void *data);
    void *log_data;
    lf_log_level log_level;
    /* Where to keep the source of every kernel that is loaded. Default: LATFORGE_SOURCE_DIR, else nowhere. */
    const char *source_dir;
    /* Called between the steps of any long call, such as a solve, gauge fixing or a trajectory, and while a
     * call compiles or tunes, on the calling thread. If it returns true on any rank, that call ends on all
     * with LF_ERR_STOPPED. It must not use the context. See docs/errors.md. */
    bool (*stop)(void *data);
    void *stop_data;
    double stop_interval; /* the least seconds between two calls of `stop`, if it is slow */
    /* Called many times a second while kernels are being compiled, with the number of this rank's builds that
     * are done and their total, and at the end with the two equal. It must not use the context. */
    void (*compile_progress)(int done, int total, void *data);
    void *compile_progress_data;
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
    int rank, ranks;
    const lf_division *division; /* as the parameters gave it */
    int64_t exchanges;           /* of one field's ghosts */
    const char *cache_dir;       /* NULL if there is no cache */
    int threads;                 /* this rank's share of the CPU */
} lf_context_info;

/* Makes a context, which joins all ranks of MPI_COMM_WORLD if MPI is initialised or a launcher such as mpirun
 * started several. If it has to initialise MPI, it also finalises it at exit. <latforge/mpi.h> takes any
 * communicator. `params` may be NULL. After a failure *context still holds the message, and must be
 * destroyed. Collective. */
LF_API lf_status lf_context_create(const lf_context_params *params, lf_context **context);

/* Waits for the device and the other ranks, then frees the context and everything made from it. Ranks that
 * are in another call get LF_ERR_RANKS from that. It does not wait for a rank that has had a second context
 * at the same time, since that rank may be waiting in the other. NULL is allowed. Collective. */
LF_API void lf_context_destroy(lf_context *context);

/* This process's rank among those that lf_context_create() would join, initialising MPI as that does. It is 0
 * if there is only this process. */
LF_API int lf_world_rank(void);

/* The number of ranks that lf_context_create() would join, initialising MPI as that does. It is 1 without a
 * launcher, after MPI has been finalised, and in a build with MPI=0. */
LF_API int lf_world_size(void);

/* `all` receives the `bytes` of each rank's `mine`, in order of rank. Both are host memory, and `bytes` must
 * be the same on all ranks. Collective. */
LF_API lf_status lf_context_gather(lf_context *context, const void *mine, void *all, size_t bytes);

/* The message of the latest failure, which the next failure overwrites. It is never NULL, even for a NULL
 * context. Local. */
LF_API const char *lf_context_error(const lf_context *context);

/* The context's device, ranks and counters, or NULL for a NULL context. The pointer stays valid, and the
 * counters current, for the life of the context. Local. */
LF_API const lf_context_info *lf_context_describe(const lf_context *context);

/* Finds the compiler, and gives its version and options as a text that the context owns. That is "ahead of
 * time" where GPU kernels come from the kernel folder. LF_ERR_UNAVAILABLE if there is neither. Local. */
LF_API lf_status lf_context_compiler(lf_context *context, const char **identity);

/* Ends the compilers that a call is running, which then fails, and waits until their files are gone. It is
 * meant for the handler of a signal that ends the program, and is safe there. Without it they are ended just
 * after the program. NULL is allowed. */
LF_API void lf_context_abandon_compiling(const lf_context *context);

/* Waits for the work on all of the context's streams, and reports any fault in it. Local. */
LF_API lf_status lf_context_wait(lf_context *context);

/* Hands the pool of freed memory back to the system. That also happens by itself if memory runs short.
 * Local. */
LF_API lf_status lf_context_trim(lf_context *context);

/* Times a large copy within the device's memory, and gives the bytes read plus those written, in GB/s. It
 * needs 2 GiB on a GPU, and 256 MiB on the host. Collective, but each rank gets the rate of its own
 * device. */
LF_API lf_status lf_context_copy_rate(lf_context *context, double *gbs);

LF_END_DECLS
#endif
