/* The smoother of the finest level. */
#ifndef LF_QCD_MULTIGRID_SMOOTHER_H
#define LF_QCD_MULTIGRID_SMOOTHER_H

#include "qcd/multigrid/multigrid.h"

/* Chooses the coefficients that best remove what the coarse correction leaves of a residual. The coarse
 * levels must be complete. Collective. */
lf_status lf_smoother_fit(lf_multigrid *mg);

#endif
