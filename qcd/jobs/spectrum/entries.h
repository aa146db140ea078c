/* The "correlators" of a job file. */
#ifndef LF_QCD_JOBS_SPECTRUM_ENTRIES_H
#define LF_QCD_JOBS_SPECTRUM_ENTRIES_H

#include "qcd/jobs/spectrum/plan.h"

/* Adds the entries of its root to a plan that has its quarks. A mistake is LF_ERR_SPEC, and if the plan
 * then has entries, it is in the last. */
lf_status lf_spectrum_read_entries(lf_spectrum_plan *plan, lf_error *error);

#endif
