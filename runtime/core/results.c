/* The accumulators that kernels sum into, and their conversion to doubles. See templates/math/sum.h. */
#include "runtime/core/kernel.h"

#include <math.h>
#include <string.h>

static size_t result_bytes(const lf_kernel *kernel, const lf_call *call)
{
    return sizeof(unsigned long long[LF_SUM_WORDS]) * call->slices *
           (size_t)lf_descriptor_count(&kernel->asked, LF_ARG_RESULT);
}

void lf_results_free(lf_context *context)
{
    LF_DEVICE(context, release, context->results.device, false);
    LF_DEVICE(context, release, context->results.host, true);
    memset(&context->results, 0, sizeof context->results);
}

/* One buffer serves all streams, since a launch that has results waits for them. */
lf_status lf_results_clear(const lf_kernel *kernel, lf_call *call, void *stream)
{
    lf_context *context = kernel->lattice->context;
    const size_t bytes = result_bytes(kernel, call);
    if (!bytes)
        return LF_OK;
    if (bytes > context->results.bytes) {
        void *memory;
        lf_results_free(context);
        LF_TRY(LF_DEVICE(context, allocate, bytes, false, &memory));
        context->results.device = memory;
        LF_TRY(LF_DEVICE(context, allocate, bytes, true, &memory));
        context->results.host = memory;
        context->results.bytes = bytes;
    }
    call->packed.geometry.results = context->results.device;
    return LF_DEVICE(context, fill, context->results.device, 0, bytes, stream);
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
    const int count = d->variant.parameter_count, first = count - lf_descriptor_count(d, LF_ARG_RESULT);
    if (first == count)
        return LF_OK;
    LF_TRY(LF_DEVICE(context, copy, context->results.host, context->results.device,
                     result_bytes(kernel, call), stream));
    LF_TRY(LF_DEVICE(context, wait, stream));
    const unsigned long long *words = context->results.host;
    for (unsigned slice = 0; slice < call->slices; slice++)
        for (int i = first; i < count; i++, words += LF_SUM_WORDS)
            if (call->by_slot[i].as.result)
                call->by_slot[i].as.result[slice] = decode(words, d->slots[i].parameter.is_maximum);
    return LF_OK;
}
