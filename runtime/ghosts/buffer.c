#include "runtime/ghosts/buffer.h"

#include "runtime/core/frame.h"
#include "runtime/ghosts/pack.h"

#include <stdlib.h>
#include <string.h>

static bool serves(const lf_ghost_buffer *buffer, const lf_field *field, const lf_halo *halo, lf_wire wire)
{
    return lf_wires_equal(buffer->wire, wire) && buffer->source.block == field->block &&
           buffer->source.arrays[0] == field->arrays[0] &&
           buffer->source.params.count == field->params.count &&
           memcmp(&buffer->halo, halo, sizeof *halo) == 0;
}

static lf_status allocate(lf_ghost_buffer *buffer)
{
    lf_context *context = buffer->source.owned.context;
    const size_t records = 2 * (size_t)buffer->halo.directions * lf_halo_places(&buffer->halo);
    lf_field *ghosts = &buffer->ghosts;
    *ghosts = lf_flat_field(buffer->source.lattice, &buffer->source.params, NULL, records);
    ghosts->params.count = buffer->source.params.count;
    LF_TRY(lf_block_acquire(context, ghosts->layout.bytes * (size_t)ghosts->params.count + 1,
                            LF_DEVICE_MEMORY, &ghosts->block));
    ghosts->arrays[0] = ghosts->block->memory;
    LF_TRY(LF_DEVICE(context, event_create, false, &buffer->filled));
    LF_TRY(LF_DEVICE(context, fill, ghosts->block->memory, 0, ghosts->block->bytes, context->stream));
    return LF_DEVICE(context, wait, context->stream);
}

/* Freeing a buffer frees others if a stencil has read its ghosts as a field, so each search restarts. */
static void drop_where(lf_context *context, const lf_block *owner, const lf_lattice *lattice)
{
    for (lf_ghost_buffer *buffer = context->ghost_buffers; buffer;)
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a freed buffer has left the list */
        if (buffer->source.block == owner || (buffer->source.lattice == lattice && !buffer->handles)) {
            lf_ghost_buffer_free(buffer);
            buffer = context->ghost_buffers;
        } else {
            buffer = buffer->next;
        }
}

static void drop_with_block(lf_context *context, const lf_block *owner)
{
    drop_where(context, owner, NULL);
}

lf_status lf_ghost_buffer_get(const lf_field *field, const lf_halo *halo, lf_wire wire,
                              lf_ghost_buffer **buffer)
{
    lf_context *context = field->owned.context;
    for (*buffer = context->ghost_buffers; *buffer; *buffer = (*buffer)->next)
        if (serves(*buffer, field, halo, wire))
            return LF_OK;
    LF_TRY(lf_halo_check(context, halo));
    lf_ghost_buffer *made = malloc(sizeof *made);
    if (!made)
        return LF_NO_MEMORY(&context->error);
    *made = (lf_ghost_buffer){.next = context->ghost_buffers, .source = *field, .halo = *halo, .wire = wire};
    context->ghost_buffers = made;
    field->block->on_release = drop_with_block;
    const lf_status status = allocate(made);
    if (status)
        lf_ghost_buffer_free(made);
    else
        *buffer = made;
    return status;
}

void lf_ghost_buffer_free(lf_ghost_buffer *buffer)
{
    lf_context *context = buffer->source.owned.context;
    lf_ghost_buffer **link = &context->ghost_buffers;
    while (*link != buffer)
        link = &(*link)->next;
    *link = buffer->next;
    lf_block_release(context, buffer->ghosts.block);
    if (buffer->filled)
        LF_DEVICE(context, event_destroy, buffer->filled);
    free(buffer);
}

bool lf_ghost_buffer_is_fresh(const lf_ghost_buffer *buffer, lf_parity parity)
{
    const lf_block *source = buffer->source.block, *own = buffer->ghosts.block;
    return !(parity & ~buffer->fresh) && !source->is_exposed && !own->is_exposed &&
           source->writes == buffer->source_writes && own->writes == buffer->own_writes;
}

void lf_ghost_buffer_stamp(lf_ghost_buffer *buffer, lf_parity parity, uint64_t source_writes)
{
    buffer->fresh = parity;
    buffer->source_writes = source_writes;
    buffer->own_writes = buffer->ghosts.block->writes;
}

static void release_kept(lf_lattice *lattice)
{
    lf_exchanges *kept = lattice->exchanges;
    drop_where(lattice->context, NULL, lattice);
    for (lf_channel *next; kept && kept->channels; kept->channels = next) {
        next = kept->channels->next;
        lf_channel_close(kept->channels);
    }
    for (lf_routes *next; kept && kept->routes && !kept->handles; kept->routes = next) {
        next = kept->routes->next;
        lf_routes_free(kept->routes);
    }
}

lf_status lf_lattice_trim(lf_lattice *lattice)
{
    LF_NEED_HANDLE(lattice);
    lf_frame frame = lf_enter(lattice->context, __func__);
    LF_STEP(lf_ranks_agree(&lattice->context->ranks,
                           lf_agreement_on("the lattice", &lattice->shape, sizeof lattice->shape), NULL));
    release_kept(lattice);
    return lf_leave(&frame, LF_OK);
}

void lf_exchanges_free(lf_lattice *lattice)
{
    lf_exchanges *kept = lattice->exchanges;
    release_kept(lattice);
    if (kept && kept->event)
        LF_DEVICE(lattice->context, event_destroy, kept->event);
    if (kept && kept->stream)
        LF_DEVICE(lattice->context, stream_destroy, kept->stream);
    free(kept);
}
