#include "runtime/kernel/results.h"

#include "runtime/kernel/kernel.h"

#include "templates/math/decode.h"

#include <stdlib.h>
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

static lf_status reserve(lf_context *context, size_t bytes)
{
    if (bytes <= context->results.bytes)
        return LF_OK;
    void *memory;
    lf_results_free(context);
    LF_TRY(LF_DEVICE(context, allocate, 2 * bytes, false, &memory));
    context->results.device = memory;
    LF_TRY(LF_DEVICE(context, allocate, bytes, true, &memory));
    context->results.host = memory;
    context->results.bytes = bytes;
    return LF_OK;
}

/* One buffer serves all streams, since a launch waits for the results that it wants. Those that nobody wants
 * go to its second half, which is never read. */
lf_status lf_results_clear(const lf_kernel *kernel, lf_call *call, void *stream)
{
    lf_context *context = kernel->lattice->context;
    const size_t bytes = result_bytes(kernel, call);
    if (!bytes)
        return LF_OK;
    LF_TRY(reserve(context, bytes));
    call->packed.geometry.results =
        context->results.device +
        (call->wants_results ? 0 : context->results.bytes / sizeof(unsigned long long));
    return LF_DEVICE(context, fill, call->packed.geometry.results, 0, bytes, stream);
}

static lf_reduction tally_of(const unsigned long long *words)
{
    lf_reduction sum = {.top = words[LF_SUM_TOP]};
    for (unsigned k = 0; k < LF_SUM_DIGITS && sum.top && sum.top != LF_SUM_NOT_FINITE; k++)
        sum.digit[k] = (int64_t)words[sum.top - k];
    return sum;
}

static lf_reduction maximum_of(const unsigned long long *words)
{
    return (lf_reduction){LF_REDUCE_MAXIMUM, .top = words[LF_SUM_TOP]};
}

static double decode(const lf_reduction *t)
{
    if (t->kind == LF_REDUCE_MAXIMUM) {
        double largest;
        memcpy(&largest, &t->top, sizeof largest);
        return largest;
    }
    return lf_sum_decode((int)t->top, t->digit[0], t->digit[1], t->digit[2]);
}

/* `values` is [slice of the whole lattice][sum], and this rank fills in its own slices. */
static lf_status combine(const lf_kernel *kernel, const lf_call *call, lf_reduction *values, size_t slices)
{
    const lf_descriptor *d = &kernel->asked;
    const size_t first = d->variant.per_slice ? (size_t)kernel->lattice->base->part.origin[3] : 0;
    const size_t sums = (size_t)d->sum_count;
    for (const lf_slot *slot = d->slots; slot < d->slots + d->variant.parameter_count; slot++)
        for (size_t slice = 0; slot->parameter.is_maximum && slice < slices; slice++)
            values[slice * sums + (size_t)slot->sum].kind = LF_REDUCE_MAXIMUM;
    for (size_t i = 0; i < call->slices * sums; i++) {
        const unsigned long long *words = kernel->lattice->context->results.host + i * LF_SUM_WORDS;
        lf_reduction *own = &values[first * sums + i];
        *own = (own->kind == LF_REDUCE_MAXIMUM ? maximum_of : tally_of)(words);
    }
    return lf_ranks_reduce(
        &kernel->lattice->context->ranks,
        lf_agreement_on("the kernel whose sums they want", d->variant.name, strlen(d->variant.name)), values,
        slices * sums);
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
    const size_t slices = d->variant.per_slice ? (size_t)kernel->lattice->shape.dims[3] : 1;
    lf_reduction *values = calloc(slices * (size_t)d->sum_count, sizeof *values);
    const lf_status status = values ? combine(kernel, call, values, slices) : LF_NO_MEMORY(&context->error);
    for (int i = 0; !status && i < d->variant.parameter_count; i++) {
        const lf_slot *slot = &d->slots[i];
        double *result = lf_is_result(slot->parameter.kind) ? call->by_slot[i].as.result : NULL;
        for (size_t slice = 0; result && slice < slices; slice++)
            for (int part = 0; part <= (slot->parameter.kind == LF_ARG_COMPLEX_RESULT); part++)
                *result++ = decode(&values[slice * (size_t)d->sum_count + (size_t)(slot->sum + part)]);
    }
    free(values);
    return status;
}

lf_status lf_results_fetch(lf_context *context, const unsigned long long *sums, int count, uint64_t maxima,
                           double *totals)
{
    const size_t bytes = sizeof(unsigned long long[LF_SUM_WORDS]) * (size_t)count;
    lf_reduction values[LF_MAX_SUMS];
    LF_TRY(reserve(context, bytes));
    LF_TRY(LF_DEVICE(context, copy, context->results.host, sums, bytes, context->stream));
    LF_TRY(LF_DEVICE(context, wait, context->stream));
    for (int i = 0; i < count; i++)
        values[i] = (maxima >> i & 1 ? maximum_of : tally_of)(context->results.host + i * LF_SUM_WORDS);
    LF_TRY(
        lf_ranks_reduce(&context->ranks, (lf_agreement){"the solver's sums", maxima}, values, (size_t)count));
    for (int i = 0; i < count; i++)
        totals[i] = decode(&values[i]);
    return LF_OK;
}

lf_status lf_results_share(lf_context *context, unsigned long long *sums, int count, uint64_t maxima)
{
    double totals[LF_MAX_SUMS];
    if (!context->ranks.group)
        return LF_OK;
    LF_TRY(lf_results_fetch(context, sums, count, maxima, totals));
    unsigned long long(*words)[LF_SUM_WORDS] = (void *)context->results.host;
    for (int i = 0; i < count; i++) {
        words[i][LF_SUM_TOP] = LF_SUM_DECODED;
        memcpy(&words[i][maxima >> i & 1 ? LF_SUM_TOP : 0], &totals[i], sizeof *totals);
    }
    return LF_DEVICE(context, copy, sums, words, sizeof *words * (size_t)count, context->stream);
}
