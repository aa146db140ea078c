/* The device's memory. What is freed is kept for the next request of the same size. */
#ifndef LF_CORE_POOL_H
#define LF_CORE_POOL_H

#include "runtime/core/context.h"

/* Memory that fields share. It goes back when its last user lets go. */
typedef struct lf_block {
    struct lf_block *next; /* while in the pool */
    char *memory;
    size_t bytes;
    int users;
    bool on_host; /* ordinary memory beside a GPU, which is not pooled */
} lf_block;

lf_status lf_block_acquire(lf_context *context, size_t bytes, bool on_host, lf_block **block);

/* NULL is allowed. The last user waits for queued work, which may still use the memory. */
void lf_block_release(lf_context *context, lf_block *block);

#endif
