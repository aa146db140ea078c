/* Each of the nine terms of M joins a block to only one block. So R (term) P, applied to the vector with a 1
 * in one component of every coarse site, gives a column of that term's matrix at all sites at once. */
#include "qcd/multigrid/galerkin.h"

#include "launchers.h"
#include "qcd/multigrid/vectors.h"
#include "runtime/core/frame.h"
#include "runtime/core/stop.h"
#include "templates/multigrid/layout.h"

static lf_status wilson_block_term(const lf_multigrid *mg, const int block[4], int term, lf_field *out,
                                   const lf_field *in)
{
    const lf_wilson_params *p = &mg->op->params;
    const lf_wilson_fields *f = &mg->op->fields[mg->precision];
    const lf_wilson_block_term_args args = {.out = out,
                                            .in = in,
                                            .links = f->links,
                                            .clover = f->clover,
                                            .term = term,
                                            .block_x = block[0],
                                            .block_y = block[1],
                                            .block_z = block[2],
                                            .block_t = block[3],
                                            .kappa = p->kappa,
                                            .twist = lf_wilson_twist(mg->op),
                                            .spatial = 1 / p->anisotropy,
                                            .antiperiodic = !p->periodic_time,
                                            .with = {.clover = f->clover, .twist = p->mu != 0}};
    return lf_launch_wilson_block_term(&args, lf_on(LF_BOTH));
}

/* Fills in `count` columns of each term, from `first` on. */
static lf_status add_columns(const lf_multigrid *mg, const lf_level *level, lf_field *terms, int first,
                             int count)
{
    const lf_transfer *transfer = &level->transfer;
    lf_frame frame = lf_enter_locally(mg->owned.context);
    lf_field *in, *out;
    LF_STEP(lf_vectors_borrow(&level->sites, LF_BOTH, count, &in));
    LF_STEP(lf_vectors_borrow(&level->sites, LF_BOTH, count, &out));
    LF_STEP(lf_prolong_components(transfer, in, first));
    for (int term = 0; term < LF_TERMS; term++) {
        lf_field columns = lf_vectors_some(terms, term * transfer->coarse->size + first, count);
        LF_STEP(lf_context_check_stop(mg->owned.context));
        LF_STEP(level == mg->levels ? wilson_block_term(mg, transfer->block, term, out, in)
                                    : lf_coarse_block_term(&level->op, transfer->block, term, out, in));
        LF_STEP(lf_restrict(transfer, &columns, out, LF_BOTH));
    }
    return lf_leave(&frame, LF_OK);
}

lf_status lf_galerkin_build(const lf_multigrid *mg, const lf_level *level)
{
    lf_level *coarser = level->coarser;
    /* Vectors of the finest level are large, so it takes only one tile of columns at a time. */
    const int size = coarser->sites.size, at_once = level == mg->levels ? LF_TILE_COLUMNS : size;
    lf_frame frame = lf_enter_locally(mg->owned.context);
    lf_field *terms;
    LF_STEP(lf_vectors_borrow(&coarser->sites, LF_BOTH, LF_TERMS * size, &terms));
    for (int first = 0; first < size; first += at_once)
        LF_STEP(add_columns(mg, level, terms, first, size - first < at_once ? size - first : at_once));
    return lf_leave(&frame, lf_coarse_create(&coarser->op, &coarser->sites, terms));
}
