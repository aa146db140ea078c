/* What acts within a site of a Wilson spinor: gamma matrices, the twist and the clover term.
 *
 * Each function on spinors acts on the sites of `out`, and on each member of a set. `out` may be `in`.
 * See docs/wilson.md. */
#ifndef LATFORGE_CLOVER_H
#define LATFORGE_CLOVER_H

#include <latforge/field.h>

LF_BEGIN_DECLS

/* out = gamma_mu in, for mu from 1 to 5, in the fields' basis. */
LF_API lf_status lf_spinor_gamma(lf_field *out, int mu, const lf_field *in);

/* out = (1 + sign gamma_5) in / 2, for a sign of 1 or -1. */
LF_API lf_status lf_spinor_chiral(lf_field *out, int sign, const lf_field *in);

/* B = A + i twist gamma_5 tau_3 - split tau_1, where tau acts on the flavours of a doublet. */
typedef struct {
    size_t size;
    const lf_field *clover;         /* A; NULL for 1 */
    const lf_field *clover_inverse; /* for the inverse: from lf_clover_invert(), with this twist and split */
    double twist, split;
    bool inverse, dagger;
} lf_site_term;

/* out = B in, or its inverse or adjoint, for one flavour or for a doublet. */
LF_API lf_status lf_site_term_apply(lf_field *out, const lf_site_term *term, const lf_field *in);
LF_API lf_status lf_site_term_apply_doublet(lf_field *const out[2], const lf_site_term *term,
                                            lf_field *const in[2]);

/* Fills matrices with F_mu,nu = (Q - Q^+) / 8, where Q adds a site's four plaquettes. Axes count from 0. */
LF_API lf_status lf_links_field_strength(lf_field *strength, const lf_field *links, int mu, int nu);

/* A = 1 - sum_{mu < nu} c gamma_mu gamma_nu F_mu,nu, where c is kappa c_sw: `temporal` if nu is time. */
LF_API lf_status lf_clover_build(lf_field *clover, const lf_field *links, double spatial, double temporal);

/* A^-1 if the twist and the split are both 0, and otherwise (A^2 + twist^2 - split^2)^-1. A singular block
 * gives LF_ERR_NUMERIC, names its site, and leaves `inverse` as it was. */
LF_API lf_status lf_clover_invert(lf_field *inverse, const lf_field *clover, double twist, double split);

LF_END_DECLS
#endif
