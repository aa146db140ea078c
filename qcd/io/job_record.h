/* The record of the job that made a field, which goes into its files among the metadata. */
#ifndef LF_QCD_IO_JOB_RECORD_H
#define LF_QCD_IO_JOB_RECORD_H

#include "generator/base/text.h"

#include <latforge/field.h>

/* The records from which a Markov chain goes on. */
#define LF_CHAIN "CHAIN"
#define LF_HMC_CHAIN "HMC_CHAIN"

/* Adds `record` to the metadata of links or matrices, under the key LATFORGE_ and `job`. It takes the place
 * of an earlier record of that job, and of any chain's, since the job has moved the links off that chain.
 * Those of other jobs stay. If the metadata has no room for it, that is a warning. Every rank must give the
 * same record. */
lf_status lf_field_record_job(lf_field *field, const char *job, const lf_text *record);

#endif
