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

#endif
