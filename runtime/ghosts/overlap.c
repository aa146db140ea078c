/* A launch on a divided lattice. The interior runs on the caller's stream while the faces travel on an urgent
 * one, which then runs the boundary. Each site is computed whole, so the bits are those of one rank. */
#include "runtime/ghosts/overlap.h"
#include "runtime/field/split.h"
#include "runtime/ghosts/buffer.h"
#include "runtime/ghosts/pack.h"
#include "runtime/ghosts/policy.h"
#include "runtime/ghosts/transit.h"
#include "runtime/kernel/bind.h"
#include "runtime/kernel/plan.h"

typedef struct {
    lf_ghost_buffer *buffer;
    lf_channel *channel;
    lf_ends ends;
    lf_parity parity;
    bool is_added_to; /* so its ghosts start as zero */
    bool is_returned; /* the launch changes its ghosts, which travel back */
} need;

typedef struct {
    lf_context *context;
    lf_exchanges *kept;
    need needs[LF_MAX_FIELDS];
    int count;
} launch;

/* Half spinors travel where they have the very bits that the kernel would project from the whole. */
static lf_wire wire_for(const lf_descriptor *d, const lf_slot *slot)
{
    const lf_field_params *f = &slot->parameter.field;
    const bool is_exact = f->basis == LF_DEGRAND_ROSSI && f->precision <= LF_SINGLE &&
                          f->precision == lf_descriptor_precision(d);
    return slot->projected && is_exact ? (lf_wire){f->precision, true, slot->projected == 2} : (lf_wire){0};
}

static lf_status find_need(const lf_kernel *kernel, lf_call *call, int slot, int use, need *n)
{
    const lf_slot *s = &kernel->asked.slots[slot];
    const lf_parameter *p = &s->parameter;
    const lf_field *field = call->by_slot[slot].as.field;
    const lf_route_key key = {
        lf_halo_around(kernel->lattice, p->field.kind, p->reach, p->corners, s->arriving), p->field.kind,
        /* Links that arrive at the other parity are written by their owners, so must not be sent back. */
        lf_slot_writes_ghosts(s) ? (lf_parity)(call->parity ^ LF_BOTH) : lf_parameter_parity(p, call->parity),
        false};
    const lf_wire wire = wire_for(&kernel->asked, s);
    const lf_routes *routes;
    LF_TRY(lf_routes_get(kernel->lattice, &key, &routes));
    LF_TRY(lf_ghost_buffer_get(field, &key.halo, wire, &n->buffer));
    if (n->buffer->busy_handles)
        return LF_FAIL(
            &kernel->lattice->context->error, LF_ERR_STATE,
            "the ghosts of \"%s\" are being exchanged; unpack them before a launch that reads them", p->name);
    n->ends = (lf_ends){field, &n->buffer->ghosts};
    n->parity = key.parity;
    n->is_added_to = p->adds;
    n->is_returned = p->adds || lf_slot_writes_ghosts(s);
    LF_TRY(lf_channel_get(routes, n->ends, wire, use, &n->channel));
    if (!n->buffer->is_loaded)
        LF_TRY(lf_channel_load(n->channel, n->ends));
    n->buffer->is_loaded = true;
    lf_call_set_ghosts(call, kernel, slot, &n->buffer->ghosts);
    return LF_OK;
}

static lf_status find_needs(const lf_kernel *kernel, lf_call *call, launch *l)
{
    lf_context *context = l->context = kernel->lattice->context;
    l->count = 0;
    for (int i = 0; i < kernel->asked.variant.parameter_count; i++)
        if (kernel->asked.slots[i].parameter.reach) {
            LF_TRY(find_need(kernel, call, i, l->count, &l->needs[l->count]));
            l->count++;
        }
    l->kept = kernel->lattice->exchanges;
    if (!l->kept->stream)
        LF_TRY(LF_DEVICE(context, stream_create, true, &l->kept->stream));
    return l->kept->event ? LF_OK : LF_DEVICE(context, event_create, false, &l->kept->event);
}

lf_status lf_ghosts_bind(const lf_kernel *kernel, lf_call *call)
{
    launch l;
    return find_needs(kernel, call, &l);
}

static lf_status order_streams(const launch *l, void *first, void *second)
{
    LF_TRY(LF_DEVICE(l->context, event_record, l->kept->event, first));
    return LF_DEVICE(l->context, event_precede, l->kept->event, second);
}

/* Packing goes ahead of the interior on its own stream, which could otherwise keep it off the device. */
static lf_status pack(const launch *l, uint64_t stale, void *stream)
{
    for (int i = 0; i < l->count; i++)
        if (stale >> i & 1)
            LF_TRY(lf_channel_pack(l->needs[i].channel, LF_ALL_FACES, l->needs[i].ends, stream));
    LF_TRY(order_streams(l, stream, l->kept->stream));
    for (int i = 0; i < l->count; i++)
        if (stale >> i & 1)
            LF_TRY(lf_channel_gather(l->needs[i].channel, LF_ALL_FACES, l->kept->stream));
    return LF_OK;
}

