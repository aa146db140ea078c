/* The channels of correlators, and their names. */
#ifndef LF_QCD_MEASURE_HADRON_H
#define LF_QCD_MEASURE_HADRON_H

#include "generator/base/error.h"

/* The first two are of the Wilson family. The last comes from a domain-wall solve, not from a contraction. */
typedef enum {
    LF_MESON,
    LF_NUCLEON,
    LF_LOCAL_MESON,
    LF_STAGGERED_NUCLEON,
    LF_SPIN_TASTE,
    LF_MIDPOINT
} lf_hadron_kind;

typedef struct {
    lf_hadron_kind kind;
    /* A meson's Gamma at the sink and at the source; a nucleon's parity, where 1 is negative; the spin of a
     * local meson; or a spin and a taste. */
    int numbers[2];
    char name[sizeof "spin_taste_15_15"];
} lf_hadron;

/* Finds the channel that `name` stands for, in any case and with any of "_- " between words. One that quarks
 * of `ns` spins do not have is LF_ERR_ARGUMENT. */
lf_status lf_hadron_named(const char *name, int ns, lf_hadron *hadron, lf_error *error);

/* LF_ERR_ARGUMENT if it is a nucleon and `nc` is not 3. */
lf_status lf_hadron_check_colours(const lf_hadron *hadron, int nc, lf_error *error);

static inline bool lf_hadron_is_nucleon(const lf_hadron *hadron)
{
    return hadron->kind == LF_NUCLEON || hadron->kind == LF_STAGGERED_NUCLEON;
}

#endif
