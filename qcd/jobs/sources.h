/* The sources of a job's quarks, and the smearing that its options ask for. */
#ifndef LF_QCD_JOBS_SOURCES_H
#define LF_QCD_JOBS_SOURCES_H

#include "qcd/jobs/job.h"

/* The file or quark that the option "source" names, or NULL if it names none. */
const char *lf_source_from(const lf_options *options);

/* Refuses smearing and spin-taste options that have too few or too many numbers. */
lf_status lf_source_check_options(const lf_options *options, lf_error *error);

/* Smears links in place as "smear-links" says, if it is given. Collective. */
lf_status lf_smear_operator_links(lf_field *links, const lf_options *options);

/* Smears links in place, and in space, as "wuppertal-links" says, if it is given. Collective. */
lf_status lf_smear_wuppertal_links(lf_field *links, const lf_options *options);

/* Smears a set of spinors in place as "wuppertal" says, if it is given. Collective. */
lf_status lf_smear_quarks(lf_field *quarks, const lf_field *links, const lf_options *options);

/* Reads or copies what the sources are made from, if anything. It follows lf_job_load_links(). Collective. */
lf_status lf_job_prepare_sources(lf_job *job, lf_source_params *params);

/* Makes the job's sources for that quark, which spoils the job's links. Collective. */
lf_status lf_job_make_sources(lf_job *job, const lf_source_params *params, const lf_quark_params *quark);

#endif
