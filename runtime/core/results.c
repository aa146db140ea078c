/* The accumulators that kernels sum into, and their conversion to doubles. See templates/math/sum.h. */
#include "runtime/core/kernel.h"

#include <math.h>
#include <string.h>

static size_t result_bytes(const lf_kernel *kernel, const lf_call *call)
{
    return sizeof(unsigned long long[LF_SUM_WORDS]) * call->slices * (size_t)kernel->asked.sum_count;
}

void lf_results_free(lf_context *context)
{
    LF_DEVICE(context, release, context->results.device, false);
    LF_DEVICE(context, release, context->results.host, true);
    memset(&context->results, 0, sizeof context->results);
}

/* One buffer serves all streams, since a launch waits for the results that it wants. Those that nobody wants
 * go to its second half, which is never read. */
lf_status lf_results_clear(const lf_kernel *kernel, lf_call *call, void *stream)
{
    lf_context *context = kernel->lattice->context;
    const size_t bytes = result_bytes(kernel, call);
    if (!bytes)
        return LF_OK;
    if (bytes > context->results.bytes) {
        void *memory;
        lf_results_free(context);
        LF_TRY(LF_DEVICE(context, allocate, 2 * bytes, false, &memory));
        context->results.device = memory;
        LF_TRY(LF_DEVICE(context, allocate, bytes, true, &memory));
        context->results.host = memory;
        context->results.bytes = bytes;
    }
    call->packed.geometry.results =
        context->results.device +
        (call->wants_results ? 0 : context->results.bytes / sizeof(unsigned long long));
    return LF_DEVICE(context, fill, call->packed.geometry.results, 0, bytes, stream);
}

static double decode(const unsigned long long *words, bool is_maximum)
{
    const unsigned long long top = words[LF_SUM_TOP];
    if (is_maximum) {
        double largest;
        memcpy(&largest, &top, sizeof largest);
        return largest;
    }
    if (top == 0 || top == LF_SUM_NOT_FINITE)
        return top ? NAN : 0;
    __extension__ __int128 total = 0;
    for (int k = 0; k < LF_SUM_DIGITS; k++)
        total = total * ((int64_t)1 << 32) + (int64_t)words[top - (unsigned)k];
    return ldexp((double)total, 32 * ((int)top - LF_SUM_DIGITS + 1) - LF_SUM_BIAS);
}

lf_status lf_results_deliver(const lf_kernel *kernel, const lf_call *call, void *stream)
{
    lf_context *context = kernel->lattice->context;
    const lf_descriptor *d = &kernel->asked;
    if (!call->wants_results)
        return LF_OK;
    LF_TRY(LF_DEVICE(context, copy, context->results.host, context->results.device,
                     result_bytes(kernel, call), stream));
    LF_TRY(LF_DEVICE(context, wait, stream));
    for (int i = 0; i < d->variant.parameter_count; i++) {
        const lf_slot *slot = &d->slots[i];
        double *result = lf_is_result(slot->parameter.kind) ? call->by_slot[i].as.result : NULL;
        for (size_t slice = 0; result && slice < call->slices; slice++)
            for (int part = 0; part <= (slot->parameter.kind == LF_ARG_COMPLEX_RESULT); part++)
                *result++ =
                    decode(context->results.host +
                               (slice * (size_t)d->sum_count + (size_t)(slot->sum + part)) * LF_SUM_WORDS,
                           slot->parameter.is_maximum);
    }
    return LF_OK;
}
