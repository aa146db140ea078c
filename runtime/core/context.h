/* The inside of a context, and of the lattices and streams that hang off it. */
#ifndef LF_CORE_CONTEXT_H
#define LF_CORE_CONTEXT_H

#include "runtime/backend/backend.h"
#include "runtime/backend/nvtx.h"
#include "runtime/core/cache.h"

#include <latforge/kernel.h>
#include <latforge/profile.h>

/* The first member of every object that its context frees if the caller does not. The oldest goes first, so
 * an object may own those made after it. */
typedef struct lf_owned {
    lf_context *context;
    struct lf_owned *older, *newer;
    void (*finish)(struct lf_owned *); /* releases what the object holds, but not the object */
} lf_owned;

struct lf_stream {
    lf_owned owned;
    void *handle;
};

/* All that tells one lattice from another. */
typedef struct {
    int dims[4], halo[4];
    lf_division division;
} lf_shape;

struct lf_lattice {
    lf_context *context;
    lf_lattice *next;
    lf_shape shape;
    int64_t volume;
    lf_part part;
    lf_lattice *base; /* the one that it extends, or itself */
    lf_kernel *kernels;
    struct lf_memo *memos;
    struct lf_split *splits;
    struct lf_exchanges *exchanges;
};

struct lf_context {
    lf_error error;
    lf_context_info info;
    lf_context_params params;
    lf_device device;
    bool is_open;       /* it has a device and a stream to release */
    bool is_ready;      /* and so have all other ranks */
    struct lf_job *job; /* NULL with one rank */
    struct lf_zone *zones;
    void *stream; /* that of chosen_stream, or else own_stream */
    lf_cache cache;
    lf_owned objects; /* the head of a ring */
    lf_lattice *lattices;
    struct lf_program *programs;
    struct lf_definition *definitions; /* of users' kernels */
    struct lf_block *pool;             /* most recent first */
    struct {
        unsigned long long *device, *host;
        size_t bytes;
    } results;
    struct {
        void *memory, *stream;
    } staging[2];
    void *spare_solver_memory;      /* pinned, and kept since making it takes longer than a small solve */
    lf_context *cpu;                /* beside a GPU, for copies within the host; made on first use */
    const char *_Atomic draft_path; /* of the file being written; a signal handler may read it */
    struct lf_inputs *inputs;       /* the files that it has read; NULL before the first */
    lf_text kernel_dir;
    lf_error why_no_jit; /* empty unless kernels come from kernel_dir */
    void *own_stream;
    const lf_stream *chosen_stream;
    struct {
        bool is_on; /* for each call and launch */
        lf_nvtx nvtx;
        const char *call; /* the public one in progress */
        double start;
    } trace;
    lf_profile *profile;
    bool is_tuning;
    lf_text source_dir;
    int source_folder;      /* its descriptor, or -1 */
    double next_stop_check; /* by lf_seconds_now() */
    bool has_stopped;       /* a call, and the callback has not said no since */
    bool defers_stop;       /* within LF_UNSTOPPABLE */
};

/* Calls a function of the context's backend. */
#define LF_DEVICE(context, function, ...) (context)->device.table->function(&(context)->device, __VA_ARGS__)

#define LF_REFUSE(context, ...) LF_FAIL(&(context)->error, LF_ERR_ARGUMENT, __VA_ARGS__)

/* Opens a public function. Without its first handle there is no context to hold a message. */
#define LF_NEED_HANDLE(handle)                                                                               \
    if (!(handle))                                                                                           \
    return LF_ERR_ARGUMENT
#define LF_NEED(context, pointer)                                                                            \
    if (!(pointer))                                                                                          \
    return LF_REFUSE(context, "%s: %s is NULL", __func__, #pointer)

/* `communicator` is as in lf_job_join(). */
lf_status lf_context_make(const void *communicator, const lf_context_params *params, lf_context **context);

/* lattice.c. The first is local, and takes a shape that is known to be good; the second makes no lattice. */
lf_status lf_lattice_intern(lf_context *context, const lf_shape *shape, lf_lattice **lattice);
lf_status lf_lattice_outline(lf_context *context, const lf_lattice_params *params, int ranks,
                             lf_lattice *outline);
void lf_lattices_free(lf_context *context);
/* The position and the number, on the whole lattice, of one of this rank's own sites. */
int64_t lf_lattice_locate(const lf_lattice *lattice, int64_t site, int at[4]);
/* Refuses an extended lattice, naming the calling function. */
lf_status lf_lattice_expect_plain(const lf_lattice *lattice, const char *caller);

static inline lf_context *lf_lattice_context(const lf_lattice *lattice)
{
    return lattice ? lattice->context : NULL;
}

/* False for an outline, which has no base. */
static inline bool lf_lattice_is_extended(const lf_lattice *lattice)
{
    return lattice->base && lattice->base != lattice;
}

/* Whether launches may be recorded once and replayed. A profile could not time them then. */
static inline bool lf_context_has_graphs(const lf_context *context)
{
    return context->device.table->graph_begin && !context->profile;
}

/* LF_OK unless the context is NULL or failed to be created. */
lf_status lf_context_ready(lf_context *context);
void lf_context_warn(const lf_context *context, const char *message);

/* stop.c. LF_ERR_STOPPED if the caller wants the job ended. That is this rank's failure alone, which the
 * others hear of at their next meeting, so asking costs no message. Not for use while a graph is being
 * recorded. */
lf_status lf_context_check_stop(lf_context *context);
/* The same whatever the interval, so that a `progress` callback can stop even a job's last step. */
lf_status lf_context_check_stop_now(lf_context *context);

/* Wall time less the time spent compiling and tuning. Only differences mean anything. */
double lf_context_working_seconds(const lf_context *context);

/* Puts an entry in the disk cache, and warns if that fails. */
void lf_context_remember(lf_context *context, const char *kind, const lf_text *key, const lf_text *value);

/* A zeroed object of `size` bytes that starts with an lf_owned, or NULL with the message set. */
void *lf_owned_create(lf_context *context, size_t size, void (*finish)(lf_owned *));
void lf_owned_destroy(void *object);
/* Ends the making of an object, which may be NULL: destroys it unless this rank and all others succeeded. */
lf_status lf_owned_keep(lf_context *context, lf_status status, void *object);

/* The backend's handle for a stream of this context, NULL being the one in use. */
lf_status lf_stream_handle(lf_context *context, const lf_stream *stream, void **handle);

/* Copies a growable struct in from the caller. A NULL `from` gives all defaults. */
lf_status lf_params_import(lf_context *context, void *to, size_t size, const void *from, const char *type);

/* Zeroes our copy of a report and checks the size of the caller's, which may be NULL; then copies it out. */
lf_status lf_params_start_report(lf_context *context, void *ours, size_t size, const void *theirs,
                                 const char *type);
void lf_params_export(void *theirs, const void *ours);

#endif
