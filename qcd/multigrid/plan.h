/* How each level is coarsened. The rules look only at the whole lattice and Nc, never at the process grid. */
#ifndef LF_QCD_MULTIGRID_PLAN_H
#define LF_QCD_MULTIGRID_PLAN_H

#include "runtime/field/lattice.h"

#include <latforge/multigrid.h>

enum { LF_MOST_NULL_VECTORS = 512 };

typedef struct {
    int dims[4], size; /* of the level, whose sites have `size` components */
    int block[4], vectors;
    bool is_asked_for;  /* the parameters want a level below this one */
    bool is_worthwhile; /* there could be one that is much smaller */
} lf_coarsening;

/* How level number `level` is coarsened, on a lattice of `dims`. The finest level is number 0. */
lf_coarsening lf_plan_coarsening(const lf_multigrid_params *params, const int dims[4], int nc, int level);

/* Refuses blocks that do not divide their level, and more vectors than a block has room for. Local. */
lf_status lf_plan_check(lf_context *context, const lf_multigrid_params *params, const int dims[4], int nc);

/* An estimate of the most device memory that a rank needs for a set-up and then a solve of so many sources,
 * in which GCR keeps `restart` directions. */
double lf_plan_bytes(const lf_multigrid_params *params, const lf_lattice *lattice, int nc,
                     lf_precision precision, int sources, int restart);

#endif
