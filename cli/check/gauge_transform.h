/* A seeded gauge transformation of a kernel's fields on the host. It is in SU(Nc), or for one colour in U(1).
 */
#ifndef CLI_CHECK_GAUGE_TRANSFORM_H
#define CLI_CHECK_GAUGE_TRANSFORM_H

#include "cli/check/reference.h"

/* Transforms `values`, which are laid out as the argument's own, in the way that its parameter says. */
void gauge_transform(const host_call *call, const host_argument *a, cplx *values);

#endif
