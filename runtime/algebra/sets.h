/* Launches on the members of sets, in turn. */
#ifndef LF_ALGEBRA_SETS_H
#define LF_ALGEBRA_SETS_H

#include "runtime/algebra/launch.h"

/* lf_launch() for each member of the spinors, which all have as many. Each result is then an array over
 * members. Without a parity, the spinors of an expression must have the same sites, and it runs on those. */
lf_status lf_launch_sets(lf_kernel *kernel, const lf_arg *by_slot, lf_launch_site where);

#endif
