/* launch.h on a GPU. */
#include "launch/common.h"

#ifdef __CUDACC__

LF_INLINE lf_word lf_warp_add(lf_word value)
{
#if __CUDA_ARCH__ >= 800
    /* The hardware adds 32 bits at a time, so each piece leaves room for its carries. */
    const unsigned mask = (1U << 24) - 1;
    return __reduce_add_sync(~0u, (unsigned)value & mask) +
           ((lf_word)__reduce_add_sync(~0u, (unsigned)(value >> 24) & mask) << 24) +
           ((lf_word)__reduce_add_sync(~0u, (unsigned)(value >> 48)) << 48);
#else
    for (int distance = LF_TILE / 2; distance; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    return value;
#endif
}

LF_INLINE lf_sum lf_warp_total(lf_sum sum, int is_maximum)
{
    if (is_maximum) {
        for (int distance = LF_TILE / 2; distance; distance /= 2)
            sum.digit[0] = max(sum.digit[0], __shfl_xor_sync(~0u, sum.digit[0], distance));
        return sum;
    }
    int top = sum.top;
#if __CUDA_ARCH__ >= 800
    top = __reduce_max_sync(~0u, top);
#else
    for (int distance = LF_TILE / 2; distance; distance /= 2)
        top = max(top, __shfl_xor_sync(~0u, top, distance));
#endif
    sum = lf_sum_raise(sum, top);
#pragma unroll
    for (int k = 0; k < LF_SUM_DIGITS; k++)
        sum.digit[k] = lf_warp_add(sum.digit[k]);
    return sum;
}

#if LF_HAS_PLACES

/* The warps of a block are at different places on the vector axis, so each publishes its own sums. */
LF_INLINE void lf_block_publish(const lf_args *a, const lf_sum *sums)
{
#pragma unroll
    for (int i = 0; i < LF_RESULTS; i++) {
        const lf_sum total = lf_warp_total(sums[i], lf_is_maximum(i));
        if (threadIdx.x % LF_TILE == 0)
            lf_result_publish(a, blockIdx.y, i, total);
    }
}

#else

LF_INLINE void lf_block_publish(const lf_args *a, const lf_sum *sums)
{
    __shared__ lf_sum of_warp[LF_SUM_SLOTS][LF_MAX_THREADS / LF_TILE];
    const unsigned lane = threadIdx.x % LF_TILE, warp = threadIdx.x / LF_TILE;
#pragma unroll
    for (int i = 0; i < LF_RESULTS; i++) {
        /* Often only one role has terms. */
        const int is_empty =
            LF_ROLES > 1 && !__any_sync(~0u, sums[i].top > LF_SUM_DIGITS ||
                                                 (sums[i].digit[0] | sums[i].digit[1] | sums[i].digit[2]));
        const lf_sum total = is_empty ? sums[i] : lf_warp_total(sums[i], lf_is_maximum(i));
        if (lane == 0)
            of_warp[i][warp] = total;
    }
    __syncthreads();
    for (int i = (int)warp; i < LF_RESULTS; i += (int)(blockDim.x / LF_TILE)) {
        const lf_sum part = lane < blockDim.x / LF_TILE ? of_warp[i][lane] : lf_sum_zero();
        const lf_sum total = lf_warp_total(part, lf_is_maximum(i));
        if (lane == 0)
            lf_result_publish(a, blockIdx.y, i, total);
    }
}

#endif

/* A block holds whole units, and strides over the slice blockIdx.y. */
extern "C" __global__ void LF_LAUNCH_BOUNDS LF_ENTRY(const __grid_constant__ lf_args args)
{
    __shared__ lf_unit_memory memory[LF_SHARED_COPIES][LF_MAX_THREADS / (LF_LANES * LF_ROLES)];
#if __CUDA_ARCH__ >= 900
    /* In a chain, the next kernel's blocks take their places while this one's last are still running. */
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
    if (args.g.skip && *args.g.skip)
        return;
    const unsigned row = threadIdx.x / LF_LANES, at_once = blockDim.x / (LF_LANES * LF_ROLES);
    lf_sum sums[LF_SUM_SLOTS];
#pragma unroll
    for (int i = 0; i < LF_SUM_SLOTS; i++)
        sums[i] = lf_sum_zero();
    lf_thread t;
    t.lane = (int)(threadIdx.x % LF_LANES);
    t.role = (int)(row % LF_ROLES);
#if LF_AHEAD
    lf_held held;
    t.held = &held;
#endif
    t.sums = sums;
    const unsigned teams = gridDim.x * at_once, units = args.g.tiles * LF_PARTS;
    const int holds_one = LF_MAX_THREADS == LF_LANES * LF_ROLES,
              is_always_full = holds_one && LF_FILLS_TILES && !LF_HAS_PLACES;
    const unsigned slice = LF_PER_SLICE ? blockIdx.y : 0, own = holds_one ? 0 : row / LF_ROLES;
#if LF_HAS_PLACES
    /* A team, the threads of one unit, keeps its place on the vector axis. All places have as many teams, and
     * those left over get no sites. */
    const unsigned stride = teams / args.axis.length, rank = (blockIdx.x * at_once + own) / args.axis.length;
    const unsigned start = 0, offset = rank < stride ? rank : units;
#else
    const unsigned stride = teams, start = blockIdx.x * at_once, offset = own;
#endif
    lf_fetch_for(&args, t, slice, start + offset);
#pragma unroll 1
    for (unsigned first = start, turn = 0; first < units; first += stride, turn++) {
        const int has_site = lf_thread_place(&t, &args.g, slice, first + offset) || is_always_full;
        t.shared = &memory[turn % LF_SHARED_COPIES][own];
#if !LF_AHEAD
        lf_held held;
        t.held = &held;
#endif
#if LF_PHASES <= 100
#pragma unroll
#else
#pragma unroll 1
#endif
        for (int phase = 0; phase < LF_PHASES; phase++) {
            t.phase = phase;
            if (has_site)
                lf_body(&args, &t);
            if (phase == 0)
                lf_fetch_for(&args, t, slice, first + stride + offset);
            if (LF_PHASES > 1 && (phase + 1 < LF_PHASES || (LF_SHARED_COPIES == 1 && first + stride < units)))
                __syncthreads();
        }
        if (LF_ONE_PASS)
            break;
    }
    if (LF_RESULTS)
        lf_block_publish(&args, sums);
}

#endif
