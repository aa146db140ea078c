/* What gauge fixing's driver shares with its methods. */
#ifndef LF_QCD_GAUGE_FIXING_H
#define LF_QCD_GAUGE_FIXING_H

#include "runtime/kernel/kernel.h"

#include <latforge/gaugefix.h>

/* The functional and theta of each independent problem. Coulomb gauge has one problem on each time slice, and
 * Landau gauge one for the whole lattice. */
typedef struct {
    bool is_coulomb;
    int axes, count;
    double sites; /* of one problem */
    double *functional, *theta;
} lf_gauge_slices;

typedef struct {
    double functional, theta, worst;
} lf_gauge_quality;

typedef struct {
    lf_context *context;
    lf_gaugefix_params params; /* with every default filled in */
    lf_field *u;               /* the caller's own links if they are only read and need no other format */
    lf_field *g;               /* NULL if the links are updated in place and nobody wants it */
    bool is_special;           /* the links are in SU(Nc), so reunitarising them removes only rounding */
    lf_gauge_slices estimate;  /* from the sums of the latest sweep */
    int64_t sweeps;            /* so far */
} lf_fixing;

#endif
