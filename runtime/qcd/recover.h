/* What follows when a pass of CG stalls. */
#ifndef LF_QCD_RECOVER_H
#define LF_QCD_RECOVER_H

#include "runtime/qcd/even_odd.h"

/* Goes on in higher precisions, with a warning. The problem may still end without converging. */
lf_status lf_problem_recover(lf_staggered *op, const lf_solve_params *params, lf_problem *problem,
                             double *link_seconds);

#endif
