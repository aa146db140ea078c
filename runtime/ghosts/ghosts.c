/* The public handle on one field's ghosts, which keeps each face's steps in order. */
#include "generator/base/storage.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/stream.h"
#include "runtime/ghosts/buffer.h"
#include "runtime/ghosts/pack.h"
#include "runtime/ghosts/policy.h"
#include "runtime/ghosts/transit.h"

typedef enum { IDLE, PACKED, GATHERED, STARTED, ARRIVED, SCATTERED } step;

struct lf_ghosts {
    lf_owned owned;
    lf_field source; /* borrowed, but counted among its block's users */
    lf_ghost_buffer *buffer;
    lf_channel *channel;
    step steps[LF_FACES];
    bool is_busy;
    uint64_t packed_at[LF_FACES]; /* the source's count of writes */
    int unpacked;                 /* the faces, since anything else wrote the ghosts */
    uint64_t own_writes;
    lf_field as_field;
};

static void finish_ghosts(lf_owned *object)
{
    lf_ghosts *g = (lf_ghosts *)object;
    lf_channel_close(g->channel);
    if (g->buffer) {
        g->buffer->busy_handles -= g->is_busy;
        g->source.lattice->exchanges->handles--;
        if (!--g->buffer->handles)
            lf_ghost_buffer_free(g->buffer);
    }
    lf_block_release(object->context, g->source.block);
}

static lf_ends ends_of(const lf_ghosts *g)
{
    return (lf_ends){&g->source, &g->buffer->ghosts};
}

static lf_status complete_params(const lf_field *field, lf_ghosts_params *p)
{
    lf_context *context = field->owned.context;
    const lf_field_params *f = &field->params;
    p->depth = p->depth ? p->depth : 1;
    p->parity = p->parity ? p->parity : f->parity;
    p->precision = p->precision ? p->precision : f->precision;
    if (lf_field_is_remote(field) || f->order == LF_COUNTS || f->kind == LF_CLOVER)
        return LF_REFUSE(
            context, "ghosts are of a field on the device, in any order but counts, and of no clover term");
    if (p->depth < 0 || (unsigned)p->policy > LF_DIRECT)
        return LF_REFUSE(context, "the depth is negative, or the policy is no lf_policy");
    if ((p->parity & ~f->parity) || (f->kind != LF_SPINOR && p->parity != LF_BOTH))
        return LF_REFUSE(context, "the ghosts' parity must be one that the field has, and both for links");
    if (p->precision < f->precision || p->precision > (f->kind != LF_SPINOR ? f->precision : LF_QUARTER))
        return LF_REFUSE(context, "ghosts travel in their field's precision, or for spinors a lower one");
    if (p->project && p->lends_rounded)
        return LF_REFUSE(context, "projected ghosts cannot be lent to launches");
    if (p->project ? f->ns != 4 || p->corners : p->dagger)
        return LF_REFUSE(context, "\"project\" needs ns 4 and no corners, and \"dagger\" needs \"project\"");
    return LF_OK;
}

static lf_status set_up(lf_ghosts *g, const lf_ghosts_params *p)
{
    const lf_field_params *f = &g->source.params;
    lf_lattice *lattice = g->source.lattice;
    const lf_route_key key = {lf_halo_around(lattice, f->kind, p->depth, p->corners, false), f->kind,
                              p->parity, false};
    const lf_wire wire = {p->project || p->precision != f->precision ? p->precision : LF_PRECISION_DEFAULT,
                          p->project, p->dagger};
    const lf_routes *routes;
    LF_TRY(lf_routes_get(lattice, &key, &routes));
    LF_TRY(lf_ghost_buffer_get(&g->source, &key.halo, p->lends_rounded ? (lf_wire){0} : wire, &g->buffer));
    g->buffer->handles++;
    lattice->exchanges->handles++;
    LF_TRY(lf_channel_open_best(routes, ends_of(g), wire, p->policy, &g->channel));
    LF_TRY(lf_channel_load(g->channel, ends_of(g)));
    LF_TRY(LF_DEVICE(lattice->context, event_record, g->buffer->filled, lattice->context->stream));
    return lf_ranks_agree(&lattice->context->ranks, lf_agreement_on("the ghosts' shape", &key, sizeof key),
                          NULL);
}

