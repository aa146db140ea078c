/* Covariant shifts, the Laplacian, Wuppertal smearing and spin-taste operators. See docs/quarks.md.
 *
 * Each acts on the sites of `out` and on each member of a set, is queued on the context's stream, and is
 * collective. Unless `periodic_time` is set, a hop across the time boundary changes sign. */
#ifndef LATFORGE_COVARIANT_H
#define LATFORGE_COVARIANT_H

#include <latforge/solver.h>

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
 * spatial shifts. The field must have both parities, and neither alpha nor `steps` may be negative, unless
 * alpha is below -1/6, as other codes' Gaussian smearing can make it. */
LF_API lf_status lf_spinor_wuppertal(lf_field *field, const lf_field *links, double alpha, int steps);

/* lf_spinor_wuppertal() where N is the sum of the six spatial shifts by two sites, which keeps the tastes of
 * a staggered quark apart. */
LF_API lf_status lf_spinor_wuppertal_two_link(lf_field *field, const lf_field *links, double alpha,
                                              int steps);

/* out = P in, or P^+ in, for staggered fields on both parities, which must differ. P is Gamma_spin x
 * Gamma_taste, numbered as in docs/hadrons.md, times the gamma_5 x gamma_5 of a meson's antiquark, so 15 and
 * 15 give the identity. It shifts both ways along each axis that only one of the two matrices has, averaged
 * over their orders, and its sign is + at the lattice's origin. Without such an axis, `links` may be NULL. */
LF_API lf_status lf_spinor_spin_taste(lf_field *out, const lf_field *links, int spin, int taste, bool dagger,
                                      bool periodic_time, const lf_field *in);

LF_END_DECLS
#endif
