/* Sources and noise. */
#ifndef LATFORGE_SPINOR_H
#define LATFORGE_SPINOR_H

#include <latforge/field.h>

LF_BEGIN_DECLS

/* 1 in one spin and colour at `position`, and 0 elsewhere. */
LF_API lf_status lf_spinor_point(lf_field *field, const int position[4], int spin, int colour);

/* The same at every site of time slice `t` whose x, y and z are all even. */
LF_API lf_status lf_spinor_corner_wall(lf_field *field, int t, int spin, int colour);

/* A component is complex Gaussian with <|z|^2> = 1; has both parts uniform in [0, 1); is +-1; is i^n. */
typedef enum { LF_GAUSSIAN, LF_UNIFORM, LF_Z2, LF_Z4 } lf_distribution;

/* A seed gives the same values, to rounding, in any format and on any backend. A set's members all differ. */
LF_API lf_status lf_spinor_noise(lf_field *field, lf_distribution distribution, uint64_t seed);

LF_END_DECLS
#endif
