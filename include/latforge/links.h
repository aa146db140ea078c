/* Measurements and projections of link fields. */
#ifndef LATFORGE_LINKS_H
#define LATFORGE_LINKS_H

#include <latforge/field.h>

LF_BEGIN_DECLS

/* Means of Re Tr P / Nc. The plaquette is the mean of the two. */
LF_API lf_status lf_links_plaquette(const lf_field *links, double *spatial, double *temporal);

/* Means over links of Re Tr U / Nc, Tr(U U^+) / Nc and Re (det U)^2. Any of the three may be NULL. */
LF_API lf_status lf_links_means(const lf_field *links, double *trace, double *norm, double *det2);

/* Gram-Schmidt onto SU(Nc), in place. `change` may be NULL; it receives the most that an element moved.
 * Links with dependent or non-finite rows stay as they are and give LF_ERR_NUMERIC. */
LF_API lf_status lf_links_reunitarise(lf_field *links, double *change);

/* out = in (in^+ in)^(-1/2), the nearest matrix in U(Nc), in double precision. `out` may be `in`.
 * `by_svd` may be NULL; it counts the links that took the SVD rather than the closed form for Nc 3. */
LF_API lf_status lf_links_project(lf_field *out, const lf_field *in, int64_t *by_svd);

LF_END_DECLS
#endif
