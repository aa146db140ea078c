/* Fourier transforms of a field over the whole lattice, however it is divided. */
#ifndef LF_ALGEBRA_FOURIER_H
#define LF_ALGEBRA_FOURIER_H

#include "runtime/field/field.h"

typedef struct lf_fourier lf_fourier;

/* Plans the transform along the first `axes` of a spinor field in single precision and lexicographic float2
 * order. A momentum takes the place of the site with its coordinates. Collective. The plan is to be closed
 * even after a failure. */
lf_status lf_fourier_open(const lf_field *field, int axes, lf_fourier **fourier);
void lf_fourier_close(lf_fourier *fourier);

/* In place, on the context's stream. There and back multiplies by the number of sites. Collective. */
lf_status lf_fourier_run(lf_fourier *fourier, bool inverse);

#endif
