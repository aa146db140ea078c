/* What acts within a site of a Wilson spinor: gamma matrices, the twist and the clover term. See
 * docs/quarks.md.
 *
 * Each function on spinors acts on the sites of `out`, and on each member of a set. All are collective. */
#ifndef LATFORGE_CLOVER_H
#define LATFORGE_CLOVER_H

#include <latforge/field.h>

LF_BEGIN_DECLS

/* out = gamma_mu in, in the fields' basis. Here mu counts from 1 to 4 for x, y, z and t, and 5 is gamma_5.
 * `out` may be `in`. */
LF_API lf_status lf_spinor_gamma(lf_field *out, int mu, const lf_field *in);

/* out = (1 + sign gamma_5) in / 2, for a sign of 1 or -1. `out` may be `in`. */
LF_API lf_status lf_spinor_chiral(lf_field *out, int sign, const lf_field *in);

/* B = A + i twist gamma_5 tau_3 - split tau_1, where tau acts on the flavours of a doublet. */
typedef struct {
    size_t size;
    const lf_field *clover;         /* A; NULL for 1 */
    const lf_field *clover_inverse; /* for the inverse: from lf_clover_invert(), with this twist and split */
    double twist, split;
    bool inverse, dagger;
} lf_site_term;

/* out = B in for one flavour, or B^-1 in, or the adjoint of either, as `term` says. Its split must be 0.
 * `out` may be `in`. */
LF_API lf_status lf_site_term_apply(lf_field *out, const lf_site_term *term, const lf_field *in);

/* out = B in for a doublet, or B^-1 in, or the adjoint of either. Each array has the flavour with tau_3 = +1
 * first. out[i] may be in[i], but the two outputs must differ. Without a clover term, an inverse that does
 * not exist gives LF_ERR_NUMERIC. */
LF_API lf_status lf_site_term_apply_doublet(lf_field *const out[2], const lf_site_term *term,
                                            lf_field *const in[2]);

/* Fills a field of LF_MATRICES with F_mu,nu = (Q - Q^+) / 8, where Q is the sum of a site's four plaquettes
 * in that plane. The trace is not removed. The axes differ, and count from 0. */
LF_API lf_status lf_links_field_strength(lf_field *strength, const lf_field *links, int mu, int nu);

/* Fills a field of LF_CLOVER with A = 1 - sum_{mu < nu} c gamma_mu gamma_nu F_mu,nu. The coefficient c is
 * kappa c_sw, and is given as `temporal` for the planes that include time and `spatial` for the others. */
LF_API lf_status lf_clover_build(lf_field *clover, const lf_field *links, double spatial, double temporal);

/* Sets `inverse` to A^-1 if the twist and the split are both 0, and otherwise to (A^2 + twist^2 -
 * split^2)^-1. A singular block gives LF_ERR_NUMERIC, names its site, and leaves `inverse` as it was. So
 * does, without a site, an inverse whose range is too wide for a field in fixed point. */
LF_API lf_status lf_clover_invert(lf_field *inverse, const lf_field *clover, double twist, double split);

LF_END_DECLS
#endif
