#include "runtime/ghosts/routes.h"

#include <stdlib.h>
#include <string.h>

lf_halo lf_halo_around(const lf_lattice *lattice, lf_field_kind kind, int depth, bool corners, bool arriving)
{
    lf_halo h = {
        .corners = corners, .arriving = arriving, .directions = lf_has_directions(kind) && !arriving ? 4 : 1};
    for (int mu = 0; mu < 4; mu++) {
        h.extent[mu] = lattice->part.extent[mu];
        h.depth[mu] = lattice->part.divided >> mu & 1 ? depth : 0;
    }
    return h;
}

lf_status lf_halo_check(lf_context *context, const lf_halo *h)
{
    double records = 0;
    for (int axis = 0; axis < 4; axis++) {
        double slab = (h->arriving ? 1.0 : 2.0) * h->depth[axis] * h->directions;
        for (int nu = 0; nu < 4; nu++)
            slab *= nu == axis ? 1 : h->extent[nu] + 2.0 * lf_slab_margin(h, axis, nu);
        records += slab;
    }
    if (records < LF_LIST_DIRECTION - 8 * LF_TILE)
        return LF_OK;
    return LF_REFUSE(context, "the halo has %.3g spinors or links on each rank; the limit is 2^27", records);
}

/* A first pass only counts each route's slots, and a second fills them in. */
typedef struct {
    lf_routes *routes;
    unsigned *next;            /* [face][offset of the owner in the grid]: a count, then the next free slot */
    unsigned *owned, *ghostly; /* NULL in the first pass */
} builder;

static int floor_divide(int value, int by)
{
    return value / by - (value % by < 0);
}

static unsigned entry_in_part(const lf_routes *routes, const int at[4], int parity, int direction)
{
    const lf_part *part = &routes->lattice->part;
    unsigned number = 0;
    for (int mu = 3; mu >= 0; mu--)
        number = number * (unsigned)part->extent[mu] +
                 (unsigned)(at[mu] + (routes->key.fills_part ? part->halo[mu] : 0));
    return number / 2 + (unsigned)direction * LF_LIST_DIRECTION + (unsigned)parity * LF_LIST_FLIP;
}

static void add_record(builder *b, int face, const int at[4], int parity, int mu)
{
    const lf_route_key *key = &b->routes->key;
    const lf_lattice *lattice = b->routes->lattice;
    int home[4], offset = 0, outside = 0;
    for (int nu = 3; nu >= 0; nu--) {
        const int parts = floor_divide(at[nu], key->halo.extent[nu]), ranks = lattice->part.grid[nu];
        home[nu] = at[nu] - parts * key->halo.extent[nu];
        offset = offset * ranks + parts - floor_divide(parts, ranks) * ranks;
        outside |= (parts != 0) << nu;
    }
    const unsigned slot = b->next[face * lattice->context->info.ranks + offset]++;
    if (!b->owned)
        return;
    const int is_link = key->kind != LF_SPINOR, direction = is_link ? 1 + mu : 0;
    b->owned[slot] = entry_in_part(b->routes, home, parity, direction);
    b->ghostly[slot] = key->fills_part ? entry_in_part(b->routes, at, parity, direction)
                                       : lf_halo_record(&key->halo, at, outside, parity, mu) +
                                             (unsigned)is_link * LF_LIST_DIRECTION;
}

/* Sites go in the order of their records, so that packing and unpacking stream through memory. */
static void walk_face(builder *b, int face, int parity, int mu)
{
    const lf_halo *h = &b->routes->key.halo;
    const int axis = face / 2;
    int order[4] = {[3] = axis}, low[4], end[4], at[4];
    for (int nu = 0; nu < 4; nu++) {
        if (nu != axis)
            order[nu - (nu > axis)] = nu;
        at[nu] = low[nu] = nu != axis ? -lf_slab_margin(h, axis, nu)
                           : face % 2 ? h->extent[nu]
                                      : -h->depth[nu];
        end[nu] = nu != axis ? h->extent[nu] - low[nu] : low[nu] + h->depth[nu];
    }
    while (at[axis] < end[axis]) {
        if (((at[0] + at[1] + at[2] + at[3]) & 1) == parity)
            add_record(b, face, at, parity, mu);
        for (int i = 0; ++at[order[i]] == end[order[i]] && i < 3; i++)
            at[order[i]] = low[order[i]];
    }
}

