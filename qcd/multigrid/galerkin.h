/* The coarse operator R M P. */
#ifndef LF_QCD_MULTIGRID_GALERKIN_H
#define LF_QCD_MULTIGRID_GALERKIN_H

#include "qcd/multigrid/multigrid.h"

/* Makes the operator of the level below `level`, whose transfer has its basis on all sites. Collective. */
lf_status lf_galerkin_build(const lf_multigrid *mg, const lf_level *level);

#endif
