/* Records in the orders other than native, where neighbouring sites may be far apart. */
#include "storage/record.h"

LF_INLINE void lf_run_move(lf_record *r, int start, int bytes, int width, char *memory, int layout,
                           int writing)
{
    LF_UNROLL
    for (int at = 0; at < bytes; at += width)
        lf_piece_move(r, start + at, width, memory + at, layout, writing);
}

#if defined(__CUDACC__) && LF_RECORD_REALS <= 128 && LF_MAX_THREADS <= 256

/* A GPU pays for each cache line that a store touches, whatever it puts there. So the warp passes its runs
 * through shared memory, and consecutive lanes store consecutive pieces. Loads need no such help from us:
 * they have the L1 cache. */
LF_INLINE void lf_run_scatter(lf_record *r, int start, int bytes, int width, char *memory)
{
    /* A link of Nc 3 goes in one round, since its parts would start and end inside sectors. */
    enum { LANE_BYTES = LF_RECORD_REALS == 18 ? 144 : 80 };
    __shared__ lf_bytes16 staging[LF_MAX_THREADS * LANE_BYTES / 16];
    if (bytes == width || __activemask() != ~0u) {
        lf_run_move(r, start, bytes, width, memory, 0, 1);
        return;
    }
    const unsigned lane = threadIdx.x % LF_TILE;
    char *warp_bytes = (char *)staging + (threadIdx.x - lane) * LANE_BYTES;
    const int pieces = bytes / width, most = (LANE_BYTES / width - 1) | 1;
    const int rounds = (pieces + most - 1) / most, per_round = (pieces + rounds - 1) / rounds;
    LF_UNROLL
    for (int first = 0; first < pieces; first += per_round) {
        /* An odd pitch spreads the lanes over the banks. */
        const int count = min(per_round, pieces - first), pitch = (count | 1) * width;
        lf_run_move(r, start + first * width, count * width, width, warp_bytes + lane * pitch, 0, 1);
        __syncwarp();
        LF_UNROLL
        for (int turn = 0; turn < count; turn++) {
            const unsigned owner = (turn * LF_TILE + lane) / count, piece = (turn * LF_TILE + lane) % count;
            const long long apart = __shfl_sync(~0u, (long long)memory, owner) - (long long)memory;
            lf_record held;
            lf_piece_move(&held, 0, width, warp_bytes + owner * pitch + piece * width, 0, 0);
            lf_piece_move(&held, 0, width, memory + apart + (first + piece) * width, 0, 1);
        }
        __syncwarp();
    }
}

#else

LF_INLINE void lf_run_scatter(lf_record *r, int start, int bytes, int width, char *memory)
{
    lf_run_move(r, start, bytes, width, memory, 0, 1);
}

#endif

/* Moves `bytes` between `start` in the record and `offset` in the site's own, in any order but native.
 * Whole records are `spacing` bytes apart, and `scattered` if too far for a warp's stores to merge. */
LF_INLINE void lf_untiled_move(lf_record *r, int start, int bytes, int width, char *base, lf_view view,
                               lf_word place, lf_word spacing, unsigned offset, int scattered, int precision,
                               int layout, int writing)
{
    const unsigned group = (unsigned)((layout & LF_GROUP_REALS) * precision), divisor = group ? group : 1;
    if (group) {
        LF_UNROLL
        for (int at = 0; at < bytes; at += width) {
            const unsigned within = offset + (unsigned)at;
            lf_piece_move(r, start + at, width,
                          base + place * group + (within / divisor * view.stride + within % divisor), layout,
                          writing);
        }
    } else if (writing && scattered) {
        lf_run_scatter(r, start, bytes, width, base + place * spacing + offset);
    } else {
        lf_run_move(r, start, bytes, width, base + place * spacing + offset, layout, writing);
    }
}
