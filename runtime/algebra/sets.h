/* Launches of any kernel on sets. */
#ifndef LF_ALGEBRA_SETS_H
#define LF_ALGEBRA_SETS_H

#include "runtime/algebra/launch.h"

/* Runs a kernel for each vector of its spinors, which all have as many: in one launch if its signature has
 * "sets", and otherwise in turn. Each result and device scalar is then an array over vectors. Without a
 * parity, the spinors of an expression must have the same sites, and it runs on those. */
lf_status lf_launch_sets(lf_kernel *kernel, const lf_arg *by_slot, lf_launch_site where);

#endif
