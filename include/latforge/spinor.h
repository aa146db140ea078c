/* Sources and sums for spinor fields. */
#ifndef LATFORGE_SPINOR_H
#define LATFORGE_SPINOR_H

#include <latforge/field.h>

LF_BEGIN_DECLS

/* 1 in one spin and colour at `position`, and 0 elsewhere. */
LF_API lf_status lf_spinor_point(lf_field *field, const int position[4], int spin, int colour);

/* The same at every site of time slice `t` whose x, y and z are all even. */
LF_API lf_status lf_spinor_corner_wall(lf_field *field, int t, int spin, int colour);

/* The sum of squared moduli over each time slice. `count` must be the time extent. */
LF_API lf_status lf_spinor_slice_norms(const lf_field *field, double *norms, size_t count);

LF_END_DECLS
#endif
