/* The device's memory. What is freed is kept for the next request of the same size. */
#ifndef LF_CORE_POOL_H
#define LF_CORE_POOL_H

#include "runtime/core/context.h"

/* HOST is ordinary memory beside a GPU, which is not pooled. Both the host and the device reach PINNED. */
typedef enum { LF_DEVICE_MEMORY, LF_HOST_MEMORY, LF_PINNED_MEMORY } lf_memory_kind;

/* Memory that fields share. It goes back when its last user lets go. */
typedef struct lf_block {
    struct lf_block *next; /* while in the pool */
    char *memory;
    size_t bytes;
    int users;
    lf_memory_kind kind;
    bool is_busy;     /* in the pool, while work on the context's stream may still use it */
    bool is_foreign;  /* stands for the caller's memory, and has none */
    bool is_exported; /* another rank may map it, so the pool neither frees nor reuses it */
    /* Ghosts are up to date while this count is unchanged, unless the block is exposed: the caller has its
     * address, and can write it without our knowing. */
    uint64_t writes;
    bool is_exposed;
    double scale; /* of the links last written; a view's own copy may be stale */
    /* If set, called when the last user lets go, to free what was kept for the block. */
    void (*on_release)(lf_context *context, const struct lf_block *block);
} lf_block;

/* A block with one user and any contents, which any stream may use. It may have to wait for the device. */
lf_status lf_block_acquire(lf_context *context, size_t bytes, lf_memory_kind kind, lf_block **block);

/* A block with one user and any contents, for work on the context's stream only. It never waits for earlier
 * users. */
lf_status lf_block_acquire_in_order(lf_context *context, size_t bytes, lf_memory_kind kind, lf_block **block);

/* A block that stands for memory of the caller's, and owns none. */
lf_status lf_block_foreign(lf_context *context, lf_block **block);

/* A device block with a copy of host memory, complete on return. After a failure *block is still to be
 * released. */
lf_status lf_block_upload(lf_context *context, const void *values, size_t bytes, lf_block **block);

/* Frees the blocks in the pool, except those that other ranks may have mapped. */
void lf_pool_empty(lf_context *context);

/* Whether so many more bytes of fields on each rank would be more than the node has. A GPU refuses what it
 * does not have, but a CPU would promise it and kill the process later. Local. */
bool lf_exceeds_host_memory(const lf_context *context, double bytes);

/* Takes the exported blocks out of the pool, as a list for the caller to free. */
lf_block *lf_pool_take_exported(lf_context *context);

/* Counts one user fewer. The last waits for all queued work, and puts the block in the pool. NULL is
 * allowed. */
void lf_block_release(lf_context *context, lf_block *block);

/* Releases a block that only the context's stream has used, without waiting unless it is pinned. NULL is
 * allowed. */
void lf_block_release_in_order(lf_context *context, lf_block *block);

#endif
