/* Gauge fixing by a conjugate gradient whose preconditioner is the inverse of the free Laplacian.
 *
 * It reads the links once an iteration. A trial step along the search direction gives the slope there, and
 * from the two slopes follows the best step. The gradient at that best point is interpolated rather than
 * measured, and g moves there as part of the next trial step. Errors in gradients and directions affect only
 * the rate of convergence, so they are kept in single precision. */
#ifndef LF_QCD_GAUGE_FOURIER_CG_H
#define LF_QCD_GAUGE_FOURIER_CG_H

#include "qcd/gauge/fixing.h"

typedef struct lf_fourier_cg lf_fourier_cg;

/* Borrows the method's fields from the caller's frame, and plans its FFTs, which takes `planning_seconds`.
 * `f` must outlast it. It must be closed even after a failure. Collective. */
lf_status lf_fourier_cg_open(const lf_fixing *f, lf_fourier_cg **opened, double *planning_seconds);

/* One iteration. It updates the fixing's g and its estimate, and leaves the links alone. Collective. */
lf_status lf_fourier_cg_sweep(lf_fourier_cg *cg);

/* Destroys the FFT plans, before the frame is left. NULL is allowed. */
void lf_fourier_cg_close(lf_fourier_cg *cg);

#endif
