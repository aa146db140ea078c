/* Work that the threads of a warp do together, in a kernel that has no fields. On a CPU the first of the 32
 * threads does it all. */
#include "thread.h"

#ifdef __CUDACC__
#define LF_WARP LF_TILE
#else
#define LF_WARP 1
#endif

/* A warp takes this task, and then every lf_warps()-th, so any number of warps can share the tasks. A thread
 * that has nothing to do gets one beyond them all. */
LF_INLINE unsigned lf_first_task(const lf_thread *t)
{
    return t->lane < LF_WARP ? t->slot / LF_TILE : ~0U;
}

LF_INLINE unsigned lf_warps(const lf_geometry *g)
{
    return g->span / LF_TILE;
}

/* The sum over the warp, with the same bits in each thread. */
LF_INLINE lf_real lf_warp_sum(lf_real value)
{
#ifdef __CUDACC__
    LF_UNROLL_ALWAYS
    for (int distance = LF_WARP / 2; distance; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
#endif
    return value;
}

/* Lets each thread read what the others have written. */
LF_INLINE void lf_warp_wait(void)
{
#ifdef __CUDACC__
    __syncwarp();
#endif
}
