/* Gauge fixing by a conjugate gradient whose preconditioner is the inverse of the free Laplacian.
 *
 * It reads the links once an iteration. A trial step along the direction gives the slope there, and so the
 * best step. The gradient at that point is interpolated rather than measured, and g gets there as part of the
 * next trial step. Gradients and directions only steer, so they are in single precision. */
#ifndef LF_QCD_GAUGE_FOURIER_CG_H
#define LF_QCD_GAUGE_FOURIER_CG_H

#include "qcd/gauge/fixing.h"

typedef struct lf_fourier_cg lf_fourier_cg;

lf_status lf_fourier_cg_open(const lf_fixing *f, lf_fourier_cg **opened, double *planning_seconds);

lf_status lf_fourier_cg_sweep(lf_fourier_cg *cg);

void lf_fourier_cg_close(lf_fourier_cg *cg);

#endif
