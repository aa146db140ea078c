#include "runtime/core/pool.h"

#include <stdlib.h>
#include <unistd.h>

static size_t device_bytes(const lf_block *block)
{
    return block->kind == LF_DEVICE_MEMORY ? block->bytes : 0;
}

/* Frees all but the most recent blocks that fit in `kept` bytes. */
static void shrink_pool(lf_context *context, size_t kept)
{
    for (lf_block **link = &context->pool; *link;) {
        lf_block *block = *link;
        if (block->is_exported || (kept && device_bytes(block) <= kept)) {
            kept -= block->is_exported ? 0 : device_bytes(block);
            link = &block->next;
            continue;
        }
        *link = block->next;
        context->info.pooled_bytes -= device_bytes(block);
        LF_DEVICE(context, release, block->memory, block->kind == LF_PINNED_MEMORY);
        free(block);
    }
}

void lf_pool_empty(lf_context *context)
{
    shrink_pool(context, 0);
}

bool lf_exceeds_host_memory(const lf_context *context, double bytes)
{
    int place, sharers;
    lf_ranks_node(&context->ranks, &place, &sharers);
    return !context->device.has_own_memory && !context->rehearsal &&
           (bytes + (double)context->info.live_bytes) * sharers >
               (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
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

static lf_block *take_pooled(lf_context *context, size_t bytes, lf_memory_kind kind)
{
    for (lf_block **link = &context->pool; *link; link = &(*link)->next) {
        lf_block *block = *link;
        if (block->bytes == bytes && block->kind == kind && !block->is_exported) {
            *link = block->next;
            context->info.pooled_bytes -= device_bytes(block);
            return block;
        }
    }
    return NULL;
}

static lf_status allocate(lf_context *context, size_t bytes, lf_memory_kind kind, void **memory)
{
    if (kind == LF_HOST_MEMORY)
        return lf_host_backend.allocate(&context->device, bytes, false, memory);
    /* Sizes that never come again must not pile up. */
    shrink_pool(context, context->info.peak_bytes);
    const lf_status status = LF_DEVICE(context, allocate, bytes, kind == LF_PINNED_MEMORY, memory);
    if (status != LF_ERR_MEMORY || !context->pool)
        return status;
    shrink_pool(context, 0);
    return LF_DEVICE(context, allocate, bytes, kind == LF_PINNED_MEMORY, memory);
}

lf_status lf_block_acquire_in_order(lf_context *context, size_t bytes, lf_memory_kind kind, lf_block **block)
{
    lf_block *got = take_pooled(context, bytes, kind);
    *block = NULL;
    if (!got) {
        void *memory = NULL;
        got = malloc(sizeof *got);
        const lf_status status =
            got ? allocate(context, bytes, kind, &memory) : LF_NO_MEMORY(&context->error);
        if (status) {
            free(got);
            return status;
        }
        *got = (lf_block){.memory = memory, .bytes = bytes, .kind = kind};
    }
    lf_context_info *info = &context->info;
    info->live_bytes += device_bytes(got);
    info->peak_bytes = info->live_bytes > info->peak_bytes ? info->live_bytes : info->peak_bytes;
    got->users = 1;
    got->is_exposed = false;
    *block = got;
    return LF_OK;
}

/* A fault shows at the next call that can report it; the caller may be returning another. */
static void wait_quietly(lf_context *context)
{
    const lf_error pending = context->error;
    LF_DEVICE(context, wait, NULL);
    context->error = pending;
}

lf_status lf_block_acquire(lf_context *context, size_t bytes, lf_memory_kind kind, lf_block **block)
{
    LF_TRY(lf_block_acquire_in_order(context, bytes, kind, block));
    if ((*block)->is_busy)
        wait_quietly(context);
    (*block)->is_busy = false;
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
    LF_TRY(lf_block_acquire(context, bytes, LF_DEVICE_MEMORY, block));
    LF_TRY(LF_DEVICE(context, copy, (*block)->memory, values, bytes, context->stream));
    return LF_DEVICE(context, wait, context->stream);
}

static void give_back(lf_context *context, lf_block *block, bool waits)
{
    if (!block || --block->users)
        return;
    if (block->kind == LF_HOST_MEMORY) {
        lf_host_backend.release(&context->device, block->memory, false);
        free(block);
        return;
    }
    if (waits)
        wait_quietly(context);
    if (block->on_release)
        block->on_release(context, block);
    if (block->is_foreign) {
        free(block);
        return;
    }
    context->info.live_bytes -= device_bytes(block);
    context->info.pooled_bytes += device_bytes(block);
    block->on_release = NULL;
    block->is_busy = !waits;
    block->next = context->pool;
    context->pool = block;
}

void lf_block_release(lf_context *context, lf_block *block)
{
    give_back(context, block, true);
}

/* The host writes pinned memory out of any stream's order. */
void lf_block_release_in_order(lf_context *context, lf_block *block)
{
    give_back(context, block, block && block->kind == LF_PINNED_MEMORY);
}
