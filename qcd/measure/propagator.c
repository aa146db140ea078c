/* What the job "solve" measures on a propagator. */
#include "launchers.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"
#include "runtime/field/field.h"
#include "runtime/field/layout.h"

#include <latforge/blas.h>
#include <latforge/propagator.h>
#include <stdlib.h>
#include <string.h>

static int components(const lf_field *solutions)
{
    return solutions->params.ns * solutions->params.nc;
}

static lf_status check_propagator(const lf_field *solutions, int index, const char *caller)
{
    LF_TRY(lf_field_expect(solutions, LF_SPINOR, caller));
    const int count = solutions->params.count, each = components(solutions);
    if (solutions->params.parity != LF_BOTH || count % each)
        return LF_REFUSE(solutions->owned.context,
                         "%s needs spinors on both parities, %d for each propagator, but the set has %d",
                         caller, each, count);
    if (index < 0 || index >= count / each)
        return LF_REFUSE(solutions->owned.context, "there is no propagator %d in a set of %d", index,
                         count / each);
    return LF_OK;
}

lf_status lf_propagator_correlator(const lf_field *solutions, int index, int source_time, double *correlator)
{
    lf_frame frame = lf_enter(lf_field_context(solutions), __func__);
    LF_STEP(check_propagator(solutions, index, __func__));
    lf_context *context = solutions->owned.context;
    LF_STEP(LF_NOT_NULL(context, correlator));
    const int nt = solutions->lattice->shape.dims[3];
    if (source_time < 0 || source_time >= nt)
        return lf_leave(&frame,
                        LF_REFUSE(context, "the source's time is %d; allowed: 0 to %d", source_time, nt - 1));
    lf_ranks_note(&context->ranks, (int[]){index, source_time}, 2 * sizeof(int));
    double *slices;
    LF_STEP(LF_BORROW(context, slices, nt));
    for (int source = 0; source < components(solutions); source++) {
        const lf_field x = lf_field_member(solutions, index * components(solutions) + source);
        LF_STEP(lf_launch_norm2(&(lf_norm2_args){.x = &x, .s = slices, .with.slices = true}, lf_on(LF_BOTH)));
        for (int t = 0; t < nt; t++)
            correlator[t] = (source ? correlator[t] : 0) + slices[(source_time + t) % nt];
    }
    return lf_leave(&frame, LF_OK);
}

/* Every rank offers the site that a probe has in its owner's part, and the owner's is taken. `room` holds the
 * field and then the offers. */
static lf_status pick_sites(const lf_field *x, const int *positions, int count, double *room,
                            lf_complex *values)
{
    const size_t reals = 2 * (size_t)components(x), bytes = reals * sizeof *room;
    double *offers = room + lf_field_reals(x);
    LF_TRY(lf_field_save(x, room, lf_field_reals(x)));
    for (int i = 0; i < count; i++) {
        int owner;
        int64_t site;
        LF_TRY(lf_lattice_find(x->lattice, positions + 4 * i, &owner, &site));
        LF_TRY(lf_context_gather(x->owned.context, room + (size_t)site * reals, offers, bytes));
        memcpy(values + i * components(x), offers + (size_t)owner * reals, bytes);
    }
    return LF_OK;
}

lf_status lf_propagator_probe(const lf_field *solutions, int index, const int *positions, int count,
                              lf_complex *values)
{
    lf_frame frame = lf_enter(lf_field_context(solutions), __func__);
    LF_STEP(check_propagator(solutions, index, __func__));
    lf_context *context = solutions->owned.context;
    if (count <= 0)
        return lf_leave(&frame, count ? LF_REFUSE(context, "the number of probes is %d", count) : LF_OK);
    LF_STEP(LF_NOT_NULL(context, positions));
    LF_STEP(LF_NOT_NULL(context, values));
    lf_ranks_note(&context->ranks, &index, sizeof index);
    LF_STEP(lf_ranks_agree(&context->ranks,
                           lf_agreement_on("the probes", positions, 4 * (size_t)count * sizeof *positions),
                           NULL));
    const lf_field x = lf_field_member(solutions, index * components(solutions));
    const size_t offered = 2 * (size_t)components(&x) * (size_t)context->info.ranks;
    double *room;
    LF_STEP(LF_BORROW(context, room, lf_field_reals(&x) + offered));
    return lf_leave(&frame, pick_sites(&x, positions, count, room, values));
}
