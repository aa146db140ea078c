/* The seeds of all that a trajectory draws. */
#ifndef LF_QCD_HMC_SEEDS_H
#define LF_QCD_HMC_SEEDS_H

#include <latforge/hmc.h>

typedef enum { LF_FOR_MOMENTA, LF_FOR_ACCEPTING, LF_FOR_TERM, LF_FOR_CONDENSATE } lf_seed_purpose;

/* A step of SplitMix64, in which each bit of the result depends on all of x. */
static inline uint64_t lf_mix_bits(uint64_t x)
{
    x += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/* 64 random bits, from the trajectory's seed and number. `index` tells terms or noise vectors apart. */
static inline uint64_t lf_hmc_seed(const lf_hmc_params *p, lf_seed_purpose purpose, int index)
{
    const uint64_t of_trajectory = lf_mix_bits(lf_mix_bits(p->seed) + (uint64_t)p->number);
    return lf_mix_bits(of_trajectory + ((uint64_t)purpose << 32 | (unsigned)index));
}

#endif
