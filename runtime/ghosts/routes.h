/* Who sends which sites to whom. Every rank's part has one shape, so all have the same lists: a rank sends
 * along a route to the rank that lies as far behind it as its own source lies ahead. */
#ifndef LF_GHOSTS_ROUTES_H
#define LF_GHOSTS_ROUTES_H

#include "runtime/kernel/kernel.h"

#include "templates/halo.h"

#include <latforge/ghosts.h>

enum { LF_FACES = 8 };

/* Two tiles, so that half spinors fill whole ones. */
enum { LF_ROUTE_GRAIN = 2 * LF_TILE };

/* All members are ints, so it has no padding to compare. */
typedef struct {
    lf_halo halo;
    lf_field_kind kind;
    lf_parity parity;
    int fills_part; /* the ghosts are the halo of an extended lattice, and not a buffer beside it */
} lf_route_key;

/* One message: a run of a buffer's slots, each with one record. */
typedef struct {
    int face;
    int from, to;
    unsigned first, count;
} lf_route;

typedef struct lf_routes {
    struct lf_routes *next;
    lf_lattice *lattice;
    lf_route_key key;
    lf_route *items;           /* in order of face */
    int of_face[LF_FACES + 1]; /* the first of each, then the count */
    unsigned slots;
    lf_block *owned, *ghostly; /* for each slot, the list entry of its site at each end */
} lf_routes;

/* What a lattice keeps for its exchanges. */
typedef struct lf_exchanges {
    lf_routes *routes;
    struct lf_channel *channels;
    int handles;          /* lf_ghosts, which need their routes kept */
    void *stream, *event; /* for the work beside an interior */
} lf_exchanges;

/* The ghosts of this depth along the lattice's divided axes. */
lf_halo lf_halo_around(const lf_lattice *lattice, lf_field_kind kind, int depth, bool corners, bool arriving);
lf_status lf_halo_check(lf_context *context, const lf_halo *halo);

/* Made on first use, and kept by the lattice. Local. */
lf_status lf_routes_get(lf_lattice *lattice, const lf_route_key *key, const lf_routes **routes);
void lf_routes_free(lf_routes *routes);

#endif
