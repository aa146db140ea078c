#include "runtime/core/pool.h"

#include <stdlib.h>

/* Frees all but the most recent blocks that fit in `kept` bytes. */
static void shrink_pool(lf_context *context, size_t kept)
{
    for (lf_block **link = &context->pool; *link;) {
        lf_block *block = *link;
        if (block->is_exported || block->bytes <= kept) {
            kept -= block->is_exported ? 0 : block->bytes;
            link = &block->next;
            continue;
        }
        *link = block->next;
        context->info.pooled_bytes -= block->bytes;
        LF_DEVICE(context, release, block->memory, false);
        free(block);
    }
}

void lf_pool_empty(lf_context *context)
{
    shrink_pool(context, 0);
}

lf_block *lf_pool_take_exported(lf_context *context)
{
    lf_block *taken = NULL;
    for (lf_block **link = &context->pool; *link;) {
        lf_block *block = *link;
        if (!block->is_exported) {
            link = &block->next;
            continue;
        }
        *link = block->next;
        context->info.pooled_bytes -= block->bytes;
        block->next = taken;
        taken = block;
    }
    return taken;
}

lf_status lf_context_trim(lf_context *context)
{
    LF_TRY(lf_context_ready(context));
    lf_pool_empty(context);
    return LF_OK;
}

static lf_block *take_pooled(lf_context *context, size_t bytes)
{
    for (lf_block **link = &context->pool; *link; link = &(*link)->next) {
        lf_block *block = *link;
        if (block->bytes == bytes && !block->is_exported) {
            *link = block->next;
            context->info.pooled_bytes -= bytes;
            return block;
        }
    }
    return NULL;
}

static lf_status allocate(lf_context *context, size_t bytes, bool on_host, void **memory)
{
    if (on_host)
        return lf_host_backend.allocate(&context->device, bytes, false, memory);
    /* Sizes that never come again must not pile up. */
    shrink_pool(context, context->info.peak_bytes);
    const lf_status status = LF_DEVICE(context, allocate, bytes, false, memory);
    if (status != LF_ERR_MEMORY || !context->pool)
        return status;
    shrink_pool(context, 0);
    return LF_DEVICE(context, allocate, bytes, false, memory);
}

lf_status lf_block_acquire(lf_context *context, size_t bytes, bool on_host, lf_block **block)
{
    lf_block *got = on_host ? NULL : take_pooled(context, bytes);
    *block = NULL;
    if (!got) {
        void *memory = NULL;
        got = malloc(sizeof *got);
        const lf_status status =
            got ? allocate(context, bytes, on_host, &memory) : LF_NO_MEMORY(&context->error);
        if (status) {
            free(got);
            return status;
        }
        *got = (lf_block){.memory = memory, .bytes = bytes, .on_host = on_host};
    }
    lf_context_info *info = &context->info;
    info->live_bytes += on_host ? 0 : bytes;
    info->peak_bytes = info->live_bytes > info->peak_bytes ? info->live_bytes : info->peak_bytes;
    got->users = 1;
    got->is_exposed = false;
    *block = got;
    return LF_OK;
}

lf_status lf_block_foreign(lf_context *context, lf_block **block)
{
    *block = malloc(sizeof **block);
    if (!*block)
        return LF_NO_MEMORY(&context->error);
    **block = (lf_block){.users = 1, .is_foreign = true, .is_exposed = true};
    return LF_OK;
}

lf_status lf_block_upload(lf_context *context, const void *values, size_t bytes, lf_block **block)
{
    LF_TRY(lf_block_acquire(context, bytes, false, block));
    LF_TRY(LF_DEVICE(context, copy, (*block)->memory, values, bytes, context->stream));
    return LF_DEVICE(context, wait, context->stream);
}

void lf_block_release(lf_context *context, lf_block *block)
{
    if (!block || --block->users)
        return;
    if (block->on_host) {
        lf_host_backend.release(&context->device, block->memory, false);
        free(block);
        return;
    }
    /* A fault shows at the next call that can report it; the caller may be returning another. */
    const lf_error pending = context->error;
    LF_DEVICE(context, wait, NULL);
    context->error = pending;
    lf_zones_drop(context, block);
    if (block->is_foreign) {
        free(block);
        return;
    }
    context->info.live_bytes -= block->bytes;
    context->info.pooled_bytes += block->bytes;
    block->next = context->pool;
    context->pool = block;
}
