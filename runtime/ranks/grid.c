/* Choosing and checking the grid of ranks. */
#include "runtime/ranks/grid.h"
#include "runtime/ranks/ranks.h"

#include <math.h>
#include <string.h>

enum { SHOWN = 6 };

typedef struct {
    int grids[SHOWN][4]; /* the cheapest first */
    double costs[SHOWN];
    int count;
} shortlist;

static bool divides_evenly(int extent, int ranks)
{
    return ranks > 0 && extent / 2 % ranks == 0;
}

/* The surface per site. Faces across x cut rows, and those across slower axes are more contiguous. */
static double cost_of(const int grid[4], const int dims[4])
{
    static const double weights[] = {2, 1.02, 1.01, 1};
    double cost = 0;
    for (int mu = 0; mu < 4; mu++)
        cost += grid[mu] > 1 ? weights[mu] * grid[mu] / dims[mu] + 1e-9 : 0;
    return cost;
}

static void consider(shortlist *list, const int grid[4], double cost)
{
    int place = list->count < SHOWN ? list->count++ : SHOWN;
    for (; place > 0 && cost < list->costs[place - 1]; place--)
        if (place < SHOWN) {
            list->costs[place] = list->costs[place - 1];
            memcpy(list->grids[place], list->grids[place - 1], sizeof *list->grids);
        }
    if (place < SHOWN) {
        list->costs[place] = cost;
        memcpy(list->grids[place], grid, sizeof *list->grids);
    }
}

/* Every way to deal `ranks` out among the axes from mu on. */
static void search(shortlist *list, int grid[4], const int dims[4], int mu, int ranks)
{
    if (mu == 4 && ranks == 1)
        consider(list, grid, cost_of(grid, dims));
    for (int here = 1; mu < 4 && here <= ranks && here <= dims[mu] / 2; here++)
        if (ranks % here == 0 && divides_evenly(dims[mu], here)) {
            grid[mu] = here;
            search(list, grid, dims, mu + 1, ranks / here);
        }
}

static shortlist grids_for(const int dims[4], int ranks)
{
    shortlist list = {0};
    search(&list, (int[4]){0}, dims, 0, ranks);
    return list;
}

static lf_status refuse(const int dims[4], int ranks, lf_error *error)
{
    shortlist list = grids_for(dims, ranks);
    if (!list.count) {
        lf_error_set(error, "%s; no grid of %d ranks would do", error->message, ranks);
        while (!list.count)
            list = grids_for(dims, --ranks);
    }
    lf_error_set(error, "%s; for %d rank%s use", error->message, ranks, ranks > 1 ? "s" : "");
    for (int i = 0; i < list.count; i++) {
        const int *g = list.grids[i];
        lf_error_set(error, "%s%s %d,%d,%d,%d", error->message, i ? " or" : "", g[0], g[1], g[2], g[3]);
    }
    return LF_ERR_ARGUMENT;
}

lf_status lf_grid_complete(int grid[4], const int dims[4], int ranks, lf_error *error)
{
    const int *d = dims, *g = grid;
    const double product = (double)g[0] * g[1] * g[2] * g[3];
    if (!g[0] && !g[1] && !g[2] && !g[3]) {
        const shortlist list = grids_for(dims, ranks ? ranks : 1);
        memcpy(grid, list.grids[0], sizeof *list.grids);
        if (list.count)
            return LF_OK;
        lf_error_set(error, "%dx%dx%dx%d must be divided into even extents", d[0], d[1], d[2], d[3]);
        return refuse(dims, ranks, error);
    }
    ranks = ranks ? ranks : (int)fmax(1, fmin(product, 1 << 16));
    if (product != ranks) {
        lf_error_set(error, "the grid %d,%d,%d,%d has %.0f ranks, but the job has %d", g[0], g[1], g[2], g[3],
                     product, ranks);
        return refuse(dims, ranks, error);
    }
    for (int mu = 0; mu < 4; mu++)
        if (!divides_evenly(dims[mu], grid[mu])) {
            lf_error_set(error, "the grid %d,%d,%d,%d does not divide %dx%dx%dx%d into even extents along %c",
                         g[0], g[1], g[2], g[3], d[0], d[1], d[2], d[3], "xyzt"[mu]);
            return refuse(dims, ranks, error);
        }
    return LF_OK;
}
