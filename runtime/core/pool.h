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
    /* Ghosts stay good while the count of writes stands, unless the caller can write unseen. */
    uint64_t writes;
    bool is_exposed;
    double scale; /* of the links last written, which a borrowed field would not show */
    /* If set, called when the last user lets go, to free what was kept for the block. */
    void (*on_release)(lf_context *context, const struct lf_block *block);
} lf_block;

/* A block with any contents, which any stream may use. */
lf_status lf_block_acquire(lf_context *context, size_t bytes, lf_memory_kind kind, lf_block **block);
/* The same for work on the context's stream only, which never has to wait. */
lf_status lf_block_acquire_in_order(lf_context *context, size_t bytes, lf_memory_kind kind, lf_block **block);

lf_status lf_block_foreign(lf_context *context, lf_block **block);
/* A block with a copy of host memory, complete on return. */
lf_status lf_block_upload(lf_context *context, const void *values, size_t bytes, lf_block **block);
void lf_pool_empty(lf_context *context);
/* Takes the exported blocks out of the pool, as a list for the caller to free. */
lf_block *lf_pool_take_exported(lf_context *context);

/* NULL is allowed. The last user waits for queued work, which may still use the memory. */
void lf_block_release(lf_context *context, lf_block *block);
/* The same for a block that only the context's stream has used, which need not be waited for. */
void lf_block_release_in_order(lf_context *context, lf_block *block);

#endif
