/* Lattices, and the part of each that a rank holds. */
#include "runtime/field/lattice.h"
#include "generator/base/storage.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/ranks/grid.h"

#include <stdlib.h>
#include <string.h>

static lf_lattice outline_of(lf_context *context, const lf_shape *shape, int rank)
{
    lf_lattice l = {.context = context, .shape = *shape, .volume = 1, .part.sites = 1};
    for (int mu = 0; mu < 4; mu++) {
        const int ranks = shape->division.grid[mu], own = shape->dims[mu] / ranks, halo = shape->halo[mu];
        l.volume *= shape->dims[mu];
        l.part.grid[mu] = ranks;
        l.part.halo[mu] = halo;
        l.part.extent[mu] = own + 2 * halo;
        l.part.origin[mu] = rank % ranks * own - halo;
        l.part.sites *= l.part.extent[mu];
        l.part.divided |= (!halo && (ranks > 1 || (shape->division.self_exchange >> mu & 1))) << mu;
        rank /= ranks;
    }
    return l;
}

lf_status lf_lattice_intern(lf_context *context, const lf_shape *shape, lf_lattice **lattice)
{
    for (*lattice = context->lattices; *lattice; *lattice = (*lattice)->next)
        if (memcmp(&(*lattice)->shape, shape, sizeof *shape) == 0)
            return LF_OK;
    lf_shape plain = *shape;
    lf_lattice *base = NULL;
    memset(plain.halo, 0, sizeof plain.halo);
    if (memcmp(&plain, shape, sizeof plain) != 0)
        LF_TRY(lf_lattice_intern(context, &plain, &base));
    lf_lattice *made = malloc(sizeof *made);
    if (!made)
        return LF_NO_MEMORY(&context->error);
    *made = outline_of(context, shape, context->info.rank);
    made->base = base ? base : made;
    made->next = context->lattices;
    *lattice = context->lattices = made;
    return LF_OK;
}

static lf_status check_size(lf_context *context, const lf_shape *shape)
{
    double sites = 1;
    for (int mu = 0; mu < 4; mu++)
        sites *= (double)shape->dims[mu] / shape->division.grid[mu] + 2.0 * shape->halo[mu];
    const int *d = shape->dims;
    if (sites <= (double)LF_MAX_LOCAL_VOLUME)
        return LF_OK;
    return LF_REFUSE(context, "the extents %dx%dx%dx%d make %.3g sites a rank; one holds at most 2^28", d[0],
                     d[1], d[2], d[3], sites);
}

lf_status lf_lattice_outline(lf_context *context, const lf_lattice_params *params, int ranks,
                             lf_lattice *outline)
{
    lf_lattice_params p;
    LF_TRY(lf_params_import(context, &p, sizeof p, params, "lf_lattice_params"));
    LF_TRY(lf_dims_check(p.dims, &context->error));
    if ((unsigned)p.division.self_exchange > LF_ALL_AXES || (unsigned)p.division.policy > LF_DIRECT)
        return LF_REFUSE(context, "self_exchange is no set of axes, or the policy is no lf_policy");
    for (int i = 0; i < LF_COUNT(p.division.reserved); i++)
        if (p.division.reserved[i])
            return LF_REFUSE(context, "the division's reserved members must be zero");
    LF_TRY(lf_grid_complete(p.division.grid, p.dims, ranks, &context->error));
    const lf_shape shape = {{p.dims[0], p.dims[1], p.dims[2], p.dims[3]}, {0}, p.division};
    LF_TRY(check_size(context, &shape));
    *outline = outline_of(context, &shape, 0);
    return LF_OK;
}

static lf_status agree_on(lf_context *context, const lf_shape *shape, lf_lattice **lattice)
{
    LF_TRY(lf_ranks_agree(&context->ranks,
                          lf_agreement_on("the lattice or its division", shape, sizeof *shape), NULL));
    return lf_lattice_intern(context, shape, lattice);
}

