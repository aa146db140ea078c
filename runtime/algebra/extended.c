/* Copies to and from extended lattices. Stored numbers move as they are, between native fields of one format;
 * any other goes by way of two such fields. */
#include "runtime/algebra/extended.h"
#include "generator/base/storage.h"
#include "runtime/core/frame.h"
#include "runtime/field/layout.h"
#include "runtime/field/split.h"
#include "runtime/ghosts/channel.h"
#include "runtime/ghosts/pack.h"
#include "runtime/ghosts/policy.h"
#include "runtime/ghosts/transit.h"

#include <string.h>

static bool is_movable(const lf_field *field)
{
    return field->params.order == LF_NATIVE && !lf_field_is_remote(field);
}

static lf_status fill_member(const lf_field *field, lf_parity parity)
{
    lf_lattice *lattice = field->lattice;
    const lf_field_kind kind = field->params.kind;
    lf_route_key key = {lf_halo_around(lattice->base, kind, 0, true, false), kind, parity, true};
    memcpy(key.halo.depth, lattice->part.halo, sizeof key.halo.depth);
    const lf_ends ends = {field, field};
    const lf_routes *routes;
    lf_channel *channel;
    LF_TRY(lf_routes_get(lattice, &key, &routes));
    LF_TRY(lf_channel_get(routes, ends, (lf_wire){0}, 0, &channel));
    LF_TRY(lf_channel_load(channel, ends));
    return lf_channel_exchange(channel, LF_ALL_FACES, ends, lattice->context->stream);
}

lf_status lf_field_fill_halo(lf_field *field)
{
    LF_NEED_HANDLE(field);
    lf_frame frame = lf_enter(field->owned.context, __func__);
    if (lf_field_is_remote(field) || field->params.order == LF_COUNTS)
        return lf_leave(&frame, LF_REFUSE(field->owned.context,
                                          "a halo is filled on the device, and in any order but counts"));
    lf_ranks_note(&field->owned.context->ranks, &field->lattice->shape, sizeof field->lattice->shape);
    for (int i = 0; i < field->params.count && lf_lattice_is_extended(field->lattice); i++) {
        const lf_field member = lf_field_member(field, i);
        LF_STEP(fill_member(&member, field->params.parity));
    }
    return lf_leave(&frame, LF_OK);
}

static lf_status move_members(lf_field *to, const lf_field *from)
{
    const bool extends = lf_lattice_is_extended(to->lattice);
    const lf_parity parity = (lf_parity)(to->params.parity & from->params.parity);
    lf_lattice *extended = (extends ? to : from)->lattice;
    lf_site_list inner, outer;
    LF_TRY(lf_lattice_split(extended, extended->part.halo, &inner, &outer));
    to->params.scale = from->params.scale;
    for (int i = 0; i < to->params.count; i++) {
        const lf_field target = lf_field_member(to, i), source = lf_field_member(from, i);
        LF_TRY(lf_records_move(&target, &source, extends, parity, inner, extended->context->stream));
        if (extends)
            LF_TRY(fill_member(&target, parity));
    }
    return LF_OK;
}

/* Plain double holds what any format does, so the copy rounds only once. */
static lf_status make_go_between(lf_lattice *lattice, const lf_field *model, lf_parity parity,
                                 lf_field **field)
{
    const lf_field_params *m = &model->params;
    const lf_field_params params = {sizeof params,     m->kind,           m->nc,          m->ns, parity,
                                    .basis = m->basis, .count = m->count, .span = m->span};
    return lf_field_create(lattice, &params, field);
}

static lf_status copy_by_way_of(lf_field *to, const lf_field *from, lf_field *between[2])
{
    const lf_parity parity = (lf_parity)(to->params.parity & from->params.parity);
    LF_TRY(make_go_between(from->lattice, from, parity, &between[0]));
    LF_TRY(make_go_between(to->lattice, from, parity, &between[1]));
    LF_TRY(lf_field_copy(between[0], from));
    LF_TRY(move_members(between[1], between[0]));
    return lf_field_copy(to, between[1]);
}

lf_status lf_extended_copy(lf_field *to, const lf_field *from)
{
    if (is_movable(to) && is_movable(from) && lf_storage_equal(&to->params, &from->params) &&
        to->params.anisotropy == from->params.anisotropy)
        return move_members(to, from);
    lf_field *between[2] = {0};
    const lf_status status = copy_by_way_of(to, from, between);
    lf_field_destroy(between[0]);
    lf_field_destroy(between[1]);
    return status;
}
