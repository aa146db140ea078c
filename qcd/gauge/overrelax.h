/* Gauge fixing by overrelaxation: one parity and then the other, whose sums give the estimates. */
#ifndef LF_QCD_GAUGE_OVERRELAX_H
#define LF_QCD_GAUGE_OVERRELAX_H

#include "qcd/gauge/fixing.h"

/* The second removes what rounding has built up. */
lf_status lf_overrelax_sweep(const lf_fixing *f);

lf_status lf_overrelax_tidy(const lf_fixing *f);

#endif
