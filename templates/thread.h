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
    int lane;     /* the site's place in its tile */
    int phase;    /* the tile's threads all finish one phase before any starts the next */
    void *shared; /* the tile's lf_shared, if the kernel has more than one phase */
    lf_sum *sums;
} lf_thread;

/* Gives the thread its site in the tile `unit`, or returns 0 past the end. Tiles of the two parities
 * alternate, so that links which both read are still in the cache. */
LF_INLINE int lf_thread_place(lf_thread *t, const lf_geometry *g, unsigned slice, unsigned unit)
{
    const unsigned both = (unsigned)g->parities - 1;
    const unsigned offset = (unit >> both) * LF_TILE + (unsigned)t->lane;
    t->x = lf_site_at(g, g->first_parity + (int)(unit & both), slice * g->span + offset);
    return offset < g->span;
}
