/* A chain of heatbath sweeps whose configurations can be saved on the way. */
#ifndef LF_QCD_GAUGE_GENERATE_H
#define LF_QCD_GAUGE_GENERATE_H

#include <latforge/generate.h>

/* The heatbath's sweeps are numbered below this. */
#define LF_SWEEP_NUMBERS ((int64_t)1 << 40)

/* How many of a new chain's sweeps are left out of its mean by default. */
int lf_usual_thermalising(int sweeps);

/* Gets the count of this call's sweeps so far. A failure ends the chain. */
typedef lf_status lf_after_sweep(int sweeps, void *data);

/* lf_links_generate(), for a field that is known to hold links. `after_sweep` may be NULL, and its time is
 * not counted. Collective. */
lf_status lf_run_chain(lf_field *links, const lf_generate_params *params, lf_generate_report *report,
                       lf_after_sweep *after_sweep, void *data);

#endif
