/* Where a chain of HMC starts, and the files that it can go on from. */
#ifndef LF_QCD_JOBS_HMC_CHECKPOINTS_H
#define LF_QCD_JOBS_HMC_CHECKPOINTS_H

#include "qcd/jobs/chain.h"
#include "qcd/jobs/job.h"

/* Starts as {0}, but for its job and its record. */
typedef struct {
    lf_job *job;
    const lf_text *record; /* of the plan */
    lf_hmc_chain chain;    /* that has led to the job's links */
    char **files;          /* those that have been written */
    int file_count;
} lf_checkpoints;

/* Gives the job its links, finds their chain or begins one, and tries the paths to be written. Collective. */
lf_status lf_checkpoints_start(lf_checkpoints *c);

/* Puts the record and the chain into the links' metadata. Local. */
lf_status lf_checkpoints_label(const lf_checkpoints *c);

/* Writes the numbered file of the chain's latest trajectory, if one is due. Collective. */
lf_status lf_checkpoints_write_numbered(lf_checkpoints *c);

/* Writes the links to "save", if that is given. Collective. */
lf_status lf_checkpoints_write_last(lf_checkpoints *c);

/* Frees the names of the files. */
void lf_checkpoints_free(lf_checkpoints *c);

#endif
