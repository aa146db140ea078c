/* The terms of a job's action, each with its time scale. */
#ifndef LF_QCD_JOBS_HMC_ACTION_H
#define LF_QCD_JOBS_HMC_ACTION_H

#include "qcd/jobs/job.h"

/* Starts as {0}, but for its context. Entry i of `scales` points to that of `terms`. */
typedef struct {
    lf_context *context;
    lf_gauge_action gauge;
    lf_action_term *terms;
    lf_hmc_term *scales;
    int count;
} lf_hmc_action;

/* The "integrator" and the "steps" of a quark, or of the gauge action. */
lf_hmc_term lf_time_scale_of(const lf_options *options);

/* Appends a copy of the term, with the integrator and the steps of `scale`. The action destroys the term, and
 * does so at once if this fails. Local. */
lf_status lf_hmc_action_add(lf_hmc_action *action, const lf_action_term *term, lf_hmc_term scale);

struct lf_hmc_plan;

/* Makes the plan's terms for links like these: the gauge action, and then the quarks, family by family. The
 * plan must outlast them. Collective. */
lf_status lf_hmc_action_build(lf_hmc_action *action, const struct lf_hmc_plan *plan, const lf_field *links);

/* Destroys the terms. */
void lf_hmc_action_free(lf_hmc_action *action);

#endif
