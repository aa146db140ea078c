#include "runtime/field/transfer.h"

#include "runtime/field/field.h"
#include "runtime/field/layout.h"

enum { STAGING_BYTES = 1 << 23 };

lf_status lf_field_shadow(const lf_field *model, lf_field *shadow)
{
    const lf_layout *l = &model->layout;
    *shadow = lf_field_member(model, 0);
    shadow->params.location = LF_ON_DEVICE;
    LF_TRY(lf_block_acquire(model->owned.context, l->bytes * (size_t)l->arrays, LF_DEVICE_MEMORY,
                            &shadow->block));
    for (int i = 0; i < l->arrays; i++)
        shadow->arrays[i] = shadow->block->memory + (size_t)i * l->bytes;
    return LF_OK;
}

void lf_staging_free(lf_context *context)
{
    for (int i = 0; i < 2; i++) {
        LF_DEVICE(context, release, context->staging[i].memory, true);
        if (context->staging[i].stream)
            LF_DEVICE(context, stream_destroy, context->staging[i].stream);
    }
}

static lf_status prepare_staging(lf_context *context)
{
    for (int i = 0; i < 2; i++) {
        if (!context->staging[i].stream)
            LF_TRY(LF_DEVICE(context, stream_create, false, &context->staging[i].stream));
        if (!context->staging[i].memory)
            LF_TRY(LF_DEVICE(context, allocate, STAGING_BYTES, true, &context->staging[i].memory));
    }
    return LF_OK;
}

static size_t piece_bytes(size_t bytes, size_t piece)
{
    const size_t left = bytes - piece * STAGING_BYTES;
    return left < STAGING_BYTES ? left : STAGING_BYTES;
}

static lf_status copy_on_host(lf_context *context, void *to, const void *from, size_t bytes)
{
    return lf_host_backend.copy(&context->device, to, from, bytes, NULL);
}

/* Each turn finishes the piece that was started two turns ago in the same buffer, and starts the next. */
static lf_status stage(lf_context *context, char *to, const char *from, size_t bytes, bool upwards)
{
    LF_TRY(prepare_staging(context));
    const size_t pieces = (bytes + STAGING_BYTES - 1) / STAGING_BYTES;
    for (size_t piece = 0; piece < pieces + 2; piece++) {
        void *buffer = context->staging[piece % 2].memory, *stream = context->staging[piece % 2].stream;
        const size_t at = piece * STAGING_BYTES;
        LF_TRY(LF_DEVICE(context, wait, stream));
        if (!upwards && piece >= 2)
            LF_TRY(copy_on_host(context, to + (piece - 2) * STAGING_BYTES, buffer,
                                piece_bytes(bytes, piece - 2)));
        if (piece >= pieces)
            continue;
        if (upwards)
            LF_TRY(copy_on_host(context, buffer, from + at, piece_bytes(bytes, piece)));
        LF_TRY(LF_DEVICE(context, copy, upwards ? to + at : buffer, upwards ? buffer : from + at,
                         piece_bytes(bytes, piece), stream));
    }
    return LF_OK;
}

lf_status lf_field_transfer(const lf_field *to, const lf_field *from, lf_parity parity)
{
    lf_context *context = to->owned.context;
    const bool to_host = lf_field_is_remote(to), from_host = lf_field_is_remote(from);
    lf_field_touch(to);
    if (to_host || from_host)
        LF_TRY(lf_context_wait(context));
    for (int i = 0; i < to->layout.arrays; i++) {
        const lf_region target = lf_field_region(to, i, parity);
        const char *source = lf_field_region(from, i, parity).start;
        if (to_host != from_host)
            LF_TRY(stage(context, target.start, source, target.bytes, from_host));
        else if (to_host)
            LF_TRY(copy_on_host(context, target.start, source, target.bytes));
        else
            LF_TRY(LF_DEVICE(context, copy, target.start, source, target.bytes, context->stream));
    }
    return LF_OK;
}
