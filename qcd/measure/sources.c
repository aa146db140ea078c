/* Sources that are one spinor. */
#include "launchers.h"
#include "qcd/measure/modulate.h"
#include "runtime/core/frame.h"
#include "runtime/field/field.h"

#include <latforge/spinor.h>

static lf_status check_coordinate(const lf_field *field, int mu, int value)
{
    return lf_lattice_expect_coordinate(field->lattice, "the source's ", mu, value);
}

static lf_status expect_one_spinor(const lf_field *field, const char *caller)
{
    LF_TRY(lf_field_expect(field, LF_SPINOR, caller));
    if (field->params.count == 1)
        return LF_OK;
    return LF_REFUSE(field->owned.context, "the field is a set of %d; pass a view of one member",
                     field->params.count);
}

lf_status lf_spinor_point(lf_field *field, const int position[4], int spin, int colour)
{
    lf_frame frame = lf_enter(lf_field_context(field), __func__);
    LF_STEP(expect_one_spinor(field, __func__));
    LF_STEP(LF_NOT_NULL(field->owned.context, position));
    for (int mu = 0; mu < 4; mu++)
        LF_STEP(check_coordinate(field, mu, position[mu]));
    lf_ranks_note(&field->owned.context->ranks,
                  LF_NUMBERS(position[0], position[1], position[2], position[3], spin, colour));
    const lf_source_args args = {.out = field,
                                 .x = position[0],
                                 .y = position[1],
                                 .z = position[2],
                                 .t = position[3],
                                 .spin = spin,
                                 .colour = colour};
    return lf_leave(&frame, lf_launch_source(&args, lf_on(field->params.parity)));
}

lf_status lf_spinor_corner_wall(lf_field *field, int t, int spin, int colour)
{
    lf_frame frame = lf_enter(lf_field_context(field), __func__);
    LF_STEP(expect_one_spinor(field, __func__));
    LF_STEP(check_coordinate(field, 3, t));
    lf_ranks_note(&field->owned.context->ranks, LF_NUMBERS(t, spin, colour));
    const lf_source_args args = {
        .out = field, .t = t, .spin = spin, .colour = colour, .with.corner_wall = true};
    return lf_leave(&frame, lf_launch_source(&args, lf_on(field->params.parity)));
}

lf_status lf_spinor_wall(lf_field *field, int t, const int momentum[3], int spin, int colour)
{
    lf_frame frame = lf_enter(lf_field_context(field), __func__);
    LF_STEP(expect_one_spinor(field, __func__));
    LF_STEP(check_coordinate(field, 3, t));
    if (spin < 0 || colour < 0)
        return lf_leave(&frame, LF_REFUSE(field->owned.context, "a wall's spin and colour count from 0"));
    const int *n = momentum ? momentum : (const int[3]){0};
    lf_ranks_note(&field->owned.context->ranks, LF_NUMBERS(t, n[0], n[1], n[2], spin, colour));
    const lf_modulation wall = {t, spin, colour, {n[0], n[1], n[2]}, .scale = 1};
    return lf_leave(&frame, lf_spinor_modulate(field, &wall, NULL));
}

lf_status lf_spinor_dilute(lf_field *out, int t, int spin, int colour, const lf_field *in)
{
    lf_frame frame = lf_enter(lf_field_context(out), __func__);
    LF_STEP(lf_field_expect(out, LF_SPINOR, __func__));
    lf_context *context = out->owned.context;
    LF_STEP(LF_NOT_NULL(context, in));
    LF_STEP(lf_field_expect(in, LF_SPINOR, __func__));
    if (t != LF_EVERY)
        LF_STEP(check_coordinate(out, 3, t));
    if (in->params.count != out->params.count)
        return lf_leave(&frame, LF_REFUSE(context, "the sets have %d and %d members, and need as many",
                                          out->params.count, in->params.count));
    lf_ranks_note(&context->ranks, LF_NUMBERS(t, spin, colour));
    return lf_leave(&frame, lf_spinor_modulate(out, &(lf_modulation){t, spin, colour, .scale = 1}, in));
}
