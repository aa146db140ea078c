/* What a kernel's body is told about the thread that runs it. */
#include "lattice.h"
#include "math/sum.h"

#define LF_SUM_SLOTS (LF_RESULTS ? LF_RESULTS : 1)

LF_INLINE int lf_is_maximum(int result)
{
    return (int)((lf_word)LF_MAXIMA >> result) & 1;
}

typedef struct {
    lf_site x;
    int role;     /* which of the site's LF_ROLES threads this is */
    int lane;     /* the site's place among the LF_LANES that are worked on together */
    int phase;    /* their threads all finish one phase before any starts the next */
    void *shared; /* their lf_shared, if the kernel has more than one phase */
    void *held;   /* its own lf_held, which lasts from phase to phase, if the kernel defines LF_HOLDS */
    lf_sum *sums;
} lf_thread;

/* A unit of work is a tile, or one of this many parts of it. */
#define LF_PARTS (LF_TILE / LF_LANES)

/* Gives the thread its site in `unit`, or returns 0 past the end. Units of the two parities alternate, so
 * that links which both read are still in the cache. */
LF_INLINE int lf_thread_place(lf_thread *t, const lf_geometry *g, unsigned slice, unsigned unit)
{
    const unsigned both = (unsigned)g->parities - 1, tile = unit / LF_PARTS;
    const unsigned offset = (tile >> both) * LF_TILE + unit % LF_PARTS * LF_LANES + (unsigned)t->lane;
    t->x = lf_site_at(g, g->first_parity + (int)(tile & both), slice * g->span + offset);
    return offset < g->span;
}
