/* The sea quarks of the job "hmc". A new family is one file that defines an lf_sea_family, and a line in the
 * list of plan.c. */
#ifndef LF_QCD_JOBS_HMC_QUARKS_H
#define LF_QCD_JOBS_HMC_QUARKS_H

#include "qcd/jobs/hmc/action.h"

enum { LF_MOST_JOB_STEPS = 100000 };

typedef struct {
    uint64_t actions;          /* a bit for each lf_fermion */
    const char *solve_options; /* those of "solve" that it honours besides "action", with spaces between */
    const lf_option *options;  /* its own, ending with a row of zeros; may be NULL */
    /* Refuses one quark's options that do not go together, with LF_BAD_KEY(). It may be NULL. */
    lf_status (*check)(lf_options *options, lf_error *error);
    /* The steps of the finest of one quark's terms. It may be NULL, if all take the quark's own. */
    int (*most_steps)(const lf_options *options);
    /* Gives lf_hmc_action_add() the terms of all the job's quarks of this family. `links` gives the lattice
     * and Nc. Collective. */
    lf_status (*add_terms)(lf_hmc_action *action, const lf_field *links, lf_options *const *quarks,
                           int count);
} lf_sea_family;

extern const lf_sea_family lf_hisq_family, lf_wilson_family;

typedef struct {
    const lf_sea_family *family;
    lf_options *options; /* the family's, and "flavours", "integrator" and "steps", which all have a value */
} lf_sea_quark;

#endif
