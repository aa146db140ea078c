#include "qcd/eigen/eigenvectors.h"

#include "generator/base/storage.h"
#include "runtime/core/frame.h"
#include "runtime/field/layout.h"

#include <stdlib.h>

static void finish_set(lf_owned *object)
{
    lf_eigenvectors *set = (lf_eigenvectors *)object;
    lf_field_destroy(set->vectors);
    free(set->values);
}

lf_status lf_eigenvectors_create(lf_context *context, int count, int slices, bool highest,
                                 lf_eigenvectors **set)
{
    const size_t values = (size_t)count * (size_t)slices;
    lf_eigenvectors *made = lf_owned_create(context, sizeof *made, finish_set);
    if (!made)
        return LF_ERR_MEMORY;
    made->values = calloc(2 * values, sizeof *made->values);
    LF_TRY(lf_owned_keep(context, made->values ? LF_OK : LF_NO_MEMORY(&context->error), made));
    made->residuals = made->values + values;
    made->info = (lf_eigenvectors_info){count, slices, highest, made->values, .residuals = made->residuals};
    *set = made;
    return LF_OK;
}

lf_status lf_eigenvectors_allocate(lf_eigenvectors *set, lf_lattice *lattice, lf_field_params params,
                                   int spare_count, lf_field **spare)
{
    lf_context *context = set->owned.context;
    lf_field outline;
    lf_field_destroy(set->vectors);
    set->vectors = NULL;
    params.contents = LF_UNINITIALISED;
    params.count = spare_count * params.span;
    LF_TRY(lf_field_outline(lattice, &params, &outline));
    const double each = (double)outline.layout.bytes * outline.params.span,
                 bytes = each * (set->info.count + spare_count);
    lf_status status = lf_exceeds_host_memory(context, bytes) ? LF_ERR_MEMORY : LF_OK;
    if (!status && spare_count)
        status = lf_borrow_field(lattice, &params, spare);
    params.count = set->info.count * params.span;
    if (!status)
        status = lf_field_create(lattice, &params, &set->vectors);
    set->info.vectors = set->vectors;
    if (status != LF_ERR_MEMORY)
        return status;
    return LF_FAIL(
        &context->error, status,
        "%d eigenvectors in %s precision need %.3g GB on each rank, and %.3g GB while they are made, "
        "which does not fit; take fewer, a looser tolerance or more ranks",
        set->info.count, lf_vocabulary_name(&lf_precisions, params.precision), 1e-9 * each * set->info.count,
        1e-9 * bytes);
}

void lf_eigenvectors_destroy(lf_eigenvectors *set)
{
    lf_owned_destroy(set);
}

const lf_eigenvectors_info *lf_eigenvectors_describe(const lf_eigenvectors *set)
{
    return set ? &set->info : NULL;
}

lf_status lf_eigenvectors_get(const lf_eigenvectors *set, int index, lf_field *vector)
{
    LF_NEED_HANDLE(set);
    lf_context *context = set->owned.context;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, vector));
    if (index < 0 || index >= set->info.count)
        return lf_leave(&frame,
                        LF_REFUSE(context, "the index is %d; allowed: 0 to %d", index, set->info.count - 1));
    lf_ranks_note(&context->ranks, LF_NUMBERS(index));
    const lf_field member = lf_field_vector(set->vectors, index);
    return lf_leave(&frame, lf_field_copy(vector, &member));
}
