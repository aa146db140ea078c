/* The sources of a propagator, and what is measured on its solutions. */
#include "launchers.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/workspace.h"
#include "runtime/field/field.h"
#include "runtime/field/layout.h"

#include <latforge/blas.h>
#include <latforge/covariant.h>
#include <latforge/propagator.h>
#include <latforge/spinor.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static lf_status fill_sources(lf_field *sources, const lf_field *gauge, const lf_source_params *p)
{
    const int nc = sources->params.nc;
    for (int i = 0; i < sources->params.count; i++) {
        lf_field b = lf_field_member(sources, i);
        LF_TRY(p->shape == LF_SOURCE_POINT ? lf_spinor_point(&b, p->position, i / nc, i % nc)
                                           : lf_spinor_corner_wall(&b, p->position[3], i / nc, i % nc));
    }
    return p->smearing_steps ? lf_spinor_wuppertal(sources, gauge, p->smearing_alpha, p->smearing_steps)
                             : LF_OK;
}

lf_status lf_propagator_sources(const lf_field *gauge, const lf_source_params *params, lf_field **sources)
{
    lf_frame frame = lf_enter(lf_field_context(gauge), __func__);
    LF_STEP(lf_field_expect(gauge, LF_LINKS, __func__));
    lf_context *context = gauge->owned.context;
    LF_STEP(LF_NOT_NULL(context, sources));
    *sources = NULL;
    lf_source_params p;
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_source_params"));
    if ((unsigned)p.shape > LF_SOURCE_CORNER_WALL || (unsigned)p.ns > 4)
        return lf_leave(&frame,
                        LF_REFUSE(context, "a source is a point or a corner wall, of at most 4 spins"));
    const int nc = gauge->params.nc, ns = p.ns ? p.ns : 1;
    const int *at = p.position, is_point = p.shape == LF_SOURCE_POINT;
    const double choices[] = {
        p.shape,          ns,    is_point * at[0], is_point * at[1],
        is_point * at[2], at[3], p.smearing_steps, p.smearing_steps ? p.smearing_alpha : 0};
    LF_STEP(lf_ranks_agree(&context->ranks, lf_agreement_on("the source", choices, sizeof choices), NULL));
    const lf_field_params set = {.size = sizeof set, .nc = nc, .ns = ns, .count = ns * nc};
    lf_field *made;
    LF_STEP(lf_field_create(gauge->lattice, &set, &made));
    LF_STEP(lf_owned_keep(context, fill_sources(made, gauge, &p), made));
    *sources = made;
    return lf_leave(&frame, LF_OK);
}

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

double lf_correlator_effective_mass(const double *correlator, int t, int nt)
{
    if (!correlator || t < 0 || t >= nt)
        return NAN;
    const double near = fabs(t - nt / 2.0), far = fabs(t + 1 - nt / 2.0);
    const double drop = (near - far) * log(correlator[t] / correlator[(t + 1) % nt]);
    if (!(drop > 0 && isfinite(drop)))
        return NAN;
    double low = drop, high = drop + M_LN2;
    for (int step = 0; step < 60; step++) {
        const double m = (low + high) / 2;
        const double model = m + log1p(exp(-2 * m * fmax(near, far))) - log1p(exp(-2 * m * fmin(near, far)));
        *(model < drop ? &low : &high) = m;
    }
    return low;
}

double lf_correlator_log_mass(const double *correlator, int t, int nt, int source_time)
{
    if (!correlator || t < 0 || t + 1 >= nt)
        return NAN;
    const double mass = (t < source_time ? -1 : 1) * log(correlator[t] / correlator[t + 1]);
    return mass > 0 && isfinite(mass) ? mass : NAN;
}
