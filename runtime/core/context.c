#include "runtime/core/context.h"

#include "runtime/core/frame.h"
#include "runtime/core/trace.h"

#include <latforge/latforge.h>
#include <stdlib.h>
#include <string.h>

const char *lf_version(void)
{
    return LF_VERSION;
}

const char *lf_status_text(lf_status status)
{
    static const char *const texts[] = {
        [LF_OK] = "success",
        [LF_ERR_ARGUMENT] = "bad argument",
        [LF_ERR_SPEC] = "bad spec",
        [LF_ERR_INPUT] = "bad input file",
        [LF_ERR_OUTPUT] = "cannot write",
        [LF_ERR_MEMORY] = "out of memory",
        [LF_ERR_UNAVAILABLE] = "device or compiler missing",
        [LF_ERR_COMPILE] = "compilation failed",
        [LF_ERR_DEVICE] = "device fault",
        [LF_ERR_NUMERIC] = "unsuitable values",
        [LF_ERR_CONVERGENCE] = "no convergence",
        [LF_ERR_STATE] = "step out of order",
        [LF_ERR_RANKS] = "fault between ranks",
        [LF_ERR_STOPPED] = "stopped on request",
    };
    return (unsigned)status < LF_COUNT(texts) ? texts[status] : "unknown status";
}

void lf_context_warn(const lf_context *context, const char *message)
{
    lf_log(context, LF_LOG_WARNING, "%s", message);
}

const char *lf_context_error(const lf_context *context)
{
    return context ? context->error.message : "there is no context; memory may have run out";
}

const lf_context_info *lf_context_describe(const lf_context *context)
{
    return context ? &context->info : NULL;
}

/* The message of the failed creation stays. */
lf_status lf_context_ready(lf_context *context)
{
    return context && context->is_ready ? LF_OK : LF_ERR_ARGUMENT;
}

lf_status lf_context_wait(lf_context *context)
{
    LF_TRY(lf_context_ready(context));
    LF_TRY(LF_DEVICE(context, wait, NULL));
    return context->check_finished_kernels(context);
}

double lf_context_working_seconds(const lf_context *context)
{
    return lf_seconds_now() - context->info.compile_seconds - context->info.tune_seconds;
}

void *lf_owned_create(lf_context *context, size_t size, void (*finish)(lf_owned *))
{
    lf_owned *object = calloc(1, size), *ring = &context->objects;
    if (!object)
        return (void)LF_NO_MEMORY(&context->error), NULL;
    *object = (lf_owned){context, ring->older, ring, finish};
    ring->older->newer = object;
    ring->older = object;
    return object;
}

void lf_owned_destroy(void *object)
{
    lf_owned *owned = object;
    if (!owned || !owned->finish)
        return;
    owned->finish(owned);
    owned->older->newer = owned->newer;
    owned->newer->older = owned->older;
    free(owned);
}

lf_status lf_owned_keep(lf_context *context, lf_status status, void *object)
{
    if (!status)
        status = lf_ranks_agree(&context->ranks, (lf_agreement){"what they are making", 0}, NULL);
    if (status)
        lf_owned_destroy(object);
    return status;
}

lf_status lf_context_gather(lf_context *context, const void *mine, void *all, size_t bytes)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, mine));
    LF_STEP(LF_NOT_NULL(context, all));
    return lf_leave(&frame, lf_ranks_gather(&context->ranks, mine, all, bytes));
}
