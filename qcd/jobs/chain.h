/* What a generated configuration remembers of its Markov chain, so that the chain can go on from its file. */
#ifndef LF_QCD_JOBS_CHAIN_H
#define LF_QCD_JOBS_CHAIN_H

#include <latforge/field.h>

typedef struct {
    int64_t sweeps; /* that have led to the links */
    int64_t first;  /* the number that keyed the random numbers of the first of them */
    uint64_t seed;
    double beta;
    int overrelax;
} lf_chain;

/* Adds the chain to the links' metadata, in place of any other. */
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

/* The error for a numbered file that a new chain must not replace. */
lf_status lf_refuse_other_chain(lf_context *context, const char *path);

#endif
