/* The vector axis of a launch: its length, and where each vector lies. See templates/sets.h. */
#ifndef LF_KERNEL_AXIS_H
#define LF_KERNEL_AXIS_H

#include "runtime/kernel/kernel.h"

/* Checks the counts of the call's fields, which are not NULL, and sets its `places`, `span` and `entries`. */
lf_status lf_axis_measure(lf_call *call, const lf_kernel *kernel);

/* Writes the lf_axis and each field's lf_set at the call's `axis_offset`, if the kernel has them. */
void lf_axis_pack(lf_call *call, const lf_kernel *kernel);

/* The lf_set of a field, in a call whose kernel has a vector axis. */
lf_set *lf_axis_set(lf_call *call, int slot);

/* Runs the call on no more than `most` places of the axis. Only its timing then means anything. */
void lf_axis_shorten(lf_call *call, unsigned most);

/* The values that a scalar that is an array, or a result, has in this call. */
size_t lf_axis_values(const lf_call *call, const lf_kernel *kernel, const lf_slot *slot);

#endif
