#include "runtime/kernel/scalars.h"

#include "runtime/core/frame.h"
#include "runtime/kernel/args.h"

static void finish_scalars(lf_owned *object)
{
    lf_block_release(object->context, ((lf_scalars *)object)->block);
}

/* The first use may be on another stream, so this waits for the zeros. */
static lf_status allocate(lf_context *context, lf_scalars *s, size_t count)
{
    s->count = count;
    LF_TRY(lf_block_acquire(context, count * sizeof(double), LF_DEVICE_MEMORY, &s->block));
    LF_TRY(LF_DEVICE(context, fill, s->block->memory, 0, count * sizeof(double), context->stream));
    return LF_DEVICE(context, wait, context->stream);
}

lf_status lf_scalars_create(lf_context *context, size_t count, lf_scalars **scalars)
{
    const size_t most = (size_t)1 << 31;
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, scalars));
    *scalars = NULL;
    if (count < 1 || count > most)
        return lf_leave(&frame, LF_REFUSE(context, "count is %zu; allowed: 1 to %zu", count, most));
    lf_ranks_note(&context->ranks, &count, sizeof count);
    lf_scalars *made = lf_owned_create(context, sizeof *made, finish_scalars);
    LF_STEP(lf_owned_keep(context, made ? allocate(context, made, count) : LF_ERR_MEMORY, made));
    *scalars = made;
    return lf_leave(&frame, LF_OK);
}

void lf_scalars_destroy(lf_scalars *scalars)
{
    lf_owned_destroy(scalars);
}

static lf_status check_range(const lf_scalars *s, size_t at, const double *values, size_t count)
{
    if (!values)
        return LF_REFUSE(s->owned.context, "values is NULL");
    if (at > s->count || count > s->count - at)
        return LF_REFUSE(s->owned.context, "%zu doubles from place %zu on do not fit device scalars of %zu",
                         count, at, s->count);
    return LF_OK;
}

lf_status lf_scalars_load(lf_scalars *scalars, size_t at, const double *values, size_t count)
{
    LF_NEED_HANDLE(scalars);
    lf_context *context = scalars->owned.context;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(check_range(scalars, at, values, count));
    lf_ranks_note(&context->ranks, &at, sizeof at);
    lf_note_reals(context, values, count);
    LF_STEP(LF_DEVICE(context, copy, lf_scalars_data(scalars) + at, values, count * sizeof *values,
                      context->stream));
    return lf_leave(&frame, LF_DEVICE(context, wait, context->stream));
}

lf_status lf_scalars_save(const lf_scalars *scalars, size_t at, double *values, size_t count)
{
    LF_NEED_HANDLE(scalars);
    lf_context *context = scalars->owned.context;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(check_range(scalars, at, values, count));
    LF_STEP(lf_context_wait(context));
    LF_STEP(LF_DEVICE(context, copy, values, lf_scalars_data(scalars) + at, count * sizeof *values,
                      context->stream));
    return lf_leave(&frame, LF_DEVICE(context, wait, context->stream));
}
