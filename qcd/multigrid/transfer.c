#include "qcd/multigrid/transfer.h"

#include "launchers.h"
#include "qcd/multigrid/vectors.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"
#include "templates/multigrid/layout.h"

#include <string.h>

static int halves_in(const lf_transfer *t, lf_parity parity)
{
    return parity == LF_BOTH && t->fine->has_checkerboard ? 2 : 1;
}

static void list_block(const lf_transfer *t, lf_position block, int halves, lf_position *list)
{
    const int *b = t->block;
    int count[2] = {0};
    lf_position x;
    for (int i = 0; i < halves * t->parity_sites; i++)
        list[i] = LF_NO_POSITION;
    for (int row = 0; row < b[1] * b[2] * b[3]; row++) {
        for (int mu = 1, rest = row; mu < 4; rest /= b[mu++])
            x.at[mu] = block.at[mu] * b[mu] + rest % b[mu];
        for (x.at[0] = block.at[0] * b[0]; x.at[0] < (block.at[0] + 1) * b[0]; x.at[0]++) {
            const int half = lf_sites_half(t->fine, x);
            if (half < halves)
                list[half * t->parity_sites + count[half]++] = x;
        }
    }
}

static lf_status create_table(const lf_transfer *t, lf_parity parity, lf_site_table *table)
{
    lf_context *context = t->fine->finest->context;
    const size_t each = (size_t)halves_in(t, parity) * (size_t)t->parity_sites;
    size_t count = 0;
    lf_position *list;
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(LF_BORROW(context, list, each * (size_t)lf_sites_total(t->coarse) + 1));
    for (int half = 0; half < 2; half++)
        for (int i = 0; i < t->coarse->count[half]; i++, count += each)
            list_block(t, lf_sites_position(t->coarse, half, i), halves_in(t, parity), list + count);
    return lf_leave(&frame, lf_table_create(table, t->fine, list, count));
}

lf_status lf_transfer_create(lf_transfer *t, const lf_level_sites *fine, const lf_level_sites *coarse,
                             const int block[4])
{
    /* A site has an even number of components of each chirality, so this many fill whole squares. */
    const int multiple = LF_SQUARE / 2;
    *t = (lf_transfer){fine, coarse, {block[0], block[1], block[2], block[3]}, 0, {0}, {0}, NULL};
    const int volume = block[0] * block[1] * block[2] * block[3];
    t->parity_sites = lf_pieces(lf_pieces(volume, halves_in(t, LF_BOTH)), multiple) * multiple;
    LF_TRY(create_table(t, LF_EVEN, &t->even));
    return create_table(t, LF_BOTH, &t->whole);
}

void lf_transfer_free(lf_transfer *t)
{
    if (!t->fine)
        return;
    lf_table_free(&t->even);
    lf_table_free(&t->whole);
    lf_block_release(t->fine->finest->context, t->basis);
    *t = (lf_transfer){0};
}

/* One entry more than is needed, as a rank may have no block. */
static size_t basis_bytes(const lf_transfer *t, lf_parity parity)
{
    const size_t each = (size_t)lf_matrix_size(t->coarse->size / 2, t->parity_sites * t->fine->size / 2);
    return (each * 2 * (size_t)lf_sites_total(t->coarse) * (size_t)halves_in(t, parity) + 1) *
           sizeof(lf_entry);
}

static const lf_site_table *table_for(const lf_transfer *t, lf_parity parity)
{
    return parity == LF_BOTH ? &t->whole : &t->even;
}

/* The arguments that templates/multigrid/block.h reads. */
#define BLOCK_ARGUMENTS(t, set, parity, its_ghosts)                                                          \
    .fine = (set)->arrays[0], .ghosts = (its_ghosts), .fine_pitch = lf_vectors_pitch(set),                   \
    .fine_size = (t)->fine->size, .columns = (set)->params.count, .basis = (t)->basis->memory,               \
    .vectors = (t)->coarse->size / 2, .blocks = lf_sites_total((t)->coarse),                                 \
    .block_sites = table_for(t, parity)->entries->memory, .parity_sites = (t)->parity_sites,                 \
    .parities = halves_in(t, parity)

