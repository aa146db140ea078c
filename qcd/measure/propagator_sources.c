/* The sources of a propagator: one for each spin and colour. */
#include "qcd/measure/modulate.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/workspace.h"
#include "runtime/field/layout.h"

#include <latforge/clover.h>
#include <latforge/covariant.h>
#include <latforge/propagator.h>
#include <latforge/spinor.h>

static lf_modulation wall_of(const lf_source_params *p, int spin, int colour)
{
    return (lf_modulation){p->position[3],
                           spin,
                           colour,
                           {p->momentum[0], p->momentum[1], p->momentum[2]},
                           .scale = 1,
                           .noise = p->shape == LF_SOURCE_Z2   ? LF_Z2_NOISE
                                    : p->shape == LF_SOURCE_Z4 ? LF_Z4_NOISE
                                                               : LF_NO_NOISE,
                           .seed = p->seed};
}

static bool is_scalar(const lf_field *field)
{
    return field->params.nc * field->params.ns * field->params.count == 1;
}

/* Puts a field of one number a site in one component of `b`. */
static lf_status spread(lf_field *b, int component, const lf_field *scalar)
{
    lf_frame frame = lf_enter_locally(b->owned.context);
    const size_t sites = lf_field_reals(scalar) / 2, components = lf_field_reals(b) / 2 / sites;
    lf_complex *numbers, *spinors;
    LF_STEP(LF_BORROW(b->owned.context, numbers, sites));
    LF_STEP(LF_BORROW(b->owned.context, spinors, sites * components));
    LF_STEP(lf_field_save(scalar, &numbers->re, 2 * sites));
    for (size_t site = 0; site < sites; site++)
        spinors[site * components + (size_t)component] = numbers[site];
    return lf_leave(&frame, lf_field_load(b, &spinors->re, lf_field_reals(b)));
}

static lf_status insert_current(lf_field *b, const lf_source_params *p)
{
    lf_modulation slice = wall_of(p, LF_EVERY, LF_EVERY);
    if (p->ns == 1)
        slice.signs = lf_spin_taste_signs(p->gamma, p->gamma);
    for (int mu = 4; p->ns == 4 && mu > 0; mu--)
        if (p->gamma >> (mu - 1) & 1)
            LF_TRY(lf_spinor_gamma(b, mu, b));
    return lf_spinor_modulate(b, &slice, b);
}

static lf_status fill_source(lf_field *b, int i, const lf_source_params *p)
{
    const int spin = i / b->params.nc, colour = i % b->params.nc;
    if (p->shape == LF_SOURCE_POINT)
        return lf_spinor_point(b, p->position, spin, colour);
    if (p->shape == LF_SOURCE_CORNER_WALL)
        return lf_spinor_corner_wall(b, p->position[3], spin, colour);
    if (p->shape < LF_SOURCE_GIVEN) {
        const lf_modulation wall = wall_of(p, spin, colour);
        return lf_spinor_modulate(b, &wall, NULL);
    }
    if (p->shape == LF_SOURCE_GIVEN && is_scalar(p->field))
        return spread(b, i, p->field);
    const lf_field given = lf_field_member(p->field, i);
    LF_TRY(lf_field_copy(b, &given));
    return p->shape == LF_SOURCE_SEQUENTIAL ? insert_current(b, p) : LF_OK;
}

static lf_status fill_sources(lf_field *sources, const lf_field *gauge, const lf_source_params *p)
{
    for (int i = 0; i < sources->params.count; i++) {
        lf_field b = lf_field_member(sources, i);
        LF_TRY(fill_source(&b, i, p));
    }
    if (!p->smearing_steps)
        return LF_OK;
    return (p->two_link ? lf_spinor_wuppertal_two_link
                        : lf_spinor_wuppertal)(sources, gauge, p->smearing_alpha, p->smearing_steps);
}

static lf_status check_field(const lf_field *gauge, const lf_source_params *p)
{
    lf_context *context = gauge->owned.context;
    const int nc = gauge->params.nc, *dims = gauge->lattice->shape.dims;
    if (!p->field)
        return LF_REFUSE(context, "a given or sequential source needs a field");
    const lf_field_params *f = &p->field->params;
    if (p->field->lattice != gauge->lattice)
        return LF_REFUSE(context, "the source's field is not on the links' %dx%dx%dx%d lattice", dims[0],
                         dims[1], dims[2], dims[3]);
    const bool is_number =
        p->shape == LF_SOURCE_GIVEN && is_scalar(p->field) && (f->kind == LF_SPINOR || f->kind == LF_COMPLEX);
    const bool is_propagator =
        f->kind == LF_SPINOR && f->nc == nc && f->ns == p->ns && f->count == p->ns * nc;
    if (f->parity != LF_BOTH || !(is_number || is_propagator))
        return LF_REFUSE(context,
                         "the source needs %d spinors of %d spins and %d colours on both parities, but its "
                         "field has %d of %d and %d",
                         p->ns * nc, p->ns, nc, f->count, f->ns, f->nc);
    return LF_OK;
}

static lf_status check(const lf_field *gauge, const lf_source_params *p)
{
    lf_context *context = gauge->owned.context;
    const int *at = p->position, *n = p->momentum;
    if ((unsigned)p->shape > LF_SOURCE_SEQUENTIAL || (unsigned)p->ns > 4)
        return LF_REFUSE(context, "a source is a point or another lf_source_shape, of at most 4 spins");
    LF_TRY(lf_lattice_expect_coordinate(gauge->lattice, "the source's ", 3, at[3]));
    if ((n[0] || n[1] || n[2]) && (p->shape < LF_SOURCE_WALL || p->shape == LF_SOURCE_GIVEN))
        return LF_REFUSE(context, "only a wall, noise and a sequential source have a momentum");
    if (p->gamma &&
        ((unsigned)p->gamma > 15 || p->shape != LF_SOURCE_SEQUENTIAL || (p->ns != 1 && p->ns != 4)))
        return LF_REFUSE(context, "gamma is %d; allowed: 0 to 15, in a sequential source of 1 or 4 spins",
                         p->gamma);
    if (p->shape >= LF_SOURCE_GIVEN)
        LF_TRY(check_field(gauge, p));
    const int is_point = p->shape == LF_SOURCE_POINT;
    lf_ranks_note(&context->ranks, &p->seed, sizeof p->seed);
    return lf_ranks_agree(
        &context->ranks,
        lf_agreement_on("the source",
                        LF_NUMBERS(p->shape, p->ns, is_point * at[0], is_point * at[1], is_point * at[2],
                                   at[3], n[0], n[1], n[2], p->gamma, p->smearing_steps,
                                   p->smearing_steps ? p->smearing_alpha : 0)),
        NULL);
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
    p.ns = p.ns ? p.ns : 1;
    LF_STEP(check(gauge, &p));
    const int nc = gauge->params.nc;
    const lf_field_params set = {.size = sizeof set, .nc = nc, .ns = p.ns, .count = p.ns * nc};
    lf_field *made;
    LF_STEP(lf_field_create(gauge->lattice, &set, &made));
    LF_STEP(lf_owned_keep(context, fill_sources(made, gauge, &p), made));
    *sources = made;
    return lf_leave(&frame, LF_OK);
}
