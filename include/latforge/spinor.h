/* Sources and noise. All these functions are collective, and those that make a source overwrite the whole
 * field. */
#ifndef LATFORGE_SPINOR_H
#define LATFORGE_SPINOR_H

#include <latforge/field.h>

LF_BEGIN_DECLS

/* Sets the field to 1 in one spin and colour at `position`, and to 0 elsewhere. The position is x, y, z and t
 * on the whole lattice; one outside it gives LF_ERR_ARGUMENT. */
LF_API lf_status lf_spinor_point(lf_field *field, const int position[4], int spin, int colour);

/* Sets the field to 1 in one spin and colour at every site of time slice `t` whose x, y and z are all even,
 * and to 0 elsewhere. */
LF_API lf_status lf_spinor_corner_wall(lf_field *field, int t, int spin, int colour);

/* Sets the field to exp(i p.x) in one spin and colour on time slice `t`, and to 0 elsewhere. p_k is 2 pi /
 * L_k times momentum[k], which may be NULL for a plain wall. */
LF_API lf_status lf_spinor_wall(lf_field *field, int t, const int momentum[3], int spin, int colour);

/* Of each component. GAUSSIAN is complex with <|z|^2> = 1, UNIFORM has both parts uniform in [0, 1), Z2 is +1
 * or -1, and Z4 is one of 1, i, -1 and -i. */
typedef enum { LF_GAUSSIAN, LF_UNIFORM, LF_Z2, LF_Z4 } lf_distribution;

/* Fills the field with noise. A seed gives the same values, to rounding, in any format, on any backend and on
 * any grid of ranks. The members of a set all differ. */
LF_API lf_status lf_spinor_noise(lf_field *field, lf_distribution distribution, uint64_t seed);

/* Sets `out` to the part of `in` on one time slice, in one spin and in one colour, and to 0 elsewhere. Each
 * of the three may be -1 to keep all. The parts of a noise vector are its dilution. `out` may be `in`, and
 * both may be sets of one count. */
LF_API lf_status lf_spinor_dilute(lf_field *out, int t, int spin, int colour, const lf_field *in);

/* Zeroes a spinor, or each member of a set, on the time slices from `first` to `last`, both included. With
 * open boundaries, a source must be zero on the slices 0 and T - 1. */
LF_API lf_status lf_spinor_zero_slices(lf_field *field, int first, int last);

LF_END_DECLS
#endif
