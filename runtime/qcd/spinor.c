/* Sources and noise. */
#include "runtime/core/field.h"

#include <latforge/spinor.h>

static lf_status check_coordinate(const lf_field *field, int mu, int value)
{
    const int extent = field->lattice->shape.dims[mu];
    if (value >= 0 && value < extent)
        return LF_OK;
    return LF_REFUSE(field->owned.context, "the source's %c is %d, outside the lattice; allowed: 0 to %d",
                     "xyzt"[mu], value, extent - 1);
}

lf_status lf_spinor_point(lf_field *field, const int position[4], int spin, int colour)
{
    LF_COLLECTIVE(lf_field_context(field), lf_spinor_point(field, position, spin, colour));
    LF_TRY(lf_field_expect(field, LF_SPINOR, __func__));
    LF_NEED(field->owned.context, position);
    for (int mu = 0; mu < 4; mu++)
        LF_TRY(check_coordinate(field, mu, position[mu]));
    lf_job_note(field->owned.context,
                LF_NUMBERS(position[0], position[1], position[2], position[3], spin, colour));
    const lf_arg args[] = {lf_arg_field("out", field),       lf_arg_integer("x", position[0]),
                           lf_arg_integer("y", position[1]), lf_arg_integer("z", position[2]),
                           lf_arg_integer("t", position[3]), lf_arg_integer("spin", spin),
                           lf_arg_integer("colour", colour), lf_arg_end()};
    return lf_kernel_run("source", NULL, field->params.parity, args);
}

lf_status lf_spinor_corner_wall(lf_field *field, int t, int spin, int colour)
{
    LF_COLLECTIVE(lf_field_context(field), lf_spinor_corner_wall(field, t, spin, colour));
    LF_TRY(lf_field_expect(field, LF_SPINOR, __func__));
    LF_TRY(check_coordinate(field, 3, t));
    lf_job_note(field->owned.context, LF_NUMBERS(t, spin, colour));
    const lf_arg args[] = {lf_arg_field("out", field), lf_arg_integer("t", t), lf_arg_integer("spin", spin),
                           lf_arg_integer("colour", colour), lf_arg_end()};
    return lf_kernel_run("source", "corner_wall", field->params.parity, args);
}

lf_status lf_spinor_noise(lf_field *field, lf_distribution distribution, uint64_t seed)
{
    LF_COLLECTIVE(lf_field_context(field), lf_spinor_noise(field, distribution, seed));
    LF_TRY(lf_field_expect(field, LF_SPINOR, __func__));
    const uint64_t choices[] = {distribution, seed};
    lf_job_note(field->owned.context, choices, sizeof choices);
    for (int i = 0; i < field->params.count; i++) {
        const lf_field member = lf_field_member(field, i);
        const lf_arg args[] = {lf_arg_field("out", &member), lf_arg_integer("distribution", distribution),
                               lf_arg_integer("seed", (int64_t)seed), lf_arg_integer("member", i),
                               lf_arg_end()};
        LF_TRY(lf_kernel_run("noise", NULL, field->params.parity, args));
    }
    return LF_OK;
}
