/* Time slices of a spinor. */
#include "launchers.h"
#include "runtime/core/frame.h"
#include "runtime/field/field.h"

#include <latforge/spinor.h>

lf_status lf_spinor_zero_slices(lf_field *field, int first, int last)
{
    lf_frame frame = lf_enter(lf_field_context(field), __func__);
    LF_STEP(lf_field_expect(field, LF_SPINOR, __func__));
    const int nt = field->lattice->shape.dims[3];
    if (first < 0 || first > last || last >= nt)
        return lf_leave(&frame, LF_REFUSE(field->owned.context,
                                          "the time slices are %d to %d; allowed: from 0 up to %d", first,
                                          last, nt - 1));
    const lf_zero_slices_args args = {.x = field, .first = first, .last = last};
    return lf_leave(&frame, lf_launch_zero_slices(&args, lf_on(field->params.parity)));
}
