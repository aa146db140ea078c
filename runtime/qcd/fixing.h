/* What gauge fixing's driver shares with its methods. */
#ifndef LF_QCD_FIXING_H
#define LF_QCD_FIXING_H

#include "runtime/core/kernel.h"

#include <latforge/gaugefix.h>

/* A value for each problem: Coulomb gauge is one on each time slice, and Landau gauge one in all. */
typedef struct {
    const char *option; /* of the kernels */
    int axes, count;
    double sites; /* of one */
    double *functional, *theta;
} lf_gauge_slices;

/* gauge_measure.c. The arrays are one allocation, at `functional`. */
lf_status lf_gauge_slices_make(const lf_lattice *lattice, lf_gauge_condition condition,
                               lf_gauge_slices *slices);
/* Turns a kernel's sums of Re Tr K and |Delta|^2, on these parities, into the functional and theta. */
void lf_gauge_slices_normalise(const lf_gauge_slices *slices, int nc, lf_parity parity);
lf_status lf_gauge_slices_measure(const lf_gauge_slices *slices, const lf_field *links);

typedef struct {
    double functional, theta, worst;
} lf_gauge_quality;
lf_gauge_quality lf_gauge_slices_total(const lf_gauge_slices *slices);

typedef struct {
    lf_context *context;
    lf_gaugefix_params params; /* with every default filled in */
    lf_field *u;               /* the caller's own links if they are only read and need no other format */
    lf_field *g;               /* NULL if the links are updated in place and nobody wants it */
    bool is_special;           /* the links are in SU(Nc), so reunitarising them removes only rounding */
    lf_gauge_slices estimate;  /* a sweep leaves it */
    int64_t sweeps;            /* so far */
} lf_fixing;

/* gaugefix_params.c. Checks the arguments of lf_links_fix_gauge(), and fills in the defaults. Collective. */
lf_status lf_gaugefix_params_complete(lf_gaugefix_params *params, const lf_gaugefix_params *given,
                                      const lf_field *links, const lf_field *transform);

/* overrelax.c. The second removes what rounding has built up. */
lf_status lf_overrelax_sweep(const lf_fixing *f);
lf_status lf_overrelax_tidy(const lf_fixing *f);

/* fourier_cg.c. It is to be closed even if opening fails. */
typedef struct lf_fourier_cg lf_fourier_cg;
lf_status lf_fourier_cg_open(const lf_fixing *f, lf_fourier_cg **opened, double *planning_seconds);
lf_status lf_fourier_cg_sweep(lf_fourier_cg *cg);
void lf_fourier_cg_close(lf_fourier_cg *cg);

#endif
