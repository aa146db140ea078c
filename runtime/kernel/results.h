/* The accumulators that kernels sum into, and their conversion to doubles. See templates/math/sum.h. */
#ifndef LF_KERNEL_RESULTS_H
#define LF_KERNEL_RESULTS_H

#include "runtime/kernel/kernel.h"

lf_status lf_results_clear(const lf_kernel *kernel, lf_call *call, void *stream);

lf_status lf_results_deliver(const lf_kernel *kernel, const lf_call *call, void *stream);

/* The totals over all ranks of up to LF_MAX_SUMS accumulators on the device. Bit i of `maxima` marks one. */
lf_status lf_results_fetch(lf_context *context, const unsigned long long *sums, int count, uint64_t maxima,
                           double *totals);

/* Replaces them by those. */
lf_status lf_results_share(lf_context *context, unsigned long long *sums, int count, uint64_t maxima);

void lf_results_free(lf_context *context);

#endif