lf_status lf_ghosts_create(lf_field *field, const lf_ghosts_params *params, lf_ghosts **ghosts)
{
    LF_NEED_HANDLE(field);
    lf_context *context = field->owned.context;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, ghosts));
    *ghosts = NULL;
    lf_ghosts_params p;
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_ghosts_params"));
    LF_STEP(complete_params(field, &p));
    const lf_field_params *f = &field->params;
    lf_ranks_note(&context->ranks, &field->lattice->shape, sizeof field->lattice->shape);
    lf_ranks_note(&context->ranks, LF_NUMBERS(f->nc, f->ns, f->count, f->precision, f->reconstruct, f->basis,
                                              p.precision, p.project, p.lends_rounded));
    lf_ghosts *g = lf_owned_create(context, sizeof *g, finish_ghosts);
    if (!g)
        return lf_leave(&frame, LF_ERR_MEMORY);
    g->source = *field;
    field->block->scale = field->params.scale;
    field->block->users++;
    const lf_status status = set_up(g, &p);
    if (status)
        lf_owned_destroy(g);
    else
        *ghosts = g;
    return lf_leave(&frame, status);
}

void lf_ghosts_destroy(lf_ghosts *ghosts)
{
    lf_owned_destroy(ghosts);
}

static lf_status expect_steps(const lf_ghosts *g, int faces, step least, step most)
{
    static const char *const next[] = {"pack", "gather", "start", "test or wait", "scatter", "unpack"};
    if (faces & ~LF_ALL_FACES)
        return LF_REFUSE(g->owned.context, "faces is %d, which is no set of faces", faces);
    for (int face = 0; face < LF_FACES; face++)
        if ((faces >> face & 1) && (g->steps[face] < least || g->steps[face] > most))
            return LF_FAIL(&g->owned.context->error, LF_ERR_STATE,
                           "the next step for the ghosts %s along %c is %s", face % 2 ? "above" : "below",
                           "xyzt"[face / 2], next[g->steps[face]]);
    return LF_OK;
}

static void advance(lf_ghosts *g, int faces, step to)
{
    g->buffer->busy_handles -= g->is_busy;
    g->is_busy = false;
    for (int face = 0; face < LF_FACES; face++) {
        g->steps[face] = faces >> face & 1 ? to : g->steps[face];
        g->is_busy |= g->steps[face] != IDLE;
    }
    g->buffer->busy_handles += g->is_busy;
}

static lf_status pack(lf_channel *channel, int faces, void *stream, lf_ghosts *g)
{
    for (int face = 0; face < LF_FACES; face++)
        g->packed_at[face] = faces >> face & 1 ? g->source.block->writes : g->packed_at[face];
    g->unpacked &= ~faces;
    return lf_channel_pack(channel, faces, ends_of(g), stream);
}

static lf_status unpack(lf_channel *channel, int faces, void *stream, lf_ghosts *g)
{
    const lf_block *own = g->buffer->ghosts.block;
    g->unpacked = own->writes == g->own_writes ? g->unpacked : 0;
    LF_TRY(lf_channel_unpack(channel, faces, ends_of(g), stream));
    LF_TRY(LF_DEVICE(channel->context, event_precede, g->buffer->filled, stream));
    LF_TRY(LF_DEVICE(channel->context, event_record, g->buffer->filled, stream));
    g->unpacked |= faces;
    g->own_writes = own->writes;
    g->as_field.params.scale = g->buffer->ghosts.params.scale = g->source.block->scale;
    bool is_whole = true;
    for (const lf_route *r = NULL; (r = lf_channel_next(channel, LF_ALL_FACES, r));)
        is_whole &= (g->unpacked >> r->face & 1) && g->packed_at[r->face] == g->source.block->writes;
    if (is_whole)
        lf_ghost_buffer_stamp(g->buffer, channel->routes->key.parity, g->source.block->writes);
    return LF_OK;
}