static void walk(builder *b)
{
    const lf_route_key *key = &b->routes->key;
    for (int face = 0; face < LF_FACES; face += key->halo.arriving ? 2 : 1)
        for (int parity = 0; parity < 2; parity++)
            for (int mu = 0; mu < key->halo.directions && (key->parity & (LF_EVEN << parity)); mu++)
                walk_face(b, face, parity, key->halo.arriving ? face / 2 : mu);
}

/* The rank `sign` times `offset` from this one in the grid. */
static int rank_at(const lf_lattice *lattice, int offset, int sign)
{
    int rank = 0;
    for (int mu = 0, stride = 1; mu < 4; stride *= lattice->part.grid[mu++]) {
        const int ranks = lattice->part.grid[mu];
        rank += (lattice->context->info.rank / stride % ranks + ranks + sign * (offset / stride % ranks)) %
                ranks * stride;
    }
    return rank;
}

static lf_status lay_out(builder *b)
{
    lf_routes *r = b->routes;
    const int ranks = r->lattice->context->info.ranks;
    size_t count = 0;
    for (int i = 0; i < LF_FACES * ranks; i++)
        count += b->next[i] > 0;
    lf_route *route = r->items = calloc(count + 1, sizeof *r->items);
    if (!route)
        return LF_NO_MEMORY(&r->lattice->context->error);
    for (int i = 0; i < LF_FACES * ranks; i++) {
        const unsigned slots = (b->next[i] + LF_ROUTE_GRAIN - 1) / LF_ROUTE_GRAIN * LF_ROUTE_GRAIN;
        if (slots)
            *route++ = (lf_route){i / ranks, rank_at(r->lattice, i % ranks, 1),
                                  rank_at(r->lattice, i % ranks, -1), r->slots, slots};
        r->of_face[i / ranks + 1] = (int)(route - r->items);
        b->next[i] = r->slots;
        r->slots += slots;
    }
    return LF_OK;
}

static lf_status build(builder *b)
{
    lf_routes *r = b->routes;
    lf_context *context = r->lattice->context;
    b->next = calloc(LF_FACES * (size_t)context->info.ranks, sizeof *b->next);
    if (!b->next)
        return LF_NO_MEMORY(&context->error);
    walk(b);
    LF_TRY(lay_out(b));
    const size_t bytes = (r->slots + 1) * sizeof *b->owned;
    b->owned = malloc(bytes);
    b->ghostly = malloc(bytes);
    if (!b->owned || !b->ghostly)
        return LF_NO_MEMORY(&context->error);
    memset(b->owned, 0xff, bytes);
    memset(b->ghostly, 0xff, bytes);
    walk(b);
    LF_TRY(lf_block_upload(context, b->owned, bytes, &r->owned));
    return lf_block_upload(context, b->ghostly, bytes, &r->ghostly);
}

lf_status lf_routes_get(lf_lattice *lattice, const lf_route_key *key, const lf_routes **routes)
{
    lf_context *context = lattice->context;
    if (!lattice->exchanges)
        lattice->exchanges = calloc(1, sizeof *lattice->exchanges);
    if (!lattice->exchanges)
        return LF_NO_MEMORY(&context->error);
    for (*routes = lattice->exchanges->routes; *routes; *routes = (*routes)->next)
        if (memcmp(&(*routes)->key, key, sizeof *key) == 0)
            return LF_OK;
    LF_TRY(lf_halo_check(context, &key->halo));
    builder b = {.routes = malloc(sizeof *b.routes)};
    if (!b.routes)
        return LF_NO_MEMORY(&context->error);
    *b.routes = (lf_routes){.next = lattice->exchanges->routes, .lattice = lattice, .key = *key};
    const lf_status status = build(&b);
    free(b.next);
    free(b.owned);
    free(b.ghostly);
    if (status)
        lf_routes_free(b.routes);
    else
        *routes = lattice->exchanges->routes = b.routes;
    return status;
}

void lf_routes_free(lf_routes *routes)
{
    lf_block_release(routes->lattice->context, routes->owned);
    lf_block_release(routes->lattice->context, routes->ghostly);
    free(routes->items);
    free(routes);
}
