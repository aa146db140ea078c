/* The workspace lends temporaries until the innermost frame is left. Device memory is for work on the
 * context's stream only, and so goes back to the pool without waiting for the device. All calls are local. */
#ifndef LF_CORE_WORKSPACE_H
#define LF_CORE_WORKSPACE_H

#include "runtime/core/pool.h"

/* Zeroed host memory for `count` items of `size` bytes, or NULL with the message set. */
void *lf_borrow_array(lf_context *context, size_t count, size_t size);

/* LF_OK, or LF_ERR_MEMORY, after pointing `array` at `count` zeroed items. */
#define LF_BORROW(context, array, count)                                                                     \
    (((array) = lf_borrow_array(context, (size_t)(count), sizeof *(array))) ? LF_OK : LF_ERR_MEMORY)

/* A block with any contents, which the frame releases. */
lf_status lf_borrow_block(lf_context *context, size_t bytes, lf_memory_kind kind, lf_block **block);

/* Takes back all that was lent after `oldest`. */
void lf_workspace_take_back(lf_context *context, const struct lf_loan *oldest);

#endif