lf_status lf_transfer_orthonormalise(lf_transfer *t, lf_field *vectors)
{
    lf_context *context = t->fine->finest->context;
    lf_frame frame = lf_enter_locally(context);
    void *ghosts;
    lf_block_release(context, t->basis);
    LF_STEP(lf_block_acquire_in_order(context, basis_bytes(t, LF_BOTH), LF_DEVICE_MEMORY, &t->basis));
    LF_STEP(LF_DEVICE(context, fill, t->basis->memory, 0, t->basis->bytes, context->stream));
    LF_STEP(lf_table_fetch_ghosts(&t->whole, vectors, &ghosts));
    const lf_block_orthonormalise_args args = {BLOCK_ARGUMENTS(t, vectors, LF_BOTH, ghosts)};
    return lf_leave(&frame,
                    lf_launch_block_orthonormalise_locally(&args, lf_on_warps(t->fine, 2 * args.blocks)));
}

lf_status lf_transfer_keep_even(lf_transfer *t)
{
    lf_context *context = t->fine->finest->context;
    lf_block *whole = t->basis, *even;
    LF_TRY(lf_block_acquire_in_order(context, basis_bytes(t, LF_EVEN), LF_DEVICE_MEMORY, &even));
    const lf_status status =
        LF_DEVICE(context, copy, even->memory, whole->memory, even->bytes, context->stream);
    t->basis = even;
    lf_block_release_in_order(context, whole);
    return status;
}

lf_status lf_restrict(const lf_transfer *t, lf_field *coarse, const lf_field *fine, lf_parity parity)
{
    lf_frame frame = lf_enter_locally(t->fine->finest->context);
    void *ghosts;
    LF_STEP(lf_table_fetch_ghosts(table_for(t, parity), fine, &ghosts));
    const lf_block_restrict_args args = {
        BLOCK_ARGUMENTS(t, fine, parity, ghosts),      .coarse = coarse->arrays[0],
        .coarse_pitch = lf_vectors_pitch(coarse),      .coarse_size = t->coarse->size,
        .even_blocks = t->coarse->count[LF_EVEN_HALF], .first_odd = t->coarse->first_odd};
    const int64_t tasks = 2 * args.blocks * lf_product_tiles((int)args.vectors, (int)args.columns);
    return lf_leave(&frame, lf_launch_block_restrict_locally(&args, lf_on_warps(t->fine, tasks)));
}

/* `site_pitch` is 0 for coarse vectors that are the same at every site. */
static lf_status prolong(const lf_transfer *t, lf_field *fine, lf_parity parity, const void *coarse,
                         int64_t pitch, int site_pitch)
{
    lf_frame frame = lf_enter_locally(t->fine->finest->context);
    void *ghosts;
    LF_STEP(lf_table_borrow_ghosts(table_for(t, parity), fine, &ghosts));
    const lf_block_prolong_args args = {BLOCK_ARGUMENTS(t, fine, parity, ghosts),
                                        .coarse = coarse,
                                        .coarse_pitch = pitch,
                                        .coarse_size = site_pitch,
                                        .even_blocks = t->coarse->count[LF_EVEN_HALF],
                                        .first_odd = t->coarse->first_odd};
    const int rows = halves_in(t, parity) * t->parity_sites * t->fine->size / 2;
    const int64_t tasks = 2 * args.blocks * lf_product_tiles(rows, (int)args.columns);
    LF_STEP(lf_launch_block_prolong_locally(&args, lf_on_warps(t->fine, tasks)));
    lf_field_touch(fine);
    return lf_leave(&frame, lf_table_return_ghosts(table_for(t, parity), fine, ghosts));
}

lf_status lf_prolong(const lf_transfer *t, lf_field *fine, const lf_field *coarse, lf_parity parity)
{
    return prolong(t, fine, parity, coarse->arrays[0], lf_vectors_pitch(coarse), t->coarse->size);
}

lf_status lf_prolong_components(const lf_transfer *t, lf_field *fine, int first)
{
    lf_context *context = t->fine->finest->context;
    const size_t size = (size_t)t->coarse->size, columns = (size_t)fine->params.count;
    lf_frame frame = lf_enter_locally(context);
    float(*units)[2];
    lf_block *block;
    LF_STEP(LF_BORROW(context, units, columns * size));
    for (size_t j = 0; j < columns; j++)
        units[j * size + (size_t)first + j][0] = 1;
    lf_status status = lf_block_upload(context, units, columns * size * sizeof *units, &block);
    if (!status)
        status = prolong(t, fine, LF_BOTH, block->memory, (int64_t)size, 0);
    lf_block_release_in_order(context, block);
    return lf_leave(&frame, status);
}
