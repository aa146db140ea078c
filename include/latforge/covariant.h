/* Covariant shifts, the Laplacian and Wuppertal smearing, for any number of spins. See docs/wilson.md.
 *
 * Each acts on the sites of `out` and on each member of a set, and is queued on the context's stream. */
#ifndef LATFORGE_COVARIANT_H
#define LATFORGE_COVARIANT_H

#include <latforge/field.h>

LF_BEGIN_DECLS

/* U_mu(x) in(x + mu);  U_mu(x - mu)^+ in(x - mu);  the mean of the two. */
typedef enum { LF_FORWARD, LF_BACKWARD, LF_BOTH_WAYS } lf_shift_way;

/* `mu` counts from 0. `out` and `in` must differ, here and in the next. */
LF_API lf_status lf_spinor_shift(lf_field *out, const lf_field *links, int mu, lf_shift_way way,
                                 bool periodic_time, const lf_field *in);

/* out = (1 - kappa N) in, where N adds the forward and backward shifts along the first 3 or 4 `axes`. */
LF_API lf_status lf_spinor_laplace(lf_field *out, const lf_field *links, int axes, double kappa,
                                   bool periodic_time, const lf_field *in);

/* Multiplies the field, on both parities, by ((1 + alpha N) / (1 + 6 alpha))^steps, with N spatial. */
LF_API lf_status lf_spinor_wuppertal(lf_field *field, const lf_field *links, double alpha, int steps);

LF_END_DECLS
#endif
