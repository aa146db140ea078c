/* From the null vectors of the finest level to all that a cycle needs. */
#ifndef LF_QCD_MULTIGRID_LEVELS_H
#define LF_QCD_MULTIGRID_LEVELS_H

#include "qcd/multigrid/multigrid.h"

/* Makes the coarse levels, their solvers and the smoothers, in place of any that there were. Collective. */
lf_status lf_levels_build(lf_multigrid *mg);

void lf_levels_free(lf_multigrid *mg);

#endif
