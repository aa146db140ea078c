/* The grid of ranks over a lattice. */
#ifndef LF_RANKS_GRID_H
#define LF_RANKS_GRID_H

#include "generator/base/error.h"

/* Completes the grid for `ranks`, or if that is 0 for as many as it has. A refusal offers others. */
lf_status lf_grid_settle(int grid[4], const int dims[4], int ranks, lf_error *error);

#endif
