/* Scalars and results that are arrays: their lengths in a call, and the way of the host's to the device. */
#ifndef LF_KERNEL_ARRAYS_H
#define LF_KERNEL_ARRAYS_H

#include "runtime/kernel/kernel.h"

/* The elements of a parameter's "shape", or 1 if it has none. The integers in `by_slot` are within their
 * ranges. */
size_t lf_array_length(const lf_parameter *p, const lf_arg *by_slot);

/* The first accumulator of a result, among those of one entry and slice. For the slot past the last, their
 * number. */
size_t lf_first_sum(const lf_descriptor *d, int slot, const lf_arg *by_slot);

/* Refuses an array from the host unless it has `count` values that are within the parameter's range. */
lf_status lf_host_array_check(lf_context *context, const lf_parameter *p, const lf_arg *arg, size_t count);

/* Gives the call copies of its arrays from the host, which the workspace lends. Waits for the context's
 * stream. */
lf_status lf_host_arrays_upload(lf_call *call, const lf_kernel *kernel);

#endif