lf_status lf_lattice_divide(lf_context *context, const lf_lattice_params *params, lf_lattice **lattice)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, lattice));
    lf_lattice outline;
    LF_STEP(lf_lattice_outline(context, params, context->info.ranks, &outline));
    return lf_leave(&frame, agree_on(context, &outline.shape, lattice));
}

lf_status lf_lattice_get(lf_context *context, const int dims[4], lf_lattice **lattice)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, dims));
    const lf_lattice_params params = {
        sizeof params, {dims[0], dims[1], dims[2], dims[3]}, context->params.division};
    return lf_leave(&frame, lf_lattice_divide(context, &params, lattice));
}

lf_status lf_lattice_expect_plain(const lf_lattice *lattice, const char *caller)
{
    return lattice->base == lattice ? LF_OK
                                    : LF_REFUSE(lattice->context, "%s takes no extended lattice", caller);
}

lf_status lf_lattice_extend(lf_lattice *lattice, const int depth[4], lf_lattice **extended)
{
    LF_NEED_HANDLE(lattice);
    lf_context *context = lattice->context;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, depth));
    LF_STEP(LF_NOT_NULL(context, extended));
    LF_STEP(lf_lattice_expect_plain(lattice, __func__));
    lf_shape shape = lattice->shape;
    for (int mu = 0; mu < 4; mu++) {
        if (depth[mu] < 0 || depth[mu] > LF_MAX_LOCAL_VOLUME)
            return lf_leave(&frame, LF_REFUSE(context, "the halo's depth along %c is %d; allowed: 0 to 2^28",
                                              "xyzt"[mu], depth[mu]));
        shape.halo[mu] = depth[mu] + depth[mu] % 2;
    }
    LF_STEP(check_size(context, &shape));
    return lf_leave(&frame, agree_on(context, &shape, extended));
}

const int *lf_lattice_dims(const lf_lattice *lattice)
{
    return lattice ? lattice->shape.dims : NULL;
}

int64_t lf_lattice_volume(const lf_lattice *lattice)
{
    return lattice ? lattice->volume : 0;
}

const lf_part *lf_lattice_part(const lf_lattice *lattice)
{
    return lattice ? &lattice->part : NULL;
}

lf_status lf_lattice_expect_coordinate(const lf_lattice *lattice, const char *whose, int mu, int value)
{
    const int extent = lattice->shape.dims[mu];
    if (value >= 0 && value < extent)
        return LF_OK;
    return LF_REFUSE(lattice->context, "%s%c is %d, outside the lattice; allowed: 0 to %d", whose, "xyzt"[mu],
                     value, extent - 1);
}

lf_status lf_lattice_find(const lf_lattice *lattice, const int position[4], int *rank, int64_t *site)
{
    LF_NEED_HANDLE(lattice);
    LF_NEED(lattice->context, position);
    LF_NEED(lattice->context, rank);
    LF_NEED(lattice->context, site);
    const lf_part *part = &lattice->part;
    *site = *rank = 0;
    for (int mu = 3; mu >= 0; mu--) {
        const int own = lattice->base->part.extent[mu];
        LF_TRY(lf_lattice_expect_coordinate(lattice, "", mu, position[mu]));
        *rank = *rank * part->grid[mu] + position[mu] / own;
        *site = *site * part->extent[mu] + position[mu] % own + part->halo[mu];
    }
    return LF_OK;
}

int64_t lf_lattice_locate(const lf_lattice *lattice, int64_t site, int at[4])
{
    const int *d = lattice->shape.dims;
    for (int mu = 0; mu < 4; site /= lattice->part.extent[mu++])
        at[mu] = lattice->part.origin[mu] + (int)(site % lattice->part.extent[mu]);
    return at[0] + d[0] * (at[1] + d[1] * (at[2] + (int64_t)d[2] * at[3]));
}
