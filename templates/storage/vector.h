/* One vector of a set. */
#include "lattice.h"

/* The view of vector k of a set that is one field. */
LF_INLINE lf_view lf_vector_view(lf_view view, lf_set set, unsigned k)
{
    LF_UNROLL_ALWAYS
    for (int i = 0; i < 3; i++)
        view.array[i] += k * set.pitch;
    if (LF_DIVIDED && set.ghost_pitch)
        view.ghosts += (lf_word)k * set.ghost_pitch * LF_TILE;
    return view;
}
