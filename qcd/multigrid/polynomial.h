/* GMRES with its steps fixed in advance. A run on a sample gives the roots of its residual polynomial, and
 * those then serve every other source: a step needs no sums, so the host never waits. All calls are
 * collective. */
#ifndef LF_QCD_MULTIGRID_POLYNOMIAL_H
#define LF_QCD_MULTIGRID_POLYNOMIAL_H

#include "qcd/multigrid/coarse.h"

#include <complex.h>

enum { LF_MAX_DEGREE = 1024 };

/* S K y = r and x = K y, on the even sites of a coarse level. */
typedef struct {
    const lf_coarse *op;
    lf_status (*precondition)(const void *data, lf_field *out, const lf_field *in); /* NULL if K is 1 */
    const void *data;
} lf_coarse_system;

typedef struct {
    int degree;
    double reduction; /* of the sample's residual */
    double complex roots[LF_MAX_DEGREE];
} lf_polynomial;

/* Adds roots until the sample's residual has fallen to `tolerance`, or there are about `most`. */
lf_status lf_polynomial_fit(lf_polynomial *p, lf_coarse_system system, const lf_field *sample,
                            double tolerance, int most);

/* Adds to each vector of x its correction for the residual r, and spoils the even sites of r. */
lf_status lf_polynomial_solve(const lf_polynomial *p, lf_coarse_system system, lf_field *x, lf_field *r);

/* Turns each vector of r into the residual that the solve would leave. */
lf_status lf_polynomial_filter(const lf_polynomial *p, lf_coarse_system system, lf_field *r);

#endif