static lf_status take_step(lf_ghosts *g, int faces, step from, const lf_stream *stream)
{
    void *queue;
    LF_TRY(lf_stream_handle(g->owned.context, stream, &queue));
    LF_TRY(expect_steps(g, faces, from, from));
    LF_TRY(from == IDLE       ? pack(g->channel, faces, queue, g)
           : from == PACKED   ? lf_channel_gather(g->channel, faces, queue)
           : from == GATHERED ? lf_channel_start(g->channel, faces, queue)
           : from == ARRIVED  ? lf_channel_scatter(g->channel, faces, queue)
                              : unpack(g->channel, faces, queue, g));
    advance(g, faces, from == SCATTERED ? IDLE : from + 1);
    return LF_OK;
}

static lf_status take_local_step(lf_ghosts *g, int faces, step from, const lf_stream *stream)
{
    LF_NEED_HANDLE(g);
    return lf_ranks_defer(&g->owned.context->ranks, take_step(g, faces, from, stream));
}

lf_status lf_ghosts_pack(lf_ghosts *ghosts, int faces, lf_stream *stream)
{
    return take_local_step(ghosts, faces, IDLE, stream);
}

lf_status lf_ghosts_gather(lf_ghosts *ghosts, int faces, lf_stream *stream)
{
    return take_local_step(ghosts, faces, PACKED, stream);
}

lf_status lf_ghosts_start(lf_ghosts *ghosts, int faces, lf_stream *stream)
{
    LF_NEED_HANDLE(ghosts);
    lf_frame frame = lf_enter(ghosts->owned.context, __func__);
    return lf_leave(&frame, take_step(ghosts, faces, GATHERED, stream));
}

static lf_status await(lf_ghosts *g, int faces, bool *arrived)
{
    LF_TRY(expect_steps(g, faces, STARTED, ARRIVED));
    LF_TRY(lf_channel_finish(g->channel, faces, arrived));
    if (!arrived || *arrived)
        advance(g, faces, ARRIVED);
    return LF_OK;
}

lf_status lf_ghosts_test(lf_ghosts *ghosts, int faces, bool *arrived)
{
    LF_NEED_HANDLE(ghosts);
    lf_context *context = ghosts->owned.context;
    return lf_ranks_defer(&context->ranks, arrived ? await(ghosts, faces, arrived)
                                                   : LF_REFUSE(context, "lf_ghosts_test: arrived is NULL"));
}

lf_status lf_ghosts_wait(lf_ghosts *ghosts, int faces)
{
    LF_NEED_HANDLE(ghosts);
    return lf_ranks_defer(&ghosts->owned.context->ranks, await(ghosts, faces, NULL));
}

lf_status lf_ghosts_scatter(lf_ghosts *ghosts, int faces, lf_stream *stream)
{
    return take_local_step(ghosts, faces, ARRIVED, stream);
}

lf_status lf_ghosts_unpack(lf_ghosts *ghosts, int faces, lf_stream *stream)
{
    return take_local_step(ghosts, faces, SCATTERED, stream);
}

lf_status lf_ghosts_exchange(lf_ghosts *ghosts, lf_stream *stream)
{
    LF_NEED_HANDLE(ghosts);
    lf_frame frame = lf_enter(ghosts->owned.context, __func__);
    LF_STEP(expect_steps(ghosts, LF_ALL_FACES, IDLE, IDLE));
    lf_status status = LF_OK;
    for (step from = IDLE; !status && from <= SCATTERED; from++)
        status = from == STARTED ? await(ghosts, LF_ALL_FACES, NULL)
                                 : take_step(ghosts, LF_ALL_FACES, from, stream);
    advance(ghosts, LF_ALL_FACES, IDLE);
    return lf_leave(&frame, lf_first_failure(status, lf_channel_finish(ghosts->channel, LF_ALL_FACES, NULL)));
}

