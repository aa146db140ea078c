#include "qcd/multigrid/vectors.h"

#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"
#include "runtime/field/layout.h"

lf_status lf_vectors_borrow(const lf_level_sites *sites, lf_parity parity, int count, lf_field **vectors)
{
    const lf_field_params coarse = {.size = sizeof coarse, .nc = 2, .precision = LF_SINGLE, .count = count},
                          finest = {.size = sizeof finest,
                                    .nc = sites->size / 4,
                                    .ns = 4,
                                    .parity = parity,
                                    .precision = LF_SINGLE,
                                    .order = LF_SPACE_SPIN_COLOR,
                                    .contents = LF_UNINITIALISED,
                                    .count = count};
    return lf_borrow_field(sites->lattice, sites->lattice == sites->finest ? &finest : &coarse, vectors);
}

lf_field lf_vectors_some(const lf_field *vectors, int first, int count)
{
    lf_field some = lf_field_member(vectors, first);
    some.params.count = count;
    return some;
}

lf_field lf_vectors_even(const lf_field *vectors)
{
    lf_field even = *vectors;
    even.params.parity = LF_EVEN;
    return even;
}

/* The mixing step of SplitMix64. */
static uint64_t mixed(uint64_t bits)
{
    bits += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static void fill_site(float *reals, int count, lf_position x, uint64_t bits)
{
    for (int mu = 0; mu < 4; mu++)
        bits = mixed(bits ^ (uint64_t)x.at[mu]);
    for (int i = 0; i < count; i++) {
        bits = i % 64 ? bits : mixed(bits);
        reals[i] = bits >> i % 64 & 1 ? 1.0F : -1.0F;
    }
}

/* The library's own noise goes by the sites of a field's lattice, which here depend on the process grid. */
lf_status lf_vectors_noise(const lf_level_sites *sites, lf_field *vectors, int seed)
{
    lf_context *context = sites->finest->context;
    lf_frame frame = lf_enter_locally(context);
    float *values;
    LF_STEP(LF_BORROW(context, values, 2 * lf_vectors_pitch(vectors)));
    for (int column = 0; column < vectors->params.count; column++) {
        for (int half = 0; half < 2; half++)
            for (int i = 0; i < sites->count[half]; i++)
                fill_site(values + (size_t)(half * sites->first_odd + i) * 2 * (size_t)sites->size,
                          2 * sites->size, lf_sites_position(sites, half, i),
                          mixed((uint64_t)seed << 32 | (uint64_t)column));
        LF_STEP(LF_DEVICE(context, copy, lf_field_member(vectors, column).arrays[0], values,
                          vectors->layout.bytes, context->stream));
        LF_STEP(LF_DEVICE(context, wait, context->stream));
    }
    return lf_leave(&frame, LF_OK);
}

lf_local_site lf_on_warps(const lf_level_sites *sites, int64_t tasks)
{
    const int64_t most_warps = 1 << 24;
    return (lf_local_site){.parity = LF_EVEN,
                           .sites.count = (unsigned)(LF_TILE * (tasks < most_warps ? tasks : most_warps)),
                           .stream = sites->finest->context->stream,
                           .lattice = sites->finest};
}
