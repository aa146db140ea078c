/* The staggered operator of MILC's links, and its eigenvectors. Each is kept until other links need it. */
#ifndef MILC_OPERATOR_H
#define MILC_OPERATOR_H

#include "milc/session.h"

/* The operator of the links that the arrays hold now. `lng` is NULL for one hop only. Collective. */
lf_staggered *milc_operator(const void *fat, const void *lng);

/* The eigenvectors that deflate `A`, which is -D D on that parity for the latest milc_operator(). NULL if the
 * least shift is too large to gain by them, or if they are not yet there and
 * `may_find` is false. Collective. */
const lf_eigenvectors *milc_eigenvectors(const lf_linop *A, lf_parity parity, double least_shift,
                                         bool may_find);

#endif
