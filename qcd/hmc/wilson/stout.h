/* Stout links in molecular dynamics: each step is kept, so that a force can go back through it. */
#ifndef LF_QCD_HMC_WILSON_STOUT_H
#define LF_QCD_HMC_WILSON_STOUT_H

#include "runtime/field/field.h"

/* The step from U to exp(Z) U. */
typedef struct {
    const lf_field *u;
    lf_field *z;
} lf_stout_step;

typedef struct {
    int count;
    double rho;
    lf_stout_step *steps;
    const lf_field *smeared; /* without a step, the links themselves */
} lf_stout;

/* Smears `links` by `count` steps. The fields are borrowed in the caller's frame. Collective. */
lf_status lf_stout_forward(lf_stout *stout, const lf_field *links, int count, double rho);

/* Turns a force on the smeared links into that on the original ones. It overwrites each Z, so it serves one
 * force. Collective. */
lf_status lf_stout_reverse(const lf_stout *stout, lf_field *force);

#endif
