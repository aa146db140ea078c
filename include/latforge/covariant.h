/* Covariant shifts, the Laplacian and Wuppertal smearing, for any number of spins. See docs/quarks.md.
 *
 * Each acts on the sites of `out` and on each member of a set, is queued on the context's stream, and is
 * collective. Unless `periodic_time` is set, a hop across the time boundary changes sign. */
#ifndef LATFORGE_COVARIANT_H
#define LATFORGE_COVARIANT_H

#include <latforge/linop.h>

LF_BEGIN_DECLS

/* FORWARD is U_mu(x) in(x + mu), BACKWARD is U_mu(x - mu)^+ in(x - mu), and BOTH_WAYS is their mean. */
typedef enum { LF_FORWARD, LF_BACKWARD, LF_BOTH_WAYS } lf_shift_way;

/* out = the covariant shift of `in` along the axis `mu`, which counts from 0. `out` and `in` must differ. */
LF_API lf_status lf_spinor_shift(lf_field *out, const lf_field *links, int mu, lf_shift_way way,
                                 bool periodic_time, const lf_field *in);

/* out = (1 - kappa N) in, where N is the sum of the forward and backward shifts along the first 3 or 4
 * `axes`. `out` and `in` must differ. */
LF_API lf_status lf_spinor_laplace(lf_field *out, const lf_field *links, int axes, double kappa,
                                   bool periodic_time, const lf_field *in);

/* The operator 6 - N on colour vectors, where N is the sum of the six spatial shifts: minus the Laplacian. It
 * borrows the links. Each time slice gets its own eigenvectors, as distillation needs. */
LF_API lf_status lf_linop_laplace(const lf_field *links, lf_linop **A);

/* Multiplies the field, in place, by ((1 + alpha N) / (1 + 6 alpha))^steps, where N is the sum of the six
 * spatial shifts. The field must have both parities, and neither alpha nor `steps` may be negative. */
LF_API lf_status lf_spinor_wuppertal(lf_field *field, const lf_field *links, double alpha, int steps);

LF_END_DECLS
#endif
