/* The inside of a context. Each room of the runtime keeps its state here. */
#ifndef LF_CORE_CONTEXT_H
#define LF_CORE_CONTEXT_H

#include "generator/spec/definition.h"
#include "runtime/backend/backend.h"
#include "runtime/backend/nvtx.h"
#include "runtime/compile/cache.h"
#include "runtime/ranks/ranks.h"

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

struct lf_rehearsal;
struct lf_unit;

/* Says which other kernels the work in progress will need, once one has to be compiled. `rehearse` notes them
 * in a rehearsal that comes zeroed, and may note none. It is local, and leaves the context as it is. */
typedef struct {
    lf_status (*rehearse)(void *data, const struct lf_unit *missing, struct lf_rehearsal *rehearsal);
    void *data;
} lf_foresight;

struct lf_context {
    lf_error error;
    lf_context_info info;
    lf_context_params params;
    lf_device device;
    bool is_open;  /* it has a device and a stream to release */
    bool is_ready; /* and so have all other ranks */
    lf_ranks ranks;
    const char *call;      /* the collective public function in progress, or NULL */
    struct lf_loan *loans; /* the workspace, latest first */
    /* Gives what users' kernels have done wrong, once they have finished. */
    lf_status (*check_finished_kernels)(const lf_context *context);
    struct {
        struct lf_channel *channels; /* those that map other ranks' buffers */
        bool holds_buffers;          /* the pool has some of closed channels */
    } peers;
    struct lf_ghost_buffer *ghost_buffers;
    void *stream; /* that of chosen_stream, or else own_stream */
    struct lf_cache *cache;
    lf_owned objects; /* the head of a ring */
    lf_lattice *lattices;
    struct lf_program *programs;
    lf_foresight foresight;            /* zero unless a job is in progress */
    struct lf_rehearsal *rehearsal;    /* NULL unless the context is only for a dry run */
    struct lf_definition *definitions; /* of users' kernels */
    struct lf_block *pool;             /* most recent first */
    struct {
        unsigned long long *device, *host;
        size_t bytes;
    } results;
    struct {
        void *memory, *stream;
    } staging[2];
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
        double start; /* of the public call in progress */
    } trace;
    lf_profile *profile;
    bool is_tuning;
    lf_text source_dir;
    int source_folder;            /* its descriptor, or -1 */
    double next_stop_check;       /* by lf_seconds_now() */
    bool has_stopped;             /* a call was stopped, and `stop` has been true ever since */
    bool has_suggested_deflation; /* which a job does only once */
    bool defers_stop;             /* while a file is being written */
};

/* Calls a function of the context's backend. */
#define LF_DEVICE(context, function, ...) (context)->device.table->function(&(context)->device, __VA_ARGS__)

#define LF_REFUSE(context, ...) LF_FAIL(&(context)->error, LF_ERR_ARGUMENT, __VA_ARGS__)

/* Opens a public function. Without its first handle there is no context to hold a message. */
#define LF_NEED_HANDLE(handle)                                                                               \
    if (!(handle))                                                                                           \
    return LF_ERR_ARGUMENT

/* LF_OK, or LF_ERR_ARGUMENT with a message that names the pointer, if that is NULL. */
#define LF_NOT_NULL(context, pointer)                                                                        \
    ((pointer) ? LF_OK : LF_REFUSE(context, "%s: %s is NULL", __func__, #pointer))

/* Returns that refusal from a function that has not entered a frame. */
#define LF_NEED(context, pointer) LF_TRY(LF_NOT_NULL(context, pointer))

/* Whether launches may be recorded once and replayed. A profile could not time them then. */
static inline bool lf_context_has_graphs(const lf_context *context)
{
    return context->device.table->graph_begin && !context->profile;
}

/* LF_OK unless the context is NULL or failed to be created. */
lf_status lf_context_ready(lf_context *context);

/* Passes a warning to the caller's `warn` and `log` callbacks, if there are any. */
void lf_context_warn(const lf_context *context, const char *message);

/* Wall time less the time spent compiling and tuning. Only differences mean anything. */
double lf_context_working_seconds(const lf_context *context);

/* A zeroed object of `size` bytes that starts with an lf_owned, or NULL with the message set. */
void *lf_owned_create(lf_context *context, size_t size, void (*finish)(lf_owned *));

/* Calls the object's `finish`, and frees it. It does nothing for NULL, or for an object without a
 * `finish`. */
void lf_owned_destroy(void *object);

/* Ends the making of an object, which may be NULL: destroys it unless this rank and all others succeeded.
 * Returns the status of all ranks. Collective. */
lf_status lf_owned_keep(lf_context *context, lf_status status, void *object);

#endif
