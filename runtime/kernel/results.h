/* The accumulators that kernels sum into, and their conversion to doubles. See templates/math/sum.h. */
#ifndef LF_KERNEL_RESULTS_H
#define LF_KERNEL_RESULTS_H

#include "runtime/kernel/kernel.h"

/* The bytes that the call needs at its `own_sums`, or 0 if the context's accumulators serve it. They do not
 * if it leaves a result on the device, as it may then still be running at the next launch, or has very many.
 */
size_t lf_results_own_bytes(const lf_kernel *kernel, const lf_call *call);

/* Gives the call its accumulators, and queues their clearing. */
lf_status lf_results_clear(const lf_kernel *kernel, lf_call *call, void *stream);

/* After the call has been queued, sends each result that is wanted to its argument. Collective if any is. */
lf_status lf_results_deliver(const lf_kernel *kernel, const lf_call *call, void *stream);

/* The totals over all ranks of up to LF_MAX_SUMS accumulators on the device. Bit i of `maxima` marks one. */
lf_status lf_results_fetch(lf_context *context, const unsigned long long *sums, int count, uint64_t maxima,
                           double *totals);

/* Replaces them by those. */
lf_status lf_results_share(lf_context *context, unsigned long long *sums, int count, uint64_t maxima);

void lf_results_free(lf_context *context);

#endif
