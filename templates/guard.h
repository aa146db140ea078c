/* Holds a user's kernel to its signature, from which its ghosts are exchanged. With constant steps, all of
 * this compiles to nothing. */
#include "lattice.h"

/* What NVRTC refuses, a C compiler should too, and at its line. */
#ifndef __CUDACC__
#pragma GCC diagnostic error "-Wimplicit-function-declaration"
#pragma GCC diagnostic error "-Wincompatible-pointer-types"
#pragma GCC diagnostic error "-Wint-conversion"
#pragma GCC diagnostic error "-Wreturn-type"
#endif

LF_INLINE int lf_violation(lf_site x, int part, int parts, int reach, int rules)
{
    int axes = 0, steps = 0, is_far = 0, departs = 0;
    LF_UNROLL_ALWAYS
    for (int mu = 0; mu < 4; mu++) {
        axes += x.moved[mu] != 0;
        steps += x.moved[mu];
        is_far |= x.moved[mu] > reach || x.moved[mu] < -reach;
        departs |= x.moved[mu] > 0 || (x.moved[mu] < 0 && mu != part);
    }
    if ((unsigned)part >= (unsigned)parts || x.is_lost)
        return x.is_lost ? LF_NOT_STEPPED_TO : LF_NO_SUCH_PART;
    if ((rules & LF_STORING) && axes)
        return LF_STORED_ELSEWHERE;
    if (is_far || ((rules & LF_AXES_ONLY) && axes > 1))
        return is_far ? LF_BEYOND_REACH : LF_OFF_AXES;
    if ((rules & LF_ARRIVING_ONLY) && departs)
        return LF_NOT_ARRIVING;
    if ((rules & LF_IN_PLACE) && axes && !(steps & 1))
        return LF_RACING;
    return rules & (steps & 1 ? LF_SAME_ONLY : LF_OPPOSITE_ONLY) ? LF_WRONG_PARITY : 0;
}

LF_INLINE void lf_complain(const lf_geometry *g, int slot, int violation)
{
    if (g->state)
        *(volatile int *)g->state = slot * LF_VIOLATIONS + violation;
}

/* x, or a safe site if argument `slot` may not be touched there. The runtime then hears of it. */
LF_INLINE lf_site lf_guard(const lf_geometry *g, lf_site x, int slot, int part, int parts, int reach,
                           int rules)
{
    const int violation = lf_violation(x, part, parts, reach, rules);
    if (!violation)
        return x;
    lf_complain(g, slot, violation);
    const int steps = x.moved[0] + x.moved[1] + x.moved[2] + x.moved[3];
    return lf_site_at(g, (x.parity + steps + !!(rules & LF_OPPOSITE_ONLY)) & 1, 0);
}

LF_INLINE int lf_guard_part(int part, int parts)
{
    return (unsigned)part < (unsigned)parts ? part : 0;
}

/* i, or 0 if that is no index below `count` into argument `slot`. The runtime then hears of it. */
LF_INLINE int lf_guard_index(const lf_geometry *g, int slot, int i, int count)
{
    if ((unsigned)i >= (unsigned)count)
        lf_complain(g, slot, LF_NO_SUCH_ELEMENT);
    return lf_guard_part(i, count);
}
