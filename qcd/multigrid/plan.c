#include "qcd/multigrid/plan.h"

#include "qcd/solver/linop.h"
#include "templates/multigrid/layout.h"

#include <math.h>

/* The first length that leaves an even extent, and so a checkerboard. On the finest level, blocks of 2 leave
 * so many coarse sites that it is better to do without one. */
static int block_length(int extent, int level)
{
    static const int finest[] = {4, 3, 5, 2, 7}, coarse[] = {2, 3, 4, 5, 7};
    const int *lengths = level ? coarse : finest;
    for (int i = 0; i < LF_COUNT(finest); i++)
        if (extent % (2 * lengths[i]) == 0)
            return !level && lengths[i] == 2 && extent > 4 ? 4 : lengths[i];
    return extent > 2 && extent % 2 == 0 ? 2 : 1;
}

static double volume_of(const int extents[4])
{
    return (double)extents[0] * extents[1] * extents[2] * extents[3];
}

static bool asks_for(const lf_multigrid_params *p, int level)
{
    for (int l = level; l < LF_MAX_LEVELS - 1; l++)
        if (p->vectors[l] || p->blocks[l][0] || p->blocks[l][1] || p->blocks[l][2] || p->blocks[l][3])
            return true;
    return level == 0;
}

lf_coarsening lf_plan_coarsening(const lf_multigrid_params *params, const int dims[4], int nc, int level)
{
    lf_coarsening c = {{dims[0], dims[1], dims[2], dims[3]}, 4 * nc, .is_asked_for = asks_for(params, level)};
    if (level) {
        const lf_coarsening above = lf_plan_coarsening(params, dims, nc, level - 1);
        for (int mu = 0; mu < 4; mu++)
            c.dims[mu] = above.dims[mu] / above.block[mu];
        c.size = 2 * (above.vectors + above.vectors % 2);
    }
    if (level == LF_MAX_LEVELS - 1)
        return c;
    for (int mu = 0; mu < 4; mu++)
        c.block[mu] = params->blocks[level][mu] ? params->blocks[level][mu] : block_length(c.dims[mu], level);
    /* The number of low modes in a block grows as Nc. A level must be smaller than the one above to be of
     * use. */
    const double usual = level ? c.size / 2.0 : fmin(8 * nc, 128), room = volume_of(c.block) * c.size / 2;
    c.vectors = params->vectors[level] ? params->vectors[level] : (int)fmax(1, fmin(usual, room / 4));
    c.is_worthwhile = volume_of(c.block) >= 8 && volume_of(c.dims) >= 1024;
    return c;
}

static lf_status check_level(lf_context *context, const lf_coarsening *c, int level)
{
    const int *b = c->block, *d = c->dims;
    for (int mu = 0; mu < 4; mu++)
        if (b[mu] < 0 || d[mu] % b[mu])
            return LF_REFUSE(context,
                             "the block %d,%d,%d,%d does not divide level %d, which is %dx%dx%dx%d, along %c",
                             b[0], b[1], b[2], b[3], level, d[0], d[1], d[2], d[3], "xyzt"[mu]);
    const double room = volume_of(b) * c->size / 2;
    if (c->vectors < 0 || c->vectors > fmin(room, LF_MOST_NULL_VECTORS))
        return LF_REFUSE(context,
                         "level %d has %d null vectors; allowed with its block of %d,%d,%d,%d: 1 to %.0f",
                         level, c->vectors, b[0], b[1], b[2], b[3], fmin(room, LF_MOST_NULL_VECTORS));
    if (room * fmax(c->vectors + 8, c->size) > 1e9)
        return LF_REFUSE(context, "the block %d,%d,%d,%d is too large for %d null vectors", b[0], b[1], b[2],
                         b[3], c->vectors);
    return LF_OK;
}

lf_status lf_plan_check(lf_context *context, const lf_multigrid_params *params, const int dims[4], int nc)
{
    for (int level = 0; level < LF_MAX_LEVELS - 1 && asks_for(params, level); level++) {
        const lf_coarsening c = lf_plan_coarsening(params, dims, nc, level);
        LF_TRY(check_level(context, &c, level));
    }
    return LF_OK;
}

/* `half`, `single` and `inner` are the bytes of a vector on the even sites of the finest level, in those
 * precisions. Levels below the first coarse one add little. */
double lf_plan_bytes(const lf_multigrid_params *params, const lf_lattice *lattice, int nc,
                     lf_precision precision, int sources, int restart)
{
    const lf_coarsening c = lf_plan_coarsening(params, lattice->shape.dims, nc, 0);
    const double half = (double)lattice->part.sites / 2 * c.size * sizeof(lf_entry), single = 2 * half,
                 inner = precision == LF_HALF ? half * (c.size + 1) / c.size : single;
    const double coarse_matrices =
        9 * (double)lattice->part.sites / volume_of(c.block) * 4 * c.vectors * c.vectors * sizeof(lf_entry);
    const double kept = c.vectors * (inner + half) + coarse_matrices, width = fmin(sources, LF_MAX_WIDTH),
                 group = fmin(sources, 4);
    const double building =
        c.vectors * half + fmax(2 * c.vectors * single, 4 * LF_TILE_COLUMNS * single + 2 * coarse_matrices);
    const double solving = width * ((2 * restart + 2) * inner + 2 * single) + group * (inner + 4 * single);
    return kept + fmax(building, solving);
}