static lf_status check_injection(const lf_ghosts *g)
{
    lf_context *context = g->owned.context;
    if (g->channel->wire.project)
        return LF_REFUSE(context, "projected ghosts cannot be injected");
    for (int mu = 0; mu < 4; mu++)
        if (g->buffer->halo.depth[mu] > g->source.lattice->shape.dims[mu])
            return LF_REFUSE(context, "ghosts that are deeper than the whole lattice cannot be injected");
    if (g->as_field.block && g->as_field.params.scale != g->source.block->scale &&
        lf_is_scaled(&g->source.params))
        return LF_FAIL(&context->error, LF_ERR_NUMERIC,
                       "the ghosts have the scale %.17g and their field %.17g, so they cannot be injected",
                       g->as_field.params.scale, g->source.block->scale);
    return LF_OK;
}

lf_status lf_ghosts_inject(lf_ghosts *ghosts, int faces, lf_stream *stream)
{
    LF_NEED_HANDLE(ghosts);
    lf_frame frame = lf_enter(ghosts->owned.context, __func__);
    void *queue;
    LF_STEP(lf_stream_handle(ghosts->owned.context, stream, &queue));
    LF_STEP(expect_steps(ghosts, faces | LF_ALL_FACES, IDLE, IDLE));
    LF_STEP(check_injection(ghosts));
    ghosts->source.params.scale = ghosts->source.block->scale;
    ghosts->channel->reversed = true;
    lf_status status = lf_channel_load(ghosts->channel, ends_of(ghosts));
    if (!status)
        status = lf_channel_exchange(ghosts->channel, faces, ends_of(ghosts), queue);
    ghosts->channel->reversed = false;
    return lf_leave(&frame, status);
}

/* A lattice of 2 x 2 x 2 rows on each rank has the buffer's own layout. */
lf_status lf_ghosts_field(lf_ghosts *ghosts, lf_field **field)
{
    LF_NEED_HANDLE(ghosts);
    lf_context *context = ghosts->owned.context;
    LF_NEED(context, field);
    const lf_field_params *f = &ghosts->source.params;
    const lf_field *flat = &ghosts->buffer->ghosts;
    const int ranks = context->info.ranks, row = (int)lf_halo_places(&ghosts->buffer->halo) / 4;
    if (!row)
        return LF_REFUSE(context, "the lattice is not divided, so there are no ghosts");
    if (f->phases || f->boundary_sign || lf_is_anisotropic(f) || f->tifr_scale != 1 ||
        (f->reconstruct && f->order >= LF_CPS))
        return LF_REFUSE(context, "the ghosts of %s are no field; copy the links to bare ones first",
                         lf_storage_describe(f).text);
    if (!ghosts->as_field.block) {
        lf_lattice *lattice;
        LF_TRY(lf_lattice_intern(
            context, &(lf_shape){.dims = {row, 2, 2, 2 * ranks}, .division.grid = {1, 1, 1, ranks}},
            &lattice));
        LF_TRY(lf_field_outline(lattice, &flat->params, &ghosts->as_field));
        ghosts->as_field.arrays[0] = flat->arrays[0];
        ghosts->as_field.block = flat->block;
    }
    *field = &ghosts->as_field;
    return LF_OK;
}

int64_t lf_ghosts_find(const lf_ghosts *ghosts, const int position[4])
{
    if (!ghosts || !position)
        return -1;
    const lf_halo *h = &ghosts->buffer->halo;
    int outside = 0, parity = 0;
    for (int mu = 0; mu < 4; mu++) {
        if (position[mu] < -h->depth[mu] || position[mu] >= h->extent[mu] + h->depth[mu])
            return -1;
        outside |= (position[mu] < 0 || position[mu] >= h->extent[mu]) << mu;
        parity ^= position[mu] & 1;
    }
    if (!outside || (!h->corners && (outside & (outside - 1))) ||
        !(ghosts->channel->routes->key.parity & LF_EVEN << parity))
        return -1;
    const unsigned places = lf_halo_places(h),
                   index = lf_halo_record(h, position, outside, parity, 0) % places;
    return 2 * (int64_t)index + ((__builtin_popcount(index / (places / 8)) + parity) & 1);
}

lf_policy lf_ghosts_policy(const lf_ghosts *ghosts)
{
    return ghosts ? ghosts->channel->policy : LF_POLICY_AUTO;
}
