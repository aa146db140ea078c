/* What a run of "hmc" has found, trajectory by trajectory, and its means. */
#ifndef LF_QCD_JOBS_HMC_HISTORY_H
#define LF_QCD_JOBS_HMC_HISTORY_H

#include "qcd/jobs/hmc/plan.h"

/* Starts as {0}, but for the counts of terms and condensates in `result`. */
typedef struct {
    lf_hmc_result result;
    lf_hmc_entry *entries;
    int room;
    lf_estimate condensates[LF_MOST_SEA_QUARKS];
} lf_hmc_history;

/* A zeroed entry after the last, with its arrays. It counts once `result.count` has been raised. Local. */
lf_status lf_hmc_history_next(lf_context *context, lf_hmc_history *h, lf_hmc_entry **entry,
                              lf_force_size **forces, double **condensates);

/* Sets the means, over the trajectories whose number is above `thermalising`. Local. */
lf_status lf_hmc_history_average(lf_context *context, lf_hmc_history *h, int64_t thermalising);

/* Frees the entries. */
void lf_hmc_history_free(lf_hmc_history *h);

#endif
