/* What a generated configuration remembers of its Markov chain, so that the chain can go on from its file. */
#ifndef LF_QCD_JOBS_CHAIN_H
#define LF_QCD_JOBS_CHAIN_H

#include "qcd/jobs/job.h"

typedef struct {
    int64_t sweeps; /* that have led to the links */
    int64_t first;  /* the number that keyed the random numbers of the first of them */
    uint64_t seed;
    double beta;
    int overrelax;
} lf_chain;

/* Adds the chain to the links' metadata, in place of any other. It must come after the job's own record. */
lf_status lf_chain_attach(lf_field *links, const lf_chain *chain);

/* Reads the chain that the metadata of the links from the file `path` has, if any. One that cannot be read is
 * LF_ERR_INPUT. */
lf_status lf_chain_find(const lf_field *links, const char *path, lf_chain *chain, bool *is_found);

/* The same for a chain of HMC. */
typedef struct {
    int64_t trajectories, first;
    uint64_t seed;
    uint64_t dynamics; /* a hash of the action and the integrators */
} lf_hmc_chain;

/* lf_chain_attach() for such a chain. */
lf_status lf_hmc_chain_attach(lf_field *links, const lf_hmc_chain *chain);

/* lf_chain_find() for such a chain. */
lf_status lf_hmc_chain_find(const lf_field *links, const char *path, lf_hmc_chain *chain, bool *is_found);

/* The `first` of a new chain from given links. They may have come from its very seed, and using those random
 * numbers over again would bias it, so the links themselves choose. Collective. */
lf_status lf_chain_choose_first(const lf_field *links, int64_t *first);

/* Readies the job's links, which have a chain, to go on with it, and makes `seed` the default. Links that
 * were rounded on the way are not `is_exact`, and draw a warning. Collective. */
lf_status lf_chain_resume(lf_job *job, uint64_t seed, bool *is_exact);

/* Such as STEM.000100. It counts the updates of the whole chain, so that this has the same files wherever it
 * was broken. The caller frees it. NULL if memory ran out. */
char *lf_chain_file_name(const char *stem, int64_t updates);

/* The numbered files of a run: one for each multiple of `every` above `after` and up to `last`, or with 0
 * none. */
typedef struct {
    const char *stem;
    int64_t every, after, last;
} lf_chain_files;

typedef bool lf_file_judge(const void *data, const char *path);

/* Keeps a new chain from giving other links the names of an ensemble that may have taken weeks. It refuses
 * the first of those files that exists, unless `is_of_same_job`, which may be NULL. Collective. */
lf_status lf_chain_protect_files(lf_job *job, lf_chain_files files, lf_file_judge *is_of_same_job,
                                 const void *data);

#endif
