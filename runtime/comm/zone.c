#include "runtime/comm/zone.h"

#include <stdlib.h>
#include <string.h>

static bool serves(const lf_zone *zone, const lf_field *field, const lf_halo *halo, lf_wire wire)
{
    return lf_wires_equal(zone->wire, wire) && zone->source.block == field->block &&
           zone->source.arrays[0] == field->arrays[0] && memcmp(&zone->halo, halo, sizeof *halo) == 0;
}

static lf_status allocate(lf_zone *zone)
{
    lf_context *context = zone->source.owned.context;
    const size_t records = 2 * (size_t)zone->halo.directions * lf_halo_places(&zone->halo);
    lf_field *ghosts = &zone->ghosts;
    *ghosts = lf_flat_field(zone->source.lattice, &zone->source.params, NULL, records);
    LF_TRY(lf_block_acquire(context, ghosts->layout.bytes + 1, false, &ghosts->block));
    ghosts->arrays[0] = ghosts->block->memory;
    LF_TRY(LF_DEVICE(context, event_create, false, &zone->filled));
    LF_TRY(LF_DEVICE(context, fill, ghosts->block->memory, 0, ghosts->block->bytes, context->stream));
    return LF_DEVICE(context, wait, context->stream);
}

lf_status lf_zone_get(const lf_field *field, const lf_halo *halo, lf_wire wire, lf_zone **zone)
{
    lf_context *context = field->owned.context;
    for (*zone = context->zones; *zone; *zone = (*zone)->next)
        if (serves(*zone, field, halo, wire))
            return LF_OK;
    LF_TRY(lf_halo_check(context, halo));
    lf_zone *made = malloc(sizeof *made);
    if (!made)
        return LF_NO_MEMORY(&context->error);
    *made = (lf_zone){.next = context->zones, .source = *field, .halo = *halo, .wire = wire};
    context->zones = made;
    const lf_status status = allocate(made);
    if (status)
        lf_zone_free(made);
    else
        *zone = made;
    return status;
}

void lf_zone_free(lf_zone *zone)
{
    lf_context *context = zone->source.owned.context;
    lf_zone **link = &context->zones;
    while (*link != zone)
        link = &(*link)->next;
    *link = zone->next;
    lf_block_release(context, zone->ghosts.block);
    if (zone->filled)
        LF_DEVICE(context, event_destroy, zone->filled);
    free(zone);
}

/* Freeing a zone frees others if a stencil has read its ghosts as a field, so each search restarts. */
static void drop_where(lf_context *context, const lf_block *owner, const lf_lattice *lattice)
{
    for (lf_zone *zone = context->zones; zone;)
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a freed zone has left the list */
        if (zone->source.block == owner || (zone->source.lattice == lattice && !zone->handles)) {
            lf_zone_free(zone);
            zone = context->zones;
        } else {
            zone = zone->next;
        }
}

void lf_zones_drop(lf_context *context, const lf_block *owner)
{
    drop_where(context, owner, NULL);
}

bool lf_zone_is_fresh(const lf_zone *zone, lf_parity parity)
{
    const lf_block *source = zone->source.block, *own = zone->ghosts.block;
    return !(parity & ~zone->fresh) && !source->is_exposed && !own->is_exposed &&
           source->writes == zone->source_writes && own->writes == zone->own_writes;
}

void lf_zone_stamp(lf_zone *zone, lf_parity parity, uint64_t source_writes)
{
    zone->fresh = parity;
    zone->source_writes = source_writes;
    zone->own_writes = zone->ghosts.block->writes;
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
    LF_COLLECTIVE(lattice->context, lf_lattice_trim(lattice));
    LF_TRY(lf_job_meet(lattice->context, lf_subject_of("the lattice", &lattice->shape, sizeof lattice->shape),
                       NULL));
    release_kept(lattice);
    return LF_OK;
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
