/* The host's side of a launch, for a program without latforge. */
#include "math/decode.h"

/* The kernel may have taken any plain name. */
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define LF_UNIT_EVEN 1
#define LF_UNIT_ODD 2
#define LF_UNIT_BOTH 3
#define LF_UNIT_HALVES 4

typedef long long lf_size;
#define LF_SLICES(g) (LF_PER_SLICE ? (unsigned)(g).extent[3] : 1)
#define LF_MISPLACED(address, alignment) (!(address) || (lf_word)(address) % (alignment))

/* Describes the sites of a launch. Like all that follow, it gives NULL or a message. */
static inline const char *lf_set_sites(lf_geometry *g, const int *extents, int parity)
{
    lf_size sites = 1;
    for (int mu = 0; mu < 4; mu++) {
        if (!extents || extents[mu] < 2 || extents[mu] % 2 || (sites *= extents[mu]) > 1 << 28)
            return "the extents must be even and positive, and make at most 2^28 sites";
        g->extent[mu] = g->whole[mu] = extents[mu];
    }
    if (LF_HAS_INTERLEAVED && (extents[0] | extents[1] | extents[2]) % 4)
        return "the order interleaved needs x, y and z extents that are multiples of 4";
    if (LF_X && (extents[0] != LF_X || extents[1] != LF_Y || extents[2] != LF_Z || extents[3] != LF_T))
        return "the extents are not the \"dims\" that this kernel was generated for";
    if (parity < LF_UNIT_EVEN || parity == LF_UNIT_HALVES || parity > LF_UNIT_HALVES + LF_UNIT_ODD)
        return "the parity must be LF_UNIT_BOTH, or LF_UNIT_EVEN or LF_UNIT_ODD, perhaps + LF_UNIT_HALVES";
    g->first_parity = parity % LF_UNIT_HALVES == LF_UNIT_ODD;
    g->parities = parity == LF_UNIT_BOTH ? 2 : 1;
    g->span = (unsigned)sites / 2 / LF_SLICES(*g);
    g->tiles = (g->span + LF_TILE - 1) / LF_TILE * (unsigned)g->parities;
    return 0;
}

/* `gap` is the number of bytes from each of the view's arrays to the next. */
static inline lf_view lf_view_of(const void *data, lf_size gap, lf_size even, lf_size odd, lf_size stride)
{
    char *const at = (char *)data;
    const lf_view view = {{at, at + gap, at + 2 * gap, at + 3 * gap}, even, odd, stride, 1, 1, 1, 0};
    return view;
}

/* Runs the kernel at that many places on its vector axis. If LF_WAITS, it sets a->g.results to the host's
 * copy of the accumulators, of which each slice has `sums`. The caller frees that. */
static inline const char *lf_run(lf_args *a, lf_size places, lf_size sums, void *stream)
{
    const lf_size units = a->g.tiles * LF_PARTS, count = LF_SLICES(a->g) * sums * LF_SUM_WORDS + LF_GUARDED;
    lf_word *const words = a->g.results = LF_WAITS ? (lf_word *)__builtin_calloc(count, 8) : 0;
    if (LF_WAITS && !words)
        return "out of host memory";
#ifdef __CUDACC__
    /* Each block publishes its sums, so it should first add up many sites. */
    const lf_size most = LF_ONE_PASS ? units : (LF_RESULTS ? 8191 : 1 << 30) / places + 1;
    const unsigned team = LF_LANES * LF_ROLES, teams = team < 128 ? 128 / team : 1;
    const dim3 grid(((units < most ? units : most) * places + teams - 1) / teams, LF_SLICES(a->g));
    const cudaStream_t queue = (cudaStream_t)stream;
    cudaError_t e = LF_WAITS ? cudaMallocAsync(&a->g.results, 8 * count, queue) : cudaSuccess;
    const bool has_memory = LF_WAITS && !e;
    if (LF_WAITS)
        e = e ? e : cudaMemsetAsync(a->g.results, 0, 8 * count, queue);
    if (LF_GUARDED)
        a->g.state = a->g.results + count - 1;
    e = e ? e : cudaLaunchKernel((const void *)LF_ENTRY, grid, teams * team, (void **)&a, 0, queue);
    if (LF_WAITS) {
        e = e ? e : cudaMemcpyAsync(words, a->g.results, 8 * count, cudaMemcpyDeviceToHost, queue);
        if (has_memory)
            cudaFreeAsync(a->g.results, queue);
        e = e ? e : cudaStreamSynchronize(queue);
        a->g.results = words;
    }
    if (e)
        return cudaGetErrorString(e);
#else
    (void)places, (void)stream;
    if (LF_GUARDED)
        a->g.state = words + count - 1;
    for (unsigned slice = 0; slice < LF_SLICES(a->g); slice++)
        LF_ENTRY(a, slice, 0, (unsigned)units, 0);
#endif
    return LF_GUARDED && words[count - 1]
               ? "the kernel broke the rules of its signature; latforge check says which"
               : 0;
}

/* Fills a result's array, which is [entry][element][slice][part], from the accumulators, which are
 * [slice][entry][sum]. An entry has that many `sums`, and the result's are those from `first` on. */
static inline __attribute__((unused)) void lf_hand_over(double *to, const lf_geometry *g, int is_maximum,
                                                        lf_size entries, lf_size sums, lf_size first,
                                                        lf_size length, int parts)
{
    for (lf_size i = 0, slices = LF_SLICES(*g); to && i < entries * length * slices * parts; i++) {
        const lf_size row = i / parts / slices, entry = i / parts % slices * entries + row / length;
        const lf_size sum = entry * sums + first + row % length * parts + i % parts;
        const lf_size *words = (const lf_size *)g->results + sum * LF_SUM_WORDS, top = words[LF_SUM_TOP];
        const lf_size *digit = words + (top >= LF_SUM_DIGITS && top < LF_SUM_TOP ? top : LF_SUM_DIGITS);
        if (is_maximum)
            __builtin_memcpy(&to[i], &top, sizeof top);
        else
            to[i] = lf_sum_decode((int)top, digit[0], digit[-1], digit[-2]);
    }
}
