#include "runtime/ghosts/pack.h"

#include "generator/base/storage.h"
#include "launchers.h"
#include "runtime/ghosts/channel.h"
#include "runtime/ghosts/transit.h"

static lf_field_params native_format(const lf_field_params *f)
{
    return (lf_field_params){.size = sizeof *f,
                             .kind = f->kind,
                             .nc = f->nc,
                             .ns = f->ns,
                             .parity = LF_BOTH,
                             .precision = f->precision,
                             .order = f->order == LF_COUNTS ? LF_COUNTS : LF_NATIVE,
                             .basis = f->basis,
                             .count = 1,
                             .reconstruct = f->reconstruct,
                             .scale = f->scale,
                             .anisotropy = 1,
                             .tifr_scale = 1};
}

size_t lf_record_bytes(const lf_field_params *format)
{
    const lf_field_params native = native_format(format);
    return lf_site_bytes(&native) / (lf_has_directions(format->kind) ? 4 : 1);
}

lf_field lf_flat_field(lf_lattice *lattice, const lf_field_params *format, void *memory, size_t records)
{
    return (lf_field){.owned.context = lattice->context,
                      .lattice = lattice,
                      .params = native_format(format),
                      .layout = {.arrays = 1, .bytes = records * lf_record_bytes(format)},
                      .arrays = {memory}};
}

/* What links carry stays in their bytes, and the list names the parities. */
static lf_field as_bytes(const lf_field *field, lf_lattice *lattice)
{
    lf_field bare = *field;
    bare.lattice = lattice;
    bare.params.phases = LF_NO_PHASES;
    bare.params.boundary_sign = LF_NO_SIGN;
    bare.params.anisotropy = 1;
    bare.params.parity = LF_BOTH;
    return bare;
}

lf_status lf_records_move(const lf_field *to, const lf_field *from, bool scatters, lf_parity parity,
                          lf_site_list sites, void *stream)
{
    lf_lattice *listed = (scatters ? to : from)->lattice;
    lf_field out = as_bytes(to, listed), in = as_bytes(from, listed);
    in.params.scale = out.params.scale;
    const lf_local_site where = {.parity = parity, .sites = sites, .stream = stream};
    const lf_field_kind kind = to->params.kind;
    if (kind != LF_SPINOR)
        return lf_launch_move_links_locally(&(lf_move_links_args){&out, &in,
                                                                  .with = {.scatter = scatters,
                                                                           .matrices = kind == LF_MATRICES,
                                                                           .reals = kind == LF_REAL,
                                                                           .complexes = kind == LF_COMPLEX,
                                                                           .algebra = kind == LF_ALGEBRA}},
                                            where);
    if (to->params.order == LF_COUNTS)
        return lf_launch_move_counts_locally(&(lf_move_counts_args){&out, &in, .with.scatter = scatters},
                                             where);
    return lf_launch_move_spinor_locally(&(lf_move_spinor_args){&out, &in, .with.scatter = scatters}, where);
}

/* Between whole records and the wire's. The two halves of a route are taken for the two parities of a field,
 * which is how half_spinors pairs sites. */
static lf_status convert(const lf_channel *c, lf_route run, lf_field plain, char *buffer, bool inwards,
                         void *stream)
{
    const unsigned records = c->wire.project ? run.count / 2 : run.count;
    lf_field_params format = plain.params;
    format.precision = c->wire.precision;
    const lf_field wire = lf_flat_field(plain.lattice, &format, buffer, records);
    const lf_field *out = inwards ? &plain : &wire, *in = inwards ? &wire : &plain;
    const lf_local_site where = {
        .parity = c->wire.project && inwards ? LF_BOTH : LF_EVEN, .sites = {NULL, records}, .stream = stream};
    if (!c->wire.project)
        return lf_launch_copy_spinor_locally(&(lf_copy_spinor_args){.out = out, .in = in}, where);
    plain.layout.parity[1] = plain.layout.bytes / 2;
    const lf_half_spinors_args args = {.out = out,
                                       .in = in,
                                       .mu = run.face / 2,
                                       .plus = run.face % 2 == c->wire.dagger,
                                       .with.expand = inwards};
    return lf_launch_half_spinors_locally(&args, where);
}

static lf_status move_run(const lf_channel *c, lf_route run, lf_ends ends, bool inwards, void *stream)
{
    const bool at_ghosts = inwards != c->reversed;
    const lf_field *field = at_ghosts ? ends.ghosts : ends.owned;
    const lf_block *table = at_ghosts ? c->routes->ghostly : c->routes->owned;
    const lf_site_list sites = {(const unsigned *)table->memory + run.first, run.count};
    char *buffer = (c->device[inwards] ? c->device[inwards]->memory : (char *)c->pinned[inwards]) +
                   lf_wire_offset(c, run.first);
    const unsigned vectors = (unsigned)field->params.count;
    char *records = c->plain ? c->plain->memory + run.first / LF_ROUTE_GRAIN * c->record_bytes : buffer;
    /* The records of a set lie a tile of each vector in turn, and are converted as if of one field. */
    lf_field packed =
        lf_flat_field(field->lattice, &field->params, records, vectors > 1 ? LF_TILE : run.count);
    packed.params.count = field->params.count;
    run.count *= vectors;
    const lf_field plain = lf_flat_field(field->lattice, &field->params, records, run.count);
    if (c->plain && inwards)
        LF_TRY(convert(c, run, plain, buffer, true, stream));
    LF_TRY(lf_records_move(inwards ? field : &packed, inwards ? &packed : field, inwards, LF_EVEN, sites,
                           stream));
    return c->plain && !inwards ? convert(c, run, plain, buffer, false, stream) : LF_OK;
}

/* Routes that follow each other share a launch. A projection is a face's own, and several ghosts may go back
 * to one site, so those take their turns unless they are added. */
static lf_status move(lf_channel *c, int faces, lf_ends ends, bool inwards, void *stream)
{
    const bool merges =
        !c->wire.project && !(c->reversed && inwards && ends.owned->params.order != LF_COUNTS);
    LF_TRY(lf_channel_follow(c, faces, stream));
    for (const lf_route *r = lf_channel_next(c, faces, NULL); r;) {
        lf_route run = *r;
        while ((r = lf_channel_next(c, faces, r)) && merges && r->first == run.first + run.count)
            run.count += r->count;
        LF_TRY(move_run(c, run, ends, inwards, stream));
    }
    return lf_channel_mark(c, faces, stream);
}

lf_status lf_channel_load(lf_channel *channel, lf_ends ends)
{
    LF_TRY(move_run(channel, (lf_route){0}, ends, false, NULL));
    return move_run(channel, (lf_route){0}, ends, true, NULL);
}

lf_status lf_channel_pack(lf_channel *channel, int faces, lf_ends ends, void *stream)
{
    return move(channel, faces, ends, false, stream);
}

lf_status lf_channel_unpack(lf_channel *channel, int faces, lf_ends ends, void *stream)
{
    return move(channel, faces, ends, true, stream);
}
