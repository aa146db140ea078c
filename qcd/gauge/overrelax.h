/* Gauge fixing by overrelaxation: one parity and then the other, whose sums give the estimates. */
#ifndef LF_QCD_GAUGE_OVERRELAX_H
#define LF_QCD_GAUGE_OVERRELAX_H

#include "qcd/gauge/fixing.h"

/* Updates the sites of both parities, and leaves the fixing's estimate. Every few sweeps it reunitarises
 * first. Collective. */
lf_status lf_overrelax_sweep(const lf_fixing *f);

/* Removes the rounding that has built up in g, and in links of SU(Nc) that are updated in place.
 * Collective. */
lf_status lf_overrelax_reunitarise(const lf_fixing *f);

#endif
