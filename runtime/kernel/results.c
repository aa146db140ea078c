#include "runtime/kernel/results.h"

#include "launchers.h"
#include "runtime/kernel/args.h"
#include "runtime/kernel/arrays.h"
#include "runtime/kernel/axis.h"

#include "templates/math/decode.h"

#include <stdlib.h>
#include <string.h>

/* Beyond this, accumulators are not worth keeping between launches, nor copying whole. */
enum { MOST_SHARED_BYTES = 1 << 21 };

/* The digit at `top` has the weight 2^(32 top - LF_SUM_BIAS). */
static const lf_reduction one = {LF_REDUCE_SUM, LF_SUM_BIAS / 32, {1 << LF_SUM_BIAS % 32}};

/* The accumulators of one slice. */
static size_t sums_of(const lf_call *call)
{
    return call->entries * call->sums;
}

static size_t result_bytes(const lf_call *call)
{
    return sizeof(unsigned long long[LF_SUM_WORDS]) * call->slices * sums_of(call);
}

static bool is_large(const lf_kernel *kernel, const lf_call *call)
{
    return (call->entries > 1 || kernel->asked.array_sums) && result_bytes(call) > MOST_SHARED_BYTES;
}

size_t lf_results_own_bytes(const lf_kernel *kernel, const lf_call *call)
{
    const size_t bytes = result_bytes(call);
    return is_large(kernel, call)     ? bytes + bytes / LF_SUM_WORDS * LF_KEPT_WORDS
           : call->has_device_results ? bytes
                                      : 0;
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
    const size_t bytes = result_bytes(call);
    if (!bytes)
        return LF_OK;
    if (!call->own_sums)
        LF_TRY(reserve(context, bytes));
    call->packed.geometry.results =
        call->own_sums ? call->own_sums
                       : context->results.device +
                             (call->wants_results ? 0 : context->results.bytes / sizeof(unsigned long long));
    return LF_DEVICE(context, fill, call->packed.geometry.results, 0, bytes, stream);
}

/* `kept` is as lf_sum_keep() leaves it. */
static lf_reduction reduction_of(const unsigned long long *kept, bool is_maximum)
{
    if (is_maximum)
        return (lf_reduction){LF_REDUCE_MAXIMUM, .top = kept[0]};
    return (lf_reduction){LF_REDUCE_SUM, kept[0], {(int64_t)kept[1], (int64_t)kept[2], (int64_t)kept[3]}};
}

