/* Work that the threads of a warp do together, in a kernel that has no fields. On a CPU the first of the 32
 * threads does it all. */
#include "thread.h"

#ifdef __CUDACC__
#define LF_WARP LF_TILE
#else
#define LF_WARP 1
#endif

/* Runs the statement that follows for this warp's share of `count` tasks, however many warps there are. */
#define LF_FOR_EACH_TASK(task, count, a, t)                                                                  \
    for (unsigned task = (t)->lane < LF_WARP ? (t)->slot / LF_TILE : (count); task < (count);                \
         task += (a)->g.span / LF_TILE)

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
