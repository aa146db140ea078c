/* A stochastic estimate of a sea quark's condensate. */
#ifndef LF_QCD_JOBS_HMC_CONDENSATE_H
#define LF_QCD_JOBS_HMC_CONDENSATE_H

#include "qcd/jobs/job.h"

/* Re Tr M^-1 over the number of sites, for the operator that the quark's options describe, from that many
 * Gaussian vectors. Collective. */
lf_status lf_estimate_condensate(lf_options *options, const lf_field *links, int vectors, uint64_t seed,
                                 double *condensate);

#endif
