/* Noise. */
#include "launchers.h"
#include "runtime/core/frame.h"
#include "runtime/field/field.h"
#include "runtime/field/layout.h"

#include <latforge/spinor.h>

lf_status lf_spinor_noise(lf_field *field, lf_distribution distribution, uint64_t seed)
{
    lf_frame frame = lf_enter(lf_field_context(field), __func__);
    LF_STEP(lf_field_expect(field, LF_SPINOR, __func__));
    const uint64_t choices[] = {distribution, seed};
    lf_ranks_note(&field->owned.context->ranks, choices, sizeof choices);
    for (int i = 0; i < field->params.count; i++) {
        const lf_field member = lf_field_member(field, i);
        const lf_noise_args args = {
            .out = &member, .distribution = distribution, .seed = (int64_t)seed, .member = i};
        LF_STEP(lf_launch_noise(&args, lf_on(field->params.parity)));
    }
    return lf_leave(&frame, LF_OK);
}