static lf_reduction reduction_in(const unsigned long long *words, bool is_maximum)
{
    unsigned long long kept[LF_KEPT_WORDS];
    lf_sum_keep(words, kept);
    return reduction_of(kept, is_maximum);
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

/* Runs the kernel read_sums for `count` of the call's own accumulators. */
static lf_status read_sums(const lf_kernel *kernel, const lf_call *call, lf_read_sums_args args, size_t count,
                           void *to, void *stream)
{
    const lf_local_site where = {
        .sites = {NULL, (unsigned)count}, .stream = stream, .lattice = kernel->lattice, .state = to};
    return lf_launch_on_sums(&lf_read_sums_type, &args, where, call->own_sums);
}

/* Brings the accumulators to the context's host buffer, and waits. Of a large array, only the words that
 * count travel. */
static lf_status download(const lf_kernel *kernel, const lf_call *call, void *stream)
{
    lf_context *context = kernel->lattice->context;
    const size_t count = call->slices * sums_of(call);
    unsigned long long *from = call->packed.geometry.results;
    size_t bytes = result_bytes(call);
    if (is_large(kernel, call)) {
        from += count * LF_SUM_WORDS;
        bytes = bytes / LF_SUM_WORDS * LF_KEPT_WORDS;
        LF_TRY(read_sums(kernel, call, (lf_read_sums_args){.with.digits = true}, count, from, stream));
    }
    LF_TRY(reserve(context, bytes));
    LF_TRY(LF_DEVICE(context, copy, context->results.host, from, bytes, stream));
    return LF_DEVICE(context, wait, stream);
}

/* What runtime/compile/rehearsal.h promises of the results, which `values` holds as in combine(). */
static void make_up_sums(const lf_kernel *kernel, const lf_call *call, lf_reduction *values, size_t slices)
{
    const lf_descriptor *d = &kernel->asked;
    const bool is_matrix = lf_descriptor_tile(d, 0) && lf_descriptor_tile(d, 1);
    const size_t columns = is_matrix ? (size_t)call->by_slot[d->sides[1]].as.field->params.count : 1;
    for (size_t i = 0; i < slices * call->entries; i++) {
        const size_t entry = i % call->entries;
        for (const lf_slot *slot = d->slots; slot < d->slots + d->variant.parameter_count; slot++)
            if (lf_is_result(slot->parameter.kind) && !slot->parameter.is_maximum &&
                (!is_matrix || entry / columns == entry % columns))
                values[i * call->sums + lf_first_sum(d, (int)(slot - d->slots), call->by_slot)] = one;
    }
}

static void mark_maxima(const lf_kernel *kernel, const lf_call *call, int slot, lf_reduction *values,
                        size_t slices)
{
    const size_t length = lf_array_length(&kernel->asked.slots[slot].parameter, call->by_slot);
    for (size_t first = lf_first_sum(&kernel->asked, slot, call->by_slot); first < slices * sums_of(call);
         first += call->sums)
        for (size_t element = 0; element < length; element++)
            values[first + element].kind = LF_REDUCE_MAXIMUM;
}

/* `values` is [slice of the whole lattice][entry][sum], and this rank fills in its own slices. */
static lf_status combine(const lf_kernel *kernel, const lf_call *call, lf_reduction *values, size_t slices)
{
    lf_context *context = kernel->lattice->context;
    const lf_descriptor *d = &kernel->asked;
    const size_t first = d->variant.per_slice ? (size_t)kernel->lattice->base->part.origin[3] : 0;
    const size_t sums = sums_of(call);
    const bool are_kept = is_large(kernel, call);
    for (int slot = 0; slot < d->variant.parameter_count; slot++)
        if (d->slots[slot].parameter.is_maximum)
            mark_maxima(kernel, call, slot, values, slices);
    for (size_t i = 0; i < call->slices * sums; i++) {
        lf_reduction *own = &values[first * sums + i];
        const bool is_maximum = own->kind == LF_REDUCE_MAXIMUM;
        *own = are_kept ? reduction_of(context->results.host + i * LF_KEPT_WORDS, is_maximum)
                        : reduction_in(context->results.host + i * LF_SUM_WORDS, is_maximum);
    }
    if (context->rehearsal)
        make_up_sums(kernel, call, values, slices);
    return lf_ranks_reduce(
        &context->ranks,
        lf_agreement_on("the kernel whose sums they want", d->variant.name, strlen(d->variant.name)), values,
        slices * sums);
}

/* Writes one result as [entry][element][slice][part]. */
static lf_status hand_over(const lf_kernel *kernel, const lf_call *call, int slot, const lf_reduction *values,
                           size_t slices, void *stream)
{
    lf_context *context = kernel->lattice->context;
    const lf_descriptor *d = &kernel->asked;
    const lf_arg *arg = &call->by_slot[slot];
    const size_t parts = lf_arg_doubles(arg),
                 length = lf_array_length(&d->slots[slot].parameter, call->by_slot);
    const size_t count = call->entries * length * slices * parts,
                 first = lf_first_sum(d, slot, call->by_slot);
    const bool is_for_device = lf_arg_is_on_device(arg);
    double *result = is_for_device ? malloc(count * sizeof *result) : arg->as.result, *next = result;
    if (!result)
        return LF_NO_MEMORY(&context->error);
    for (size_t row = 0; row < call->entries * length; row++)
        for (size_t slice = 0; slice < slices; slice++)
            for (size_t part = 0; part < parts; part++)
                *next++ = decode(values + (slice * call->entries + row / length) * call->sums + first +
                                 row % length * parts + part);
    if (!is_for_device)
        return LF_OK;
    lf_status status =
        LF_DEVICE(context, copy, arg->as.device.address, result, count * sizeof *result, stream);
    if (!status)
        status = LF_DEVICE(context, wait, stream);
    free(result);
    return status;
}

static lf_status decode_on_device(const lf_kernel *kernel, const lf_call *call, int slot, void *stream)
{
    const lf_slot *s = &kernel->asked.slots[slot];
    const lf_arg *arg = &call->by_slot[slot];
    const lf_read_sums_args args = {.entries = (int64_t)call->entries,
                                    .slices = call->slices,
                                    .sums = (int64_t)call->sums,
                                    .first = (int64_t)lf_first_sum(&kernel->asked, slot, call->by_slot),
                                    .length = (int64_t)lf_array_length(&s->parameter, call->by_slot),
                                    .parts = (int64_t)lf_arg_doubles(arg),
                                    .maximum = s->parameter.is_maximum};
    const size_t count = lf_axis_values(call, kernel, s) * lf_arg_doubles(arg);
    return read_sums(kernel, call, args, count, arg->as.device.address, stream);
}

lf_status lf_results_deliver(const lf_kernel *kernel, const lf_call *call, void *stream)
{
    lf_context *context = kernel->lattice->context;
    const lf_descriptor *d = &kernel->asked;
    uint64_t through_host = 0;
    for (int i = 0; call->wants_results && i < d->variant.parameter_count; i++) {
        if (!lf_is_result(d->slots[i].parameter.kind) || !call->by_slot[i].as.result)
            continue;
        if (lf_arg_is_on_device(&call->by_slot[i]) && !context->ranks.group)
            LF_TRY(decode_on_device(kernel, call, i, stream));
        else
            through_host |= (uint64_t)1 << i;
    }
    if (!through_host)
        return LF_OK;
    LF_TRY(download(kernel, call, stream));
    const size_t slices = d->variant.per_slice ? (size_t)kernel->lattice->shape.dims[3] : 1;
    lf_reduction *values = calloc(slices * sums_of(call), sizeof *values);
    lf_status status = values ? combine(kernel, call, values, slices) : LF_NO_MEMORY(&context->error);
    for (int i = 0; !status && i < d->variant.parameter_count; i++)
        if (through_host >> i & 1)
            status = hand_over(kernel, call, i, values, slices, stream);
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
        values[i] = context->rehearsal && !(maxima >> i & 1)
                        ? one
                        : reduction_in(context->results.host + i * LF_SUM_WORDS, maxima >> i & 1);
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