/* Adds the fields that are stale on any other rank. `is_late` says that some rank has yet to pack one, which
 * happens if only others have let their caller write it. */
static lf_status meet_when_ready(const launch *l, uint64_t *stale, bool *is_late)
{
    lf_agreement agreement = {"the fields whose ghosts they need", 0};
    for (int i = 0; i < l->count; i++) {
        agreement.hash = 1000003 * agreement.hash + (uint64_t)l->needs[i].channel->serial;
        if (*stale >> i & 1)
            LF_TRY(lf_channel_ready(l->needs[i].channel, LF_ALL_FACES));
    }
    uint64_t stale_and_fresh = *stale | ~*stale << LF_MAX_FIELDS;
    LF_TRY(lf_ranks_agree(&l->context->ranks, agreement, &stale_and_fresh));
    *stale = (uint32_t)stale_and_fresh;
    *is_late = *stale & stale_and_fresh >> LF_MAX_FIELDS;
    return LF_OK;
}

static lf_status deliver(const launch *l, uint64_t stale)
{
    void *urgent = l->kept->stream;
    lf_status status = LF_OK;
    for (int i = 0; i < l->count; i++)
        if (stale >> i & 1)
            status = lf_first_failure(status, lf_channel_send(l->needs[i].channel, LF_ALL_FACES, urgent));
    for (int i = 0; i < l->count; i++)
        status = lf_first_failure(status, lf_channel_finish(l->needs[i].channel, LF_ALL_FACES, NULL));
    LF_TRY(status);
    for (const need *n = l->needs; n < l->needs + l->count; n++, stale >>= 1) {
        if (n->buffer->handles)
            LF_TRY(LF_DEVICE(l->context, event_precede, n->buffer->filled, urgent));
        if (!(stale & 1))
            continue;
        LF_TRY(lf_channel_scatter(n->channel, LF_ALL_FACES, urgent));
        LF_TRY(lf_channel_unpack(n->channel, LF_ALL_FACES, n->ends, urgent));
        lf_ghost_buffer_stamp(n->buffer, n->parity, n->ends.owned->block->writes);
    }
    return LF_OK;
}

/* Leaves the call with the sites that remain. */
static lf_status run_interior(const lf_kernel *kernel, const lf_plan *plan, lf_call *call, void *stream)
{
    int margin[4];
    lf_site_list inner, outer;
    for (int mu = 0; mu < 4; mu++)
        margin[mu] = kernel->lattice->part.divided >> mu & 1 ? lf_descriptor_reach(&kernel->asked) : 0;
    LF_TRY(lf_lattice_split(kernel->lattice, margin, &inner, &outer));
    lf_call_select(call, inner);
    LF_TRY(lf_plan_run(kernel, plan, call, stream));
    lf_call_select(call, outer);
    return LF_OK;
}

lf_status lf_ghosts_launch(const lf_kernel *kernel, const lf_plan *plan, lf_call *call, void *stream)
{
    launch l;
    uint64_t stale = 0;
    LF_TRY(find_needs(kernel, call, &l));
    for (int i = 0; i < l.count; i++) {
        const need *n = &l.needs[i];
        /* Tuning may have changed ghosts that are returned. */
        stale |=
            (uint64_t)(!n->is_added_to && (n->is_returned || !lf_ghost_buffer_is_fresh(n->buffer, n->parity)))
            << i;
        if (n->is_added_to)
            LF_TRY(LF_DEVICE(l.context, fill, n->buffer->ghosts.arrays[0], 0, n->buffer->ghosts.layout.bytes,
                             stream));
    }
    LF_TRY(pack(&l, stale, stream));
    if (plan && stale)
        LF_TRY(run_interior(kernel, plan, call, stream));
    const uint64_t own = stale;
    bool is_late;
    LF_TRY(meet_when_ready(&l, &stale, &is_late));
    if (is_late) {
        LF_TRY(pack(&l, stale & ~own, stream));
        LF_TRY(meet_when_ready(&l, &stale, &is_late));
    }
    LF_TRY(deliver(&l, stale));
    if (plan)
        LF_TRY(lf_plan_run(kernel, plan, call, l.kept->stream));
    return order_streams(&l, l.kept->stream, stream);
}

lf_status lf_ghosts_return(const lf_kernel *kernel, lf_call *call, void *stream)
{
    launch l;
    lf_status status = find_needs(kernel, call, &l);
    for (const need *n = l.needs; !status && n < l.needs + l.count; n++) {
        if (!n->is_returned)
            continue;
        n->channel->reversed = true;
        status = lf_channel_exchange(n->channel, LF_ALL_FACES, n->ends, stream);
        n->channel->reversed = false;
    }
    return status;
}
