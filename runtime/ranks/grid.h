/* The grid of ranks over a lattice. */
#ifndef LF_RANKS_GRID_H
#define LF_RANKS_GRID_H

#include "generator/base/error.h"

/* Checks that `grid` divides the lattice among `ranks` into parts with even extents. A grid of zeros is
 * replaced by the one with the least surface. If `ranks` is 0, the grid's own size is taken. The message of
 * an LF_ERR_ARGUMENT lists grids that would work. */
lf_status lf_grid_complete(int grid[4], const int dims[4], int ranks, lf_error *error);

#endif
