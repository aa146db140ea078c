/* What a kernel's body is told about the thread that runs it. */
#include "lattice.h"
#include "math/terms.h"

#define LF_SUM_SLOTS (LF_RESULTS ? LF_RESULTS : 1)

typedef union {
    double value;
    const double *address;
} lf_real_argument;

typedef union {
    double value[2];
    const double *address;
} lf_complex_argument;

LF_INLINE int lf_is_maximum(int result)
{
    return (int)((lf_word)LF_MAXIMA >> result) & 1;
}

/* Real argument number `slot`. It holds either its value, or the address on the device of an array whose
 * `entry` is wanted. */
LF_INLINE double lf_scalar(const lf_geometry *g, int slot, lf_real_argument argument, unsigned entry)
{
    return g->on_device >> slot & 1 ? argument.address[entry] : argument.value;
}

/* The real or the imaginary part, 0 or 1, of such a complex argument. */
LF_INLINE double lf_complex_scalar(const lf_geometry *g, int slot, lf_complex_argument argument,
                                   unsigned entry, int part)
{
    return g->on_device >> slot & 1 ? argument.address[2 * (lf_word)entry + (unsigned)part]
                                    : argument.value[part];
}

/* The site's entry in a scalar that has one for each time slice. A user's kernel may ask at a ghost, and so
 * counts them on the whole lattice. A built-in one is given the address of its part's first. */
LF_INLINE unsigned lf_slice_of(const lf_geometry *g, lf_site x)
{
    return (unsigned)(LF_GUARDED ? lf_global_coordinate(g, x, 3) : x.at[3]);
}

typedef struct {
    lf_site x;
    unsigned slot; /* the site's place in the launch's list, or else its index */
    int direction; /* the one link that the list names, or -1 */
    int role;      /* which of the site's LF_ROLES threads this is */
    int lane;      /* the site's place among the LF_LANES that are worked on together */
    int phase;     /* their threads all finish one phase before any starts the next */
    void *shared;  /* their lf_shared, if the kernel has more than one phase */
    void *held;    /* its own lf_held, which lasts from phase to phase, if the kernel defines LF_HOLDS */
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
    t->slot = slice * g->span + offset;
    const int is_listed = !LF_IS_WHOLE && g->list;
    const unsigned entry = !is_listed ? 0 : offset < g->span ? g->list[t->slot] : LF_LIST_GAP;
    t->direction = (int)(entry % LF_LIST_FLIP / LF_LIST_DIRECTION) - 1;
    t->x = lf_own_site(g, (g->first_parity + (int)(tile & both)) ^ (int)(entry / LF_LIST_FLIP & 1),
                       is_listed ? entry % LF_LIST_DIRECTION : t->slot);
    return offset < g->span && entry != LF_LIST_GAP;
}

/* The thread's site in a native field that follows the order of the launch's list. */
LF_INLINE lf_site lf_slot_site(const lf_thread *t)
{
    lf_site x = t->x;
    x.index = t->slot;
    return x;
}
